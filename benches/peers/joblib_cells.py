"""The trivial cells of suites/cells.py, as a joblib user would write them: joblib_cells.py CELLS JOBS CACHE."""

import sys

from joblib import Memory, Parallel, delayed  # type: ignore[import-untyped, import-not-found, unused-ignore]


def score(cap: int, a: int, b: int) -> int:
    lost: list[bool] = []
    for _ in range(cap + 1):
        lost.append(not any(lost))
    return sum(lost) + a * b


if __name__ == "__main__":
    cells, jobs = map(int, sys.argv[1:3])
    cached = Memory(sys.argv[3], verbose=0).cache(score)
    print(sum(Parallel(n_jobs=jobs)(delayed(cached)(1, a, b) for a in range(cells // 100) for b in range(100))))
