"""How to run a command under each checker, time it, and print the results."""
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Optional, Sequence

STATUS_FINDINGS = 23
FENCEPOST = "{build}/fencepost"
VALGRIND = "valgrind -q --trace-children=yes --leak-check=full"
TOOLS: dict[str, str] = {
    "native": "",
    "fencepost": FENCEPOST,
    "no-unset": FENCEPOST + " --unset=no",
    "access-all": FENCEPOST + " --access=all",
    "access-none": FENCEPOST + " --access=none",
    "preload": "LD_PRELOAD={build}/.libs/libfencepost.so",
    "mprotect": FENCEPOST + " --guard-method=mprotect",
    "guard-all": FENCEPOST + " --guard=all",
    "leak-origins": FENCEPOST + " --leak-origins",
    "thorough": FENCEPOST + " --thorough",
    # The caller names the program that was rebuilt.
    "asan": "",
    # The distribution's programs leak, which must not change their status.
    "asan-preloaded": "LD_PRELOAD={asan} ASAN_OPTIONS=exitcode=0",
    "lsan": "LD_PRELOAD={lsan} LSAN_OPTIONS=exitcode=0",
    "valgrind": VALGRIND,
    "valgrind-no-unset": VALGRIND + " --undef-value-errors=no",
}


@dataclass(frozen=True)
class Result:
    ended: float  # by CLOCK_MONOTONIC
    seconds: float
    cpu_seconds: float
    peak_kib: int
    status: int
    output: bytes
    errors: bytes


def gcc_library(name: str) -> str:
    return subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()


def prefixes(build: Path) -> dict[str, list[str]]:
    """For each tool, what goes before a command."""
    paths = {"build": build, "asan": gcc_library("libasan.so"), "lsan": gcc_library("liblsan.so")}
    return {
        tool: ["env", *(word.format(**paths) for word in shlex.split(prefix))]
        for tool, prefix in TOOLS.items()
    }


def measure(command: Sequence[str], directory: Path, timeout: float) -> Optional[Result]:
    """None after a time-out. GNU time takes the peak: a child of Python inherits Python's."""
    with (
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
        tempfile.NamedTemporaryFile("r") as peak,
    ):
        start = time.monotonic()
        child = subprocess.Popen(
            ["time", "-q", "-f", "%M", "-o", peak.name, *command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        watchdog = threading.Timer(timeout, os.killpg, (child.pid, signal.SIGKILL))
        watchdog.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            os.killpg(child.pid, signal.SIGKILL)
            raise
        finally:
            watchdog.cancel()
        end = time.monotonic()
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode < 0:
            return None
        output.seek(0)
        errors.seek(0)
        return Result(
            ended=end,
            seconds=end - start,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            peak_kib=int(peak.read()),
            status=child.returncode,
            output=output.read(),
            errors=errors.read(),
        )


def progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown that also lines up on a terminal."""
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    progress("")
    print(f"{title}\n")
    for first, *rest in lines:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
