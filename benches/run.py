#!/usr/bin/env python3
"""Times `rungs` beside its peers and prints the tables of docs/performance.md.

A suite is a file in suites/ with a function `rows()` that yields `harness.Row`s.
"""

from __future__ import annotations

import argparse
import importlib
import os
import platform
import subprocess
import sys
from pathlib import Path

import harness
from harness import Row

HEADINGS = ["job", "rungs", "peak memory", "peer", "peer's time", "ratio", "target", "gain on two threads"]
# The suites whose jobs have a table of their own.
SECTIONS = {"columns": "Every column", "estimates": "Planned and measured memory"}
PAGE = harness.BENCHES.parent / "docs" / "performance.md"
# The page is measured from this heading on.
MEASURED = "## Measurements"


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


def table(rows: list[Row]) -> str:
    """In Markdown, without the columns that no row fills."""
    cells = [cells_of(row) for row in rows]
    filled = [place for place in range(len(HEADINGS)) if any(line[place] for line in cells)]
    lines = [HEADINGS, ["---"] * len(HEADINGS), *cells]
    return "".join(f"| {' | '.join(line[place] for place in filled)} |\n" for line in lines)


def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())


def main() -> int:
    known = sorted(path.stem for path in (harness.BENCHES / "suites").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--repeat", type=int, default=5, help="keep the best of this many runs of a short job")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, not elapsed time: for a busy machine")
    parser.add_argument("--write", action="store_true", help="put the tables of every suite in docs/performance.md")
    arguments = parser.parse_args()
    if arguments.write and arguments.suites:
        parser.error("--write takes every suite")
    for name in set(arguments.suites) - set(known):
        parser.error(f"no suite `{name}`; there are {', '.join(known)}")
    harness.settings.repeat, harness.settings.cpu = arguments.repeat, arguments.cpu

    harness.binary()
    sections: dict[str, list[Row]] = {title: [] for title in ["Beside peers", "Jobs with no peer", *SECTIONS.values()]}
    failures = 0
    for name in arguments.suites or known:
        try:
            for row in importlib.import_module(f"suites.{name}").rows():
                sections[SECTIONS.get(name, "Beside peers" if row.peer else "Jobs with no peer")].append(row)
                print(" | ".join(filter(None, cells_of(row))), file=sys.stderr)
        except harness.Failure as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            failures += 1
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    text = (
        f"{MEASURED}\n\n{processor()}, {harness.CORES} cores, {memory:.0f} GiB, {platform.system()}. "
        f"{'CPU' if arguments.cpu else 'Elapsed'} time of the whole process, the best of up to {arguments.repeat} runs,\n"
        "on one thread and with an empty cache unless the job says otherwise. The ratio is the peer's time over ours,\n"
        "and the target is the least ratio wanted. A bare name is a spec in `benches/specs/`.\n"
    ) + "".join(f"\n### {title}\n\n{table(rows)}" for title, rows in sections.items() if rows)
    print(text, end="")
    if arguments.write and not failures:
        PAGE.write_text(PAGE.read_text().split(MEASURED)[0] + text)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
