"""The least that a checker can do: starts every server of a config at once, and prints each one's tools as JSON."""

import json
import os
import subprocess
import sys

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bare", "version": "1"}}


def start(entry: dict) -> subprocess.Popen[bytes]:
    argv, env, pipe = [entry["command"], *entry["args"]], os.environ | entry["env"], subprocess.PIPE
    return subprocess.Popen(argv, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def send(server: subprocess.Popen[bytes], **message: object) -> None:
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def result(server: subprocess.Popen[bytes]) -> dict:
    return next(message["result"] for message in map(json.loads, server.stdout) if "method" not in message)


def main() -> None:
    with open(sys.argv[1]) as config:
        servers = {name: start(entry) for name, entry in json.load(config)["mcpServers"].items()}
    for server in servers.values():
        send(server, id=1, method="initialize", params=HELLO)
    for server in servers.values():
        result(server)
        send(server, method="notifications/initialized")
        send(server, id=2, method="tools/list")
    print(json.dumps({name: result(server)["tools"] for name, server in servers.items()}))
    for server in servers.values():
        server.terminate()
    for server in servers.values():
        server.wait()


if __name__ == "__main__":
    main()
