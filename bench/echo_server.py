"""A server that answers each request at once, so that only what stands in front of it is measured."""

import json
import sys

for line in sys.stdin.buffer:
    request = json.loads(line)
    reply = {"jsonrpc": "2.0", "id": request["id"], "result": {"content": [{"type": "text", "text": "record 7"}]}}
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.flush()
