"""Runs the scripted server over HTTP, each in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from behaviours import Json, scripted, tools


@contextmanager
def listening(options: Json, scratch: Path) -> Iterator[str]:
    """Yields the server's origin."""
    command = [sys.executable, __file__, json.dumps(options), str(scratch)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


if __name__ == "__main__":
    scripted.HOME = Path(sys.argv[2])
    scripted.serve_http(tools=tools(2), **json.loads(sys.argv[1]))
