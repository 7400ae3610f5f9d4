"""Matrices that are exactly some floats, which the search may use as they are."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq, fmpz, fmpz_mat
from numpy.typing import NDArray

from verifier.kernel import (
    IntegerMatrix,
    Matrix,
    Number,
    ScaledMatrix,
    SparseMatrix,
    Vector,
    moved,
    timed,
)

from .floats import rationals_of
from .limbs import LimbMatrix, in_limbs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WORD = 61  # FLINT keeps integers of this many bits inline
_FEW = 20  # one entry in this many, or fewer
_TALL = 10_000  # rows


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

    def balls(self) -> tuple[arb_mat, arb]:
        return self._balls, arb(1)

    def ball_products(self) -> LimbMatrix | None:
        return self._limbs

    @cached_property
    def _limbs(self) -> LimbMatrix | None:
        return in_limbs(self.floats) if self.height >= _TALL else None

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


class SparseFloatMatrix(SparseMatrix):
    """A sparse matrix of what these floats mean."""

    def __init__(self, floats: "csr_array"):
        entries, places = rationals_of(floats.data), floats.indices.tolist()
        spans = timed(pairwise(floats.indptr.tolist()))
        super().__init__(
            [dict(zip(places[a:b], entries[a:b], strict=True)) for a, b in spans], floats.shape[1]
        )
        self.floats = floats
