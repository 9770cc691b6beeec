"""Each command, on the shipped rungs."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BENCHES, Row, binary, timed


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(BENCHES.parent / "sweeps", root / "sweeps", ignore=shutil.ignore_patterns("open"))

        def forget() -> None:
            for made in [".rungs", "results"]:
                shutil.rmtree(root / made, ignore_errors=True)

        yield Row("`run`, all shipped rungs, all cores", timed([binary(), "run"], root, forget))
        yield Row("`run moore-seven-heaps`, cached", timed([binary(), "run", "moore-seven-heaps"], root))
        for command in ["run", "plan", "seal", "verify", "diff results", "report"]:
            yield Row(f"`{command}` after that, all shipped rungs", timed([binary(), *command.split()], root))
        yield Row("`eval 1+1`", timed([binary(), "eval", "1+1"], root))
