"""Levels that are exactly zero at every minimizer, which no enclosure can show."""

from collections.abc import Iterable
from operator import mul

from flint import fmpq

from verifier.kernel.arithmetic.matrices import matrix_of, moved, null_space, rank
from verifier.kernel.arithmetic.numbers import ZERO, Vector, rational, signs_of
from verifier.kernel.functions.convex import Affine, Power, Sum
from verifier.kernel.limits import timed
from verifier.kernel.refusals import require

from .program import Block, Program


def zero_subspace(program: Program, zero: Iterable[int]) -> list[Vector]:
    """A basis of the subspace S on which these rows vanish, if a minimizer over S is global.

    Some subgradient at that minimizer is orthogonal to S, and lies in the span of what the blocks
    can contribute. So it is 0, if no other vector of that span is orthogonal to S.
    """
    basis = null_space(list(map(program.rows.row, zero)), program.width)
    blocks = (block for _, block in program.blocks if not block.costs_nothing)
    span = [vector for block in blocks for vector in _gradients(block, basis)]
    on_subspace = list(map(matrix_of(basis, program.width).times, span))
    same_rank = rank(span, program.width) == rank(on_subspace, len(basis))
    require(same_rank, "nothing shows that these margins are exactly zero")
    return basis


def _gradients(block: Block, basis: list[Vector]) -> list[Vector]:
    """Vectors that span the block's gradients on the subspace."""
    levels = [list(map(rational, block.rows.times(direction))) for direction in basis]
    match block.function:
        case Sum(((_, Power(Affine(_, intercept), 2)),)) if signs_of(intercept) == {0}:
            # The slope of c z^2 is proportional to the level.
            return [block.rows.combine(list(map(mul, block.weights, zs))) for zs in levels]
    # Rows share a slope only where they share both the function and the level.
    groups: dict[tuple[fmpq, ...], Vector] = {}
    for i, weight in enumerate(timed(block.weights)):
        key = tuple(column[i] for column in levels)
        groups[key] = moved(groups.get(key, [ZERO] * block.rows.width), block.rows.row(i), weight)
    return list(groups.values())
