"""An MCP server for tests, on stdio or loopback HTTP, whose faults are options."""

import json
import os  # noqa: F401  (the tests' snippets use these)
import queue
import signal  # noqa: F401
import socket  # noqa: F401
import ssl
import subprocess
import sys
import time  # noqa: F401
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
NEWEST = "2026-07-28"
HOME = Path(__file__).parent.parent


def tool(name: str, **properties: Any) -> Json:
    return {"name": name, "description": "Reads a note.", "inputSchema": {"type": "object", "properties": properties}}


def count_start() -> None:
    with open(HOME / "starts", "a") as starts:
        starts.write(".")


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)


class Brain:
    """`only` is the one protocol version that it takes; `errors` and `results` replace the reply to a method."""

    def __init__(
        self,
        tools: list[Json] | None = None,
        capabilities: Json | None = None,
        only: str | None = None,
        page_size: int = 10_000,
        errors: dict[str, str] | None = None,
        results: dict[str, Json] | None = None,
    ) -> None:
        self.tools = [tool("read_note")] if tools is None else tools
        self.capabilities = {"tools": {}} if capabilities is None else capabilities
        self.only, self.page_size, self.errors, self.results = only, page_size, errors or {}, results or {}

    def reply(self, request: Json) -> Json | None:
        if "id" not in request or "method" not in request:
            return None
        return {"jsonrpc": "2.0", "id": request["id"]} | self.answer(request["method"], request.get("params") or {})

    def answer(self, method: str, params: Json) -> Json:
        modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"} if self.only == NEWEST else {}
        if method in self.errors:
            return {"error": {"code": -32603, "message": self.errors[method]}}
        if method in self.results:
            return {"result": self.results[method]}
        if method == "initialize" and modern:
            refusal = {"supported": [NEWEST], "requested": params["protocolVersion"]}
            return {"error": {"code": -32022, "message": "No handshake here", "data": refusal}}
        if method == "initialize" and self.only not in (None, params["protocolVersion"]):
            return {"error": {"code": -32600, "message": "No"}}
        if method == "initialize":
            greeting = {"protocolVersion": params["protocolVersion"], "serverInfo": {"name": "notes", "version": "1"}}
            return {"result": greeting | {"capabilities": self.capabilities}}
        if method == "server/discover" and modern:
            return {"result": {"supportedVersions": [NEWEST], "capabilities": self.capabilities} | modern}
        if method == "tools/list":
            start = int(params.get("cursor", 0))
            end = start + self.page_size
            more = {"nextCursor": str(end)} if end < len(self.tools) else {}
            return {"result": {"tools": self.tools[start:end]} | more | modern}
        return {"result": {}} if method == "ping" else {"error": {"code": -32601, "message": "No such method"}}


def framed_requests() -> Iterator[Json]:
    for header in sys.stdin.buffer:
        if header.startswith(b"Content-Length:"):
            yield json.loads(sys.stdin.buffer.read(int(header[15:]) + 2))


def serve(
    on: Callable[[str], Any] = lambda method: None,
    write: Callable[[Json], str] = lambda reply: json.dumps(reply) + "\n",
    flush: bool = True,
    framed: bool = False,
    **options: Any,
) -> None:
    """Calls `on` with each method before it replies, and turns each reply into text with `write`."""
    brain = Brain(**options)
    for request in framed_requests() if framed else map(json.loads, sys.stdin):
        on(request.get("method", ""))
        if reply := brain.reply(request):
            text = write(reply)
            print(f"Content-Length: {len(text)}\r\n\r\n{text}" if framed else text, end="", flush=flush)


def certify() -> ssl.SSLContext:
    """Makes a certificate for localhost, signed by `authority.pem` in the home folder."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    leaf = "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE -CA authority.pem -CAkey ca.key"
    script = f"{make} -subj /CN=ca -keyout ca.key -out authority.pem && {make} -subj /CN=leaf -keyout key -out crt {leaf}"
    subprocess.run(script, shell=True, cwd=HOME, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(HOME / "crt", HOME / "key")
    return context


def sign_in_documents(origin: str, oauth: str | None) -> dict[str, Json]:
    provider = {"issuer": origin, "code_challenge_methods_supported": ["S256"]}
    provider |= {f"{step}_endpoint": f"{origin}/{step}" for step in ("authorization", "token")}
    provider |= {"registration_endpoint": f"{origin}/register"} if oauth == "whole" else {}
    resource = {"resource": f"{origin}/mcp", "authorization_servers": [origin]}
    documents = {"/resource": resource, "/.well-known/oauth-authorization-server": provider}
    return documents if oauth in ("whole", "no registration") else {}


def serve_http(
    legacy: bool = False,
    needs: dict[str, str] | None = None,
    oauth: str | None = None,
    moved: tuple[int, str] | None = None,
    answer: tuple[int, str, str] | None = None,
    refuses: dict[str, tuple[int, str, str]] | None = None,
    tls: bool = False,
    port: int = 0,
    **options: Any,
) -> None:
    """Serves /mcp and prints its port. It wants the headers in `needs`, and redirects /old as `moved` says.

    `answer` is its response to every request, and `refuses` has one for single methods.
    """
    brain = Brain(**options)
    # One for each event stream, or a client that has left would take the next one's reply.
    outboxes: dict[str, queue.Queue[Json]] = {}

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: Any) -> None:
            pass

        def respond(self, status: int, kind: str = "text/plain", body: str = "", **headers: str) -> None:
            self.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body.encode())

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            path, origin = self.path.partition("?")[0], f"http://127.0.0.1:{server.server_port}"
            if answer:
                self.respond(*answer)
            elif document := sign_in_documents(origin, oauth).get(path):
                self.respond(200, "application/json", json.dumps(document))
            elif moved and path == "/old":
                self.respond(moved[0], Location=moved[1].format(port=server.server_port))
            elif path not in ("/mcp", "/inbox"):
                self.respond(404)
            elif oauth:
                self.respond(401, WWW_Authenticate=f'Bearer resource_metadata="{origin}/resource"')
            elif any(self.headers[name] != value for name, value in (needs or {}).items()):
                self.respond(401, body=f"not accepted: {[self.headers[name] for name in needs or {}]}")
            else:
                count_start()
                (self.speak_legacy if legacy else self.speak)(path, body)

        def speak(self, _: str, body: bytes) -> None:
            if self.command != "POST":
                self.respond(405)
            elif refusal := (refuses or {}).get(json.loads(body).get("method")):
                self.respond(*refusal, Content_Length=str(len(refusal[2].encode())))
            elif reply := brain.reply(json.loads(body)):
                self.respond(200, "application/json", json.dumps(reply))
            else:
                self.respond(202)

        def speak_legacy(self, path: str, body: bytes) -> None:
            if self.command == "GET":
                inbox = f"/inbox?{self.client_address[1]}"
                outbox = outboxes[inbox] = queue.Queue[Json]()
                self.respond(200, "text/event-stream", f"event: endpoint\ndata: {inbox}\n\n")
                while True:
                    self.wfile.write(f"data: {json.dumps(outbox.get())}\n\n".encode())
            if path == "/inbox" and (reply := brain.reply(json.loads(body))):
                outboxes[self.path].put(reply)
            self.respond(202 if path == "/inbox" else 405)

        do_GET = do_DELETE = do_POST

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    if tls:
        server.socket = certify().wrap_socket(server.socket, server_side=True)
    print(server.server_port, flush=True)
    server.serve_forever()
