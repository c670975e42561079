"""The routes through cargo and through Python's installers."""

import shutil
import zipfile
from pathlib import Path

from tools import ROOT, TARGET, TOOLS
from user import COPY_PROFILE, PROFILE, User


def cargo_install(user: User, profile: str, target: Path, *source: str | Path) -> Path:
    user.install(
        "cargo", "install", "--locked", "--profile", profile, "--root", user.home, "--target-dir", target, *source
    )
    return user.home / "bin/mcptend"


def cargo_from_a_path(user: User) -> None:
    user.try_out(cargo_install(user, PROFILE, TARGET, "--path", ROOT), with_app=True, manager="Cargo")


def cargo_from_git(user: User) -> None:
    repository = user.home / user.home.name
    user.install("git", "clone", "--quiet", "--bare", ROOT, repository)
    # Cargo takes its own checkouts to be unchanged, so in a shared folder it would reuse a build of other sources.
    target, source = user.home / "target", ["--no-default-features", "--git", repository.as_uri(), "mcptend"]
    try:
        program = cargo_install(user, COPY_PROFILE, target, *source)
    finally:
        for copy in Path(user.equipped["CARGO_HOME"]).glob(f"git/*/{repository.name}-*"):
            shutil.rmtree(copy)
    user.try_out(program, with_app=False, manager="Cargo")


def wheel(user: User) -> None:
    user.download("wheel")
    [file] = user.downloads.glob("*manylinux*.whl")
    with zipfile.ZipFile(file) as contents:
        [name] = (name for name in contents.namelist() if name.endswith("LICENSE-THIRD-PARTY.txt"))
        notices = contents.read(name).decode()
    assert "\nring " in notices and "\negui " not in notices and "\nproptest " not in notices

    uvx: list[str | Path] = ["uvx", "--quiet", "--offline", "--python", TOOLS / "bin/python", "--from", file]
    user.check_servers(*uvx, "mcptend")
    user.install("pipx", "install", file)
    folder = user.home / ".local/bin"
    user.try_out(folder / "mcptend", with_app=False, manager="pipx")

    # The calls in mcp-server-doctor's manual, by each of the ways to start it.
    python = user.home / ".local/share/pipx/venvs/mcptend/bin/python"
    (user.project / "failing.json").write_text('{"mcpServers": {"a": {"command": "false"}}}')
    programs: list[list[str | Path]] = [
        [folder / "mcp-server-doctor"],
        [folder / "mcp-doctor"],
        [*uvx, "mcp-server-doctor"],
        [python, "-m", "mcp_server_doctor"],
        [python, "-m", "mcptend"],
    ]
    for program in programs:
        user.run(*program, ".")
        assert "get_current_time" in user.run(
            *program, "doctor", "~/.cursor/mcp.json", "--server", "time", "--format", "json"
        )
        user.run(*program, "check", "absent.json", "--format", "sarif", "--output", "out.sarif", code=1)
        (user.project / "out.sarif").unlink()
        user.run(*program, "doctor", "failing.json", code=2)


def pre_commit(user: User) -> None:
    def commit_check(hook: str, command: str, code: int, **variables: str) -> str:
        (user.project / ".mcp.json").write_text(f'{{"mcpServers": {{"a": {{"command": "{command}"}}}}}}')
        (user.project / ".pre-commit-config.yaml").write_text(
            f"repos: [{{repo: {ROOT}, rev: {revision}, hooks: [{{id: {hook}, args: [--warnings-as-errors]}}]}}]"
        )
        user.install("git", "add", ".")
        return user.install("pre-commit", "run", code=code, **variables)

    revision = user.install("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    user.install("git", "init", "--quiet")
    assert "command-not-found" in commit_check("mcptend", "absent", 1, MATURIN_PEP517_ARGS=f"--profile {COPY_PROFILE}")
    assert "Passed" in commit_check("mcptend", "mcp-server-time", 0)

    manual = (ROOT / "docs/ci.md").read_text().split("```yaml\n")[2].split("```")[0]
    (user.project / ".pre-commit-config.yaml").write_text(manual.replace("URL", str(ROOT)).replace("TAG", revision))
    (user.project / ".mcp.json").write_text('{"mcpServers": {"a": {"command": "absent"}}}')
    user.install("git", "add", ".")
    assert "Passed" in user.install("pre-commit", "run")

    [program] = user.home.glob(".cache/pre-commit/*/py_env*/bin/mcptend")
    path = f"{user.equipped['PATH']}:{program.parent}"
    assert "command-not-found" in commit_check("mcptend-installed", "absent", 1, PATH=path)
    assert "Passed" in commit_check("mcptend-installed", "mcp-server-time", 0, PATH=path)
    user.try_out(program, with_app=False, manager="pip")
