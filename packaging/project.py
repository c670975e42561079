"""What every package is made from."""

import json
import os
import shutil
import subprocess
import tomllib
from functools import cached_property
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]["package"]["version"]
NOTICES = "LICENSE-THIRD-PARTY.txt"
COMPLETIONS = {"bash": "mcptend.bash", "zsh": "_mcptend", "fish": "mcptend.fish", "powershell": "_mcptend.ps1"}
# Unoptimised, cargo-about takes many minutes over each list of licences.
CARGO_TOOLS = {
    "about": ["cargo-about@0.9.3", "--features=cli"],
    "deb": ["cargo-deb@3.8.0", "--debug"],
    "packager": ["cargo-packager@0.11.8", "--debug"],
}


def run(*words: str | Path, **variables: str) -> str:
    """Returns what the program prints. Apple's credentials are kept from it, and so from the crates' build scripts."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("APPLE_")} | variables
    return subprocess.run(words, cwd=ROOT, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def run_cargo_tool(name: str, *arguments: str | Path, **variables: str) -> None:
    """The first use builds the tool, inside the target folder."""
    tools = TARGET / "release-tools"
    run("cargo", "install", "--quiet", "--locked", "--root", tools, *CARGO_TOOLS[name])
    run(tools / f"bin/cargo-{name}", name, *arguments, **variables)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


class Build:
    """Each part is made when a package first asks for it."""

    def __init__(self, profile: str) -> None:
        self.profile = profile

    @cached_property
    def target(self) -> str:
        return run("rustc", "--print", "host-tuple").strip()

    @cached_property
    def programs(self) -> list[Path]:
        """The command line, then the app."""
        lines = run("cargo", "build", "--locked", "--profile", self.profile, "--message-format=json-render-diagnostics")
        paths = (json.loads(line).get("executable") for line in lines.splitlines())
        return sorted((Path(path) for path in paths if path), key=lambda path: path.stem)

    @cached_property
    def extras(self) -> Path:
        """Completions, man pages and licences. cargo-deb would not compress them from a profile's own folder."""
        mcptend, folder = self.programs[0], ROOT / "target/extras"
        shutil.rmtree(folder, ignore_errors=True)
        for shell, file in COMPLETIONS.items():
            write(folder / "completions" / file, run(mcptend, "completions", shell))
        run(mcptend, "manpages", folder / "man/man1")
        shutil.copy(ROOT / "LICENSE", folder)
        self.write_notices(folder / NOTICES)
        # These are no crates, so cargo-about does not see them.
        assets = [ROOT / "crates/ui/assets/CREDITS.md", *sorted(ROOT.glob("crates/ui/assets/**/*.txt"))]
        write(folder / NOTICES, "\n".join(path.read_text(encoding="utf-8") for path in [folder / NOTICES, *assets]))
        return folder

    def write_notices(self, path: Path, *cargo_flags: str) -> None:
        settings = ["--config", "packaging/notices/about.toml", "packaging/notices/about.hbs"]
        # Once the crates are here it can work offline, so the notices depend on nothing but Cargo.lock.
        run("cargo", "fetch", "--locked")
        flags = ["--frozen", "--fail", "--target", self.target, *cargo_flags]
        run_cargo_tool("about", "generate", *settings, *flags, "--output-file", path)
