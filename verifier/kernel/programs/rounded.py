"""What a rule may ask of a tall matrix that is also held in floats. `arrays` has the answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from flint import arb, arb_mat, fmpq

from ..arithmetic.matrices import ScaledMatrix, SparseMatrix
from ..arithmetic.numbers import Number, Vector
from ..functions.pieces import Pieces
from .program import Block
from .proofs import Ellipsoid, Ridge

Grams: TypeAlias = Mapping[tuple[int, int], arb_mat]


class Terms(NamedTuple):
    """Of one block, at a point.

    `error` encloses its error within a share of the radii, and is None if it counts none.
    """

    value: arb
    gradient: Sequence[arb]
    error: Callable[[arb], Number] | None
    lemmas: frozenset[str] = frozenset()


class WideCurvature(NamedTuple):
    """S and H of the rule `ridge`. The first ball reaches up to S, and the second down to H."""

    weights: arb
    bias: arb


class Screen(NamedTuple):
    """At a point, each row but the `near` ones is strictly inside a straight piece, and is not 0.

    `sums` has the weight of each such piece's rows, and their weighted sum. `error` is theirs too.
    """

    near: Sequence[int]
    sums: Sequence[tuple[Number, Vector]]
    error: Number


class RoundedMatrix(ScaledMatrix):
    def terms(self, block: Block, proof: Ellipsoid) -> tuple[Terms, arb_mat]:
        """The balls hold a semidefinite matrix that is below the Hessian throughout the radii."""
        raise NotImplementedError

    def softmax_terms(
        self, classes: Sequence[int], masses: Vector, proof: Ellipsoid
    ) -> tuple[Terms, Grams]:
        """For each two classes, the same of the sum of mass q_k q_l x x'."""
        raise NotImplementedError

    def screen(
        self, block: Block, pieces: Pieces, point: Sequence[fmpq], listed: Sequence[int]
    ) -> Screen | None:
        """The `listed` rows count as near. None if floats settle too few."""
        raise NotImplementedError


class RoundedSparseMatrix(SparseMatrix):
    def terms(self, block: Block, proof: Ridge, count: int) -> tuple[Terms, WideCurvature]:
        """The ridge is on the first `count` variables."""
        raise NotImplementedError
