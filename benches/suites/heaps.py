"""Subtraction games and compounds. They have no peer, so their columns check each other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from harness import Row, agree, rungs

LOSING = {"lost": "lost", "grundy": "grundy == 0", "remoteness": "remoteness % 2 == 0"}


def subtraction(upto: int, statistic: str) -> str:
    return f'game = "subtraction"\nparams = {{ subtract = [2, 5, 7], upto = {upto} }}\nstats.answer = "{statistic}"\n'


def compound(join: str, statistic: str) -> str:
    params = f'rulesets = [[1, 2], [1, 3, 4], [2, 3]], cap = 40, parts = 4, join = "{join}", ends = "last"'
    return f'game = "compound"\nparams = {{ {params} }}\nstats.answer = "{statistic}"\n'


def rows() -> Iterator[Row]:
    yield Row("the period of a subtraction game, `upto` a billion", rungs(subtraction(10**9, "period")))
    jobs = {"100 million subtraction heaps": partial(subtraction, 10**8)}
    for join in ["disjunctive", "conjunctive", "selective"]:
        jobs[f"a {join} compound, 4 parts at cap 40, 8.8 million rows"] = partial(compound, join)
    for job, spec in jobs.items():
        runs = {column: rungs(spec(f"rows.count(where={lost})")) for column, lost in LOSING.items()}
        agree(f"different lost counts in {job}", len({run.cells[0]["answer"] for run in runs.values()}), 1)
        for column, run in runs.items():
            yield Row(f"`{column}` of {job}", run)
    text = compound("selective", "rows.count(where=lost != all(c.lost for c in components))")
    yield Row("`lost` and `components` of that selective compound", rungs(text), two_threads=rungs(text, threads=2))
