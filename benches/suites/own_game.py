"""Games defined in a spec: Wythoff's against hand-written C++, and three of other shapes against memoised Python."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from harness import BENCHES, Row, Run, agree, baseline, rungs, timed

# Each spec with the parameter that sets its size.
SHAPES = {"chomp": "side", "impartial-clobber": "stones", "square-triples": "cap"}

DEEP = """
game = "impartial"
rules = { positions = "[1_000_000]", moves = "[p - s for s in (1, 2) if s <= p]" }
stats = { length = "rows.max(remoteness)" }
"""


def beside(name: str, ours: Run, peer_name: str, peer: Run, target: float) -> Row:
    agree(name, [ours.cells[0]["losing"], ours.cells[0]["total"]], [int(word) for word in peer.stdout.split()[-2:]])
    on_two = rungs(name, threads=2)
    agree(f"{name} on two threads", on_two.cells, ours.cells)
    return Row(name, ours, f"{peer_name} ({peer.peak_bytes / 1e6:.0f} MB)", peer.seconds, target, on_two)


def rows() -> Iterator[Row]:
    ours = rungs("wythoff")
    yield beside("wythoff", ours, "wythoff.cpp", timed([baseline("wythoff"), ours.cells[0]["size"]]), 1 / 3)
    for name, size in SHAPES.items():
        ours = rungs(name)
        peer = timed([sys.executable, BENCHES / "peers" / "memoised.py", name, ours.cells[0][size]])
        yield beside(name, ours, "memoised Python", peer, 30)
    yield Row("a game a million moves deep", rungs(DEEP), two_threads=rungs(DEEP, threads=2))
