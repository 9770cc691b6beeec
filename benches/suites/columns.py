"""Every column of every game, on about a million rows where the game allows it. They have no peer but each other."""

from __future__ import annotations

import json
from collections.abc import Iterator

from harness import Row, binary, rungs, timed

HOPS = "[p[:i] + '{1}' + p[i + 2:] for i in range(len(p) - 1) if p[i:i + 2] == '{0}']"
JOBS = {
    "moore": "params = { n = 7, k = 3, cap = 20, take = 3 }",
    "coins": "params = { rule = 'triplets', length = 20 }",
    "subtraction": "params = { subtract = [2, 5, 7, 31], upto = 1_000_000 }",
    "octal": "params = { code = '0.156', upto = 1_000_000 }",
    "compound": "params = { rulesets = [[1, 4], [2, 3, 7]], cap = 90, parts = 3, join = 'selective', ends = 'last' }",
    "coupons": "params = { top = 6, step = 0.25 }\nrules.positions = 'product([game([a], [game([0], [-b])]) for a in range(1, 6) for b in range(4)], repeat=3)'",
    "values": "rules.positions = 'product(range(100), repeat=3)'",
    "domineering": "params = { height = 2, width = 10, subsets = true }",
    "impartial": "rules = { positions = 'range(1_000_000)', moves = '[p // d for d in (2, 3, 5) if p] + [p - 1 for _ in range(min(p, 1))]' }",
    "partizan": f"""[rules]\npositions = "[''.join(s) for s in product('tf.', repeat=11)]"\nleft = "{HOPS.format("t.", ".t")}"\nright = "{HOPS.format(".f", "f.")}" """,
}


def rows() -> Iterator[Row]:
    for game in json.loads(timed([binary(), "games", "--format", "json"]).stdout):
        for column in [column["name"] for column in game["columns"]]:
            stats = f'rows_read = "rows.count(where=any(x == x for x in [{column}]))"'
            ours = rungs(f'game = "{game["name"]}"\n{JOBS[game["name"]]}\n[stats]\n{stats}')
            yield Row(f"{game['name']}, {ours.cells[0]['rows_read']:,} rows: `{column}`", ours)
