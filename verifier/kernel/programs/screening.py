"""A tall piecewise program, with the rows that are far from every kink merged into a few.

Rows inside one straight piece are replaced by their mean. By Jensen's inequality that lowers the
objective, but not at the point. So the only minimizer of the small program is that of the tall one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from ..arithmetic.matrices import ListedMatrix
from ..arithmetic.numbers import ZERO, Number, total
from ..functions.pieces import exact_pieces
from .program import Block, Constraints, Program
from .proofs import OptimalSetProof, Stationary
from .rounded import RoundedMatrix


class Screened(NamedTuple):
    """`error` is that of the merged rows, which the small program does not count."""

    program: Program
    proof: Stationary[Number]
    error: Number


def screened(program: Program, proof: Stationary[Number]) -> Screened | None:
    is_tall = any(isinstance(block.rows, RoundedMatrix) for _, block in program.blocks)
    point = [x for x in proof.point if isinstance(x, fmpq)]
    optimal_set = proof.optimal_set
    is_plain = optimal_set is not None and not optimal_set.others and optimal_set.pinned is None
    if not is_tall or not is_plain or len(point) != program.width:
        return None
    program.require_point(proof.point)
    program.require_terms(proof.negative_subgradients)
    parts, places, error = list[Block | Constraints](), dict[int, int](), total([])
    for start, part in program.numbered:
        kept: Sequence[int] = range(part.rows.height)
        first, own = sum(x.rows.height for x in parts), [part]
        if isinstance(part, Block) and isinstance(part.rows, RoundedMatrix):
            pieces, listed = (
                exact_pieces(part.function),
                [i - start for i in proof.negative_subgradients],
            )
            screen = pieces and part.rows.screen(
                part, pieces, point, [*filter(kept.__contains__, listed)]
            )
            if not screen or part.group != 1:
                return None
            kept, error = screen.near, error + (screen.error if part.counts_errors else ZERO)
            near = ListedMatrix(list(map(part.rows.row, kept)), program.width)
            means = ListedMatrix([[x / p for x in row] for p, row in screen.sums], program.width)
            own = [
                replace(part, rows=near, weights=[part.weights[i] for i in kept]),
                Block(part.function, means, [p for p, _ in screen.sums]),
            ]
        places |= {
            start + i: k
            for k, i in enumerate(kept, first)
            if start + i in proof.negative_subgradients
        }
        parts += (x for x in own if x.rows.height)
    negative_subgradients = {places[i]: a for i, a in proof.negative_subgradients.items()}
    return Screened(
        replace(program, parts=parts),
        replace(proof, negative_subgradients=negative_subgradients, optimal_set=OptimalSetProof()),
        error,
    )
