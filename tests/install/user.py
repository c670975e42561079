"""Someone with an empty home folder and two agents, who installs mcptend."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

from tools import ROOT, TARGET, TOOLS

PROFILE = os.environ.get("PROFILE", "packaged")
COPY_PROFILE = os.environ.get("COPY_PROFILE", "dev")
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
CONFIGS = {
    ".cursor/mcp.json": '{"mcpServers": {"time": {"command": "mcp-server-time"}}}',
    ".codex/config.toml": '[mcp_servers.memory]\ncommand = "mcp-server-memory"\n',
}


class User:
    def __init__(self, home: Path, extra_command: str | None) -> None:
        self.home, self.extra_command = home, extra_command
        self.downloads, self.project = home / "downloads", home / "project"
        self.project.mkdir()
        for path, text in CONFIGS.items():
            (home / path).parent.mkdir()
            (home / path).write_text(text)
        node = Path(shutil.which("node") or "/usr/bin/node").resolve().parent
        path = f"{TOOLS}/bin:{TOOLS}/node_modules/.bin"
        # What an installed program gets: no toolchain, and nothing of the checkout.
        self.bare = {"HOME": str(home), "PATH": f"{path}:{node}:/usr/bin:/bin", "SHELL": "/bin/sh", "LANG": "C.UTF-8"}
        # What an installer gets. It keeps the machine's toolchain, proxies and certificates.
        self.equipped = {
            "CARGO_HOME": str(Path.home() / ".cargo"),
            "RUSTUP_HOME": str(Path.home() / ".rustup"),
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("XDG_", "PIPX_", "PRE_COMMIT"))
            },
            "HOME": str(home),
            "PATH": f"{path}:{os.environ['PATH']}",
            "CARGO_TARGET_DIR": str(TARGET),
        }

    def run(self, *words: str | Path, code: int = 0, env: dict[str, str] | None = None, cwd: Path | None = None) -> str:
        ended = subprocess.run(
            words,
            check=False,
            cwd=cwd or self.project,
            env=env or self.bare,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert ended.returncode == code, f"{words} exited with {ended.returncode}:\n{ended.stdout}{ended.stderr}"
        return ended.stdout

    def install(self, *words: str | Path, code: int = 0, **variables: str) -> str:
        return self.run(*words, code=code, env=self.equipped | variables)

    def download(self, *steps: str | Path, **variables: str) -> None:
        """Makes files of a release, as the workflow does."""
        self.install(
            ROOT / "packaging/build", *steps, "--profile", PROFILE, "--out", self.downloads, code=0, **variables
        )

    def check_servers(self, *program: str | Path) -> None:
        assert self.run(*program, "--version") == f"mcptend {VERSION}\n"
        probes = json.loads(self.run(*program, "doctor", "--format", "json"))["probes"]
        tools = {probe["server"]["name"]: probe["tools"] for probe in probes}
        assert "get_current_time" in tools["time"] and "read_graph" in tools["memory"], probes

    def try_out(self, program: Path, *, with_app: bool, manager: str | None) -> None:
        self.check_servers(program)
        if manager:
            assert f"came from {manager};" in (answer := self.run("sh", "-c", "$0 update 2>&1", program, code=1)), (
                answer
            )
        app = program.with_name("mcptend-app")
        assert app.exists() == with_app
        if with_app:
            assert self.run(app, "--version") == f"mcptend-app {VERSION}\n"
        if self.extra_command:
            subprocess.run(self.extra_command, shell=True, check=True, env=os.environ | {"MCPTEND": str(program)})
