"""Enclosing the only minimizer of a smooth program, from sums that floats can bound.

Write a step as d_j = radius_j e_j, and suppose that R(v + d) >= R(v) - G |e| + m |e|^2 / 2 for
|e| <= 1. If 2G < m, convexity puts the minimizer at |e| <= 2G/m, and the optimum is at most G^2/2m
below R(v). This is the lemma `curvature`, with a scale for each variable.
"""

from collections.abc import Sequence
from functools import partial

from flint import arb, arb_mat

from ..answers import Status
from ..arithmetic.balls import from_ball, to_ball, working_precision
from ..arithmetic.numbers import ZERO, Number, between, ends, total
from ..limits import timed
from ..refusals import Rejected, require
from .ball_blocks import BallBlock
from .findings import Findings
from .program import Block, Program
from .proofs import Ellipsoid
from .rounded import RoundedMatrix, Terms

_PRECISION = 100


def check_ellipsoid(program: Program, proof: Ellipsoid) -> Findings:
    blocks = [block for _, block in program.blocks]
    is_plain = not program.constraints and all(block.group == 1 for block in blocks)
    require(is_plain, "this rule takes no constraints, and only two classes")
    program.require_point(proof.point, proof.radii)
    require(all(x > 0 for x in proof.radii), "a radius is not positive")
    with working_precision(_PRECISION):
        parts, radii = [_terms(block, proof) for block in blocks], list(map(arb, proof.radii))
        gradient = (sum((part.gradient[j] for part in parts), arb(0)) for j in range(len(radii)))
        sizes = ((g * r).abs_upper() for g, r in zip(gradient, radii, strict=True))
        slope = sum((x * x for x in sizes), arb(0)).upper().sqrt()
        least = _least_curvature([part.curvature for part in parts], radii)
        share = (2 * slope / least).upper()
        require(least > 0 and share < 1, "the gradient is too large for the curvature")
        gap = between(ZERO, ends(from_ball(slope * share / 4))[1])
        optimum = from_ball(sum((part.value for part in parts), arb(0))) - gap
        moves = (ends(from_ball(share * r))[1] for r in radii)
        minimizer = [x + between(-d, d) for x, d in zip(proof.point, moves, strict=True)]
        error = total(x.error(share) for x, b in zip(parts, blocks, strict=True) if b.counts_errors)
    lemmas = frozenset({"curvature"}).union(*(part.lemmas for part in parts))
    return Findings(
        Status.ATTAINED, lemmas, optimum, gap, minimizer, True, error, error, encloses_all=True
    )


def _least_curvature(parts: Sequence[arb_mat], radii: Sequence[arb]) -> arb:
    """1 / trace(H^-1) of the scaled sum. A semidefinite matrix with an inverse is definite."""
    whole, indices = sum(parts[1:], parts[0]), range(len(radii))
    scaled = arb_mat([[whole[i, j] * radii[i] * radii[j] for j in indices] for i in indices])
    try:
        return (1 / scaled.inv().trace()).lower()
    except ZeroDivisionError:
        raise Rejected("the curvature is not shown positive in every direction") from None


def _terms(block: Block, proof: Ellipsoid) -> Terms:
    if isinstance(block.rows, RoundedMatrix):
        return block.rows.terms(block, proof)
    balls, width = BallBlock(block), len(proof.point)
    levels = balls.levels(list(map(arb, proof.point)))
    moves = balls.levels([arb(0, arb(r).upper()) for r in proof.radii])
    values, slopes, _ = zip(*map(balls.jet, timed(levels)), strict=True)
    curvature = arb_mat(width, width)
    for start in range(0, len(levels), 1000):
        scaled = []
        for i in timed(range(start, min(start + 1000, len(levels)))):
            second = balls.weights[i] * balls.jet(levels[i] + moves[i])[2]
            if second > 0 and second.is_finite():
                root = second.lower().sqrt().lower()
                scaled.append([root * to_ball(x) for x in block.rows.row(i)])
        if scaled:
            curvature += arb_mat(scaled).transpose() * arb_mat(scaled)
    error = partial(_error, block, levels, moves)
    return Terms(balls.value(values), balls.gradient(slopes), curvature, error)


def _error(block: Block, levels: Sequence[arb], moves: Sequence[arb], share: arb) -> Number:
    ranges = (z + share * d for z, d in zip(levels, moves, strict=True))
    possible = [(p, z) for p, z in zip(block.weights, ranges, strict=True) if not z > 0]
    certain = total(p for p, z in possible if z <= 0)
    return between(ends(certain)[0], ends(total(p for p, _ in possible))[1])
