"""Reads two versions of a rung's cells with polars, joins them on their parameters, and counts the changed `score`s.

Prints that count, then the elapsed and CPU seconds that it took once polars was imported.
"""

import sys
import time

import polars as pl

start, cpu_start = time.perf_counter(), time.process_time()
old, new = (pl.read_parquet(path) for path in sys.argv[1:3])
both = old.join(new, on=["n", "k", "cap", "a", "b"], how="full", coalesce=True)
changed = both.filter(pl.col("score").ne_missing(pl.col("score_right")))
print(changed.height, time.perf_counter() - start, time.process_time() - cpu_start)
