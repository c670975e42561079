"""Runs HTTP servers, each in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import http_recorder
from behaviours import Json, scripted, tools


@contextmanager
def listening(options: Json, root: Path) -> Iterator[str]:
    """Yields the server's origin."""
    command = [sys.executable, __file__, json.dumps(options), str(root)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


if __name__ == "__main__":
    wanted, scripted.HOME = json.loads(sys.argv[1]), Path(sys.argv[2])
    if wanted.get("records"):
        http_recorder.serve(scripted.HOME / "records")
    else:
        scripted.serve_http(tools=tools(2), **wanted)
