"""Krawczyk's test: if Newton's step maps a box into itself, the box holds the only minimizer.

It does not depend on the variables' scales, and so suits wide boxes of parameters.
"""

from operator import add
from typing import NamedTuple

from flint import arb, arb_mat

from verifier.kernel.answers import Status

from ..arithmetic.balls import from_ball, working_precision
from ..arithmetic.numbers import ZERO, between, ends
from ..limits import timed, within
from ..refusals import require
from .ball_blocks import BallBlock
from .curvature import error_within
from .findings import Findings
from .program import Program
from .proofs import Newton


class NewtonStep(NamedTuple):
    """`moves` encloses the step from the point, for each Hessian within the radii."""

    blocks: list[BallBlock]
    value: arb
    gradient: list[arb]
    moves: list[arb]


def newton_step(program: Program, proof: Newton) -> NewtonStep:
    require(not program.constraints, "this rule takes no constraints")
    program.require_point(proof.point, proof.radii)
    point, box = list(map(arb, proof.point)), [arb(0, arb(r).abs_upper()) for r in proof.radii]
    blocks, width = [BallBlock(block) for _, block in program.blocks], program.width
    value, gradient, hessian = arb(0), arb_mat(width, 1), arb_mat(width, width)
    for block in blocks:
        levels, (rows, scale) = block.levels(point), block.rows.dense
        jets = list(map(block.jet, timed(levels)))
        value += block.value(jet[0] for jet in jets)
        gradient += arb_mat([[x] for x in block.gradient(jet[1] for jet in jets)])
        terms = zip(block.weights, levels, block.levels(box), rows.tolist(), strict=True)
        factors = (
            (p * block.jet(z + move)[2] * scale * scale, row) for p, z, move, row in timed(terms)
        )
        hessian += rows.transpose() * arb_mat([[c * x for x in row] for c, row in factors])
    identity = arb_mat([[int(i == j) for j in range(width)] for i in range(width)])
    require(all(x.is_finite() for x in hessian.entries()), "the loss may have a kink in the box")
    inverse = hessian.mid().solve(identity, nonstop=True).mid()
    moves = (identity - inverse * hessian) * arb_mat([[x] for x in box]) - inverse * gradient
    return NewtonStep(blocks, value, gradient.entries(), moves.entries())


def check_newton(program: Program, proof: Newton) -> Findings:
    require(proof.precision >= 32, "the precision is below 32 bits")
    within("precision", proof.precision)
    with working_precision(proof.precision):
        blocks, value, gradient, moves = newton_step(program, proof)
        is_inside = all(abs(move) < arb(r) for move, r in zip(moves, proof.radii, strict=True))
        require(is_inside, "Newton's step leaves the box")
        descent = sum((abs(g * move) for g, move in zip(gradient, moves, strict=True)), arb(0))
        gap, box = between(ZERO, ends(from_ball(descent))[1]), list(map(add, moves, proof.point))
        error = error_within(program, [z for block in blocks for z in block.levels(box)], set())
        optimum, minimizer = from_ball(value) - gap, list(map(from_ball, box))
    return Findings(
        Status.ATTAINED, frozenset({"krawczyk"}), optimum, gap, minimizer, True, error, error
    )
