"""The .deb, made by cargo-deb from `package.metadata.deb` in Cargo.toml."""

import os
from email.utils import formatdate
from pathlib import Path

from project import VERSION, Build, run_cargo_tool, write

# To dpkg a tilde marks a pre-release.
DEB_VERSION = VERSION.replace("-", "~")
MAINTAINER = os.environ.get("DEB_MAINTAINER") or "The mcptend maintainers"


def make(build: Build, out: Path) -> None:
    # Debian's policy asks for a changelog.
    entry = f"mcptend ({DEB_VERSION}) unstable; urgency=medium\n\n  * Version {VERSION}.\n"
    write(build.extras.with_name("changelog"), f"{entry}\n -- {MAINTAINER}  {formatdate()}\n")
    flags = ["--no-build", "--no-strip", "--locked", "--profile", build.profile]
    run_cargo_tool("deb", *flags, "--deb-version", DEB_VERSION, "--maintainer", MAINTAINER, "--output", out)
