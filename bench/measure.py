"""Runs a command in a scratch home, and measures its time or its memory. Linux only."""

import fcntl
import json
import os
import re
import select
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Argv = Sequence[str | Path]


class Home:
    """A home folder with one config file in it, beside an empty project."""

    def __init__(self, parent: Path, file: str, config: Json) -> None:
        root = Path(tempfile.mkdtemp(dir=parent))
        self.project = root / "project"
        self.project.mkdir()
        self.folder = root / "home"
        self.config = root / "home" / file
        self.config.parent.mkdir(parents=True)
        self.config.write_text(json.dumps(config, indent=2))
        tools = [str(Path(found).parent) for found in map(shutil.which, ("node", "git")) if found]
        path = os.pathsep.join(dict.fromkeys([*tools, "/usr/bin", "/bin"]))
        self.env = {"HOME": str(root / "home"), "PATH": path, "SHELL": "/bin/sh"}

    def start(self, argv: Argv, stdout: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(argv, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, stdout=stdout)

    def output(self, argv: Argv) -> bytes:
        return self.start(argv, subprocess.PIPE).communicate()[0]

    def report(self, argv: Argv) -> Json:
        return json.loads(self.output([*argv, "--format", "json"]))

    def status(self) -> Json:
        """The monitor's status file, which is empty until it has written one."""
        file = self.folder / ".local/state/mcptend/status.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def servers_found(self, argv: Argv) -> int:
        return sum(len(config["servers"]) for config in self.report(argv)["configs"])

    def seconds(self, argv: Argv) -> float:
        began = time.perf_counter()
        status = self.start(argv, subprocess.DEVNULL).wait()
        elapsed = time.perf_counter() - began
        require(status == 0, f"{argv} exited with {status}")
        return elapsed

    def peak_mib(self, argv: Argv) -> float:
        """The process's own VmHWM, since `wait4` would count its children and the Python that forked it.

        The report goes through a pipe of one page, so the process lives until it has been sampled with the whole
        report built.
        """
        page = os.sysconf("SC_PAGESIZE")
        reader, writer = os.pipe()
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, page)
        process = self.start([*argv, "--format", "json"], writer)
        os.close(writer)
        peak = size = 0
        with open(reader, "rb", buffering=0) as output:
            while True:
                select.select([output], [], [])
                if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    peak = int(found[1])
                if not (chunk := output.read(page)):
                    break
                size += len(chunk)
        require(process.wait() == 0, f"{argv} failed")
        require(size > page, "the report is too short to hold the process while it is sampled")
        return peak / 1024


@contextmanager
def running(home: Home, argv: Argv, stdout: int = subprocess.DEVNULL) -> Iterator[subprocess.Popen[bytes]]:
    process = home.start(argv, stdout)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def wait_for(holds: Callable[[], object]) -> float:
    """Returns how long it took."""
    began = time.perf_counter()
    while not holds():
        require(time.perf_counter() - began < 120, "what was waited for never came")
        time.sleep(0.005)
    return time.perf_counter() - began


def resident_mib(pid: int) -> float:
    return _field(Path(f"/proc/{pid}/status"), "VmRSS") / 1024


def children(pid: int) -> list[int]:
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


def wakeups(pid: int, seconds: float) -> int:
    """How often any of the process's threads runs in that time."""

    def switches() -> dict[Path, int]:
        return {file: _field(file, "voluntary_ctxt_switches") for file in Path(f"/proc/{pid}/task").glob("*/status")}

    before = switches()
    time.sleep(seconds)
    return sum(count - before.get(thread, 0) for thread, count in switches().items())


def _field(status: Path, name: str) -> int:
    return next(int(line.split()[1]) for line in status.read_text().splitlines() if line.startswith(f"{name}:"))


def side_by_side(rounds: int, *runs: tuple[Home, Argv]) -> list[float]:
    """The median seconds of each run. They take turns, so that a busy moment costs them alike."""
    times = [[home.seconds(argv) for home, argv in runs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"the measurement is void: {complaint}")
