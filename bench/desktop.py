"""Desktop control in Chromium, beside cua-driver, and in LibreOffice Calc.

It takes root, and what `.ci/everyday` installs.
"""

import base64
import json
import re
import statistics
import struct
import subprocess
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import accumulate

import installs
from app import OFFLINE, desktop
from measure import Home, Json, require, running, wait_for
from table import Bench, Row, duration

ROWS = 500
PAGE_COLOUR = bytes([0x20, 0x60, 0xC0])
BROWSER = "chromium --no-sandbox --no-first-run --disable-gpu --disable-background-networking --password-store=basic"
TURN_ON = """dbus-send --session --print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.Set
    string:org.a11y.Status string:IsEnabled variant:boolean:true"""
# Without its first-run dialogs and its look for updates.
OFFICE_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Jobs/Jobs/org.openoffice.Office.Jobs:Job['UpdateCheck']/Arguments">
<prop oor:name="AutoCheckEnabled"><value>false</value></prop></item></oor:items>"""
COVER = """import signal, Xlib.display
display = Xlib.display.Display()
display.screen().root.create_window(0, 0, 1280, 800, 0, 0, background_pixel=0xFF0000, override_redirect=True).map()
display.sync(); print(flush=True); signal.pause()"""


class Client:
    def __init__(self, home: Home, programs: ExitStack, *argv: object) -> None:
        pipe, words = subprocess.PIPE, [*OFFLINE, *map(str, argv)]
        self.server = subprocess.Popen(words, env=home.env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        programs.enter_context(self.server)
        programs.callback(self.server.terminate)
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        self.server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.server.stdin.flush()

    def result(self) -> Json:
        result = next(message for message in map(json.loads, self.server.stdout) if "method" not in message)["result"]
        require(not result.get("isError"), str(result))
        return result

    def ask(self, method: str, params: Json) -> Json:
        self.send(id=1, method=method, params=params)
        return self.result()

    def call(self, tool: str, **arguments: object) -> list[Json]:
        return self.ask("tools/call", {"name": tool, "arguments": arguments})["content"]


def page() -> str:
    """Each row has a text, and a field or a check box with a button. With the browser's own, that is about 2,000 nodes."""
    controls = ['<input aria-label="Field {0}" value="Value {0}">', '<input type="checkbox" checked><button>Go {0}</button>']
    rows = (f"<p>Row {row} {controls[row % 2].format(row)}</p>" for row in range(ROWS))
    return f'<title>Rows</title><body style="background: #{PAGE_COLOUR.hex()}">{"".join(rows)}'


def allow_full_control(home: Home, agent: Client, app: str) -> None:
    agent.send(id=1, method="tools/call", params={"name": "desktop_read_network", "arguments": {"bundleId": app}})
    search = ["xdotool", "search", "--onlyvisible", "--name", "mcptend grant"]
    wait_for(lambda: home.output(search))
    time.sleep(4)
    # An app that has just finished loading takes the focus from the prompt.
    home.output([*search, "windowactivate", "--sync", "sleep", "1"])
    home.output(["xdotool", "key", "--delay", "300", "Tab", "Return"])
    agent.result()


def timed(rounds: int, work: Callable[[], list[Json]], is_right: Callable[[list[Json]], bool]) -> list[float]:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        content = work()
        times.append(time.perf_counter() - began)
        require(is_right(content), f"a wrong answer: {str(content)[-600:]}")
    return times


def has_every_row(content: list[Json]) -> bool:
    text = "".join(block.get("text", "") for block in content)
    return len(set(re.findall(r"Value \d+|Go \d+", text))) == ROWS


def reaches_the_end(content: list[Json]) -> bool:
    """Less is asked of the peer than of mcptend."""
    return f"Go {ROWS - 1}" in str(content)


def shows_the_page(content: list[Json]) -> bool:
    """Decodes one column of a picture whose rows are all stored as differences from the row above."""
    png, position, data = base64.b64decode(content[0]["data"]), 8, b""
    width, height = struct.unpack(">II", png[16:24])
    while position < len(png):
        length, kind = struct.unpack(">I4s", png[position : position + 8])
        data += png[position + 8 : position + 8 + length] if kind == b"IDAT" else b""
        position += length + 12
    rows, stride, x = zlib.decompress(data), 3 * width + 1, 1 + 3 * (width - 100)
    channels = [[value % 256 for value in accumulate(rows[x + channel :: stride])] for channel in range(3)]
    return all(bytes(pixel) == PAGE_COLOUR for pixel in list(zip(*channels))[height // 3 : height - 10])


def turn_accessibility_on(home: Home, programs: ExitStack) -> None:
    del home.env["NO_AT_BRIDGE"]
    home.env |= {"GSETTINGS_BACKEND": "memory", "XDG_RUNTIME_DIR": str(home.folder)}
    home.env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={home.folder}/none"
    programs.enter_context(running(home, [*OFFLINE, "/usr/libexec/at-spi-bus-launcher", "--launch-immediately"]))
    wait_for(lambda: b"unix:" in home.output(["xprop", "-root", "AT_SPI_BUS"]))
    home.output(TURN_ON.split())


def control(bench: Bench) -> Iterator[Row]:
    peer = installs.pip("cua-driver", ["cua-driver==0.37.0"]) / "cua-driver"
    with desktop(bench, {"mcpServers": {}}) as (home, _), ExitStack() as programs:
        turn_accessibility_on(home, programs)
        (home.folder / "page.html").write_text(page())
        browser = [*OFFLINE, *BROWSER.split(), f"--user-data-dir={home.folder}/browser", home.folder / "page.html"]
        pid = programs.enter_context(running(home, browser)).pid
        search = ["xdotool", "search", "--onlyvisible", "--name", "Rows"]
        wait_for(lambda: home.output(search))
        time.sleep(2)
        window = int(home.output(search))

        agent = Client(home, programs, bench.binary, "serve", "desktop")
        size = len(json.dumps(agent.ask("tools/list", {}), separators=(",", ":")))
        yield Row("The desktop server's `tools/list`", f"{size / 1000:.1f} kB", "under 15 kB", size < 15_000)
        allow_full_control(home, agent, "chromium")

        with running(home, [*OFFLINE, "/usr/bin/python3", "-c", COVER], subprocess.PIPE) as cover:
            cover.stdout.readline()
            time.sleep(2)
            times = timed(11, lambda: agent.call("desktop_screenshot", pid=pid), shows_the_page)
        median = statistics.median(times)
        yield Row("Screenshot of a covered window", f"{duration(median)}; the first {duration(times[0])}", "under 100 ms", max(median, times[0]) < 0.1)

        def read() -> list[float]:
            return timed(7, lambda: agent.call("desktop_read_ui", pid=pid, maxElements=5000), has_every_row)

        loaded = read()
        agent.call("desktop_click", pid=pid, query="Reload")
        agent.call("desktop_wait_for", pid=pid, query=f"Go {ROWS - 1}")
        reloaded = read()
        other = Client(home, programs, peer, "mcp")
        whole = {"pid": pid, "window_id": window, "include_screenshot": False, "max_elements": 5000, "timeout_ms": 60_000}
        theirs = statistics.median(timed(3, lambda: other.call("get_window_state", **whole), reaches_the_end))
        for work, times in (("`read_ui`, a page of 2,000 nodes", loaded), ("The same after a navigation", reloaded)):
            ours = statistics.median(times)
            measured = f"{duration(ours)} against {duration(theirs)}: {theirs / ours:.1f}×; the first {duration(times[0])}"
            yield Row(work, measured, "10× cua-driver", theirs >= 10 * ours)


def has_a_screen_of_cells(content: list[Json]) -> bool:
    text = content[0]["text"]
    return all(f'"r{row}c{column}"' in text for row in range(25) for column in range(12))


def sheet(bench: Bench) -> Iterator[Row]:
    with desktop(bench, {"mcpServers": {}}) as (home, _), ExitStack() as programs:
        turn_accessibility_on(home, programs)
        home.env["SAL_USE_VCLPLUGIN"] = "gtk3"
        settings = home.folder / ".config/libreoffice/4/user/registrymodifications.xcu"
        settings.parent.mkdir(parents=True)
        settings.write_text(OFFICE_SETTINGS)
        file = home.folder / "cells.csv"
        file.write_text("".join(",".join(f"r{row}c{column}" for column in range(20)) + "\n" for row in range(500)))
        programs.enter_context(running(home, [*OFFLINE, "libreoffice", "--calc", "--infilter=CSV:44,34,76", file]))
        wait_for(lambda: home.output(["xdotool", "search", "--onlyvisible", "--name", "cells.csv"]))

        agent = Client(home, programs, bench.binary, "serve", "desktop")
        allow_full_control(home, agent, "Calc")
        time.sleep(3)
        times = timed(7, lambda: agent.call("desktop_read_ui", bundleId="Calc", maxElements=5000), has_a_screen_of_cells)
        median = statistics.median(times)
        yield Row("`read_ui`, a sheet of 10,000 cells", f"{duration(median)}; the first {duration(times[0])}", "under 1 s", max(median, times[0]) < 1)


PARTS = (control, sheet)
