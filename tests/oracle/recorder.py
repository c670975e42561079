"""The server that both sides start: it writes down how it was started, then speaks MCP."""

import json
import os
import sys
from pathlib import Path

from behaviours import BEHAVIOURS, Json


def main(records: str, behaviour: str) -> None:
    # Python adds to os.environ when it coerces the locale.
    pairs = Path("/proc/self/environ").read_text().split("\0")
    launch = {
        "program": os.path.realpath(sys.argv[0]),
        "args": sys.argv[1:],
        "cwd": os.getcwd(),
        "env": dict(pair.split("=", 1) for pair in pairs if pair),
    }
    write_record(Path(records), launch)
    BEHAVIOURS[behaviour]()


def write_record(records: Path, launch: Json) -> None:
    draft = records / f"{os.urandom(8).hex()}.draft"
    draft.write_text(json.dumps(launch))
    draft.rename(draft.with_suffix(".json"))
