"""Serves mcp-server-time over Streamable HTTP on a free loopback port, which it prints."""

import socket

import uvicorn
from mcp_server_time.server import create_server

config = uvicorn.Config(create_server("UTC").streamable_http_app(), access_log=False)
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(config).run([listener])
