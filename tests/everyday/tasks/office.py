"""LibreOffice, judged by the saved document."""

import re
from pathlib import Path
from xml.etree import ElementTree

import profiles
from agent import App
from desktop import Desktop
from task import becomes, eventually, task

ODF = "urn:oasis:names:tc:opendocument:xmlns"


def open_document(desktop: Desktop, name: str, kind: str, body: str) -> tuple[App, Path]:
    """`kind` is `text` or `spreadsheet`. The file is flat XML."""
    spaces = " ".join(f'xmlns:{space}="{ODF}:{space}:1.0"' for space in ("office", "text", "table"))
    media = f"application/vnd.oasis.opendocument.{kind}"
    text = f"""<?xml version="1.0" encoding="UTF-8"?>
        <office:document {spaces} office:version="1.2" office:mimetype="{media}">
        <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"""
    file = desktop.write(f"report.fod{kind[0]}", text)
    profiles.office(desktop)
    return desktop.open(name, file), file


def open_sheet(desktop: Desktop, rows: list[list[str | int]]) -> tuple[App, Path]:
    def cell(value: str | int) -> str:
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    lines = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return open_document(desktop, "Calc", "spreadsheet", f'<table:table table:name="Data">{lines}</table:table>')


def open_text(desktop: Desktop, *texts: str) -> tuple[App, Path]:
    return open_document(desktop, "LibreOffice Writer", "text", "".join(f"<text:p>{text}</text:p>" for text in texts))


def paragraphs(file: Path) -> list[str]:
    body = ElementTree.parse(file).find("{*}body")
    return ["".join(paragraph.itertext()) for paragraph in body.iterfind(".//{*}p")]


@task("LibreOffice Calc")
def calc_adds_a_total(desktop: Desktop) -> None:
    calc, file = open_sheet(desktop, [["Tea", 12], ["Café", 30]])
    calc.click("Café", "cell")
    calc.key("down")
    calc.type("Total\t=SUM(B1:B2)\n")
    assert 'cell "B3" = "42"' in calc.call("read_ui", maxElements=1000)
    calc.menu("File", "Save")
    becomes(lambda: paragraphs(file), ["Tea", "12", "Café", "30", "Total", "42"])


@task("LibreOffice Calc")
def calc_corrects_one_of_ten_thousand_cells(desktop: Desktop) -> None:
    rows = [[f"r{row}c{column}" for column in range(1, 21)] for row in range(1, 501)]
    calc, file = open_sheet(desktop, rows)
    calc.ref("r1c1", "cell")
    calc.key("ctrl+end")
    assert 'cell "S499" = "r499c19"' in calc.call("find_element", query="r499c19")
    calc.fill("S499", "Zoë", "cell")
    calc.key("ctrl+s")
    rows[498][18] = "Zoë"
    becomes(lambda: paragraphs(file), [cell for row in rows for cell in row])


@task("LibreOffice Calc")
def calc_empties_a_row_and_grows_little(desktop: Desktop) -> None:
    rows = [[f"r{row}c{column}" for column in range(1, 21)] for row in range(1, 101)]
    calc, file = open_sheet(desktop, rows)
    calc.click("r2c1", "cell")
    calc.key("shift+space", "forwarddelete", "down")
    assert "r2c" not in calc.call("read_ui", maxElements=5000)

    # Each new look at a screen of cells costs it 7 MB. A wait looks again and again.
    status = Path(f"/proc/{calc.windows()[0]['ownerPID']}/status")

    def megabytes() -> float:
        return int(re.search(r"RssAnon:\s+(\d+)", status.read_text())[1]) / 1000

    before = megabytes()
    assert "did not appear" in calc.refusal("wait_for", query="r2c2", timeout=8)
    assert megabytes() - before < 15
    calc.key("ctrl+s")
    becomes(lambda: paragraphs(file), [cell for row in rows[:1] + rows[2:] for cell in row])


@task("LibreOffice Calc")
def calc_sorts_a_full_screen_in_a_dialog(desktop: Desktop) -> None:
    rows = [[row * 7 % 61 + column for column in range(12)] for row in range(1, 61)]
    calc, file = open_sheet(desktop, rows)
    calc.click("A2", "cell")
    calc.menu("Data", "Sort...")
    calc.ref("Sort Key 1")
    assert 'button "OK"' in calc.call("read_ui")
    calc.click("OK", "button")
    calc.key("ctrl+s")
    becomes(lambda: paragraphs(file), [str(cell) for row in sorted(rows) for cell in row])


@task("LibreOffice Writer")
def writer_rewrites_a_paragraph_and_adds_one(desktop: Desktop) -> None:
    writer, file = open_text(desktop, "Dear Ada,", "We meet on Monday.", "Yours")
    writer.fill("Monday", "We meet at the café.", "paragraph")
    assert '"Dear Ada,"' in writer.call("read_ui")
    writer.key("ctrl+end")
    writer.type("\nZoë")
    writer.menu("File", "Save")
    becomes(lambda: paragraphs(file), ["Dear Ada,", "We meet at the café.", "Yours", "Zoë"])


@task("LibreOffice Writer")
def writer_makes_two_words_bold(desktop: Desktop) -> None:
    writer, file = open_text(desktop, "Terms", "🙂 Pay within ten days, please.")
    writer.ref("ten days")
    writer.call("select", text="ten days")
    writer.click("Bold")
    writer.key("ctrl+s")
    style = eventually(lambda: re.findall(r'<text:span text:style-name="(\w+)">ten days<', file.read_text()))[0]
    assert re.search(rf'style:name="{style}"[^>]*>\s*<style:text-properties[^>]*font-weight="bold"', file.read_text())
