"""The app bundle and the disk image, made by cargo-packager. Only the unsigned bundle has been made, on Linux."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from project import VERSION, Build, run, run_cargo_tool

NAME = "mcptend.app"
# A workflow passes a secret that is not set as an empty one, which cargo-packager would try to use.
CREDENTIALS = {name: value for name, value in os.environ.items() if name.startswith("APPLE_") and value}


def make(build: Build, folder: Path, image: Path) -> None:
    """Puts the bundle into `folder`. It is signed and notarized as far as the credentials allow."""
    mcptend, app = build.programs
    on_macos = sys.platform == "darwin"
    if on_macos:
        # codesign refuses the main program while the one beside it is unsigned, and cargo-packager takes any order.
        run("codesign", "--force", "--sign", "-", mcptend)
    with tempfile.TemporaryDirectory() as scratch:
        config = {
            "productName": "mcptend",
            # macOS ties the permissions that a user gives to this and to the signer, so neither may change.
            "identifier": "dev.mcptend.app",
            "version": VERSION,
            "category": "DeveloperTool",
            "formats": ["app", "dmg"] if on_macos else ["app"],
            "outDir": scratch,
            "binaries": [{"path": mcptend}, {"path": app, "main": True}],
            "icons": ["packaging/macos/mcptend.icns"],
            "resources": [build.extras / "LICENSE*"],
            "macos": {
                "backgroundApp": True,
                "minimumSystemVersion": "12.3",
                "infoPlistPath": "packaging/macos/Info.plist",
                "entitlements": "packaging/macos/entitlements.plist",
                # An ad hoc signature is enough to run, but not to pass Gatekeeper.
                "signingIdentity": CREDENTIALS.get("APPLE_SIGNING_IDENTITY", "-"),
            },
        }
        run_cargo_tool("packager", "--config", json.dumps(config, default=str), **CREDENTIALS)
        shutil.move(Path(scratch, NAME), folder)
        for made in Path(scratch).glob("*.dmg"):
            shutil.move(made, image)
