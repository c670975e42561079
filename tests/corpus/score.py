#!/usr/bin/env -S python3 -B
"""Runs `doctor` on each fault of the corpus, and counts right, missed and wrong causes. See docs/corpus.md."""

import argparse
import json
import re
import sys
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scene import Case, install, run_in

# These say that a step failed and quote the server. They claim no cause, so they can miss but not be wrong.
UNEXPLAINED = {"probe-failed", "probe-timeout", "probe-initialize-error", "probe-tools-list-error", "http-error"}
RESULTS = ("right", "missed", "wrong")
CONFIDENCES = ("certain", "likely", "possible", "no finding")


@dataclass
class Score:
    result: str
    confidence: str
    said: str


def score(case: Case, program: Path) -> Score:
    """Only the first fault of the report counts, since that is the one which a person acts on."""
    arguments = " ".join(case.get("paths", []))
    output = run_in(case, f"{program} doctor {arguments} --format json --timeout {case.get('timeout', 20)}")
    findings = json.loads(output.stdout)["findings"]
    faults = [finding for finding in findings if finding["kind"] == "fault" and finding["severity"] != "info"]
    # A sign-in is only a note, but it is what the person is told to act on.
    faults += [finding for finding in findings if finding["code"] == "sign-in-needed"]
    if not faults:
        return Score("missed", "no finding", "")
    first = min(faults, key=lambda fault: fault["severity"] != "error")
    # The command that repeats a launch holds every setting, and is no diagnosis.
    hint = re.sub(r"(to watch it fail in a terminal, run|once in a terminal): .*", "", first.get("hint") or "")
    text = f"{first['message']} {hint}"
    if any(re.search(pattern, text, re.IGNORECASE) for pattern in case.get("never", [])):
        result = "wrong"
    elif all(re.search(pattern, text, re.IGNORECASE) for pattern in case["says"]):
        result = "right"
    elif first["code"] in UNEXPLAINED:
        result = "missed"
    else:
        result = "wrong"
    return Score(result, first["confidence"], f"[{first['code']}] {text}")


def print_table(scores: list[Score]) -> None:
    counts = Counter((each.confidence, each.result) for each in scores)
    print(f"{'':12}" + "".join(f"{result:>8}" for result in RESULTS))
    for confidence in CONFIDENCES:
        print(f"{confidence:12}" + "".join(f"{counts[confidence, result]:8}" for result in RESULTS))
    totals = Counter(each.result for each in scores)
    print(f"{f'all {len(scores)}':12}" + "".join(f"{totals[result]:8}" for result in RESULTS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="files of cases")
    parser.add_argument("--program", type=Path, default="target/debug/mcptend")
    parser.add_argument("--only", default="", help="take the cases whose name matches this pattern")
    parser.add_argument("--verbose", action="store_true", help="also print what was said of the right ones")
    parser.add_argument("--shell", metavar="COMMAND", help="run this in each case's scene, in place of doctor")
    options = parser.parse_args()

    cases: dict[str, Case] = {}
    for path in options.files:
        for name, case in tomllib.loads(path.read_text()).items():
            if re.search(options.only, name):
                cases[f"{path.parent.name}/{path.stem}/{name}"] = case
                install(case)

    if options.shell:
        for name, case in cases.items():
            output = run_in(case, options.shell)
            print(f"== {name}: exit {output.returncode}\n{output.stdout}{output.stderr}")
        return

    program = options.program.resolve()
    with ThreadPoolExecutor(3) as pool:
        scores = list(pool.map(lambda case: score(case, program), cases.values()))
    for name, each in zip(cases, scores):
        if options.verbose or each.result != "right":
            print(f"{each.result} ({each.confidence}) {name}: {each.said}\n")
    print_table(scores)
    if not scores:
        sys.exit("no case matches")


if __name__ == "__main__":
    main()
