"""Runs an agent's interactive screen, for where its headless mode does something else."""

import os
import pty
import select
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 60
PAUSE_SECONDS = 1.5


def chat(program: Path, cwd: Path, env: dict[str, str], is_done: Callable[[], bool]) -> str:
    """Types a prompt again and again, since the screen takes one before its servers are up. Returns what it drew."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [program], cwd=cwd, env=env, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    drawn, deadline = b"", time.monotonic() + PATIENCE_SECONDS
    try:
        while not is_done() and time.monotonic() < deadline:
            for keys in (b"hi", b"\r"):
                drawn += read_for(ours, PAUSE_SECONDS)
                os.write(ours, keys)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        os.close(ours)
        os.close(theirs)
    return drawn.decode(errors="replace").replace("\x1b", "")


def read_for(terminal: int, seconds: float) -> bytes:
    read, end = b"", time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0 and select.select([terminal], [], [], left)[0]:
        read += os.read(terminal, 65536)
    return read
