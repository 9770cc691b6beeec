"""What a cell costs apart from its solve: many trivial cells, against joblib."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BENCHES, CORES, Row, agree, python, rungs, timed


def spec(cells: int) -> str:
    return f"""
game = "moore"
params = {{ n = 1, k = 1, cap = 1 }}
grid = {{ a = "range({cells // 100})", b = "range(100)" }}
stats = {{ score = "rows.count(where=lost) + a * b" }}
summary = {{ total = "cells.sum(score)" }}
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "cache")
        command = [python(), BENCHES / "peers" / "joblib_cells.py", 100_000, CORES, store]
        # Removed by another process: this one must stay small, as each child's peak memory starts from its own.
        forget = partial(subprocess.run, ["rm", "-rf", store], check=True)
        cold, warm = timed(command, before=forget), timed(command)
        forget()
    for state, peer in [("cold", cold), ("cached", warm)]:
        job = f"100,000 trivial cells, {state}, all cores"
        ours = rungs(spec(100_000), threads=CORES, cached=peer is warm)
        agree(job, ours.summary["total"], int(peer.stdout))
        yield Row(job, ours, "joblib `Memory` and `Parallel`", peer.seconds, 20)

    million = spec(1_000_000)
    yield Row("a million trivial cells, cold, all cores", rungs(million, threads=CORES))
    yield Row("a million trivial cells, cached, all cores", rungs(million, threads=CORES, cached=True))
    yield Row("`plan` of a million cached cells, all cores", rungs(million, threads=CORES, command="plan", cached=True))
