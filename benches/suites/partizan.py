"""Partizan values and Domineering against the `cgt` crate, then jobs that it lacks or is too slow for."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from harness import Row, Run, agree, peer_crate, rungs, timed


def on_one_and_two(job: str, spec: str) -> tuple[Run, Run]:
    one, two = rungs(spec), rungs(spec, threads=2)
    agree(f"{job} on two threads", two.cells, one.cells)
    return one, two


def cgt_seconds(job: str, ours: list[float], *arguments: object) -> float:
    """Runs the peer, and checks our answers against it."""
    peer = timed([peer_crate("cgt"), *arguments])
    agree(job, ours, [Fraction(word) for word in peer.stdout.split()])
    return peer.seconds


def census(job: str, stats: list[str], target: float) -> Row:
    one, two = on_one_and_two(job, job)
    seconds = cgt_seconds(job, [one.cells[0][name] for name in stats], job.removeprefix("day-three-"))
    return Row(job, one, "cgt", seconds, target, two)


def domineering(job: str, spec: str) -> Row:
    one, two = on_one_and_two(job, spec)
    seconds = 0.0
    for cell in one.cells:
        kind = "subsets" if cell["subsets"] else "board"
        seconds += cgt_seconds(job, [cell["different"], cell["hottest"]], kind, cell["height"], cell["width"])
    return Row(job, one, "cgt", seconds, 15, two)


def board(height: int, width: int, subsets: bool) -> str:
    params = f"height = {height}\nwidth = {width}\nsubsets = {str(subsets).lower()}\n"
    stats = 'different = "rows.distinct(value)"\nhottest = "rows.max(value.temperature)"\n'
    return f'game = "domineering"\n[params]\n{params}[stats]\n{stats}'


def alone(job: str, spec: str) -> Row:
    one, two = on_one_and_two(job, spec)
    return Row(job, one, two_threads=two)


def rows() -> Iterator[Row]:
    yield census("day-three-sums", ["sums"], 20)
    yield census("day-three-mirrors", ["chains", "mirrors"], 5)
    yield domineering("domineering", "domineering")
    yield domineering("Domineering, all subsets of 3x7", board(3, 7, subsets=True))
    yield domineering("Domineering, 2x15", board(2, 15, subsets=False))
    yield alone("Domineering, 5x6", board(5, 6, subsets=False))
    yield alone("8,000 triples of 20 positions beside 65 coupons", "coupons-triples")
