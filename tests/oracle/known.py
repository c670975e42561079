"""The differences that known.toml lists."""

import re
import tomllib
from pathlib import Path

PATTERNS = [re.compile(known["where"]) for known in tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["known"]]


def is_known(title: str, difference: str) -> bool:
    return any(pattern.search(f"{title}: {difference}") for pattern in PATTERNS)
