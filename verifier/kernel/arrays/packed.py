"""The rows of a tall table in floats, whose exact numbers are built only when asked for."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from flint import arb, arb_mat, fmpq
from numpy.typing import NDArray

from ..arithmetic.matrices import Matrix
from ..arithmetic.numbers import ZERO, Number, Vector, is_uniform
from ..classification.table import TALL
from ..functions.pieces import Pieces
from ..programs.program import Block
from ..programs.proofs import Ellipsoid
from ..programs.rounded import Grams, RoundedMatrix, Screen, Terms
from ..refusals import Rejected
from .float_matrices import FloatMatrix
from .softmax import softmax_terms
from .sums import RoundedRows, float_terms, margins_of, mass_of, nearest_floats
from .taylor import gamma
from .typed_matrices import TypedMatrix


class PackedMatrix(RoundedMatrix):
    """It passes every exact question on to a matrix that it builds at the first one."""

    def __init__(self, rounded: RoundedRows, build: Callable[[], Matrix]):
        self.rounded, self._build = rounded, build
        self.height, self.width = len(rounded.signs), rounded.points.shape[1] + rounded.bias

    @cached_property
    def exact(self) -> Matrix:
        return self._build()

    def terms(self, block: Block, proof: Ellipsoid) -> tuple[Terms, arb_mat]:
        return float_terms(block, self.rounded, proof)

    def softmax_terms(
        self, classes: Sequence[int], masses: Vector, proof: Ellipsoid
    ) -> tuple[Terms, Grams]:
        return softmax_terms(self.rounded, classes, masses, proof)

    def screen(
        self, block: Block, pieces: Pieces, point: Sequence[fmpq], listed: Sequence[int]
    ) -> Screen | None:
        breaks = [x for x in pieces.breaks if isinstance(x, fmpq)]
        try:
            margins, shifts, _ = margins_of(self.rounded, point, [ZERO] * self.width)
            levels = nearest_floats(breaks)
        except Rejected:  # the numbers are beyond floats
            return None
        which = np.searchsorted(levels, margins)
        is_near = np.array([len(polynomial) > 2 for polynomial in pieces.polynomials])[which]
        is_near[list(listed)] = True
        for level in (*levels.tolist(), 0.0):
            is_near |= np.abs(margins - level) <= 2 * (shifts + gamma(1) * abs(level))
        if len(breaks) < len(pieces.breaks) or 2 * is_near.sum() > self.height:
            return None
        groups = ((which == k) & ~is_near for k in range(len(pieces.polynomials)))
        sums = [
            (mass_of(block.weights, x), self.subtotal(block.weights, x)) for x in groups if x.any()
        ]
        error = mass_of(block.weights, (margins < 0) & ~is_near)
        return Screen(np.flatnonzero(is_near).tolist(), sums, error)

    def subtotal(self, weights: Vector, chosen: NDArray[np.bool_]) -> Vector:
        """The exact weighted sum of these rows."""
        if is_uniform(weights) and isinstance(self.exact, FloatMatrix | TypedMatrix):
            return [weights[0] * x for x in self.exact.subtotal(chosen)]
        return self.combine(
            [p if x else ZERO for p, x in zip(weights, chosen.tolist(), strict=True)]
        )

    def select(self, indices: Sequence[int]) -> Matrix:
        if len(indices) < TALL:
            return self.exact.select(indices)
        rows, chosen = self.rounded, list(indices)
        selected = RoundedRows(rows.points[chosen], rows.signs[chosen], rows.bias)
        return PackedMatrix(selected, lambda: self.exact.select(chosen))

    def row(self, i: int) -> Vector:
        return self.exact.row(i)

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        return self.exact.scaled_times(vector)

    def combine(self, weights: Vector) -> list[Number]:
        return self.exact.combine(weights)

    def balls(self) -> tuple[arb_mat, arb]:
        return self.exact.balls()
