"""Times programs under fencepost and its peers, and prints the results as Markdown."""
import argparse
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import workloads
from targets import Costs, print_ratios, print_targets
from tools import TOOLS, Result, measure, prefixes, progress

# Once a run takes this long, noise no longer matters and it is not repeated.
LONG_RUN_SECONDS = 2


@dataclass(frozen=True)
class Table:
    title: str
    commands: dict[str, str]
    tools: list[str]
    has_means: bool = True


TABLES: dict[str, Table] = {
    "headline": Table(
        "Programs built here",
        workloads.BUILT_HERE,
        ["fencepost", "no-unset", "asan", "valgrind", "valgrind-no-unset"],
    ),
    "distribution": Table(
        "The distribution's programs", workloads.DISTRIBUTION, ["fencepost", "access-all"]
    ),
    "processes": Table("Processes", workloads.PROCESSES, ["fencepost", "asan"], has_means=False),
}

Commands = dict[str, list[str]]  # by tool
Row = dict[str, Optional[Result]]  # by tool; None if the run failed


def plan(table_name: str, options: argparse.Namespace) -> dict[str, Commands]:
    """The chosen programs of a table, and what each tool runs."""
    table = TABLES[table_name]
    tools = ["native", *(options.tools or table.tools), *(["other"] if options.other else [])]
    programs = {}
    for name, command in table.commands.items():
        if not options.only or {name, table_name} & set(options.only):
            program, *arguments = shlex.split(command)
            programs[name] = {
                tool: [f"{program}-asan" if tool == "asan" else program, *arguments]
                for tool in tools
                if tool != "asan" or program.startswith("./")
            }
    return programs


def time_program(name: str, commands: Commands, options: argparse.Namespace) -> Row:
    """The best run of each tool. Tools take turns, so that drift hits them all alike."""
    prefix = prefixes(options.build) | {"other": ["env", str(options.other)]}
    row: Row = {}
    for _ in range(options.runs):
        for tool, command in commands.items():
            best = row.get(tool)
            if tool in row and (not best or best.seconds > LONG_RUN_SECONDS):
                continue
            progress(f"{name}: {tool}")
            result = measure(prefix[tool] + command, Path.cwd(), options.timeout)
            if cause := failure(result, row.get("native")):
                print(f"{shlex.join(prefix[tool] + command)}: {cause}", file=sys.stderr)
                row[tool] = None
            elif result and (not best or cost(result, options) < cost(best, options)):
                row[tool] = result
    return row


def failure(result: Optional[Result], native: Optional[Result]) -> Optional[str]:
    if not result:
        return "timed out"
    if result.status != 0:
        return f"status {result.status}"
    return "not the native output" if native and result.output != native.output else None


def cost(result: Result, options: argparse.Namespace) -> float:
    return 1000 * (result.cpu_seconds if options.clock == "processor" else result.seconds)


def parse_options() -> argparse.Namespace:
    names = [*TABLES, *(name for table in TABLES.values() for name in table.commands)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="*", choices=names, help="tables or programs")
    parser.add_argument("--tools", nargs="*", choices=list(TOOLS)[1:])
    parser.add_argument("--other", type=Path, help="the absolute path of a second fencepost")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--clock", choices=["elapsed", "processor"], default="elapsed")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one run")
    parser.add_argument("--list-targets", action="store_true", help="what make must build first")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    plans = {name: programs for name in TABLES if (programs := plan(name, options))}
    executables = {
        command[0] for p in plans.values() for tools in p.values() for command in tools.values()
    }
    if options.list_targets:
        print(*sorted(f"bench/{name[2:]}" for name in executables if name.startswith("./")))
        return 0

    (options.build / "bench").mkdir(exist_ok=True)
    os.chdir(options.build / "bench")
    os.environ.update(workloads.ENVIRONMENT)
    if missing := sorted(name for name in {"time", *executables} if not shutil.which(name)):
        sys.exit(f"missing: {', '.join(missing)}; ./bootstrap bench installs what is needed")
    if "distribution" in plans:
        workloads.generate(Path.cwd())
    if {"libtool", "libtool-build"} & set(plans.get("processes", {})):
        workloads.build_libtool_project(Path("libtool"))

    times: Costs = {}
    memory: Costs = {}
    for table_name, programs in plans.items():
        table = TABLES[table_name]
        for name, commands in programs.items():
            row = time_program(name, commands, options)
            times[name] = {tool: cost(r, options) if r else None for tool, r in row.items()}
            memory[name] = {tool: r.peak_kib / 1024 if r else None for tool, r in row.items()}
        for what, unit, costs in [
            (f"{options.clock} time", "ms", times),
            ("peak memory", "MiB", memory),
        ]:
            title = f"{table.title}: {what}, as a multiple of native"
            print_ratios(title, unit, {name: costs[name] for name in programs}, table.has_means)
    print_targets(times, memory)
    return any(None in row.values() for row in times.values())


if __name__ == "__main__":
    sys.exit(main())
