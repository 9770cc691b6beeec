"""Octal games against the `ogs` crate, then jobs that it cannot do."""

from __future__ import annotations

from collections.abc import Iterator

from harness import Row, Run, agree, peer_crate, rungs, timed

# Codes with no known period, each with a number of heaps that takes the peer about a second.
UNSOLVED = {
    "a sparse space": {"0.106": 10_000_000, "0.104": 8_000_000, "0.161": 600_000, "0.36": 600_000},
    "no sparse space so far": {"0.007": 60_000, "0.06": 50_000, "0.004": 50_000, "0.76": 40_000},
}


def spec(code: str, upto: int, more: str = "") -> str:
    stats = 'largest = "rows.max(grundy)"\ntotal = "rows.sum(grundy)"\n'
    return f'game = "octal"\n[params]\ncode = "{code}"\nupto = {upto}\n{more}\n[stats]\n{stats}'


def beside_ogs(job: str, ours: Run, target: float) -> Row:
    cell = ours.cells[0]
    peer = timed([peer_crate("ogs"), cell["code"], cell["upto"]])
    agree(job, [cell["largest"], cell["total"]], [int(word) for word in peer.stdout.split()])
    return Row(job, ours, "ogs, RC2Solver", peer.seconds, target)


def rows() -> Iterator[Row]:
    yield beside_ogs("officers", rungs("officers"), 4)
    for kind, codes in UNSOLVED.items():
        for code, upto in codes.items():
            yield beside_ogs(f"{code} to {upto:,} heaps, with {kind}", rungs(spec(code, upto)), 1)

    yield Row("Grundy's game to 1,000,000 heaps", rungs(spec("4.0", 1_000_000, "unequal = true")))
    yield Row("Kayles to 100,000,000 heaps, from its period", rungs(spec("0.77", 100_000_000)))
    yield Row("misère Kayles to 50 heaps", rungs(spec("0.77", 50, 'play = "misere"')))

    grid, on_two = rungs("octal-grid"), rungs("octal-grid", threads=2)
    agree("octal-grid on two threads", on_two.cells, grid.cells)
    yield Row("all two- and three-digit octal codes to 10,000 heaps", grid, two_threads=on_two)
