"""Installs the real agents, each in a folder of its own, and the Node.js that they run on."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from agents import Agent

REPOSITORY = Path(__file__).resolve().parents[2]
NODE, PYTHON = "nodejs=24", "python=3.12"


def pinned_version(agent: Agent) -> str:
    profile = REPOSITORY / "crates/config/profiles" / f"{agent.id}.toml"
    return str(tomllib.loads(profile.read_text())["tested_with"])


def installations(latest: bool) -> Path:
    return REPOSITORY / "target" / ("oracle-agents-latest" if latest else "oracle-agents")


def from_conda(folder: Path, *packages: str) -> list[str]:
    return ["micromamba", "create", "--quiet", "--yes", "--prefix", str(folder), "--channel", "conda-forge", *packages]


def commands(agent: Agent, version: str | None, folder: Path) -> list[list[str]]:
    """With no version, they install the newest."""
    registry, name = agent.package.split(":")
    if name == "code-server" and version:
        # Its 4.x.y holds VS Code 1.x.y.
        version = "4" + version.removeprefix("1")
    if registry == "npm":
        flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--save-exact"]
        install = ["npm", "install", "--prefix", str(folder), *flags, f"{name}@{version or 'latest'}"]
        return [install, ["npm", "list", "--prefix", str(folder)]]
    wanted = f"{name}=={version}" if version else name
    if registry == "conda":
        return [from_conda(folder, wanted), ["micromamba", "list", "--prefix", str(folder), f"^{name}$"]]
    pip = str(folder / "bin/pip")
    return [from_conda(folder, PYTHON, "pip"), [pip, "install", "--quiet", wanted], [pip, "show", name.partition("[")[0]]]


def install(agents: list[Agent], latest: bool) -> None:
    node = installations(latest) / "node"
    if not (node / "bin/node").exists():
        subprocess.run(from_conda(node, NODE), check=True)
    variables = os.environ | {"PATH": f"{node}/bin:{os.environ['PATH']}"}
    for agent in agents:
        folder = installations(latest) / agent.id
        version = None if latest else pinned_version(agent)
        stamp = folder / "installed"
        if stamp.exists() and stamp.read_text() == version:
            continue
        print(f"installing {agent.package} {version or ''}", file=sys.stderr, flush=True)
        for command in commands(agent, version, folder):
            subprocess.run(command, env=variables, check=True)
        if agent.after_install:
            subprocess.run(agent.after_install, shell=True, cwd=folder, env=variables, check=True)
        stamp.write_text(version or "latest")
