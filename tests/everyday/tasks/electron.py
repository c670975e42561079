"""pgAdmin 4, which is built on Electron, judged by its own database. `install-pgadmin` provides it."""

import sqlite3

import profiles
from desktop import ROOT, Desktop
from task import becomes, eventually, task

PGADMIN = ROOT / "target/pgadmin"


@task("pgAdmin")
def pgadmin_creates_a_server_group(desktop: Desktop) -> None:
    (server,) = PGADMIN.glob("venv/lib/*/site-packages/pgadmin4/pgAdmin4.py")
    places = [f"CONDA_PREFIX={PGADMIN}", "PGADMIN4_PY_EXEC=venv/bin/python", f"PGADMIN4_PY_HOME={server}"]
    desktop.spawn("env", *places, PGADMIN / "usr/pgadmin4/bin/pgadmin4", *profiles.CHROMIUM)
    pgadmin = desktop.app("pgadmin4")
    eventually(lambda: pgadmin.ref("Object Explorer"), seconds=240)
    pgadmin.call("wait_for", query="Loading pgAdmin", absent=True, timeout=60)
    pgadmin.click("Servers", button="right")
    pgadmin.click("Create", "menu item")
    pgadmin.click("Server Group", "menu item")
    pgadmin.fill("Name", "Café tills")
    pgadmin.click("Save", "button")

    def groups() -> list[str]:
        database = sqlite3.connect(f"file:{desktop.home}/.pgadmin/pgadmin4.db?mode=ro", uri=True)
        return [name for (name,) in database.execute("select name from servergroup order by id")]

    becomes(groups, ["Servers", "Café tills"])
