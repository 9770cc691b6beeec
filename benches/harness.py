"""What a suite needs: timed runs of `rungs` and of its peers, and a check that they agree.

def rows() -> Iterator[Row]:
    ours, peer = rungs("wythoff"), timed([baseline("wythoff"), 500])
    agree("wythoff", ours.cells[0]["losing"], int(peer.stdout.split()[1]))
    yield Row("wythoff", ours, "wythoff.cpp", peer.seconds, target=1 / 3)
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

BENCHES = Path(__file__).resolve().parent
TARGET = BENCHES.parent / "target"
CORES = os.cpu_count() or 1
PYTHON_PACKAGES = ["joblib", "polars", "pyarrow"]
# A job is repeated only until it has had this many seconds.
ENOUGH_SECONDS = 3.0
# Cells past this many are not read back.
MOST_CELLS = 1000


@dataclass
class Settings:
    repeat: int = 5
    cpu: bool = False


settings = Settings()


class Failure(Exception):
    """A program failed or gave a wrong answer."""


@dataclass
class Run:
    """One timed process. For `rungs run`, `cells` and `summary` are what it stored."""

    seconds: float
    peak_bytes: int
    stdout: str
    cells: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)


@dataclass
class Row:
    """A line of the table. `target` is the least ratio of the peer's time to ours that is wanted."""

    job: str
    run: Run
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    two_threads: Run | None = None


def agree(job: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise Failure(f"{job}: rungs says {ours}, not {theirs}")


def timed(
    command: Sequence[object], cwd: Path | None = None, before: Callable[[], object] = lambda: None, status: int = 0
) -> Run:
    """The fastest of a few runs of a command that exits with `status`. `before` is called ahead of each, and is not timed."""
    runs: list[Run] = []
    while not runs or len(runs) < settings.repeat and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        before()
        runs.append(_once([str(word) for word in command], cwd, status))
    return min(runs, key=lambda run: run.seconds)


def rungs(spec: str | Path, *arguments: str, threads: int = 1, command: str = "run", cached: bool = False) -> Run:
    """Times a command on a spec in a project of its own, which is new or, if `cached`, has run the spec once.

    `spec` is a path, the stem of a file in specs/, or the text of a spec.
    """
    if isinstance(spec, Path):
        text = spec.read_text()
    else:
        text = spec if "\n" in spec else (BENCHES / "specs" / f"{spec}.toml").read_text()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "sweeps").mkdir()
        (root / "sweeps" / "job.toml").write_text(text)

        def forget() -> None:
            for made in [] if cached else [".rungs", "results"]:
                shutil.rmtree(root / made, ignore_errors=True)

        if cached:
            _once([str(binary()), "run", "job"], root)
        run = timed([binary(), command, "job", "-j", threads, *arguments], root, forget)
        run.cells = _read(root / "results" / "job" / "cells.parquet")
        run.summary = next(iter(_read(root / "results" / "job" / "summary.parquet")), {})
        return run


@cache
def binary() -> Path:
    """The release build of `rungs`."""
    _build(["cargo", "build", "--quiet", "--release", "--target-dir", TARGET], BENCHES.parent)
    return TARGET / "release" / "rungs"


@cache
def baseline(name: str) -> Path:
    """The program of baselines/NAME.cpp, compiled for this very processor."""
    program = TARGET / "baselines" / name
    program.parent.mkdir(parents=True, exist_ok=True)
    _build([os.environ.get("CXX", "c++"), "-std=c++17", "-O3", "-march=native", "-o", program, f"baselines/{name}.cpp"])
    return program


@cache
def peer_crate(name: str) -> Path:
    """The program of the crate in peers/NAME."""
    build = [
        "cargo",
        "build",
        "-q",
        "--release",
        "--examples",
        "--message-format=json",
        "--target-dir",
        TARGET / "peers",
    ]
    messages = map(json.loads, _build(build, BENCHES / "peers" / name).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


@cache
def python() -> Path:
    """A Python that has `PYTHON_PACKAGES`."""
    program = TARGET / "venv" / "bin" / "python"
    if not program.exists():
        _build([sys.executable, "-m", "venv", "--system-site-packages", TARGET / "venv"])
    _build([program, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *PYTHON_PACKAGES])
    return program


def _build(command: Sequence[object], cwd: Path = BENCHES) -> str:
    done = subprocess.run([str(word) for word in command], cwd=cwd, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise Failure(f"`{' '.join(done.args)}` exited {done.returncode}")
    return done.stdout


def _once(command: list[str], cwd: Path | None, expected: int = 0) -> Run:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode != expected:
            complaint = (stderr.read() or stdout.read())[-2000:].decode(errors="replace")
            raise Failure(f"`{' '.join(command)}` exited {process.returncode}: {complaint}")
        seconds = usage.ru_utime + usage.ru_stime if settings.cpu else elapsed
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, peak_bytes, stdout.read(1 << 20).decode(errors="replace"))


def _read(parquet: Path) -> list[dict[str, Any]]:
    # In another process: a child's peak memory starts from this one's, which must stay small.
    script = (
        "import json, sys, pyarrow.parquet as pq;"
        f"json.dump(pq.read_table(sys.argv[1]).slice(0, {MOST_CELLS}).to_pylist(), sys.stdout)"
    )
    rows: list[dict[str, Any]] = json.loads(_build([python(), "-c", script, parquet])) if parquet.exists() else []
    return rows
