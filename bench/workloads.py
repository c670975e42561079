"""The configs that the benchmarks read."""

import json
import random
import sys
import uuid
from pathlib import Path

from measure import Json

WORDS = "fix the failing test in parser and explain why build is slow add a flag for retries src/main.rs café".split()


def listing(commands: dict[str, list[str]]) -> Json:
    """Each entry has a variable of its own, since identical launches are probed once."""
    return {
        "mcpServers": {
            name: {"command": command, "args": arguments, "env": {"INSTANCE": name}}
            for name, (command, *arguments) in commands.items()
        }
    }


def scripted_servers(count: int, delay: float) -> Json:
    """Servers that answer `delay` seconds after they start."""
    script = str(Path(__file__).resolve().with_name("sleepy_server.py"))
    return listing({f"server-{n}": [sys.executable, "-IS", script, str(delay), str(n)] for n in range(count)})


def real_servers(commands: dict[str, list[str]], copies: int) -> Json:
    return listing({f"{name}-{n}": command for n in range(copies) for name, command in commands.items()})


def claude_state(megabytes: int) -> Json:
    """A .claude.json with 20 servers, grown as real ones grow: by each project's prompts and pasted text."""
    chance = random.Random(0)
    projects: Json = {}
    size = 0
    while size < megabytes * 1_000_000:
        project = _project(chance)
        projects[f"/home/me/code/project-{len(projects)}"] = project
        size += len(json.dumps({"projects": {"": project}}, indent=2))
    return {"numStartups": 1874, "hasCompletedOnboarding": True, "projects": projects, **scripted_servers(20, 0)}


def _project(chance: random.Random) -> Json:
    def sentence() -> str:
        return " ".join(chance.choices(WORDS, k=chance.randint(4, 30)))

    def pasted() -> Json:
        lines = (f'    log("{sentence()}");' for _ in range(chance.randint(10, 100)))
        return {"1": {"id": 1, "type": "text", "content": "\n".join(lines)}}

    history = [{"display": sentence(), "pastedContents": pasted() if n % 10 == 0 else {}} for n in range(100)]
    return {
        "allowedTools": [],
        "history": history,
        "mcpServers": {},
        "enabledMcpjsonServers": [],
        "disabledMcpjsonServers": [],
        "hasTrustDialogAccepted": True,
        "lastCost": chance.random(),
        "lastDuration": chance.randrange(10**7),
        "lastSessionId": str(uuid.UUID(int=chance.getrandbits(128))),
    }
