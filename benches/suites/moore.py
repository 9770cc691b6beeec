"""Slow Moore's Nim against hand-written C++, then the other variants and columns on 10 million positions."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from typing import Any

from harness import BENCHES, CORES, Row, Run, agree, baseline, rungs, timed

PARITY = """
losing = "rows.count(where=lost)"
mixed = "len(rows.decides(bits(h % 2 for h in heaps), lost).mixed)"
"""
TEN_MILLION = {"n": 12, "k": 6, "cap": 14}

# Each statistic counts the lost positions, so that the columns of one game check each other.
LOSING = {
    "lost": "lost",
    "grundy": "grundy == 0",
    "remoteness": "remoteness % 2 == (play == 'misere')",
    "suspense": "suspense % 2 == (play == 'misere')",
}
VARIANTS: list[tuple[dict[str, object], list[str]]] = [
    ({"take": 1}, list(LOSING)),
    ({"take": 1, "play": "'misere'"}, ["lost"]),
    ({"take": 1, "exact": "true"}, ["lost"]),
    ({"take": 2}, ["lost", "grundy", "remoteness"]),
    ({}, ["lost", "grundy", "remoteness"]),
    ({"exact": "true"}, ["lost"]),
]


def spec(params: dict[str, Any], stats: str) -> str:
    lines = "".join(f"{name} = {value}\n" for name, value in params.items())
    return f'game = "moore"\n[params]\n{lines}[stats]\n{stats}'


def peer_seconds(job: str, ours: Run) -> float:
    """Runs the baseline on each of our cells, and checks our answers against it."""
    seconds = 0.0
    for cell in ours.cells:
        peer = timed([baseline("moore"), cell["n"], cell["k"], cell["cap"]])
        _, losing, _, mixed = map(int, peer.stdout.split())
        agree(f"{job}, k = {cell['k']}", (cell["losing"], cell["mixed"]), (losing, mixed))
        seconds += peer.seconds
    return seconds


def rows() -> Iterator[Row]:
    grid, on_two = rungs("moore-grid"), rungs("moore-grid", threads=2)
    agree("moore-grid on two threads", on_two.cells, grid.cells)
    yield Row("moore-grid", grid, "moore.cpp, once a width", peer_seconds("moore-grid", grid), 10, on_two)

    for case in tomllib.loads((BENCHES / "specs" / "moore-cells.toml").read_text())["cases"]:
        job = f"moore-cells: n = {case['n']}, cap = {case['cap']}, all cores"
        ours = rungs(spec({"take": 1, **case}, PARITY), threads=CORES)
        yield Row(job, ours, "moore.cpp", peer_seconds(job, ours), 2)

    for variant, columns in VARIANTS:
        rules = ", ".join(f"{name} = {value}" for name, value in {"take": "any", **variant}.items())
        counts = set()
        for column in columns:
            text = spec({**TEN_MILLION, **variant}, f'losing = "rows.count(where={LOSING[column]})"')
            ours = rungs(text)
            counts.add(ours.cells[0]["losing"])
            yield Row(f"`{column}` of 9.7 million Moore positions, {rules}", ours, two_threads=rungs(text, threads=2))
        agree(f"the number of different lost counts for {rules}", len(counts), 1)

    text = spec({"take": 1, "n": 65, "cap": 4}, 'losing = "rows.count(where=lost)"\n[grid]\nk = "range(1, n)"')
    yield Row("64 Moore widths at once, 0.9 million positions", rungs(text), two_threads=rungs(text, threads=2))
