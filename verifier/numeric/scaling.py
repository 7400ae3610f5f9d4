"""Rows as well-scaled floats, by an exact change of coordinates."""

from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verifier.kernel.numbers import ONE, ZERO, dot, ends
from verifier.kernel.rows import IntegerRows, Rows, Vector, rank
from verifier.model.arrays import FloatRows

from .linear import rational

Floats: TypeAlias = NDArray[Any]
_FAR_FROM_ORIGIN = 1000  # a feature this many times its spread from 0 is centred


def to_float(x: Any) -> float:
    return float(ends(x)[0])


def fits_rounding(rows: Rows, count: int, bias: bool) -> bool:
    """Whether columns that floats find dependent are not exactly so, on a sample of the rows."""
    chosen = range(0, count, max(1, count // (5 * rows.width)))
    sample = [rows.row(i) for i in chosen]
    matrix = Scaled(Rows(sample, rows.width), len(sample), bias).matrix
    apparent = np.linalg.matrix_rank(matrix, rtol=1e-13)
    return bool(apparent < min(matrix.shape) and apparent < rank(sample, rows.width))


class Scaled:
    """matrix u = A v, where w_j = u_j / scales_j and w0 = u_0 - centre . w."""

    def __init__(self, rows: Rows, count: int, bias: bool):
        self.bias = bias
        if isinstance(rows, FloatRows):
            self._from_floats(rows.floats)
        elif not (isinstance(rows, IntegerRows) and self._from_integers(rows)):
            self._from_rationals([rows.row(i) for i in range(count)], rows.width)

    def exact(self, u: Floats, tolerance: float = 0.0) -> Vector:
        """The predictor v that has these coordinates."""
        return self.unscaled([rational(x, tolerance) for x in u.tolist()])

    def unscaled(self, u: Vector) -> Vector:
        v = [x / scale for x, scale in zip(u, self.scales, strict=True)]
        v[-1] -= dot(self.centre, v)
        return v

    def scaled_row(self, row: Vector) -> Vector:
        """The linear form row . v, in terms of u."""
        return [
            (x - c * row[-1]) / s for x, c, s in zip(row, self.centre, self.scales, strict=True)
        ]

    def ridge(self, ridge: fmpq) -> Floats:
        """The penalty's second derivative in each coordinate."""
        penalised = self.scales[: len(self.scales) - self.bias]
        return np.array([to_float(ridge / s / s) for s in penalised] + [0.0] * self.bias)

    def _from_floats(self, floats: Floats) -> None:
        centre = np.zeros(floats.shape[1])
        if self.bias:
            points = floats * floats[:, -1:]
            far = np.abs(points[0]) > _FAR_FROM_ORIGIN * np.ptp(points, axis=0)
            centre[:-1] = np.where(far, points[0], 0)[:-1]
            floats = floats - floats[:, -1:] * centre if centre.any() else floats
        exponents = np.frexp(np.abs(floats).max(axis=0))[1] - 1
        self.centre = [rational(c) for c in centre.tolist()]
        self.scales = [fmpq(2) ** e for e in exponents.tolist()]
        self.matrix = np.ldexp(floats, -exponents)

    def _from_integers(self, rows: IntegerRows) -> bool:
        """Rounds first, which is quick. False where that overflows, or loses a far feature."""
        try:
            numerators = np.array(list(map(int, rows.numerators.entries())), dtype=float)
            self._from_floats(numerators.reshape(-1, rows.width) / int(rows.denominator))
        except OverflowError:
            return False
        return not any(self.centre)

    def _from_rationals(self, rows: list[Vector], width: int) -> None:
        self.centre, self.scales, columns = [], [], []
        for j in range(width):
            column, centre = [row[j] for row in rows], ZERO
            if self.bias and j < width - 1 and rows:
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
