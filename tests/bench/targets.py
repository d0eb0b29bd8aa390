"""Prints what programs.py measured: as multiples of native, and beside the project's targets."""
from statistics import geometric_mean
from typing import Callable, Iterable, Optional

from tools import print_table
from workloads import BUILT_HERE, DISTRIBUTION

# By program, then by tool. None if the run failed; absent if it was not made.
Costs = dict[str, dict[str, Optional[float]]]


def ratios(costs: Costs, programs: Iterable[str], tool: str, base: str) -> list[float]:
    """For each program that both tools ran."""
    rows = (costs.get(name, {}) for name in programs)
    return [cost / unit for row in rows if (cost := row.get(tool)) and (unit := row.get(base))]


def print_ratios(title: str, unit: str, costs: Costs, has_means: bool) -> None:
    tools = list({tool: None for row in costs.values() for tool in row if tool != "native"})

    def cell(programs: Iterable[str], tool: str, absent: str) -> str:
        values = ratios(costs, programs, tool, "native")
        return f"{geometric_mean(values):.2f}" if values else absent

    lines = [
        [
            name,
            f"{row['native']:.0f}" if row["native"] else "failed",
            *(cell([name], tool, "failed" if tool in row else "") for tool in tools),
        ]
        for name, row in costs.items()
    ]
    if has_means:
        lines.append(["**geometric mean**", "", *(cell(costs, tool, "") for tool in tools)])
    print_table(title, ["program", f"native, {unit}", *tools], lines)


def print_targets(times: Costs, memory: Costs) -> None:
    """Leaves out what was not measured, and marks a figure that lacks some of its programs."""
    lines = []

    def add(what: str, figure: float, sign: str, limit: float, complete: bool = True) -> None:
        met = figure <= limit if sign == "≤" else figure >= limit
        verdict = ("yes" if met else "no") + ("" if complete else ", on some programs")
        lines.append([what, f"{figure:.2f}", f"{sign} {limit:g}", verdict])

    def compare(
        what: str,
        quotient: str,
        sign: str,
        limit: float,
        programs: Iterable[str] = BUILT_HERE,
        costs: Costs = times,
        combine: Callable[[list[float]], float] = geometric_mean,
    ) -> None:
        tool, base = quotient.split("/")
        if values := ratios(costs, programs, tool, base):
            add(what, combine(values), sign, limit, len(values) == len(list(programs)))

    compare("times faster than ASan rebuilt", "asan/fencepost", "≥", 1.4)
    compare("times faster than Valgrind", "valgrind/fencepost", "≥", 12)
    compare("time, against native", "fencepost/native", "≤", 2.1)
    compare("memory, against native", "fencepost/native", "≤", 2.2, costs=memory)
    compare("the worst program, against ASan rebuilt", "fencepost/asan", "≤", 1.25, combine=max)
    compare("time, against `--unset=no`", "fencepost/no-unset", "≤", 1.2)
    compare("a short test, against ASan rebuilt", "fencepost/asan", "≤", 1, ["gtest-O0"])
    compare("system programs, against the other build", "fencepost/other", "≤", 1, DISTRIBUTION)
    compare("libtool's `make check`, against native", "fencepost/native", "≤", 2, ["libtool"])
    compare("the same, if it also builds the tests", "fencepost/native", "≤", 2, ["libtool-build"])
    if start_up := times.get("llvm", {}).get("fencepost"):
        add("start-up with LLVM's library, in ms", start_up, "≤", 150)
    if lines:
        print_table("Targets", ["figure", "measured", "target", "met"], lines)
