"""Matrices of exact numbers, and the linear algebra that the rules need."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain
from operator import mul
from typing import TypeGuard

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from verifier.kernel.limits import timed, within_digits, within_total

from .balls import to_ball
from .numbers import ONE, ZERO, Number, Operand, Vector, dot, total

_PRIME = 2**61 - 1
_SHORT = 64  # bits


class Matrix:
    """A subclass gives `row`, and whatever else it can do sooner."""

    height: int
    width: int

    def row(self, i: int) -> Vector:
        raise NotImplementedError

    def entries(self, i: int) -> Mapping[int, Number]:
        """Those of row i that are not known to be 0, by their columns."""
        return {j: x for j, x in enumerate(self.row(i)) if not isinstance(x, fmpq) or x}

    def rows(self) -> list[Vector]:
        return list(map(self.row, timed(range(self.height))))

    def select(self, indices: Sequence[int]) -> "Matrix":
        return matrix_of(list(map(self.row, timed(indices))), self.width)

    def times(self, vector: Vector) -> list[Number]:
        return [dot(row, vector) for row in self.rows()]

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        """`times`, multiplied by a positive scale, and that scale."""
        return self.times(vector), ONE

    def combine(self, weights: Vector) -> list[Number]:
        """The sum of the rows, weighted."""
        rows = self.rows()
        return [dot(weights, (row[j] for row in rows)) for j in range(self.width)]

    def balls(self) -> tuple[arb_mat, arb]:
        """A ball matrix and a factor whose product encloses this matrix."""
        entries = [to_ball(x) for row in self.rows() for x in row]
        return arb_mat(self.height, self.width, entries), arb(1)


class ListedMatrix(Matrix):
    """Entries of any kind of number."""

    def __init__(self, entries: Sequence[Vector], width: int):
        self.listed, self.height, self.width = entries, len(entries), width

    def row(self, i: int) -> Vector:
        return self.listed[i]


class RationalMatrix(Matrix):
    """FLINT rounds all its entries to balls at once."""

    def __init__(self, dense: fmpq_mat):
        self.dense, self.height, self.width = dense, dense.nrows(), dense.ncols()

    def row(self, i: int) -> Vector:
        return [self.dense[i, j] for j in range(self.width)]

    def balls(self) -> tuple[arb_mat, arb]:
        return arb_mat(self.dense), arb(1)


class ScaledMatrix(Matrix):
    """A subclass gives `scaled_times` too, from which `times` follows."""

    def times(self, vector: Vector) -> list[Number]:
        products, scale = self.scaled_times(vector)
        return [x / scale for x in products]


class IntegerMatrix(ScaledMatrix):
    """Rationals over one denominator, so that FLINT does the products."""

    def __init__(self, numerators: fmpz_mat, denominator: fmpz):
        self.numerators, self.denominator = numerators, denominator
        self.height, self.width = numerators.nrows(), numerators.ncols()

    def row(self, i: int) -> Vector:
        return [fmpq(self.numerators[i, j], self.denominator) for j in range(self.width)]

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        """Integers, since reducing long fractions takes more time than all the products."""
        if not _is_rational(rows := [vector]):
            return Matrix.times(self, vector), ONE
        column, scale = fmpq_mat(rows).transpose().numer_denom()
        within_total(self.height, fmpq(max(map(abs, [scale, *column.entries()]))))
        products = map(fmpq, (self.numerators * column).entries())
        return list(products), fmpq(scale * self.denominator)

    def combine(self, weights: Vector) -> list[Number]:
        if not _is_rational(rows := [weights]):
            return super().combine(weights)
        # A vertex has a few long weights, whose denominator would make all the others long.
        long = [i for i, x in enumerate(rows[0]) if x.height_bits() > _SHORT]
        short = list(rows[0])
        if len(long) > self.height // 100:
            long = []
        for i in long:
            short[i] = ZERO
        row, scale = fmpq_mat([short]).numer_denom()
        sums: list[Number] = [
            fmpq(x, scale * self.denominator) for x in (row * self.numerators).entries()
        ]
        return (
            moved(sums, self.select(long).combine([weights[i] for i in long]), 1) if long else sums
        )

    def balls(self) -> tuple[arb_mat, arb]:
        return arb_mat(self.numerators), 1 / arb(self.denominator)


class SparseMatrix(ScaledMatrix):
    """Each row maps columns to entries, and leaves out the zeros."""

    def __init__(self, entries: Sequence[Mapping[int, Number]], width: int):
        self.listed, self.height, self.width = entries, len(entries), width

    def entries(self, i: int) -> Mapping[int, Number]:
        return self.listed[i]

    def row(self, i: int) -> Vector:
        row: list[Number] = [ZERO] * self.width
        for j, x in self.listed[i].items():
            row[j] = x
        return row

    @cached_property
    def filled(self) -> Matrix:
        """The same matrix, in a dense form if it is rational and has few zeros."""
        count = sum(map(len, self.listed))
        if 2 * count <= self.height * self.width or not _is_rational(rows := self.rows()):
            return self
        return RationalMatrix(fmpq_mat(rows))

    def select(self, indices: Sequence[int]) -> Matrix:
        return SparseMatrix([self.listed[i] for i in indices], self.width)

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        numerators, scale = over_one_denominator(vector)
        return self.unreduced_times(numerators), scale

    def unreduced_times(self, vector: Vector) -> list[Number]:
        """For a vector without long denominators."""
        at = vector.__getitem__
        return [sum(map(mul, row.values(), map(at, row)), ZERO) for row in timed(self.listed)]

    def combine(self, weights: Vector) -> list[Number]:
        sums: list[Number] = [ZERO] * self.width
        numerators, scale = over_one_denominator(weights)
        for weight, row in timed(zip(numerators, self.listed, strict=True)):
            for j, x in row.items() if not isinstance(weight, fmpq) or weight else ():
                sums[j] += weight * x
        return [x / scale for x in sums]


class Coordinates(SparseMatrix):
    """The first rows of the identity matrix."""

    def __init__(self, height: int, width: int):
        self.height, self.width = height, width

    @cached_property
    def listed(self) -> Sequence[Mapping[int, Number]]:  # type: ignore[override]
        return [{j: ONE} for j in range(self.height)]

    def times(self, vector: Vector) -> list[Number]:
        return list(vector[: self.height])

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        return self.times(vector), ONE

    def combine(self, weights: Vector) -> list[Number]:
        return [*weights, *[ZERO] * (self.width - self.height)]


class Stack(Matrix):
    """Matrices, one above another. Part k begins at row starts[k]."""

    def __init__(self, parts: Sequence[Matrix], width: int):
        self.parts, self.width = parts, width
        *self.starts, self.height = accumulate((part.height for part in parts), initial=0)

    def row(self, i: int) -> Vector:
        k = bisect_right(self.starts, i) - 1
        return self.parts[k].row(i - self.starts[k])

    def entries(self, i: int) -> Mapping[int, Number]:
        k = bisect_right(self.starts, i) - 1
        return self.parts[k].entries(i - self.starts[k])

    def times(self, vector: Vector) -> list[Number]:
        return [x for part in self.parts for x in part.times(vector)]

    def scaled_parts_times(self, vector: Vector) -> list[tuple[Vector, Number]]:
        """`scaled_times` of each part."""
        if sparse := self._sparse_parts:
            numerators, scale = over_one_denominator(vector)
            return [(part.unreduced_times(numerators), scale) for part in sparse]
        return [part.scaled_times(vector) for part in self.parts]

    @cached_property
    def _sparse_parts(self) -> list[SparseMatrix]:
        """All of them, if they are all plain sparse matrices, and otherwise none."""
        sparse = [part for part in self.parts if type(part) is SparseMatrix]
        return sparse if len(sparse) == len(self.parts) else []

    def combine(self, weights: Vector) -> list[Number]:
        if sparse := self._sparse_parts:  # then long fractions cancel before they are reduced
            rows = [row for part in sparse for row in part.listed]
            return SparseMatrix(rows, self.width).combine(weights)
        placed = zip(self.starts, self.parts, strict=True)
        sums = [part.combine(weights[start : start + part.height]) for start, part in placed]
        return [total(part[j] for part in sums) for j in range(self.width)]


def matrix_of(entries: Sequence[Vector], width: int) -> Matrix:
    if len(entries) < 16 or not _is_rational(entries):
        return ListedMatrix(entries, width)
    cells = {id(x): x for x in chain(*entries)}.values()  # equal cells are shared
    common_denominator(cells, len(entries) * width)
    return IntegerMatrix(*fmpq_mat(entries).numer_denom())


def common_denominator(distinct: Iterable[fmpq], count: int) -> fmpz:
    """Of a matrix with this many entries."""
    denominator = fmpz(1)
    for x in timed(distinct):
        denominator = denominator.lcm(x.q)
        within_digits(denominator.bit_length())
    within_total(count, fmpq(denominator))
    return denominator


def null_space(vectors: Sequence[Vector], width: int) -> list[Vector]:
    """A basis of the directions that are orthogonal to every vector."""
    if vectors and width and _is_rational(vectors):
        integers = fmpq_mat(vectors).numer_denom()[0]
        if width > 16 and nmod_mat(integers, _PRIME).rank() == width:  # then it is, over Q too
            return []
        kernel, nullity = integers.nullspace()
        return [[fmpq(kernel[i, j]) for i in range(width)] for j in range(nullity)]
    basis = Coordinates(width, width).rows()
    for vector in vectors:
        slopes = [dot(vector, direction) for direction in basis]
        k = next((k for k, slope in enumerate(slopes) if slope != 0), None)
        if k is not None:
            pivot, pivot_slope = basis.pop(k), slopes.pop(k)
            basis = [moved(d, pivot, -s / pivot_slope) for d, s in zip(basis, slopes, strict=True)]
    return basis


def rank(vectors: Sequence[Vector], width: int) -> int:
    return width - len(null_space(vectors, width))


def moved(point: Vector, direction: Vector, step: Operand) -> list[Number]:
    return [x + step * d for x, d in zip(point, direction, strict=True)]


def long_dot(short: Vector, long: Vector) -> Number:
    """As `dot`, but quicker where the second vector has long denominators."""
    numerators, scale = over_one_denominator(long)
    return dot(short, numerators) / scale


def over_one_denominator(vector: Vector) -> tuple[Vector, Number]:
    """Sums of long fractions are slow, since each is reduced."""
    if not _is_rational(rows := [vector]):
        return vector, ONE
    scale = fmpz(1)
    for x in timed(filter(None, rows[0])):
        if scale % x.q:
            within_digits((scale := scale.lcm(x.q)).bit_length())
    factor = fmpq(scale)
    return [x * factor for x in rows[0]], factor


def _is_rational(vectors: Sequence[Vector]) -> TypeGuard[Sequence[Sequence[fmpq]]]:
    return set(map(type, chain(*vectors))) <= {fmpq}
