"""Times the other paths that users feel: start-up, threads, the scan, reports, the API."""
import argparse
import shlex
import shutil
import sys
from pathlib import Path
from typing import Callable

from tools import STATUS_FINDINGS, Result, measure, prefixes, print_table, progress

TIMEOUT_SECONDS = 300
COLUMNS = ["native", "fencepost", "preload", "mprotect", "lsan", "asan-preloaded"]
FORMATS = ["log-file", "json", "sarif", "junit", "xml", "html"]


def processes(count: int) -> str:
    return f"sh -c 'for i in $(seq {count}); do ./paths blocks 1; done'"


PATHS: dict[str, str] = {
    "a tiny process": "./paths blocks 1",
    "1,000 tiny processes": processes(1000),
    "10,000 threads in turn": "./paths threads 10000",
    "10 million allocations, one thread": "./paths churn 1",
    "the same in each of two threads": "./paths churn 2",
    "100 leaks in a large C++ binary": "./templates",
}
# What to multiply by ten: a command for a count, and the smaller count.
GROWTH: dict[str, tuple[Callable[[int], str], int]] = {
    "live blocks": ("./paths blocks {}".format, 1_000_000),
    "leaking stacks": ("./paths leaks {}".format, 10_000),
    "threads": ("./paths threads {}".format, 10_000),
    "processes": (processes, 500),
}


class Bench:
    def __init__(self, build: Path, runs: int) -> None:
        self.directory = build / "bench"
        self.prefix = prefixes(build)
        self.runs = runs

    def run(self, tool: str, command: str) -> Result:
        """The quickest of several runs."""
        progress(f"{tool}: {command}")
        words = self.prefix[tool] + shlex.split(command)
        results = [measure(words, self.directory, TIMEOUT_SECONDS) for _ in range(self.runs)]
        if not all(result and result.status in (0, STATUS_FINDINGS) for result in results):
            sys.exit(f"failed: {shlex.join(words)}")
        return min(filter(None, results), key=lambda result: result.seconds)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f}"


def time_paths(bench: Bench) -> None:
    rows = [
        [name, *(milliseconds(bench.run(tool, command).seconds) for tool in COLUMNS)]
        for name, command in PATHS.items()
    ]
    print_table("Elapsed time in ms", ["path", *COLUMNS], rows)


def time_scan(bench: Bench) -> None:
    tools = ["native", "fencepost", "lsan"]
    rows = []
    for count in (1_000_000, 10_000_000):
        results = (bench.run(tool, f"./paths scan {count}") for tool in tools)
        rows.append([f"{count:,}", *(milliseconds(r.ended - float(r.output)) for r in results)])
    print_table("From the end of main to the verdict, in ms", ["live blocks", *tools], rows)


def time_formats(bench: Bench) -> None:
    shutil.rmtree(bench.directory / "records", ignore_errors=True)
    record = [*bench.prefix["fencepost"], "--records=records", "./paths", "leaks", "10000"]
    measure(record, bench.directory, TIMEOUT_SECONDS)
    rows = []
    for option in [*(f"--{name}=report.out" for name in FORMATS), "--github"]:
        result = bench.run("fencepost", f"report {option} records")
        rows.append([f"`{option.split('=')[0]}`", milliseconds(result.seconds),
                     str(result.peak_kib // 1024)])
    print_table("Reporting 10,000 findings", ["format", "ms", "MiB"], rows)


def time_api(bench: Bench) -> None:
    lines = bench.run("fencepost", "./paths api 1000000").output.decode().splitlines()
    rows = [[name, f"{int(time):,}"] for name, time in (line.split("\t") for line in lines)]
    print_table("Calls of fencepost.h, with a million live blocks", ["call", "ns"], rows)


def time_growth(bench: Bench) -> None:
    rows = []
    for name, (command, count) in GROWTH.items():
        small, large = (bench.run("fencepost", command(n)) for n in (count, 10 * count))
        factors = (large.seconds / small.seconds, large.peak_kib / small.peak_kib)
        rows.append([name, f"{count:,}", *(f"{factor:.1f}" for factor in factors)])
    print_table("Cost of ten times as many", ["what", "from", "time", "memory"], rows)


TABLES: dict[str, Callable[[Bench], None]] = {
    "paths": time_paths,
    "scan": time_scan,
    "formats": time_formats,
    "api": time_api,
    "growth": time_growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--tables", nargs="*", choices=TABLES)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name in options.tables or TABLES:
        TABLES[name](Bench(options.build, options.runs))


if __name__ == "__main__":
    main()
