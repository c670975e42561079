"""The release archive, which is also what `mcptend update` installs."""

import shutil
import tarfile
import tempfile
from pathlib import Path

import macos_app
from project import ROOT, VERSION, Build


def make(build: Build, out: Path) -> None:
    name = f"mcptend-{VERSION}-{build.target}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        shutil.copytree(build.extras, folder)
        shutil.copytree(ROOT / "docs", folder / "docs")
        shutil.copy(ROOT / "README.md", folder)
        if "apple" in build.target:
            macos_app.make(build, folder, out / f"{name}.dmg")
        else:
            for program in build.programs:
                shutil.copy(program, folder)
        if "windows" in build.target:
            shutil.make_archive(str(out / name), "zip", scratch, name)
        with tarfile.open(out / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(folder, name, filter=without_owner)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member
