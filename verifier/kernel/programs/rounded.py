"""What a rule may ask of a tall matrix that is also held in floats. `arrays` has the answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from ..arithmetic.matrices import ScaledMatrix
from ..arithmetic.numbers import Number, Vector
from ..functions.pieces import Pieces
from .program import Block
from .proofs import Ellipsoid


class Terms(NamedTuple):
    """Of one block, at a point.

    `curvature` holds a semidefinite matrix that is below the Hessian throughout the radii. `error`
    encloses the block's error within a share of them.
    """

    value: arb
    gradient: Sequence[arb]
    curvature: arb_mat
    error: Callable[[arb], Number]
    lemmas: frozenset[str] = frozenset()


class Screen(NamedTuple):
    """At a point, each row but the `near` ones is strictly inside a straight piece, and is not 0.

    `sums` has the weight of each such piece's rows, and their weighted sum. `error` is theirs too.
    """

    near: Sequence[int]
    sums: Sequence[tuple[Number, Vector]]
    error: Number


class RoundedMatrix(ScaledMatrix):
    def terms(self, block: Block, proof: Ellipsoid) -> Terms:
        raise NotImplementedError

    def screen(
        self, block: Block, pieces: Pieces, point: Sequence[fmpq], listed: Sequence[int]
    ) -> Screen | None:
        """The `listed` rows count as near. None if floats settle too few."""
        raise NotImplementedError
