"""Scores fencepost, Valgrind and ASan on the detection suite."""
import argparse
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools import measure, prefixes, print_table, progress

TIMEOUT_SECONDS = 120
SOURCES = Path(__file__).resolve().parent.parent / "victims/detection"
SANITIZER_REPORT = rb"ERROR: (Address|Leak)Sanitizer"
VALGRIND_REPORT = rb"==\d+== +at 0x"
VALGRIND_OPTIONS = ["--show-leak-kinds=definite,indirect"]
# ASan would otherwise stop at an allocation that is meant to fail.
ASAN_OPTIONS = ["ASAN_OPTIONS=allocator_may_return_null=1"]


@dataclass(frozen=True)
class Column:
    tool: str = "fencepost"
    suffix: str = ""  # selects the victim's build
    warm: bool = False
    options: list[str] = field(default_factory=list)
    report: bytes = b""  # what a peer prints when it accuses a program


COLUMNS: dict[str, Column] = {
    "default": Column(),
    "warm": Column(warm=True),
    "O2": Column(suffix="-O2"),
    "O2-warm": Column(suffix="-O2", warm=True),
    "access-none": Column("access-none"),
    "valgrind": Column("valgrind", options=VALGRIND_OPTIONS, report=VALGRIND_REPORT),
    "asan": Column("asan", "-asan", options=ASAN_OPTIONS, report=SANITIZER_REPORT),
}
# The rows for cases that default options are not meant to find; the others are grouped by kind.
GROUPS: dict[str, str] = {
    "--thorough": "unset bytes written to a file",
    "unseen": "known blind spots",
}


@dataclass(frozen=True)
class Case:
    victim: Path
    name: str
    kind: str
    group: str


@dataclass
class Score:
    caught: set[Case] = field(default_factory=set)
    accused: set[Case] = field(default_factory=set)
    cpu_seconds: float = 0


def list_cases(build: Path) -> list[Case]:
    cases = []
    for victim in (build / "tests/victims/detection" / name for name in ("c", "cxx")):
        for line in subprocess.check_output([victim], text=True).splitlines():
            name, kind, needs = line.split("\t")
            cases.append(Case(victim, name, kind, GROUPS.get(needs, f"`{kind}`")))
    return sorted(cases, key=lambda case: (case.group in GROUPS.values(), case.group))


def names_the_bug(finding: dict[str, Any], case: Case) -> bool:
    """By the rule in case.h."""
    if finding["kind"] != case.kind or not finding["gating"]:
        return False
    for frame in finding["stacks"].get("alloc" if case.kind == "leak" else "error") or []:
        if "victims/detection/" in (frame.get("file") or ""):
            lines = (SOURCES / Path(frame["file"]).name).read_text(encoding="utf-8").splitlines()
            return bool(re.search(rf"@{case.name}\b", lines[frame["line"] - 1]))
    return False


def score_column(name: str, cases: list[Case], build: Path, report: Path) -> Score:
    column = COLUMNS[name]
    prefix = prefixes(build)[column.tool] + (column.options or [f"--json={report}"])
    score = Score()
    for case in cases:
        progress(f"{name}: {case.name}")
        for twin, reported in (("bug", score.caught), ("clean", score.accused)):
            command = [*prefix, f"{case.victim}{column.suffix}", case.name, twin]
            report.unlink(missing_ok=True)
            result = measure(command + ["warm"] * column.warm, build, TIMEOUT_SECONDS)
            score.cpu_seconds += result.cpu_seconds if result else TIMEOUT_SECONDS
            if column.report:
                counts = bool(result and re.search(column.report, result.errors))
            elif twin == "clean":
                counts = not result or result.status != 0
            else:
                findings = json.loads(report.read_bytes())["findings"] if report.exists() else []
                counts = any(names_the_bug(finding, case) for finding in findings)
            if counts:
                reported.add(case)
    return score


def print_scores(cases: list[Case], scores: dict[str, Score]) -> None:
    groups: dict[str, set[Case]] = {}
    for case in cases:
        groups.setdefault(case.group, set()).add(case)
    groups["**all**"] = set(cases)
    rows = [
        [name, str(len(members)), *(str(len(members & s.caught)) for s in scores.values())]
        for name, members in groups.items()
    ]
    rows.append(["clean twins accused", "", *(str(len(s.accused)) for s in scores.values())])
    rows.append(["processor seconds", "", *(f"{s.cpu_seconds:.1f}" for s in scores.values())])
    print_table("Bugs reported", ["bug", "cases", *scores], rows)
    for column, score in scores.items():
        print(f"{column} misses:", *(case.name for case in cases if case not in score.caught))
        if score.accused:
            print(f"{column} accuses:", *sorted(case.name for case in score.accused))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--tools", nargs="*", choices=COLUMNS)
    parser.add_argument("--only", nargs="*", help="kinds or cases")
    options = parser.parse_args()
    cases = list_cases(options.build)
    if options.only:
        if unknown := set(options.only) - {word for c in cases for word in (c.name, c.kind)}:
            parser.error(f"no such kind or case: {' '.join(sorted(unknown))}")
        cases = [case for case in cases if {case.name, case.kind} & set(options.only)]
    with tempfile.TemporaryDirectory() as scratch:
        scores = {
            name: score_column(name, cases, options.build, Path(scratch, "report.json"))
            for name in options.tools or COLUMNS
        }
    print_scores(cases, scores)


if __name__ == "__main__":
    main()
