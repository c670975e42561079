"""The HTTP server that both sides contact: it writes down each request's query and headers, as if they were a launch."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from behaviours import scripted, tools
from recorder import write_record

CONFIGURED = ("x-demo", "authorization")
"""How the names of the scenes' headers begin. The rest belong to an HTTP library."""


def serve(records: Path) -> None:
    brain = scripted.Brain(tools=tools(2))

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: Any) -> None:
            pass

        def do_GET(self) -> None:
            self.send_error(405)

        def do_POST(self) -> None:
            path, _, query = self.path.partition("?")
            headers = {name.lower(): value for name, value in self.headers.items() if name.lower().startswith(CONFIGURED)}
            write_record(records, {"program": path, "args": [unquote(query)], "cwd": "", "env": headers})
            reply = brain.reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if reply else 202)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode() if reply else b"")

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    server = Server(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
