"""Times real programs under fencepost and its peers, as multiples of their native cost."""
import argparse
import os
import shlex
import shutil
import statistics
import sys
from pathlib import Path
from typing import Callable, Optional

import workloads
from tools import TOOLS, Result, measure, prefixes, print_table, progress

DEFAULT_TOOLS = "fencepost asan asan-rebuilt asan-exact lsan heaptrack valgrind".split()
# Once a run takes this long, noise no longer matters and it is not repeated.
LONG_RUN_SECONDS = 5

Row = dict[str, Optional[Result]]  # by tool; None if the run failed, absent if it does not apply


def agrees(tool: str, result: Result, native: Result) -> bool:
    """heaptrack writes its own messages around the program's."""
    same = native.output in result.output if tool == "heaptrack" else native.output == result.output
    return same and result.status == native.status == 0


def time_program(name: str, options: argparse.Namespace) -> Row:
    """The best run of each tool. Tools take turns, so that drift hits them all alike."""
    prefix = prefixes(options.build)
    row: Row = {}
    for _ in range(options.runs):
        for tool in ["native", *options.tools]:
            commands = workloads.REBUILT_WITH_ASAN if tool == "asan-rebuilt" else workloads.PROGRAMS
            best = row.get(tool)
            if name not in commands or tool in row and (not best or best.seconds > LONG_RUN_SECONDS):
                continue
            progress(f"{name}: {tool}")
            command = prefix[tool] + shlex.split(commands[name])
            result = measure(command, options.build / "bench", options.timeout)
            if not result or not agrees(tool, result, row.get("native") or result):
                cause = f"status {result.status}, or other output" if result else "timed out"
                print(f"{shlex.join(command)}: {cause}", file=sys.stderr)
                row[tool] = None
            elif not best or result.seconds < best.seconds:
                row[tool] = result
    return row


def print_ratios(
    title: str, rows: dict[str, Row], tools: list[str], value: Callable[[Result], float]
) -> None:
    ratios: dict[str, list[float]] = {tool: [] for tool in tools}
    lines = []
    for name, row in rows.items():
        native = row["native"]
        cells = [name, f"{value(native):.0f}" if native else "failed"]
        for tool in tools:
            if native and (result := row.get(tool)):
                ratios[tool].append(value(result) / value(native))
                cells.append(f"{ratios[tool][-1]:.2f}")
            else:
                cells.append("failed" if tool in row else "")
        lines.append(cells)
    means = [f"{statistics.geometric_mean(r):.2f}" if r else "" for r in ratios.values()]
    print_table(title, ["program", "native", *tools], [*lines, ["geometric mean", "", *means]])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--tools", nargs="*", choices=list(TOOLS)[1:])
    parser.add_argument("--programs", nargs="*", choices=workloads.PROGRAMS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one run")
    options = parser.parse_args()
    options.tools = options.tools or DEFAULT_TOOLS
    options.programs = options.programs or list(workloads.PROGRAMS)
    return options


def main() -> int:
    options = parse_options()
    os.chdir(options.build / "bench")
    os.environ.update(workloads.ENVIRONMENT)
    needed = {"time", *(workloads.PROGRAMS[name].split()[0] for name in options.programs)}
    if missing := sorted(program for program in needed if not shutil.which(program)):
        sys.exit(f"missing: {', '.join(missing)}; ./bootstrap bench installs what is needed")
    workloads.generate(Path.cwd())

    rows = {name: time_program(name, options) for name in options.programs}
    for title, value in [
        ("Elapsed time: native in ms, the others as multiples", lambda r: r.seconds * 1000),
        ("Processor time: native in ms, the others as multiples", lambda r: r.cpu_seconds * 1000),
        ("Peak memory: native in MiB, the others as multiples", lambda r: r.peak_kib / 1024),
    ]:
        print_ratios(title, rows, options.tools, value)
    return any(row.get("fencepost", True) is None for row in rows.values())


if __name__ == "__main__":
    sys.exit(main())
