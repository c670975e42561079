"""Keeps the agents to the suite's own servers."""

import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path


def restart_isolated(addresses: Iterable[str], flag: str) -> None:
    """Runs this program again with `flag`, in a network that has only loopback and these addresses on it."""
    steps = [["ip", "link", "set", "lo", "up"]]
    steps += [["ip", "address", "add", address, "dev", "lo"] for address in addresses]
    # A socket that is a file can be reached from any network, and a name service would ask the outside for its caller.
    hidden = [path for path in ("/etc/resolv.conf", *bound_sockets()) if os.path.exists(path)]
    steps += [["mount", "--no-mtab", "--bind", "/dev/null", path] for path in hidden]
    # This also covers a socket that was handed into a container, such as Docker's.
    steps.append(["mount", "--no-mtab", "--types", "tmpfs", "none", "/run"])
    steps.append(["exec", sys.executable, *sys.argv, flag])
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    os.execvp("unshare", ["unshare", "--net", "--mount", *as_root, "sh", "-ec", "\n".join(map(shlex.join, steps))])


def bound_sockets() -> set[str]:
    rows = [line.split(maxsplit=7) for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()]
    return {row[7] for row in rows if len(row) == 8 and row[7].startswith("/")}


def check_isolation() -> None:
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes or os.listdir("/run"):
        sys.exit("the agents are not started, since they could reach the network or this machine's services")
