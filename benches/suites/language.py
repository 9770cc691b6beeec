"""Aggregates and costly builtins. They have no peer: compare each with the plain count over the same rows."""

from __future__ import annotations

from collections.abc import Iterator

from harness import Row, rungs

ROWS = 'game = "subtraction"\nparams = { subtract = [1, 3, 4], upto = 9_999_999 }\n[define]\nkey = "heap * 7919 % 1_000_003"\n'
NO_ROWS = 'game = "values"\nrules.positions = "[0]"\n[define]\nxs = "[i * 7919 % 1_000_003 for i in range(10 ** 6)]"\n'

AGGREGATES = {
    "`count`": ["rows.count(where=lost)"],
    "`sum`, `mean`, `min`, `max`, `any`, `all`, `first`": [
        "[rows.sum(key), rows.mean(key), rows.min(key), rows.max(key)]",
        "[rows.any(key < 0), rows.all(key >= 0), rows.first(lost, where=key < 0)]",
    ],
    "`distinct`, a million keys": ["rows.distinct(key)"],
    "`distinct`, a million pairs": ["rows.distinct((key // 1000, key % 1000))"],
    "`decides`, a million keys": ["rows.decides(key, lost).errors"],
    "`tally`, a million keys": ["rows.tally(key)"],
    "`witnesses`, a million keys": ["len(rows.witnesses(key, lost, heap))"],
    "`table` of them all": ["rows.table(heap, grundy, lost)"],
    "statistics that read statistics": [
        "rows.mean(grundy)",
        "rows.count(where=grundy > s0)",
        "rows.count(where=heap < s1)",
    ],
    "`at` in every row": ["rows.all(at(heap + 7).grundy == grundy)"],
}
BUILTINS = {
    "`sorted` and `unique` of a million": ["[sorted(xs)[0], len(unique(xs))]"],
    "`sorted` of a million, by a key": ["sorted(xs, key=lambda x: x % 1000)[-1]"],
    "`periodic` of a million": ["periodic([x if i < 1000 else i % 7 for i, x in enumerate(xs)]).period"],
    "`is_prime`, `nim_mul` and `gcd` on a million": ["sum(is_prime(x) + nim_mul(x, 12345) + gcd(x, 360) for x in xs)"],
    "`combinations(range(40), 7)`": ["sum(sum(c) == 99 for c in combinations(range(40), 7))"],
    "`partitions(60)`": ["len(partitions(60))"],
}


def spec(head: str, stats: list[str]) -> str:
    return head + "[stats]\n" + "".join(f's{place} = "{stat}"\n' for place, stat in enumerate(stats))


def rows() -> Iterator[Row]:
    for name, stats in AGGREGATES.items():
        job = spec(ROWS, stats)
        yield Row(f"10 million rows: {name}", rungs(job), two_threads=rungs(job, threads=2))
    for name, stats in BUILTINS.items():
        yield Row(name, rungs(spec(NO_ROWS, stats)))
