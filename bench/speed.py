#!/usr/bin/env python3
"""Measures mcptend against its speed targets and prints a Markdown table. Exits with 1 if it misses one."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import app
import desktop
import installs
import monitoring
import workloads
import wrapper
from measure import Argv, Home, require, side_by_side
from table import CLAUDE, CURSOR, Bench, Row, duration


def against_peer(bench: Bench, home: Home, work: str, factor: int) -> Iterator[Row]:
    """The peer is always given the file. mcptend is given it too, and then has to find it among every agent's."""
    peer: Argv = [installs.peer(), "check", home.config]
    require(home.servers_found(peer) == 20, "the peer missed servers")
    theirs, *ours = side_by_side(
        21, (home, peer), (home, [bench.binary, "check", home.config]), (home, [bench.binary, "check"])
    )
    for how, seconds in zip(("file named", "searching for every agent"), ours):
        measured = f"{duration(seconds)} against {duration(theirs)}: {theirs / seconds:.1f}× as fast"
        yield Row(f"{work}, {how}", measured, f"{factor}× mcp-server-doctor", theirs / seconds >= factor)


def check(bench: Bench) -> Iterator[Row]:
    yield from against_peer(bench, bench.home(CURSOR, workloads.scripted_servers(20, 0)), "`check` on 20 servers", 10)


def large_file(bench: Bench) -> Iterator[Row]:
    home = bench.home(CLAUDE, workloads.claude_state(20))
    yield from against_peer(bench, home, "`check` on a 20 MB `.claude.json`", 4)
    peak = home.peak_mib([bench.binary, "check"])
    size = home.config.stat().st_size / 2**20
    yield Row("The same, peak memory", f"{peak:.1f} MiB: {peak / size:.1f}× the file", "under 2× the file", peak < 2 * size)


def doctor(bench: Bench) -> Iterator[Row]:
    home, argv = bench.home(CURSOR, workloads.scripted_servers(20, 1)), [bench.binary, "doctor"]
    require([probe["state"] for probe in home.report(argv)["probes"]] == ["fine"] * 20, "a server is not fine")
    script: Argv = [sys.executable, "-IS", Path(__file__).resolve().with_name("bare_client.py"), home.config]
    ours, bare = side_by_side(7, (home, argv), (home, script))
    measured = f"{duration(ours)} against {duration(bare)}: {ours / bare:.2f}×"
    yield Row("`doctor` on 20 servers that take 1 s", measured, "at most 1.15× a bare script", ours / bare <= 1.15)
    peak = home.peak_mib(argv)
    yield Row("The same, mcptend's own peak memory", f"{peak:.1f} MiB", "under 15 MiB", peak < 15)


def real(bench: Bench) -> Iterator[Row]:
    home = bench.home(CLAUDE, workloads.real_servers(installs.real_servers(bench.scratch), copies=12))
    began = time.perf_counter()
    report = home.report([bench.binary, "doctor"])
    elapsed = time.perf_counter() - began
    fine = sum(probe["state"] == "fine" for probe in report["probes"])
    slowest = max(probe["seconds"] or 0 for probe in report["probes"])
    measured = f"{fine} fine in {duration(elapsed)}; the slowest is ready in {duration(slowest)}"
    yield Row(f"60 real servers on {len(os.sched_getaffinity(0))} cores", measured, "none slow or broken", fine == 60)


def tenfold(work: str, argv: Argv, rounds: int, small: Home, large: Home) -> Iterator[Row]:
    before, after = side_by_side(rounds, (small, argv), (large, argv))
    measured = f"{duration(before)} to {duration(after)}: {after / before:.1f}×"
    yield Row(f"{work}, time", measured, "at most 10×", after / before <= 10)
    before, after = small.peak_mib(argv), large.peak_mib(argv)
    measured = f"{before:.1f} to {after:.1f} MiB: {after / before:.1f}×"
    yield Row(f"{work}, memory", measured, "at most 10×", after / before <= 10)


def more_servers(bench: Bench) -> Iterator[Row]:
    for command, count, rounds in (("check", 200, 11), ("doctor", 20, 9)):
        homes = (bench.home(CURSOR, workloads.scripted_servers(n, 0)) for n in (count, 10 * count))
        yield from tenfold(f"`{command}` from {count} to {10 * count} servers", [bench.binary, command], rounds, *homes)


def larger_file(bench: Bench) -> Iterator[Row]:
    homes = (bench.home(CLAUDE, workloads.claude_state(megabytes)) for megabytes in (2, 20))
    yield from tenfold("`check` from 2 to 20 MB", [bench.binary, "check"], 11, *homes)


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__.replace("_", "-"): part
    for part in (check, large_file, doctor, real, more_servers, larger_file)
    + (*monitoring.PARTS, *wrapper.PARTS, *app.PARTS, *desktop.PARTS)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="measure this program instead of building a release")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="run only these parts")
    options = parser.parse_args()
    binary = options.binary.resolve() if options.binary else installs.release_binary()
    # The targets are set for two cores. Every child inherits the limit.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print("| Work | Measured | Target | Result |\n|---|---|---|---|", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            for row in PARTS[name](Bench(binary, Path(scratch))):
                print(row, flush=True)
                missed |= not row.passes
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
