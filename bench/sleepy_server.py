"""A stdio MCP server with ten tools, which first sleeps for as many seconds as its first argument says."""

import json
import sys
import time

SCHEMA = {"type": "object", "properties": {"query": {"type": "string", "description": "What to look for"}}}
TOOLS = [{"name": f"search_{n}", "description": "Searches the notes.", "inputSchema": SCHEMA} for n in range(10)]
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
REPLIES = {"initialize": {"result": GREETING}, "tools/list": {"result": {"tools": TOOLS}}}
UNKNOWN = {"error": {"code": -32601, "message": "Method not found"}}

time.sleep(float(sys.argv[1]))
for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = REPLIES.get(request["method"], UNKNOWN)
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
