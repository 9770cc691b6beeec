"""`rungs diff` of two rungs of a million cells, against reading and joining them with polars."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BENCHES, Row, agree, binary, python, settings, timed


def results(folder: Path, axes: str, score: str) -> Path:
    (folder / "sweeps").mkdir(parents=True)
    (folder / "sweeps" / "job.toml").write_text(f"""
game = "moore"
params = {{ n = 1, k = 1, cap = 1 }}
grid = {{ {axes} }}
stats = {{ score = "rows.count(where=lost) + {score}" }}
""")
    subprocess.run([binary(), "run"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "results" / "job"


def rows() -> Iterator[Row]:
    a, b = 'a = "range(1000)"', 'b = "range(1000)"'
    with tempfile.TemporaryDirectory() as folder:
        old = results(Path(folder, "old"), f"{a}, {b}", "a * b")
        for name, axes in [("in the same order", f"{a}, {b}"), ("with the axes swapped", f"{b}, {a}")]:
            job = f"`diff` of a million cells {name}, all cores"
            new = results(Path(folder, name), axes, "a * b + (a == 617 and b == 31)")
            ours = timed([binary(), "diff", old, new, "--format", "json"], status=1)
            script = BENCHES / "peers" / "polars_diff.py"
            peer = timed([python(), script, old / "cells.parquet", new / "cells.parquet"])
            changed, elapsed, cpu = peer.stdout.split()
            agree(job, json.loads(ours.stdout)[0]["changes"]["count"], int(changed))
            yield Row(job, ours, "polars, not counting Python's start", float(cpu if settings.cpu else elapsed), 1)
