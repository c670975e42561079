"""Installs the real agents with npm."""

import json
import subprocess
import tomllib
from pathlib import Path

from agents import AGENTS

REPOSITORY = Path(__file__).resolve().parents[2]


def pinned_version(agent_id: str) -> str:
    profile = REPOSITORY / "crates/config/profiles" / f"{agent_id}.toml"
    return str(tomllib.loads(profile.read_text())["tested_with"])


def installed_version(folder: Path, package: str) -> str | None:
    manifest = folder / "node_modules" / package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def install(latest: bool) -> Path:
    """Returns the folder that holds the agents' commands."""
    folder = REPOSITORY / "target" / ("oracle-agents-latest" if latest else "oracle-agents")
    wanted = {agent.package: "latest" if latest else pinned_version(agent.id) for agent in AGENTS}
    if any(installed_version(folder, package) != version for package, version in wanted.items()):
        folder.mkdir(parents=True, exist_ok=True)
        flags = ["--prefix", str(folder), "--no-package-lock", "--no-audit", "--no-fund", "--save-exact"]
        subprocess.run(["npm", "install", *flags, *map("@".join, wanted.items())], check=True)
    print(", ".join(f"{package} {installed_version(folder, package)}" for package in wanted), flush=True)
    return folder / "node_modules/.bin"
