"""The routes through the files of a release."""

import configparser
import hashlib
import json
import plistlib
import re
import subprocess
import sys
from pathlib import Path

from tools import ROOT
from user import PROFILE, VERSION, User

MAKE_BUNDLE = """
import pathlib, sys, macos_app, project
macos_app.make(project.Build(sys.argv[1]), pathlib.Path(sys.argv[2]), pathlib.Path())
"""


def archive(user: User) -> None:
    public, secret = user.home / "minisign.pub", user.home / "minisign.key"
    user.run("minisign", "-G", "-W", "-p", public, "-s", secret)
    user.download("archive", "checksums", "feed", "--secret-key", secret)
    user.run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=user.downloads)
    user.run("minisign", "-V", "-p", public, "-m", user.downloads / "feed.json")

    feed = json.loads((user.downloads / "feed.json").read_text())
    [(target, entry)] = feed["archives"].items()
    file = user.downloads / entry["url"]
    assert (feed["format"], feed["version"]) == (1, VERSION)
    assert (entry["size"], entry["sha256"]) == (file.stat().st_size, hashlib.sha256(file.read_bytes()).hexdigest())

    user.run("tar", "-xzf", file)
    [folder] = user.project.iterdir()
    assert folder.name == f"mcptend-{VERSION}-{target}"
    assert "--no-experiments" in user.run("man", "-M", folder / "man", "mcptend-doctor")
    assert "_mcptend" in user.run("bash", "-c", "source $0; complete -p mcptend", folder / "completions/mcptend.bash")
    notices = (folder / "LICENSE-THIRD-PARTY.txt").read_text()
    for words in ("\negui ", "Apache License", "SIL OPEN FONT LICENSE", "Source Foundry", "Graydon Hoare", "LobeHub"):
        assert words in notices, words
    user.try_out(folder / "mcptend", with_app=True, manager=None)
    check_bundle(user)


def check_bundle(user: User) -> None:
    """The layout of the macOS bundle, around this platform's programs."""
    contents = user.home / "mcptend.app/Contents"
    user.install(sys.executable, "-Bc", MAKE_BUNDLE, PROFILE, user.home, PYTHONPATH=str(ROOT / "packaging"))
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert (info["CFBundleIdentifier"], info["LSUIElement"]) == ("dev.mcptend.app", True)
    assert (contents / "Resources" / info["CFBundleIconFile"]).read_bytes().startswith(b"icns")
    assert user.run(contents / "MacOS" / info["CFBundleExecutable"], "--version") == f"mcptend-app {VERSION}\n"
    assert user.run(contents / "MacOS/mcptend", "--version") == f"mcptend {VERSION}\n"
    assert "grant" in info["NSScreenCaptureUsageDescription"]
    assert "LobeHub" in (contents / "Resources/LICENSE-THIRD-PARTY.txt").read_text()


def deb(user: User) -> None:
    user.download("deb", DEB_MAINTAINER="Install test <test@example.org>")
    [file] = user.downloads.glob("*.deb")
    user.install("apt-get", "install", "--simulate", file)
    # The dev profile does not strip.
    user.install("lintian", "--fail-on=error", "--suppress-tags=unstripped-binary-or-object", file)

    # A root of its own, in which the dependencies that apt has just resolved are absent.
    root = user.home / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={root}", f"--log={user.home}/dpkg.log", "--force-depends,not-root,bad-path"]
    user.run(*dpkg, "--install", file)
    assert user.run(*dpkg, "--verify") == ""
    usr = root / "usr"
    check_loaded_libraries(user, file, usr / "bin/mcptend-app")
    check_desktop_entry(user, usr)
    check_service(user, root)
    assert "--no-experiments" in user.run("man", "-M", usr / "share/man", "mcptend-doctor")
    user.try_out(usr / "bin/mcptend", with_app=True, manager="a Debian package")
    user.run(*dpkg, "--purge", "mcptend")
    assert not usr.exists()


def check_loaded_libraries(user: User, file: Path, program: Path) -> None:
    """Debian names the package of libNAME.so.N libnameN, or libname-N after a digit."""
    depends = {item.split()[0] for item in user.run("dpkg-deb", "--field", file, "Depends").split(",")}
    named = set(re.findall(rb"(lib[A-Za-z][\w-]{0,30})\.so\.(\d)", program.read_bytes()))
    packages = {
        re.sub(r"(?<=\d) ", "-", b" ".join(parts).decode().lower().replace("_", "-")).replace(" ", "")
        for parts in named
    }
    # libc6 holds libm.
    missing = packages - depends - {"libm6"}
    assert "libgl1" in packages and not missing, missing


def read_ini(path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(path.read_text())
    return parser


def check_desktop_entry(user: User, usr: Path) -> None:
    path = usr / "share/applications/mcptend.desktop"
    assert user.run("desktop-file-validate", path) == ""
    entry = read_ini(path)["Desktop Entry"]
    assert (usr / "bin" / entry["Exec"]).exists()
    assert list(usr.glob(f"share/icons/hicolor/*/apps/{entry['Icon']}.*"))


def check_service(user: User, root: Path) -> None:
    """Has systemd check the unit, and then starts and stops its command as systemd would."""
    unit = user.home / "mcptend-watch.service"
    unit.write_text((root / "usr/lib/systemd/user" / unit.name).read_text().replace("=/usr/", f"={root}/usr/"))
    user.install(
        "sh", "-c", "! systemd-analyze --user --man=no verify $0 2>&1 | grep .", unit, XDG_RUNTIME_DIR=str(user.home)
    )
    service = read_ini(unit)["Service"]
    with subprocess.Popen(
        service["ExecStart"].split(), cwd=user.home, env=user.bare, stdout=subprocess.PIPE, text=True
    ) as watch:
        try:
            assert watch.stdout
            verdicts = (line for line in watch.stdout if " in Cursor" in line)
            assert re.search("time (fine|slow)", verdict := next(verdicts)), verdict
        finally:
            watch.terminate()
    assert watch.returncode == int(service["SuccessExitStatus"])
