"""Reads one rung's results with pandas, polars and DuckDB. Run it from the top of the repository."""

import duckdb
import pandas as pd
import polars as pl

CELLS = "results/moore-seven-heaps/cells.parquet"

# The widths at which the parity word settles seven heaps of at most seven.
cells = pd.read_parquet(CELLS)
with_pandas: list[int] = cells[cells["parity.settles"] & (cells.n == 7) & (cells.cap == 7)].k.tolist()

with_polars: list[int] = pl.read_parquet(CELLS).filter("parity.settles", n=7, cap=7)["k"].to_list()

query = 'SELECT k FROM read_parquet(?) WHERE "parity.settles" AND n = 7 AND cap = 7 ORDER BY k'
with_duckdb: list[int] = [k for (k,) in duckdb.execute(query, [CELLS]).fetchall()]

assert with_pandas == with_polars == with_duckdb == [1, 5, 6]
print(with_pandas)
