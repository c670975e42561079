"""The wheel of the command line, made by maturin from pyproject.toml."""

from pathlib import Path

from project import NOTICES, ROOT, Build, run


def make(build: Build, out: Path) -> None:
    build.write_notices(ROOT / NOTICES, "--no-default-features")
    try:
        run("maturin", "build", "--profile", build.profile, "--compatibility", "pypi", "--out", out)
    finally:
        (ROOT / NOTICES).unlink()
