"""A stand-in for a registry of MCP servers, after version 0.1 of the registries' API. It lists two servers a page."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit


def item(name: str, version: str, status: str = "active", is_latest: bool = True) -> dict[str, Any]:
    package = {
        "registryType": "npm",
        "identifier": "notes-mcp",
        "version": version,
        "transport": {"type": "stdio"},
        "environmentVariables": [
            {"name": "NOTES_TOKEN", "description": "From your account.", "isRequired": True, "isSecret": True},
            {"name": "NOTES_LOG"},
        ],
    }
    standing = {"status": status, "isLatest": is_latest, "publishedAt": "2026-01-01T00:00:00Z"}
    return {
        "server": {"name": name, "description": "Notes", "version": version, "packages": [package]},
        "_meta": {"io.modelcontextprotocol.registry/official": standing},
    }


ITEMS = [
    item("example.a/notes-old", "0.1.0", "deprecated"),
    item("example.b/notes", "6.6.6", "deleted"),
    item("example.c/more-notes", "1.0.0"),
    item("example.d/notes", "1.0.0", is_latest=False),
    item("example.d/notes", "2.0.0"),
]


def has_version(entry: dict[str, Any], version: str) -> bool:
    standing = next(iter(entry["_meta"].values()))
    return standing["isLatest"] if version == "latest" else entry["server"]["version"] == version


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass

    def answer(self, status: int, body: Any, **headers: str) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        match [unquote(segment) for segment in url.path.split("/")[1:]]:
            case ["down", *_]:
                self.answer(500, {"error": "Internal server error"})
            case ["portal", *_]:
                self.answer(200, "<html>Sign in</html>")
            case ["moved", *_]:
                self.answer(302, "", Location=f"http://localhost:{server.server_port}{self.path[6:]}")
            case ["v0.1", "servers"]:
                found = [it for it in ITEMS if query["search"] in it["server"]["name"] and has_version(it, query["version"])]
                start = int(query.get("cursor", "at/0").removeprefix("at/"))
                page = found[start : start + 2]
                more = {"nextCursor": f"at/{start + 2}"} if found[start + 2 :] else {}
                self.answer(200, {"servers": page, "metadata": {"count": len(page), **more}})
            case ["v0.1", "servers", name, "versions", version]:
                found = [it for it in ITEMS if it["server"]["name"] == name and has_version(it, version)]
                self.answer(*((200, found[0]) if found else (404, {"error": "Server not found"})))
            case _:
                self.answer(404, {"error": "Not found"})


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
