"""Rows as well-scaled floats, by an exact change of coordinates."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain
from operator import mul
from typing import TypeAlias

import numpy as np
from flint import arb, fmpq, fmpz_mat
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from verifier.kernel import (
    ONE,
    ZERO,
    Coordinates,
    IntegerMatrix,
    ListedMatrix,
    Matrix,
    Number,
    SparseMatrix,
    Vector,
    dot,
    ends,
    is_uniform,
    rank,
    rational,
    time_left,
    timed,
)
from verifier.kernel.arrays import (
    FloatMatrix,
    PackedMatrix,
    SparseFloatMatrix,
    TypedMatrix,
    strips_of,
)
from verifier.search.linear import from_float

Floats: TypeAlias = NDArray[np.float64]
_WIDEST_PACKED = 60
_WIDEST_EXAMINED = 100
_GLANCE = 100  # rows, whose spread is at most that of all
_FAR_FROM_ORIGIN = 1000  # a column this many times its spread from 0 is centred


def to_float(x: Number) -> float:
    return float(rational(ends(x)[0]))


def to_floats(vector: Vector) -> Floats:
    if is_uniform(vector):
        return np.full(len(vector), to_float(vector[0]))
    return np.array([float(x) if isinstance(x, fmpq) else to_float(x) for x in vector])


def near_rational(x: Number) -> fmpq:
    """An enclosure of a constant is far narrower than any search needs."""
    return x if isinstance(x, fmpq) else rational(ends(x)[0])


def near_rationals(vector: Vector) -> list[fmpq]:
    return list(map(near_rational, vector))


def to_sparse(rows: Matrix) -> csr_array:
    if isinstance(rows, SparseFloatMatrix):
        x = rows.nonzeros
        return csr_array((x.floats, x.columns, x.starts), shape=(rows.height, rows.width))
    if isinstance(rows, Coordinates):
        return csr_array(eye_array(rows.height, rows.width))
    return sparse_floats(list(map(rows.entries, timed(range(rows.height)))), rows.width)


def sparse_floats(rows: Sequence[Mapping[int, Number]], width: int) -> csr_array:
    starts, columns = np.cumsum([0, *map(len, rows)]), np.array(list(chain(*rows)), dtype=int)
    values = to_floats([x for row in rows for x in row.values()])
    return csr_array((values, columns, starts), shape=(len(rows), width))


def fits_rounding(rows: Matrix) -> bool:
    """Whether columns that floats find dependent are not exactly so, on a sample of the rows."""
    if rows.width > _WIDEST_EXAMINED:
        return False
    some = range(0, rows.height, max(1, rows.height // (5 * rows.width)))
    sample = [near_rationals(rows.row(i)) for i in some]
    matrix = Scaled(ListedMatrix(sample, rows.width)).matrix
    apparent = np.linalg.matrix_rank(matrix, rtol=1e-13)
    return bool(apparent < min(matrix.shape) and apparent < rank(sample, rows.width))


def _rounded(integers: fmpz_mat) -> Floats:
    """Short entries leave FLINT as one integer a row, which is quicker than one by one."""
    height, width = integers.nrows(), integers.ncols()
    if width <= _WIDEST_PACKED and max((integers.transpose() * integers).entries()) < 2**124:
        places = [1 << 64 * j for j in range(width)]
        offset, packed = sum(places) << 62, integers * fmpz_mat(width, 1, places)
        raw = b"".join(
            (int(x) + offset).to_bytes(8 * width, "little") for x in timed(packed.entries())
        )
        return (np.frombuffer(raw, "<i8") - (1 << 62)).astype(float).reshape(height, width)
    return np.array(list(map(int, timed(integers.entries()))), dtype=float).reshape(height, width)


def _column_sizes(floats: Floats) -> Floats:
    """The greatest absolute value in each column, without a copy of them all."""
    strips = (np.abs(floats[span].T, order="C") for span in strips_of(len(floats)))
    return reduce(np.maximum, (strip.max(axis=1) for strip in strips), np.zeros(floats.shape[1]))


def _far_centre(floats: Floats) -> Floats:
    """The first row's entry in each feature that lies far from 0 for its spread, or else 0."""
    points = floats[:, :-1] * floats[:, -1:]
    return np.where(np.abs(points[0]) > _FAR_FROM_ORIGIN * np.ptp(points, axis=0), points[0], 0)


class Scaled:
    """matrix u = rows v, where v_j = u_j / scales_j, and the last entry also loses centre . v.

    Only a last column of +1 and -1, which acts as an intercept, gives a centre other than 0.
    """

    scales: list[fmpq]
    centre: list[fmpq]

    def __init__(self, rows: Matrix):
        self.rows, rows = rows, rows.exact if isinstance(rows, PackedMatrix) else rows
        if isinstance(rows, SparseMatrix):
            self.scales, self.centre = [ONE] * rows.width, [ZERO] * rows.width
        elif isinstance(rows, FloatMatrix | TypedMatrix):
            self._from_floats(rows.floats)
        elif not (isinstance(rows, IntegerMatrix) and self._from_integers(rows)):
            self._from_rationals(list(map(near_rationals, rows.rows())), rows.width)

    def of(self, rows: Matrix) -> Floats:
        """Any rows on the same variables, in terms of u."""
        if isinstance(self.rows, SparseMatrix):
            return to_sparse(rows)
        if rows is self.rows:
            return self.matrix
        if isinstance(rows, Coordinates) and rows.height < rows.width:
            return np.diag(to_floats([1 / scale for scale in self.scales]))[: rows.height]
        return np.array([to_floats(self.scaled_row(row)) for row in rows.rows()])

    def exact(self, u: Floats, tolerance: float = 0.0) -> list[fmpq]:
        """The predictor v that has these coordinates."""
        return self.unscaled([from_float(x, tolerance) for x in u.tolist()])

    def floats(self, v: Sequence[fmpq]) -> Floats:
        """The coordinates u of a predictor."""
        shifted = [*v[:-1], v[-1] + rational(dot(self.centre, v))]
        return to_floats([x * scale for x, scale in zip(shifted, self.scales, strict=True)])

    def unscaled(self, u: Sequence[fmpq]) -> list[fmpq]:
        if isinstance(self.rows, SparseMatrix):
            return list(u)
        v = [x / scale for x, scale in zip(u, self.scales, strict=True)]
        v[-1] -= rational(dot(self.centre, v))
        return v

    def unscaled_balls(self, u: list[arb]) -> list[arb]:
        if isinstance(self.rows, SparseMatrix):
            return u
        v = [x / scale for x, scale in zip(u, self.scales, strict=True)]
        v[-1] -= sum(map(mul, v, self.centre), arb(0))
        return v

    def scaled_row(self, row: Vector) -> Vector:
        """The linear form row . v, in terms of u."""
        return [
            (x - c * row[-1]) / s for x, c, s in zip(row, self.centre, self.scales, strict=True)
        ]

    def scaled_balls(self, row: Sequence[arb]) -> list[arb]:
        if isinstance(self.rows, SparseMatrix):
            return list(row)
        return [
            (x - c * row[-1]) / s for x, c, s in zip(row, self.centre, self.scales, strict=True)
        ]

    def _from_floats(self, floats: Floats) -> None:
        centre = np.zeros(floats.shape[1])
        if (np.abs(floats[:, -1]) == 1).all() and _far_centre(floats[:_GLANCE]).any():
            centre[:-1] = _far_centre(floats)
            floats = floats - floats[:, -1:] * centre if centre.any() else floats
        exponents = np.frexp(_column_sizes(floats))[1] - 1
        self.centre = [from_float(c) for c in centre.tolist()]
        self.scales = [fmpq(2) ** e for e in exponents.tolist()]
        self.matrix = np.ldexp(floats, -exponents)

    def _from_integers(self, rows: IntegerMatrix) -> bool:
        """Rounds first, which is quick. False where that overflows, or loses a far feature."""
        try:
            self._from_floats(_rounded(rows.numerators) / int(rows.denominator))
        except OverflowError:
            return False
        return not any(self.centre)

    def _from_rationals(self, rows: list[list[fmpq]], width: int) -> None:
        has_intercept = all(abs(row[-1]) == 1 for row in rows)
        self.centre, self.scales, columns = [], [], []
        for j in range(width):
            time_left()
            column, centre = [row[j] for row in rows], ZERO
            if has_intercept and j < width - 1:
                points = [row[j] * row[-1] for row in rows]
                if abs(points[0]) > _FAR_FROM_ORIGIN * (max(points) - min(points)):
                    centre = points[0]
                    column = [row[j] - centre * row[-1] for row in rows]
            size = max(map(abs, column), default=ZERO) or ONE
            scale = fmpq(2) ** (size.p.bit_length() - size.q.bit_length())
            self.centre.append(centre)
            self.scales.append(scale)
            columns.append([float(x / scale) for x in column])
        self.matrix = np.array(columns).T
