#!/usr/bin/env python3
"""Times `rungs` beside its peers and prints one Markdown table.

A suite is a file in suites/ with a function `rows()` that yields `harness.Row`s.
"""

from __future__ import annotations

import argparse
import importlib
import os
import platform
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import harness
from harness import Row

HEADINGS = ["job", "rungs", "peak memory", "peer", "peer's time", "ratio", "target", "gain on two threads"]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def cells_of(row: Row) -> list[str]:
    ratio = row.peer_seconds / row.run.seconds if row.peer_seconds else None
    missed = ratio is not None and row.target is not None and ratio < row.target
    return [
        row.job,
        duration(row.run.seconds),
        f"{row.run.peak_bytes / 1e6:.0f} MB",
        row.peer,
        duration(row.peer_seconds) if row.peer_seconds else "",
        f"{ratio:.2f}x" if ratio else "",
        f"{row.target:.3g}x{' (missed)' if missed else ''}" if row.target else "",
        f"{row.run.seconds / row.two_threads.seconds:.2f}x" if row.two_threads else "",
    ]


def print_line(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())


def main() -> int:
    known = sorted(path.stem for path in (harness.BENCHES / "suites").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--repeat", type=int, default=3, help="keep the best of this many runs of a short job")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, not elapsed time: for a busy machine")
    arguments = parser.parse_args()
    for name in set(arguments.suites) - set(known):
        parser.error(f"no suite `{name}`; there are {', '.join(known)}")
    harness.settings.repeat, harness.settings.cpu = arguments.repeat, arguments.cpu

    harness.binary()
    print_line(HEADINGS)
    print_line(["---"] * len(HEADINGS))
    failures = 0
    for name in arguments.suites or known:
        try:
            for row in importlib.import_module(f"suites.{name}").rows():
                print_line(cells_of(row))
        except harness.Failure as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            failures += 1
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    print(
        f"\n{processor()}, {harness.CORES} cores, {memory:.0f} GiB, {platform.system()}. "
        f"{'CPU' if arguments.cpu else 'Elapsed'} time of the whole process, the best of up to {arguments.repeat} runs, "
        "on one thread and with an empty cache unless the job says otherwise. The ratio is the peer's time over ours."
    )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
