"""Exact linear algebra for the search, on rationals or on rational functions."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq, fmpq_mat

from verifier.kernel import (
    ONE,
    ZERO,
    Vector,
    dot,
    leading_columns,
    moved,
    null_space,
    rational,
    timed,
)


def solve_any(matrix: Sequence[Vector], right: Vector, width: int) -> Vector | None:
    """Some x with matrix x = right, if there is one."""
    if len(matrix) == width > 8 and _are_rational([*matrix, right]):
        with suppress(ZeroDivisionError):  # Dixon's method is far quicker, if there is one solution
            return (
                fmpq_mat(list(map(rationals, matrix)))
                .solve(fmpq_mat([rationals(right)]).transpose())
                .entries()
            )
    augmented = [[*row, -b] for row, b in zip(matrix, right, strict=True)]
    for *x, scale in reversed(null_space(augmented, width + 1)):
        if scale != 0:
            return [entry / scale for entry in x]
    return None


def products(left: Sequence[Vector], right: Sequence[Vector]) -> Sequence[Vector]:
    """Of each vector on the left with each one on the right."""
    if len(left) > 8 and _are_rational([*left, *right]):
        first, second = (fmpq_mat(list(map(rationals, vectors))) for vectors in (left, right))
        return (first * second.transpose()).tolist()
    return [[dot(a, b) for b in right] for a in left]


def _are_rational(vectors: Sequence[Vector]) -> bool:
    return all(isinstance(x, fmpq) for vector in vectors for x in vector)


def transposed(matrix: Sequence[Vector], width: int) -> list[Vector]:
    return [[row[j] for row in matrix] for j in range(width)]


def combination(weights: Vector, vectors: Sequence[Vector], width: int) -> Vector:
    if len(vectors) > 8 and _are_rational([weights, *vectors]):
        return (fmpq_mat([rationals(weights)]) * fmpq_mat(list(map(rationals, vectors)))).entries()
    summed: Vector = [ZERO] * width
    for weight, vector in zip(weights, vectors, strict=True):
        summed = moved(summed, vector, weight)
    return summed


def independent(vectors: Sequence[Vector]) -> list[int]:
    """The positions of the earliest rational vectors that span them all."""
    return leading_columns(fmpq_mat(list(map(rationals, vectors))).transpose()) if vectors else []


def projected(point: Vector, rows: Sequence[Vector], targets: Vector) -> Vector:
    """A nearby point at which independent rows take their target values."""
    misses = [target - dot(row, point) for row, target in zip(rows, targets, strict=True)]
    correction = solve_any(rows, misses, len(point))
    assert correction is not None
    return moved(point, correction, 1)


def outweighing(first: Vector, second: Vector, rows: Sequence[Vector]) -> Vector:
    """second + c first, with c so large that every row which `first` raises keeps rising."""
    moves = [(dot(row, first), row) for row in timed(rows)]
    needed = max([ZERO, *(-dot(row, second) / rate for rate, row in moves if rate > 0)])
    return moved(second, first, (needed.floor() if isinstance(needed, fmpq) else needed) + ONE)


def from_float(x: float, tolerance: float = 0.0) -> fmpq:
    """A simple fraction within a relative tolerance of x."""
    if not tolerance:
        return fmpq(*x.as_integer_ratio())
    near = Fraction(x).limit_denominator(1000)
    return fmpq(*(near if abs(near - x) <= tolerance * max(1, abs(x)) else x).as_integer_ratio())


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator in a closed interval, by continued fractions."""
    if low <= 0 <= high:
        return ZERO
    if high < 0:
        return -simplest_between(-high, -low)
    wholes = []
    while high < low.ceil():
        wholes.append(low.floor())
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    value = fmpq(low.ceil())
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


def rationals(vector: Vector) -> list[fmpq]:
    return list(map(rational, vector))
