"""What every part of the benchmark is given, and what it yields."""

from dataclasses import dataclass
from pathlib import Path

from measure import Home, Json, require

CURSOR, CLAUDE = ".cursor/mcp.json", ".claude.json"


@dataclass
class Row:
    work: str
    measured: str
    target: str
    passes: bool

    def __str__(self) -> str:
        return f"| {self.work} | {self.measured} | {self.target} | {'pass' if self.passes else 'FAIL'} |"


@dataclass
class Bench:
    binary: Path
    scratch: Path

    def home(self, file: str, config: Json) -> Home:
        """A home in which mcptend is known to find every server."""
        home = Home(self.scratch, file, config)
        require(home.servers_found([self.binary, "check"]) == len(config["mcpServers"]), "servers were missed")
        return home


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
