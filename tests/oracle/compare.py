"""What one side did with a scene, and how two sides differ."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agents import CODEX, Agent, Json

CODEX_FOLDERS = re.compile(r"^([^:]*(/tmp/arg0|/node_modules/@openai/)[^:]*:)+")
"""The folders of its own helpers, which Codex puts at the front of PATH."""


@dataclass
class Seen:
    tools: dict[str, frozenset[str]]
    """By server; empty for one that is lost."""
    launches: dict[str, list[Json]]
    """The distinct ways in which each recording server was started."""
    reasons: dict[str, str]
    output: str = ""


def read_launches(root: Path, agent: Agent) -> dict[str, list[Json]]:
    launches: dict[str, list[Json]] = {}
    for record in (root / "records").glob("*.json"):
        launch = json.loads(record.read_text().replace(str(root), ""))
        launch["env"] = comparable(launch["env"], agent)
        ways = launches.setdefault(launch.pop("program"), [])
        if launch not in ways:
            ways.append(launch)
        record.unlink()
    return launches


def comparable(variables: dict[str, str], agent: Agent) -> dict[str, str]:
    kept = {name: value for name, value in variables.items() if name not in agent.made_up}
    if agent is CODEX and "PATH" in kept:
        kept["PATH"] = CODEX_FOLDERS.sub("", kept["PATH"])
    if "AI_AGENT" in kept:
        kept["AI_AGENT"] = re.sub(r"\d+-\d+-\d+", "VERSION", kept["AI_AGENT"])
    return kept


def verdict(tools: frozenset[str]) -> str:
    return f"{len(tools)} tools" if tools else "lost"


def differences(real: Seen, ours: Seen) -> Iterator[str]:
    for name, tools in real.tools.items():
        if tools != ours.tools[name]:
            yield f"{name}: agent {verdict(tools)}, mcptend {verdict(ours.tools[name])} ({ours.reasons.get(name)})"
    for program, ways in real.launches.items():
        for way in ways:
            for our_way in ours.launches.get(program, []):
                yield from (f"{program}: {line}" for line in launch_differences(way, our_way))
        if program not in ours.launches:
            yield f"{program}: only the agent starts it"
    yield from (f"{program}: only mcptend starts it" for program in ours.launches.keys() - real.launches.keys())


def launch_differences(real: Json, ours: Json) -> Iterator[str]:
    left, right = flattened(real), flattened(ours)
    for key in sorted(left.keys() | right.keys()):
        if left.get(key) != right.get(key):
            yield f"{key}: agent {left.get(key)!r}, mcptend {right.get(key)!r}"


def flattened(launch: Json) -> dict[str, str]:
    arguments = {f"args[{index}]": value for index, value in enumerate(launch["args"])}
    return {"cwd": launch["cwd"]} | arguments | {f"env.{name}": value for name, value in launch["env"].items()}
