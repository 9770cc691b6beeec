"""The Golay code from Mogul, then the other columns and rules of coin-turning games."""

from __future__ import annotations

from collections.abc import Iterator

from harness import Row, agree, baseline, rungs, timed


def spec(rule: str, length: int, statistic: str) -> str:
    return f'game = "coins"\n[params]\nrule = "{rule}"\nlength = {length}\n[stats]\nanswer = "{statistic}"\n'


def rows() -> Iterator[Row]:
    golay = rungs("golay")
    agree("golay", [golay.cells[0][name] for name in ("code.size", "code.min_distance")], [4096, 8])
    peer = timed([baseline("moore"), 10, 5, 20])
    yield Row("golay", golay, "moore.cpp 10 5 20", peer.seconds, 0.5, rungs("golay", threads=2))

    yield Row("`cheapest` of 16.8 million Motley rows", rungs(spec("motley", 24, "rows.sum(cheapest)")))
    yield Row("`winning_moves` of a million Moebius rows", rungs(spec("moebius", 20, "rows.max(len(winning_moves))")))
    yield Row("`places` of 1,000 Moebius coins", rungs(spec("moebius", 1000, "max(places)")))
