"""The monitor at rest and over many rounds, and the reading of histories."""

import json
import os
import random
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import PIPE, Popen

import installs
import workloads
from measure import Json, children, require, resident_mib, running, side_by_side, wait_for, wakeups
from table import CLAUDE, CURSOR, Bench, Row, duration

# Long enough for the threads that only wait for more work to have ended.
SETTLING = 12


def idle(bench: Bench) -> Iterator[Row]:
    home = bench.home(CLAUDE, workloads.claude_state(20))
    with running(home, [bench.binary, "watch"]) as monitor:
        wait_for(lambda: home.status().get("checked"))
        home.config.write_text(home.config.read_text().replace("sleepy_server.py", "gone.py", 1))
        seconds = wait_for(lambda: home.status()["servers"][0]["state"] == "broken")
        yield Row("`watch` names the cause in a 20 MB file that was just broken", duration(seconds), "5 s", seconds < 5)
        time.sleep(SETTLING)
        memory, woken = resident_mib(monitor.pid), wakeups(monitor.pid, 20)
        measured = f"{memory:.1f} MiB, {woken} wake-ups in 20 s"
        yield Row("The same `watch`, idle", measured, "under 20 MiB, no polling", memory < 20 and woken == 0)


def asked(bench: Bench) -> Iterator[Row]:
    filesystem = installs.real_servers(bench.scratch)["filesystem"]
    home = bench.home(CURSOR, workloads.listing({"files": filesystem}))
    env = home.env | {"NODE_PATH": str(Path(filesystem[0]).parents[1])}
    argv = ["node", Path(__file__).parents[1] / "tests/real_servers/ask.cjs", bench.binary, "serve", "status"]
    with running(home, [bench.binary, "watch"]), Popen(argv, env=env, stdin=PIPE, stdout=PIPE, text=True) as client:
        assert client.stdin and client.stdout
        calls, answers = client.stdin, client.stdout

        def problems() -> str:
            print(json.dumps({"name": "mcptend_problems", "arguments": {}}), file=calls, flush=True)
            return answers.readline()

        wait_for(lambda: "Nothing needs attention" in problems())
        home.config.write_text(json.dumps(workloads.listing({"files": [filesystem[0], "/renamed"]})))
        seconds = wait_for(lambda: "path-unusable" in problems())
    yield Row("The SDK's client gets the cause for a real server that was just broken", duration(seconds), "5 s", seconds < 5)


def rounds(bench: Bench) -> Iterator[Row]:
    failing = {
        "missing": ["/gone"],
        "quits": ["/bin/sh", "-c", "echo no >&2; exit 1"],
        "detaches": ["/bin/sh", "-c", "setsid sleep 600 & exit 1"],
    }
    config = workloads.listing(failing)
    config["mcpServers"]["refused"] = {"url": "http://127.0.0.1:1/mcp"}
    home = bench.home(CURSOR, config)
    with running(home, [bench.binary, "watch"]) as monitor:
        wait_for(lambda: home.status().get("checked"))

        def after(count: int) -> tuple[float, int, int]:
            for _ in range(count):
                home.seconds([bench.binary, "status", "--refresh"])
            time.sleep(1)
            return resident_mib(monitor.pid), len(os.listdir(f"/proc/{monitor.pid}/fd")), len(children(monitor.pid))

        early, late = after(100), after(900)
        require(home.status()["answered"] == 1000, "rounds were missed")
    measured = "{:.1f} MiB, {} descriptors, {} children; at round 100: {:.1f}, {}, {}".format(*late, *early)
    is_flat = late[0] < early[0] + 0.5 and late[1:] == early[1:]
    yield Row("1,000 rounds with 4 failing servers", measured, "no growth", is_flat)


def usage(bench: Bench) -> Iterator[Row]:
    home = bench.home(CLAUDE, workloads.scripted_servers(20, 0))
    history, store = home.folder / ".claude/projects", home.folder / ".local/state/mcptend"
    calls, count = _write_history(history, 400), [bench.binary, "usage"]

    def first() -> float:
        shutil.rmtree(store, ignore_errors=True)
        return home.seconds(count)

    def grep() -> float:
        # GNU grep stops at the first match if its output is thrown away.
        began = time.perf_counter()
        home.output(["grep", "-rcF", "mcp__", history])
        return time.perf_counter() - began

    ours, second, theirs = map(statistics.median, zip(*((first(), home.seconds(count), grep()) for _ in range(7))))
    is_exact = {row["server"]: row["calls"] for row in home.report(count)["usage"]} == calls
    measured = f"{'exact' if is_exact else 'WRONG'}, {duration(ours)} against {duration(theirs)}: {ours / theirs:.1f}×"
    yield Row("First count over 400 MB of history", measured, "exact, 2× `grep -rcF`", is_exact and ours <= 2 * theirs)
    yield Row("A second count", f"{duration(second)}: {second / ours:.2f}×", "a tenth of that", second <= ours / 10)

    doctor = [bench.binary, "doctor"]
    reading, plain = side_by_side(11, (home, doctor), (bench.home(CLAUDE, workloads.scripted_servers(20, 0)), doctor))
    measured = f"{duration(reading)} against {duration(plain)}"
    yield Row("`doctor` with nothing new in it, against a home with no history", measured, "under 50 ms more", reading - plain < 0.05)

    with running(home, [bench.binary, "watch"]) as monitor:
        wait_for(lambda: home.status().get("checked"))
        time.sleep(SETTLING)
        call = {"type": "tool_use", "id": "last", "name": "mcp__server-0__read"}
        result = {"type": "tool_result", "tool_use_id": "last", "is_error": True, "content": "Invalid API key"}
        with (history / "project-0/0.jsonl").open("a") as transcript:
            print(_transcript_line("assistant", call), _transcript_line("user", result), sep="\n", file=transcript)
        seconds = wait_for(lambda: "credential-refused-in-use" in json.dumps(home.status()))
        yield Row("A failed call shows in `status`", duration(seconds), "10 s", seconds < 10)
        time.sleep(SETTLING)
        memory, woken = resident_mib(monitor.pid), wakeups(monitor.pid, 20)
        yield Row("The same `watch`, idle", f"{memory:.1f} MiB, {woken} wake-ups in 20 s", "no polling", woken == 0)


def _write_history(folder: Path, megabytes: int) -> Counter[str]:
    """Claude Code's transcripts, 2 MB each, in which one call in ten is to an MCP server."""
    chance, calls = random.Random(0), Counter[str]()
    prose = " ".join(chance.choices(workloads.WORDS, k=20_000))
    for number in range(megabytes // 2):
        file = folder / f"project-{number % 20}" / f"{number}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("w") as transcript:
            while transcript.tell() < 2_000_000:
                server = f"server-{chance.randrange(20)}" if chance.random() < 0.1 else None
                calls.update([server] if server else [])
                name, identity = f"mcp__{server}__read" if server else "Read", f"toolu_{chance.getrandbits(96):x}"
                call = {"type": "tool_use", "id": identity, "name": name, "input": {"path": "src/main.rs"}}
                result = {"type": "tool_result", "tool_use_id": identity, "content": prose[: chance.randrange(12_000)]}
                for role, block in (("assistant", call), ("user", result)):
                    print(_transcript_line(role, block, days_ago=1 + number % 28), file=transcript)
    return calls


def _transcript_line(role: str, block: Json, days_ago: int = 0) -> str:
    time = datetime.now(UTC) - timedelta(days=days_ago)
    return json.dumps({"message": {"role": role, "content": [block]}, "type": role, "timestamp": time.isoformat()})


PARTS = (idle, asked, rounds, usage)
