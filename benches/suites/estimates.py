"""The memory that `rungs plan` estimates, beside the peak of the run. It must be within a factor of two."""

from __future__ import annotations

import json
from collections.abc import Iterator

from harness import CORES, Failure, Row, rungs

SWITCHES = "[game([a], [game([0], [-b])]) for a in range(1, 9) for b in range(4)]"
HALVING = "rules.moves = '[heap // d for d in range(2, ruleset) if heap]'"

# Each job's game, the lines after it, and its statistic.
JOBS = {
    "moore, `grundy`": ("moore", "params = { n = 9, k = 4, cap = 24, take = 1 }", "rows.max(grundy)"),
    "moore, no `take`": ("moore", "params = { n = 6, k = 2, cap = 60 }", "rows.count(where=lost)"),
    "moore, `winning_moves`": (
        "moore",
        "params = { n = 4, k = 2, cap = 200 }",
        "rows.sum(len(winning_moves), where=heaps[3] == heaps[0])",
    ),
    "coins": ("coins", "params = { rule = 'mogul', length = 120 }", "len(places)"),
    "subtraction": ("subtraction", "params = { subtract = [3, 2_000_000], upto = 30_000_000 }", "rows.max(remoteness)"),
    "octal, no period": ("octal", "params = { code = '0.106', upto = 30_000_000 }", "period"),
    "octal, a late period": ("octal", "params = { code = '0.16', upto = 300_000_000 }", "rows.max(grundy)"),
    "octal, misère `grundy`": ("octal", "params = { code = '0.77', upto = 60, play = 'misere' }", "rows.max(grundy)"),
    "octal, misère `lost`": ("octal", "params = { code = '0.07', upto = 84, play = 'misere' }", "rows.sum(lost)"),
    "octal, misère, no splits": (
        "octal",
        "params = { code = '0.333', upto = 1_000_000, play = 'misere' }",
        "rows.sum(lost)",
    ),
    "compound": (
        "compound",
        "params = { rulesets = [[1, 2], [2, 5]], parts = 5, cap = 40, join = 'conjunctive', ends = 'first' }",
        "rows.max(suspense)",
    ),
    "compound with `moves`": (
        "compound",
        f"params = {{ rulesets = [3, 5], parts = 4, cap = 90, join = 'selective', ends = 'last' }}\n{HALVING}",
        "rows.max(grundy)",
    ),
    "coupons": (
        "coupons",
        f"params = {{ top = 8, step = 0.01 }}\nrules.positions = 'product({SWITCHES}, repeat=3)'",
        "rows.max(contribution)",
    ),
    "values": ("values", "rules.positions = 'partitions(64)'", "rows.max(len(p))"),
    "values, two cells at once": (
        "values",
        "grid.n = [220, 221]\nrules.positions = 'product(range(n), repeat=3)'",
        "rows.max(sum(p))",
    ),
    "domineering": ("domineering", "params = { height = 5, width = 5, subsets = true }", "rows.distinct(value)"),
}


def rows() -> Iterator[Row]:
    for name, (game, lines, stat) in JOBS.items():
        spec = f'game = "{game}"\n{lines}\nstats.s = "{stat}"\n'
        planned = json.loads(rungs(spec, "--format", "json", command="plan", threads=CORES).stdout)[0]["memory"]
        run = rungs(spec, threads=CORES)
        yield Row(f"{name}, all cores, planned at {planned / 1e6:.0f} MB", run)
        if not 1 / 2 <= planned / run.peak_bytes <= 2:
            raise Failure(f"{name}: the estimate is not within a factor of two of the peak")
