#!/usr/bin/env python3
"""Compares mcptend's token estimate with real tokenizers on real servers' tool lists, and prints its error."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import installs
import workloads
from measure import Home, Json, require

HERE = Path(__file__).resolve().parent
ENCODINGS = ("o200k_base", "cl100k_base")


@dataclass
class Tool:
    server: str
    estimate: int
    counts: tuple[int, ...]
    """By each of ENCODINGS."""


def as_counted(tool: Json) -> str:
    """The text that `estimate_tokens` stands for."""
    shown = {key: tool.get(key) for key in ("name", "description", "inputSchema")}
    return json.dumps(shown, separators=(",", ":"), ensure_ascii=False)


def count(texts: list[str], encoding: str) -> list[int]:
    env = os.environ | {"NODE_PATH": str(installs.tokenizer())}
    argv = ["node", str(HERE / "count_tokens.cjs"), encoding]
    return json.loads(subprocess.check_output(argv, input=json.dumps(texts), env=env, text=True))


def measure(binary: Path, scratch: Path) -> list[Tool]:
    commands = installs.real_servers(scratch) | installs.other_servers()
    home = Home(scratch, ".claude.json", workloads.listing(commands))
    estimates = {
        (probe["server"]["name"], tool["name"]): tool["tokens"]
        for probe in home.report([binary, "doctor"])["probes"]
        for tool in probe["tool_details"]
    }
    listed = json.loads(home.output([sys.executable, HERE / "bare_client.py", home.config]))
    texts = {(server, tool["name"]): as_counted(tool) for server, tools in listed.items() for tool in tools}
    require(texts.keys() <= estimates.keys(), f"mcptend did not list {texts.keys() - estimates.keys()}")
    counts = zip(*(count(list(texts.values()), encoding) for encoding in ENCODINGS))
    return [Tool(key[0], estimates[key], counted) for key, counted in zip(texts, counts)]


def row(name: str, tools: list[Tool]) -> str:
    estimate = sum(tool.estimate for tool in tools)
    totals = map(sum, zip(*(tool.counts for tool in tools)))
    errors = " | ".join(f"{total} | {estimate / total - 1:+.1%}" for total in totals)
    return f"| {name} | {len(tools)} | {estimate} | {errors} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="measure this program instead of building a release")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tools = measure(options.binary.resolve() if options.binary else installs.release_binary(), Path(scratch))
    print("| Server | Tools | Estimate |", *(f"{encoding} | Error |" for encoding in ENCODINGS))
    print("|---" * (3 + 2 * len(ENCODINGS)) + "|")
    for server in dict.fromkeys(tool.server for tool in tools):
        print(row(server, [tool for tool in tools if tool.server == server]))
    print(row("All", tools), end="\n\n")
    for index, encoding in enumerate(ENCODINGS):
        errors = [abs(tool.estimate / tool.counts[index] - 1) for tool in tools]
        print(f"For one tool, against {encoding}: median error {statistics.median(errors):.1%}, worst {max(errors):.1%}")


if __name__ == "__main__":
    main()
