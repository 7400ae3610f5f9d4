"""The matrix A of rows y (x, 1), and the linear algebra that the rules need of it."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz, fmpz_mat

from .limits import within_digits, within_total
from .numbers import ONE, ZERO, Number, dot, to_ball

Vector: TypeAlias = list[Number]


class Rows:
    """Entries of any kind of number."""

    def __init__(self, entries: Sequence[Vector], width: int):
        self.entries, self.width = entries, width

    def row(self, i: int) -> Vector:
        return self.entries[i]

    def select(self, indices: Sequence[int]) -> "Rows":
        return rows_of([self.row(i) for i in indices], self.width)

    def times(self, vector: Vector) -> Vector:
        return [dot(row, vector) for row in self.entries]

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        """`times`, multiplied by a positive scale, and that scale."""
        return self.times(vector), ONE

    def combine(self, weights: Vector) -> Vector:
        """The sum of the rows, weighted."""
        return [dot(weights, (row[j] for row in self.entries)) for j in range(self.width)]

    def balls(self) -> tuple[arb_mat, arb]:
        """A ball matrix and a factor whose product encloses A."""
        entries = [to_ball(x) for row in self.entries for x in row]
        return arb_mat(len(self.entries), self.width, entries), arb(1)


class IntegerRows(Rows):
    """Rationals over one denominator, so that FLINT does the products."""

    def __init__(self, numerators: fmpz_mat, denominator: fmpz):
        self.numerators, self.denominator = numerators, denominator
        self.width = numerators.ncols()

    def row(self, i: int) -> Vector:
        return [fmpq(self.numerators[i, j], self.denominator) for j in range(self.width)]

    def times(self, vector: Vector) -> Vector:
        products, scale = self.scaled_times(vector)
        return [x / scale for x in products]

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        """Integers, since reducing long fractions takes more time than all the products."""
        if not _is_rational([vector]):
            return [dot(self.row(i), vector) for i in range(self.numerators.nrows())], ONE
        column, scale = fmpq_mat(self.width, 1, vector).numer_denom()
        within_total(self.numerators.nrows(), fmpq(max(map(abs, [scale, *column.entries()]))))
        return (self.numerators * column).entries(), fmpq(scale * self.denominator)

    def combine(self, weights: Vector) -> Vector:
        if not _is_rational([weights]):
            return Rows([self.row(i) for i in range(len(weights))], self.width).combine(weights)
        row, scale = fmpq_mat(1, len(weights), weights).numer_denom()
        return [fmpq(x, scale * self.denominator) for x in (row * self.numerators).entries()]

    def balls(self) -> tuple[arb_mat, arb]:
        return arb_mat(self.numerators), 1 / arb(self.denominator)


def rows_of(entries: Sequence[Vector], width: int) -> Rows:
    if len(entries) < 16 or not _is_rational(entries):
        return Rows(entries, width)
    denominator = fmpz(1)
    for x in {id(x): x for x in chain(*entries)}.values():  # a table shares its equal cells
        denominator = denominator.lcm(x.q)
        within_digits(denominator.bit_length())
    within_total(len(entries) * width, fmpq(denominator))
    return IntegerRows(*fmpq_mat(entries).numer_denom())


def null_space(vectors: Sequence[Vector], width: int) -> list[Vector]:
    """A basis of the directions that are orthogonal to every vector."""
    basis = [[ONE if i == j else ZERO for i in range(width)] for j in range(width)]
    if vectors and width and _is_rational(vectors):
        kernel, nullity = fmpq_mat(vectors).numer_denom()[0].nullspace()
        return [[fmpq(kernel[i, j]) for i in range(width)] for j in range(nullity)]
    for vector in vectors:
        slopes = [dot(vector, direction) for direction in basis]
        k = next((k for k, slope in enumerate(slopes) if slope != 0), None)
        if k is not None:
            pivot, pivot_slope = basis.pop(k), slopes.pop(k)
            basis = [moved(d, pivot, -s / pivot_slope) for d, s in zip(basis, slopes, strict=True)]
    return basis


def rank(vectors: Sequence[Vector], width: int) -> int:
    return width - len(null_space(vectors, width))


def moved(point: Vector, direction: Vector, step: Number) -> Vector:
    return [x + step * d for x, d in zip(point, direction, strict=True)]


def _is_rational(vectors: Sequence[Vector]) -> bool:
    return set(map(type, chain(*vectors))) <= {fmpq}
