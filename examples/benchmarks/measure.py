"""Timing, peak memory (on Linux) and the rows of the comparison table."""

import ctypes
import gc
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from common import print_row

from sklearn_sts._analysis.analyzer import clear_caches

MIN_SECONDS = 0.4
COMMAND = [sys.executable, "-c", "from sklearn_sts._cli.commands import main; main()"]


def seconds(job: Callable[[], object], *, at_least: int = 2) -> float:
    """Return the best time of several runs, none of which remembers the texts of another."""
    times: list[float] = []
    while len(times) < at_least or sum(times) < MIN_SECONDS:
        clear_caches()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def seconds_and_memory(job: Callable[[], object]) -> tuple[float, float]:
    """Return a job's time, and by how many MB it raises the resident memory at its peak."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes("VmRSS")
    return seconds(job, at_least=1), max(_megabytes("VmHWM") - before, 0)


def run_process(command: list, **options: object) -> tuple[float, float]:
    """Return a process's time and its peak resident MB."""
    # A child's own peak starts at its parent's, so a small process stands between.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", watcher, *map(str, command)],
        capture_output=True,
        text=True,
        **options,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    elapsed, kilobytes = map(float, done.stdout.split())
    return elapsed, kilobytes / 1024


def duration(value: float) -> str:
    scale, unit = (
        (1, "s") if value >= 0.9995 else (1e-3, "ms") if value >= 0.9995e-3 else (1e-6, "µs")
    )
    return f"{value / scale:.3g} {unit}"


def compare(job: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    """Print how many times as fast as a peer we are."""
    ratio = theirs / ours
    shown = f"{ratio:.0f}x" if ratio >= 100 else f"{ratio:.3g}x"
    print_row(job, duration(ours), peer, duration(theirs), shown, note)


def report(job: str, ours: float, note: str = "") -> None:
    """Print a job that has no peer."""
    print_row(job, duration(ours), "", "", "", note)
