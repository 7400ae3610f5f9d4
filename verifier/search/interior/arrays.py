"""Arrays of floats, or of long floats, with one set of operations for both.

A long float is the midpoint of a ball. Nothing here is trusted, so radii are dropped.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
import scipy.linalg
from flint import arb, arb_mat, fmpq
from numpy.typing import NDArray
from scipy import sparse

from verifier.kernel import time_left

Reals: TypeAlias = NDArray[np.float64] | NDArray[np.object_]
Indices: TypeAlias = NDArray[np.int64]
_DENSE_SHARE = 0.05
_to_long = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)


def cast(numbers: NDArray[np.generic], is_long: bool) -> Reals:
    return _to_long(numbers) if is_long else numbers.astype(float)


def floats(numbers: Reals) -> NDArray[np.float64]:
    return numbers.astype(float)


def settled(numbers: Reals) -> Reals:
    """Without the radii that arithmetic on long floats has gathered."""
    return cast(numbers, numbers.dtype == object)


def rationals(numbers: Reals) -> NDArray[np.object_]:
    """Raises FloatingPointError unless they are finite."""
    if not np.isfinite(floats(numbers)).all():
        raise FloatingPointError
    return np.frompyfunc(lambda x: arb(x).mid().fmpq(), 1, 1)(numbers)


def product(first: Reals, *others: Reals) -> Reals:
    for other in others:
        if first.dtype != object or not first.size or not other.size:
            first = first @ other
        else:
            shape = (*first.shape[:1], *other.shape[1:])
            first = _array(_matrix(first) * _matrix(other)).reshape(shape)
    return first


def inverse(matrix: Reals) -> Reals:
    """Of a definite matrix."""
    identity = cast(np.eye(len(matrix)), matrix.dtype == object)
    return Solver(matrix)(identity)


class Solver:
    """For a definite matrix. Raises LinAlgError where it is too nearly singular."""

    def __init__(self, matrix: Reals):
        time_left()
        self.long = _matrix(matrix) if matrix.dtype == object else None
        if self.long is None:
            self.factor = scipy.linalg.cho_factor(matrix, check_finite=False)

    def __call__(self, right: Reals) -> Reals:
        if self.long is None:
            return scipy.linalg.cho_solve(self.factor, right, check_finite=False)
        time_left()
        return _array(self.long.solve(_matrix(right), algorithm="approx")).reshape(right.shape)


class Sparse:
    """A sparse matrix of such numbers."""

    def __init__(self, rows: Indices, columns: Indices, values: Reals, shape: tuple[int, int]):
        order = np.argsort(rows, kind="stable")
        self.rows, self.columns, self.values = rows[order], columns[order], values[order]
        self.shape, self.is_long = shape, values.dtype == object
        if not self.is_long:
            self.floats = sparse.csr_array((values, (rows, columns)), shape)

    @staticmethod
    def of(rows: Sequence[Mapping[int, fmpq]], width: int, is_long: bool) -> "Sparse":
        places = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        columns = np.fromiter(chain(*rows), np.int64, len(places))
        values = np.fromiter(chain(*(row.values() for row in rows)), object, len(places))
        return Sparse(places, columns, cast(values, is_long), (len(rows), width))

    def transposed(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, (self.shape[1], self.shape[0]))

    def dense(self) -> Reals:
        matrix = cast(np.zeros(1), self.is_long).repeat(self.shape[0] * self.shape[1])
        matrix[self.rows * self.shape[1] + self.columns] = self.values
        return matrix.reshape(self.shape)

    def __matmul__(self, right: Reals) -> Reals:
        if not self.is_long:
            return self.floats @ right
        if right.ndim == 2 and len(self.values) > _DENSE_SHARE * self.shape[0] * self.shape[1]:
            return product(self.dense(), right)
        sums = np.full((self.shape[0], *right.shape[1:]), arb(0), object)
        if len(self.values):
            filled, starts = np.unique(self.rows, return_index=True)
            values = self.values if right.ndim == 1 else self.values[:, None]
            sums[filled] = np.add.reduceat(values * right[self.columns], starts)
        return sums


def _matrix(numbers: Reals) -> arb_mat:
    return arb_mat(len(numbers), numbers.size // len(numbers), numbers.ravel().tolist()).mid()


def _array(matrix: arb_mat) -> Reals:
    entries = matrix.mid().entries()
    return np.fromiter(entries, object, len(entries)).reshape(matrix.nrows(), matrix.ncols())
