"""Lays out one case in a scratch home, and runs a command there with a network and processes of its own."""

import hashlib
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Case = dict[str, Any]

REPOSITORY = Path(__file__).resolve().parents[2]
PACKAGES = REPOSITORY / "target" / "corpus"
ISOLATE = "unshare --map-root-user --net --pid --fork --kill-child --mount-proc".split()
# Root may open any file and any port, which would hide faults that an ordinary user has.
AS_ORDINARY_USER = "setpriv --bounding-set -dac_override,-dac_read_search,-net_bind_service"


def packages_folder(case: Case) -> Path:
    names = " ".join(case.get("npm", []) + case.get("pypi", []))
    return PACKAGES / hashlib.sha256(names.encode()).hexdigest()[:12]


def install(case: Case) -> None:
    """Installs the case's real packages, once. Their programs end up in the folder's `bin`."""
    folder = packages_folder(case)
    done = folder / "installed"
    if done.exists() or not ("npm" in case or "pypi" in case):
        return
    shutil.rmtree(folder, ignore_errors=True)
    if "pypi" in case:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin/python"), "install"]
        subprocess.run([*pip, "--quiet", "--no-compile", "--only-binary", ":all:", *case["pypi"]], check=True)
    if "npm" in case:
        npm = ["npm", "install", "--global", "--silent", "--ignore-scripts", "--prefix", str(folder)]
        subprocess.run([*npm, *case["npm"]], check=True)
    done.touch()


def server_code(case: Case) -> str:
    if "stderr" not in case:
        return case.get("server", "serve()")
    return f"sys.stderr.write({case['stderr']!r})\nsys.exit({case.get('exit', 1)})"


class Scene:
    def __init__(self, case: Case, root: Path) -> None:
        self.case = case
        self.home = root / "home"
        self.project = root / "project"
        self.tools = root / "tools"

    def fill(self, text: str) -> str:
        places = {
            "<server>": self.home / "notes/server.py",
            "<home>": self.home,
            "<project>": self.project,
            "<packages>": packages_folder(self.case),
            "<path>": f"{self.tools}:/usr/bin:/bin",
        }
        for placeholder, place in places.items():
            text = text.replace(placeholder, str(place))
        return text

    def write(self, name: str, text: str) -> None:
        path = self.home / name[2:] if name.startswith("~/") else self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.fill(text))
        if text.startswith("#!"):
            path.chmod(0o755)

    def lay_out(self) -> None:
        self.project.mkdir()
        self.tools.mkdir()
        (self.tools / "python3").symlink_to(sys.executable)
        (self.tools / "node").symlink_to(shutil.which("node") or "node")
        preamble = f"#!{sys.executable} -B\nfrom scripted import *\n"
        self.write("~/notes/scripted.py", (REPOSITORY / "crates/testkit/scripted.py").read_text())
        self.write("~/notes/server.py", preamble + server_code(self.case))
        if "background" in self.case:
            self.write("~/notes/background.py", preamble + self.case["background"])
        for name, text in self.case["files"].items():
            self.write(name, text)

    def run(self, command: str) -> subprocess.CompletedProcess[str]:
        # An empty /run keeps the sockets of the machine's own services, such as Docker, out of reach.
        steps = [f"{shutil.which('mount')} -t tmpfs none /run || exit", f"{shutil.which('ip')} link set lo up"]
        steps.append(self.case.get("setup", ""))
        if "background" in self.case:
            # Its first line on stdout says that it is ready.
            steps.append("mkfifo ~/ready; ~/notes/background.py >~/ready 2>/dev/null & read -r _ <~/ready")
        steps.append(f"{AS_ORDINARY_USER} sh -c {shlex.quote(command)}")
        variables = {"HOME": "<home>", "PATH": "<path>", "SHELL": "/bin/sh"} | self.case.get("env", {})
        return subprocess.run(
            [*ISOLATE, "sh", "-c", self.fill("\n".join(steps))],
            cwd=self.project,
            env={name: self.fill(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )


def run_in(case: Case, command: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory(prefix="case") as root:
        scene = Scene(case, Path(root))
        scene.lay_out()
        return scene.run(command)
