"""The games of three specs, as memoised Python. Usage: memoised.py GAME SIZE

Prints the number of lost rows and the sum of the rows' Grundy values.
"""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement, product
from math import isqrt


def mex(values: set[int]) -> int:
    value = 0
    while value in values:
        value += 1
    return value


@cache
def chomp(p: tuple[int, ...]) -> int:
    return mex(
        {
            chomp(p[:row] + tuple(min(length, column) for length in p[row:] if column))
            for row in range(len(p))
            for column in range(p[row])
            if row + column > 0
        }
    )


@cache
def clobber(p: str) -> int:
    return mex(
        {
            clobber(left) ^ clobber(right)
            for i in range(len(p) - 1)
            if p[i] != p[i + 1]
            for left, right in [(p[:i], p[i] + p[i + 2 :]), (p[:i] + p[i + 1], p[i + 2 :])]
        }
    )


@cache
def squares(p: tuple[int, ...]) -> int:
    return mex(
        {
            squares(tuple(sorted((heap - s * s, a, b))))
            for heap, a, b in [(p[0], p[1], p[2]), (p[1], p[0], p[2]), (p[2], p[0], p[1])]
            for s in range(1, isqrt(heap) + 1)
        }
    )


def row_values(game: str, size: int) -> Iterator[int]:
    if game == "chomp":
        boards = combinations_with_replacement(range(size + 1), size)
        return (chomp(tuple(length for length in reversed(board) if length)) for board in boards if board[-1])
    if game == "impartial-clobber":
        return (clobber("".join(strip)) for strip in product("xo", repeat=size))
    return map(squares, combinations_with_replacement(range(size + 1), 3))


if __name__ == "__main__":
    values = list(row_values(sys.argv[1], int(sys.argv[2])))
    print(values.count(0), sum(values))
