"""The programs that the benchmarks run, each built or installed once under target/."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "target" / "bench"
NPM_SERVERS = [f"@modelcontextprotocol/server-{name}@2026.8.31" for name in ("everything", "filesystem", "memory")]
PYPI_SERVERS = ["mcp-server-time==2026.10.19", "mcp-server-git==2026.10.19"]


def release_binary() -> Path:
    subprocess.run(["cargo", "build", "--profile", "packaged", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target" / "packaged" / "mcptend"


def pip(name: str, packages: list[str]) -> Path:
    """Returns the folder of the packages' programs."""
    venv = FOLDER / name
    _once(venv, packages, [sys.executable, "-m", "venv", venv], [venv / "bin/pip", "install", "--quiet", *packages])
    return venv / "bin"


def npm(name: str, packages: list[str]) -> Path:
    """Returns the folder of the packages' programs."""
    prefix = FOLDER / name
    quietly = ["--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
    _once(prefix, packages, ["npm", "install", "--prefix", prefix, *quietly, *packages])
    return prefix / "node_modules" / ".bin"


def peer() -> Path:
    return pip("peer", ["mcp-server-doctor==0.2.0"]) / "mcp-server-doctor"


def real_servers(folder: Path) -> dict[str, list[str]]:
    """The command line of each real server, given a folder for those that want one."""
    node, python = npm("npm-servers", NPM_SERVERS), pip("pypi-servers", PYPI_SERVERS)
    return {
        "everything": [str(node / "mcp-server-everything"), "stdio"],
        "filesystem": [str(node / "mcp-server-filesystem"), str(folder)],
        "memory": [str(node / "mcp-server-memory")],
        "time": [str(python / "mcp-server-time")],
        "git": [str(python / "mcp-server-git")],
    }


def other_servers() -> dict[str, list[str]]:
    """Servers by other authors, whose tools are described in other styles."""
    node = npm("other-servers", ["@playwright/mcp@0.0.86", "@notionhq/notion-mcp-server@2.5.2"])
    return {"playwright": [str(node / "playwright-mcp")], "notion": [str(node / "notion-mcp-server")]}


def tokenizer() -> Path:
    """Returns the node_modules that holds it."""
    return npm("tokenizer", ["gpt-tokenizer@4.1.2"]).parent


def _once(folder: Path, packages: list[str], *commands: list[str | Path]) -> None:
    stamp, wanted = folder / "installed", "\n".join(packages)
    if not stamp.exists() or stamp.read_text() != wanted:
        for command in commands:
            subprocess.run(command, check=True, stdout=sys.stderr)
        stamp.write_text(wanted)
