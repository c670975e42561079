"""A home folder with configs and recording servers, which can be laid out again and again at the same path."""

import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from agents import Agent, Json

HOME = "@HOME@"
"""Stands for the home folder in files and variables."""
PROJECT = f"{HOME}/project"
HERE = Path(__file__).resolve().parent


@dataclass
class Scene:
    agent: Agent
    name: str
    servers: list[str] = field(default_factory=list)
    """The names whose verdicts are compared."""
    files: dict[str, str] = field(default_factory=dict)
    """By path from the home folder. One that starts with `#` is executable."""
    recorders: dict[str, str] = field(default_factory=dict)
    """The behaviour of the recording server at each path."""
    endpoints: dict[str, Json] = field(default_factory=dict)
    """Options of HTTP servers, by the text that stands for their origin in files."""
    shell: dict[str, str] = field(default_factory=dict)
    start: str = "project"
    steps: list[list[str]] = field(default_factory=list)
    """Commands of mcptend that edit the configs. Every server must fail before them and work after them."""
    expected_tools: frozenset[str] = frozenset()
    """What the agent must offer of each server, whatever mcptend says."""
    may_stop_agent: bool = False
    """Otherwise an agent that offers no server's tools counts as a failure of the scene."""
    unjudged: tuple[str, ...] = ()
    """Servers that the agent must reach, and that mcptend must leave `not-checked` by its own safety rules."""
    needs_trust: bool = False
    """The agent starts a project's servers unasked, which mcptend does only after `trust`."""
    agent_goes_first: bool = False
    on_terminal: bool = False
    """Every server must work, since the agent is asked until it offers them all."""

    @property
    def title(self) -> str:
        return f"{self.agent.id}/{self.name}"

    def recorder(self, name: str, behaviour: str = "healthy", folder: str = "servers") -> str:
        self.recorders[f"{folder}/{name}"] = behaviour
        return f"{HOME}/{folder}/{name}"

    def entry(self, name: str, behaviour: str = "healthy") -> Json:
        return self.agent.local(self.recorder(name, behaviour))

    def endpoint(self, **options: object) -> str:
        origin = f"@ORIGIN{len(self.endpoints)}@"
        self.endpoints[origin] = options
        return origin

    def for_user(self, servers: Json, trusted: str | None = PROJECT, **more: object) -> "Scene":
        self.files |= self.agent.user_files(self.listed(servers), trusted, **more)
        return self

    def add_config(self, path: str, servers: Json) -> None:
        self.files[path] = self.agent.config(self.listed(servers))

    def listed(self, servers: Json) -> Json:
        self.servers += [name for name in servers if name not in self.servers]
        return servers

    def lay_out(self, root: Path, origins: dict[str, str]) -> None:
        shutil.rmtree(root, ignore_errors=True)
        home = root / "home"
        for folder in ("records", "tmp", f"home/{self.start}", "home/project/.git/objects", "home/project/.git/refs"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        scripts = {path: recorder_script(root / "records", behaviour) for path, behaviour in self.recorders.items()}
        for name, text in ({"project/.git/HEAD": "ref: refs/heads/main\n"} | scripts | self.files).items():
            for mark, value in (origins | {HOME: str(home)}).items():
                text = text.replace(mark, value)
            path = home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            path.chmod(0o755 if text.startswith("#") else 0o644)

    def environment(self, root: Path, model: str) -> dict[str, str]:
        node = Path(shutil.which("node") or sys.exit("node is not installed")).parent
        basics = {"HOME": HOME, "TMPDIR": str(root / "tmp"), "PATH": f"{HOME}/bin:{node}:/usr/bin:/bin"}
        basics |= {"USER": "ada", "SHELL": "/bin/sh", "LANG": "C.UTF-8", "TERM": "dumb", "PWD": f"{HOME}/{self.start}"}
        basics |= {"XDG_RUNTIME_DIR": str(root / "tmp")}
        variables = basics | self.agent.variables(model) | self.shell
        return {name: value.replace(HOME, str(root / "home")) for name, value in variables.items()}


def recorder_script(records: Path, behaviour: str) -> str:
    return (
        f"#!{sys.executable} -IS\nimport sys\nsys.path.insert(0, {str(HERE)!r})\n"
        f"import recorder\nrecorder.main({str(records)!r}, {behaviour!r})\n"
    )
