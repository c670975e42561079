"""What `mcptend run` costs, beside the bare server."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from measure import Argv, Home, children, require, wakeups
from table import CURSOR, Bench, Row, duration

SERVER: Argv = [sys.executable, "-IS", Path(__file__).resolve().with_name("echo_server.py")]
IDLE_SECONDS = 20


class Client:
    def __init__(self, home: Home, argv: Argv) -> None:
        self.process = subprocess.Popen(argv, env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.calls = 0

    def call(self) -> float:
        """Returns the seconds to the reply."""
        assert self.process.stdin and self.process.stdout
        self.calls += 1
        params = {"name": "lookup", "arguments": {"query": "notes"}}
        request = json.dumps({"jsonrpc": "2.0", "id": self.calls, "method": "tools/call", "params": params})
        began = time.perf_counter()
        self.process.stdin.write(request.encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        elapsed = time.perf_counter() - began
        reply = json.loads(line)
        require(reply["id"] == self.calls and "result" in reply, "a call failed")
        return elapsed

    def wrapper_pids(self) -> list[int]:
        """The wrapper is two processes, of which the second starts the server."""
        return [self.process.pid, *children(self.process.pid)]

    def close(self) -> None:
        self.process.communicate()


def private_mib(pids: list[int]) -> float:
    """The memory that no file backs. A page that the processes share counts once."""
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(re.findall(r"Pss_Anon:\s+(\d+)", rollup)[0]) for rollup in rollups) / 1024


def first_reply(home: Home, argv: Argv) -> float:
    began = time.perf_counter()
    with closing(Client(home, argv)) as client:
        client.call()
        return time.perf_counter() - began


def medians(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    bare, wrapped = (statistics.median(column) for column in zip(*pairs))
    return bare, wrapped


def wrapper(bench: Bench) -> Iterator[Row]:
    home = Home(bench.scratch, CURSOR, {})
    wrapped_server: Argv = [bench.binary, "run", "--name", "notes", "--agent", "cursor", "--", *SERVER]

    bare, wrapped = medians([(first_reply(home, SERVER), first_reply(home, wrapped_server)) for _ in range(41)])
    measured = f"{duration(wrapped)} against {duration(bare)}: {duration(wrapped - bare)} more"
    yield Row("`run`, from its start to the first reply", measured, "under 20 ms more", wrapped - bare < 0.020)

    with closing(Client(home, SERVER)) as direct, closing(Client(home, wrapped_server)) as client:
        bare, wrapped = (seconds * 1000 for seconds in medians([(direct.call(), client.call()) for _ in range(5000)]))
        measured = f"{wrapped:.3f} ms against {bare:.3f} ms: {wrapped - bare:.3f} ms more"
        yield Row("A call through `run`", measured, "under 0.2 ms more", wrapped - bare < 0.2)

        pids = client.wrapper_pids()
        early = private_mib(pids)
        while client.calls < 100_000:
            client.call()
        late = private_mib(pids)
        measured = f"{late:.2f} MiB; after 5,000: {early:.2f} MiB"
        yield Row("Its private memory after 100,000 calls", measured, "under 3 MiB, no growth", late < min(3, early + 0.1))

        time.sleep(1)
        woken = sum(wakeups(pid, IDLE_SECONDS) for pid in pids)
        yield Row("The same `run`, idle", f"{woken} wake-ups in {IDLE_SECONDS} s", "no polling", woken == 0)


PARTS = [wrapper]
