"""Matrices of floats of which some were typed, and so are not their binary values."""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import mul

import numpy as np
from flint import arb, arb_mat, fmpq
from numpy.typing import NDArray

from ..arithmetic.matrices import Matrix, ScaledMatrix, SparseMatrix, moved
from ..arithmetic.numbers import ONE, ZERO, Number, Vector
from ..limits import timed
from .float_matrices import FloatMatrix
from .sums import strips_of
from .typed import Typed, typed_among

_ENTRIES = 2**16  # columns are read in strips of about this size, which stay in the cache
_WHOLE = 2**50  # below this, a float's product with a denominator rounds to the right integer


def meant_matrix(floats: NDArray[np.float64], is_typed: bool = True) -> "FloatMatrix | TypedMatrix":
    """A column of typed numbers becomes integers with one unit. Any other has corrections."""
    if not is_typed:
        return FloatMatrix(floats)
    height, width = floats.shape
    exact, units, corrections = floats, [ONE] * width, defaultdict[int, dict[int, fmpq]](dict)
    for span in strips_of(width, max(1, _ENTRIES // max(1, height))):
        strip = np.ascontiguousarray(floats[:, span])
        commons, changes = _meant_columns(strip)
        for j, common in commons.items():
            exact = floats.copy() if exact is floats else exact
            exact[:, span.start + j] = np.rint(strip[:, j] * common)
            units[span.start + j] = fmpq(1, common)
        for (i, j), change in changes.items():
            corrections[i][span.start + j] = change
    if exact is floats and not corrections:
        return FloatMatrix(floats)
    return TypedMatrix(floats, FloatMatrix(exact), units, dict(corrections))


def _meant_columns(
    floats: NDArray[np.float64],
) -> tuple[dict[int, int], dict[tuple[int, int], fmpq]]:
    """The denominator of each column that needs one, and the corrections of the other entries."""
    height, width = floats.shape
    typed = typed_among(floats.ravel(), is_typed=True)
    denominators, columns, commons = typed.reduced_denominators(), typed.places % width, {}
    is_inexact = (denominators & (denominators - 1) != 0) | (denominators == 0)
    is_whole = np.bincount(columns, minlength=width) == height
    for j in np.flatnonzero(is_whole).tolist() if is_inexact.any() else ():
        is_own = columns == j
        common = math.lcm(*np.unique(denominators[is_own]).tolist())
        if 0 < common < _WHOLE and common * np.abs(floats[:, j]).max() < _WHOLE:
            commons[j] = common
            is_inexact &= ~is_own
    rest = Typed(*(x[is_inexact] for x in typed))
    binary = (fmpq(*x.as_integer_ratio()) for x in floats.ravel()[rest.places].tolist())
    entries = timed(zip(rest.places.tolist(), rest.rationals(), binary, strict=True))
    return commons, {
        divmod(k, width): meant - given for k, meant, given in entries if meant != given
    }


class TypedMatrix(ScaledMatrix):
    """`binary` with each column times its unit, plus `corrections` by their rows and columns.

    `floats` are the nearest to its entries.
    """

    def __init__(
        self,
        floats: NDArray[np.float64],
        binary: FloatMatrix,
        units: list[fmpq],
        corrections: dict[int, dict[int, fmpq]],
    ):
        self.floats, self.binary, self.units, self.corrections = floats, binary, units, corrections
        self.height, self.width = floats.shape
        self._rest = SparseMatrix(list(corrections.values()), self.width)

    def row(self, i: int) -> Vector:
        row = list(map(mul, self.binary.row(i), self.units))
        for j, x in self.corrections.get(i, {}).items():
            row[j] += x
        return row

    def select(self, indices: Sequence[int]) -> Matrix:
        if not indices:
            return super().select(indices)
        return meant_matrix(self.floats[list(indices)])

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        products, scale = self.binary.scaled_times(list(map(mul, vector, self.units)))
        sums, rest = list(products), self._rest.times([x * scale for x in vector])
        for i, x in zip(self.corrections, rest, strict=True):
            sums[i] += x
        return sums, scale

    def combine(self, weights: Vector) -> list[Number]:
        sums = list(map(mul, self.binary.combine(weights), self.units))
        return moved(sums, self._rest.combine([weights[i] for i in self.corrections]), 1)

    def subtotal(self, chosen: NDArray[np.bool_]) -> list[Number]:
        sums = list(map(mul, self.binary.subtotal(chosen), self.units))
        shares = [ONE if chosen[i] else ZERO for i in self.corrections]
        return moved(sums, self._rest.combine(shares), 1)

    def balls(self) -> tuple[arb_mat, arb]:
        """Over one denominator, since entries without a radius are quicker."""
        common = math.lcm(*(int(unit.q) for unit in self.units))
        diagonal = arb_mat(self.width, self.width)
        for j, unit in enumerate(self.units):
            diagonal[j, j] = unit * common
        matrix = self.binary.balls()[0] * diagonal
        for i, entries in timed(self.corrections.items()):
            for j, x in entries.items():
                matrix[i, j] += x * common
        return matrix, 1 / arb(common)
