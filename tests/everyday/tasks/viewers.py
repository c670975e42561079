"""qpdfview, judged by the place that it remembers for a file."""

import sqlite3

from desktop import Desktop
from task import becomes, task


@task("qpdfview")
def qpdfview_zooms_in_on_a_page(desktop: Desktop) -> None:
    text = desktop.write("long.txt", "".join(f"Line {line}\n" for line in range(300)))
    desktop.run("libreoffice", "--headless", "--convert-to", "pdf", text)
    desktop.write(".config/qpdfview/qpdfview.conf", "[mainWindow]\nrestorePerFileSettings=true\n")
    viewer = desktop.open("qpdfview", text.with_suffix(".pdf"))
    # Qt 5 lists the items of a combo box that is closed.
    viewer.click("150 %", "item")
    viewer.click("200 %", "item")
    viewer.fill("1 / ", "3", "spin button", submit=True)
    viewer.menu("Tabs", "Close tab")

    def place() -> list[tuple[int, float]]:
        database = sqlite3.connect(next(desktop.home.glob(".local/share/qpdfview/**/database")))
        return database.execute("select currentPage, scaleFactor from perfilesettings_v4").fetchall()

    becomes(place, [(3, 2.0)])
