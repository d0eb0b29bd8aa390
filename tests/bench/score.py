"""Scores fencepost, Valgrind and ASan on the detection suite."""
import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools import STATUS_FINDINGS, measure, prefixes, print_table, progress

TIMEOUT_SECONDS = 120
SANITIZER_REPORT = rb"ERROR: (Address|Leak)Sanitizer"
# Each column: a tool, more options for it, and what it prints when it accuses a program.
# fencepost has no pattern, because it is held to its verdict.
COLUMNS: dict[str, tuple[str, list[str], bytes]] = {
    "default": ("fencepost", [], b""),
    "exact": ("guard-all", ["--exact"], b""),
    "before": ("guard-all", ["--guard-side=before"], b""),
    "thorough": ("thorough", [], b""),
    "valgrind": ("valgrind", ["--show-leak-kinds=definite,indirect"], rb"==\d+== +at 0x"),
    "asan-rebuilt": ("asan", [], SANITIZER_REPORT),
    "asan-preloaded": ("asan-preloaded", [], SANITIZER_REPORT),
}
# The rows for cases that need options; the others are grouped by kind.
GROUPS: dict[str, str] = {
    "--guard=all": "direct read of a late, freed block",
    "--guard=all --exact": "direct read of padding, or past a late block",
    "--guard=all --guard-side=before": "direct read before a block",
    "--thorough": "result depends on unset bytes",
    "unseen": "stack, global, within a block",
}


@dataclass(frozen=True)
class Case:
    victim: Path
    name: str
    group: str


@dataclass
class Score:
    caught: set[Case]
    accused: set[Case]
    seconds: float = 0
    cpu_seconds: float = 0


def list_cases(build: Path) -> list[Case]:
    cases = []
    for victim in (build / "tests/victims/detection" / name for name in ("c", "cxx")):
        for line in subprocess.check_output([victim], text=True).splitlines():
            name, kind, needs = line.split("\t")
            cases.append(Case(victim, name, GROUPS.get(needs, f"`{kind}`")))
    return sorted(cases, key=lambda case: (case.group in GROUPS.values(), case.group))


def score_column(column: str, cases: list[Case], build: Path) -> Score:
    tool, options, pattern = COLUMNS[column]
    # ASan would otherwise stop at an allocation that is meant to fail.
    asan_options = ["env", "ASAN_OPTIONS=allocator_may_return_null=1"]
    prefix = [*prefixes(build)[tool], *(asan_options if tool.startswith("asan") else [])]
    score = Score(set(), set())
    for case in cases:
        progress(f"{column}: {case.name}")
        victim = f"{case.victim}-asan" if tool == "asan" else str(case.victim)
        for twin, reported in (("bug", score.caught), ("clean", score.accused)):
            result = measure([*prefix, *options, victim, case.name, twin], build, TIMEOUT_SECONDS)
            score.seconds += result.seconds if result else TIMEOUT_SECONDS
            score.cpu_seconds += result.cpu_seconds if result else TIMEOUT_SECONDS
            if result and (
                re.search(pattern, result.errors) if pattern else result.status == STATUS_FINDINGS
            ):
                reported.add(case)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--tools", nargs="*", choices=COLUMNS)
    options = parser.parse_args()
    cases = list_cases(options.build)
    scores = {name: score_column(name, cases, options.build) for name in options.tools or COLUMNS}

    groups: dict[str, set[Case]] = {}
    for case in cases:
        groups.setdefault(case.group, set()).add(case)
    groups["**all**"] = set(cases)
    rows = [
        [name, str(len(members)), *(str(len(members & s.caught)) for s in scores.values())]
        for name, members in groups.items()
    ]
    rows.append(["clean twins accused", "", *(str(len(s.accused)) for s in scores.values())])
    rows.append(["seconds, with the twins", "", *(f"{s.seconds:.1f}" for s in scores.values())])
    rows.append(["processor seconds", "", *(f"{s.cpu_seconds:.1f}" for s in scores.values())])
    print_table("Bugs reported", ["bug", "cases", *scores], rows)
    for column, score in scores.items():
        print(f"{column} misses:", *(case.name for case in cases if case not in score.caught))
        if score.accused:
            print(f"{column} accuses:", *sorted(case.name for case in score.accused))


if __name__ == "__main__":
    main()
