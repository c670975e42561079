"""A loopback stand-in for a model's API: it notes the tools that it is offered, and refuses the request."""

import json
import re
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any


def full_names(tools: list[dict[str, Any]], prefix: str = "") -> Iterator[str]:
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from full_names(inner, f"{tool['name']}_" if "name" in tool else "")
        elif "name" in tool:
            yield prefix + tool["name"]


class Handler(BaseHTTPRequestHandler):
    server: "Model"

    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.offered.update(full_names(request.get("tools") or []))
        body = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "code": 400, "message": "Noted"}})
        self.send_response(400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.offered: set[str] = set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: Any) -> None:
        self.shutdown()
        self.server_close()

    def tools_of(self, server: str) -> frozenset[str]:
        """Agents differ in the prefix and in the separators that they keep."""
        pattern = re.compile(rf"(?:mcp_+)?{re.sub('[^A-Za-z0-9]', '.', server)}_+(tool\d+|mcptend_[a-z]+)")
        return frozenset(match[1] for name in self.offered.copy() if (match := pattern.fullmatch(name)))
