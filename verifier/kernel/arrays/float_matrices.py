"""Matrices that are exactly some floats, which the search may use as they are."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq, fmpz, fmpz_mat
from numpy.typing import NDArray

from ..arithmetic.matrices import IntegerMatrix, Matrix, ScaledMatrix, SparseMatrix, moved
from ..arithmetic.numbers import ZERO, Number, Vector
from ..limits import timed

_WORD = 61  # FLINT keeps integers of this many bits inline
_STRIP, _LAYER = 2**12, 40  # so many integers of so many bits have a sum below 2^53
_FEW = 20  # one entry in this many, or fewer


class _Split(NamedTuple):
    """A matrix is `words`, plus the rows of `rest` at these places."""

    words: IntegerMatrix
    rest: SparseMatrix
    places: list[int]


class FloatMatrix(ScaledMatrix):
    """Its exact form and its balls are each made only when they are needed."""

    def __init__(self, floats: NDArray[np.float64]):
        self.floats, (self.height, self.width) = floats, floats.shape

    def row(self, i: int) -> Vector:
        return [fmpq(*x.as_integer_ratio()) for x in self.floats[i].tolist()]

    def select(self, indices: Sequence[int]) -> Matrix:
        return FloatMatrix(self.floats[list(indices)]) if indices else super().select(indices)

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        words, rest, places = self._split
        products, scale = words.scaled_times(vector)
        sums = list(products)
        for i, x in zip(places, rest.times([x * scale for x in vector]), strict=True):
            sums[i] += x
        return sums, scale

    def combine(self, weights: Vector) -> list[Number]:
        words, rest, places = self._split
        return moved(words.combine(weights), rest.combine([weights[i] for i in places]), 1)

    def subtotal(self, chosen: NDArray[np.bool_]) -> list[Number]:
        """The exact sum of these rows. Their bits are summed in layers that no float sum rounds."""
        sums: list[Number] = [ZERO] * self.width
        for start in timed(range(0, self.height, _STRIP)):
            rest = self.floats[start : start + _STRIP][chosen[start : start + _STRIP]]
            while size := max(rest.max(initial=0), -rest.min(initial=0)):
                exponent = int(np.frexp(size)[1]) - _LAYER
                layer, unit = np.trunc(np.ldexp(rest, -exponent)), fmpq(2) ** exponent
                rest -= np.ldexp(layer, exponent)
                wholes = (np.ones(len(layer)) @ layer).tolist()
                sums = [x + unit * int(whole) for x, whole in zip(sums, wholes, strict=True)]
        return sums

    def balls(self) -> tuple[arb_mat, arb]:
        return self._balls, arb(1)

    @cached_property
    def _balls(self) -> arb_mat:
        """They have no radius, so they serve at every precision."""
        return arb_mat(self.height, self.width, self.floats.ravel().tolist())

    @cached_property
    def _split(self) -> _Split:
        """A denominator for the few tiny entries too would make every numerator a long integer."""
        floats = self.floats
        shift = min(_WORD - int(np.frexp(np.abs(floats).max(initial=0))[1]), 1000)
        scaled, unit = np.ldexp(floats, shift), fmpz(2) ** shift
        is_fine = scaled != np.rint(scaled)
        scaled[is_fine] = 0
        words = fmpz_mat(self.height, self.width, scaled.astype(np.int64).ravel().tolist())
        fine = defaultdict[int, dict[int, fmpq]](dict)
        for (i, j), x in zip(np.argwhere(is_fine).tolist(), floats[is_fine].tolist(), strict=True):
            fine[i][j] = fmpq(*x.as_integer_ratio())
        if _FEW * is_fine.sum() > floats.size:
            finest = max(x.q for entries in fine.values() for x in entries.values())
            words, unit = words * (finest // unit), finest
            while fine:
                i, entries = fine.popitem()
                for j, entry in entries.items():
                    words[i, j] = entry.p * (unit // entry.q)
        rest = SparseMatrix(list(fine.values()), self.width)
        return _Split(IntegerMatrix(words, unit), rest, list(fine))
