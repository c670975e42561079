"""The tray app under Xvfb with xfce4-panel and software GL. `.ci/desktop` installs what that takes."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import installs
import workloads
from measure import Home, Json, children, resident_mib, running, wait_for, wakeups
from monitoring import SETTLING
from table import CURSOR, Bench, Row, duration

OFFLINE = ["unshare", "--net", *(["--map-current-user"] if os.geteuid() else [])]
# Four green pixels in a row, as Xvfb stores them: the health bar of a filled panel.
HEALTH_BAR = bytes([0x54, 0x92, 0x1F, 0]) * 4
ICON = ["1265", "15"]


@contextmanager
def desktop(bench: Bench, config: Json, settings: str = "") -> Iterator[tuple[Home, int]]:
    """Yields the home, and the id of the app."""
    home = bench.home(CURSOR, config)
    files = {
        ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml": (installs.ROOT / "tests/tray/xfce4-panel.xml").read_text(),
        ".local/state/mcptend/app.json": '{"version": 1, "welcomed": true}',
        ".config/mcptend/settings.toml": settings,
    }
    for name, text in files.items():
        (home.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (home.folder / name).write_text(text)
    with ExitStack() as programs:

        def first_line(*argv: str | Path) -> str:
            return programs.enter_context(running(home, argv, subprocess.PIPE)).stdout.readline().decode().strip()

        display = first_line("Xvfb", *"-displayfd 1 -nolisten tcp -screen 0 1280x800x24 -fbdir".split(), home.folder)
        home.env |= {"DISPLAY": f":{display}", "NO_AT_BRIDGE": "1"}
        bus = ["dbus-daemon", "--session", "--nofork", "--print-address", f"--address=unix:path={home.folder}/bus"]
        home.env["DBUS_SESSION_BUS_ADDRESS"] = first_line(*OFFLINE, *bus)
        for argv in (["openbox"], ["xfce4-panel", "--disable-wm-check"], [bench.binary.with_name("mcptend-app"), "--background"]):
            last = programs.enter_context(running(home, [*OFFLINE, *argv]))
            time.sleep(2)
        yield home, last.pid


def tray(bench: Bench) -> Iterator[Row]:
    with desktop(bench, workloads.scripted_servers(20, 0)) as (home, app):
        wait_for(lambda: home.status().get("checked"))

        def is_filled() -> bool:
            screen = bytearray((home.folder / "Xvfb_screen0").read_bytes()[-1280 * 800 * 4 :][: 1280 * 300 * 4])
            screen[3::4] = bytes(len(screen) // 4)
            return HEALTH_BAR in screen

        def opening() -> float:
            began = time.perf_counter()
            home.output(["xdotool", "click", "1"])
            wait_for(is_filled)
            seconds = time.perf_counter() - began
            time.sleep(0.5)
            home.output(["xdotool", "key", "Escape"])
            wait_for(lambda: not children(app))
            time.sleep(0.5)
            return seconds

        home.output(["xdotool", "mousemove", *ICON, "sleep", "0.3"])
        times = [opening() for _ in range(9)]
        measured, median = f"{duration(statistics.median(times))}; the first {duration(times[0])}", statistics.median(times)
        yield Row("Click to a filled panel", measured, "under 500 ms", median < 0.5)
        time.sleep(SETTLING)
        memory, woken, windows = resident_mib(app), wakeups(app, 20), len(children(app))
        measured = f"{memory:.1f} MiB, {windows} window processes, {woken} wake-ups in 20 s"
        yield Row("The app, closed again", measured, "under 30 MiB, no polling", memory < 30 and not woken and not windows)


def scrolling(bench: Bench) -> Iterator[Row]:
    def processor_time(servers: int) -> float:
        """Of the window's main thread, for each step of the wheel."""
        with desktop(bench, workloads.scripted_servers(servers, 0), 'interval = "manual"') as (home, app):
            home.output(["xdotool", "mousemove", *ICON, "click", "1", "sleep", "2", "key", "Right", "mousemove", "1100", "400"])
            (window,) = children(app)
            statistics_file = Path(f"/proc/{window}/task/{window}/schedstat")
            before = int(statistics_file.read_text().split()[0])
            for button in "5454":
                home.output(["xdotool", "click", "--repeat", "15", "--delay", "150", button])
            return (int(statistics_file.read_text().split()[0]) - before) / 60e9

    few, many = processor_time(50), processor_time(500)
    measured = f"{duration(many)} against {duration(few)} a step: {many / few:.2f}×"
    yield Row("Scrolling 500 servers, against 50", measured, "no more work, within 10%", many < 1.1 * few)


PARTS = (tray, scrolling)
