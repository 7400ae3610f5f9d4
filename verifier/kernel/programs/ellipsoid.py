"""Enclosing the only minimizer of a smooth program, from sums that floats can bound.

Write a step as d_j = radius_j e_j, and suppose that R(v + d) >= R(v) - G |e| + m |e|^2 / 2 for
|e| <= 1. If 2G < m, convexity puts the minimizer at |e| <= 2G/m, and the optimum is at most G^2/2m
below R(v). This is the lemma `curvature`, with a scale for each variable.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import add, mul

from flint import arb, arb_mat, fmpq

from ..answers import Status
from ..arithmetic.balls import from_ball, to_ball, working_precision
from ..arithmetic.matrices import Matrix
from ..arithmetic.numbers import ZERO, Number, Vector, between, ends, total
from ..limits import timed, within
from ..refusals import Rejected, require
from .ball_blocks import BallBlock
from .findings import Findings
from .program import Block, Program
from .proofs import Ellipsoid
from .rounded import RoundedMatrix, Terms

PRECISION = 100
_STRIP = 1000  # rows in one product


def check_ellipsoid(program: Program, proof: Ellipsoid) -> Findings:
    blocks = smooth_blocks(program)
    program.require_point(proof.point, proof.radii)
    within("dense unknowns", program.width)
    require(all(x > 0 for x in proof.radii), "a radius is not positive")
    with working_precision(PRECISION):
        parts = [_terms(block, proof) for block in blocks]
        hessian = sum((hessian for _, hessian in parts[1:]), parts[0][1])
        least = least_curvature(hessian, proof.radii, range(program.width))
        return enclosed([terms for terms, _ in parts], least, proof.point, proof.radii)


def smooth_blocks(program: Program) -> list[Block]:
    blocks = [block for _, block in program.blocks]
    is_plain = not program.constraints and all(block.group == 1 for block in blocks)
    require(is_plain, "this rule takes no constraints, and only two classes")
    return blocks


def enclosed(
    parts: Sequence[Terms], least: arb, point: Sequence[fmpq], radii: Sequence[fmpq]
) -> Findings:
    """`least` is m. A variable whose radius is 0 is held where it is."""
    gradient: Iterable[arb] = parts[0].gradient
    for part in parts[1:]:
        gradient = map(add, gradient, part.gradient)
    sizes = [x.abs_upper() for x in map(mul, gradient, radii)]
    slope = sum(map(mul, sizes, sizes), arb(0)).upper().sqrt()
    share = (2 * slope / least).upper()
    require(least > 0 and share < 1, "the gradient is too large for the curvature")
    gap = between(ZERO, ends(from_ball(slope * share / 4))[1])
    optimum = from_ball(sum((part.value for part in parts), arb(0))) - gap
    moves = map(ends(from_ball(share))[1].__mul__, radii)
    minimizer = [between(x - d, x + d) for x, d in zip(point, moves, strict=True)]
    error = total(part.error(share) for part in parts if part.error)
    lemmas = frozenset({"curvature"}).union(*(part.lemmas for part in parts))
    return Findings(
        Status.ATTAINED, lemmas, optimum, gap, minimizer, True, error, error, encloses_all=True
    )


def least_curvature(hessian: arb_mat, radii: Sequence[fmpq], free: Sequence[int]) -> arb:
    """1 / trace(H^-1), once it is scaled. A semidefinite matrix with an inverse is definite."""
    scaled = arb_mat([[hessian[i, j] * radii[i] * radii[j] for j in free] for i in timed(free)])
    try:
        return (1 / scaled.inv().trace()).lower()
    except ZeroDivisionError:
        raise Rejected("the curvature is not shown positive in every direction") from None


def _terms(block: Block, proof: Ellipsoid) -> tuple[Terms, arb_mat]:
    if isinstance(block.rows, RoundedMatrix):
        return block.rows.terms(block, proof)
    balls = BallBlock(block)
    moves = balls.levels([arb(0, arb(r).upper()) for r in proof.radii])
    terms, curvatures = terms_in_balls(block, balls, proof.point, moves)
    return terms, weighted_gram(block.rows, curvatures)


def terms_in_balls(
    block: Block, balls: BallBlock, point: Sequence[fmpq], moves: Sequence[arb]
) -> tuple[Terms, list[arb]]:
    """With each row's weight times its least second derivative, wherever its level may move."""
    levels = balls.levels(list(map(arb, point)))
    values, slopes, _ = zip(*map(balls.jet, timed(levels)), strict=True)
    seconds = (balls.jet(z)[2] for z in timed(map(add, levels, moves)))
    least = [
        x.lower() if x > 0 and x.is_finite() else arb(0) for x in map(mul, balls.weights, seconds)
    ]
    error = partial(error_in_balls, block.weights, levels, moves) if block.counts_errors else None
    return Terms(balls.value(values), balls.gradient(slopes), error), least


def weighted_gram(rows: Matrix, weights: Sequence[arb]) -> arb_mat:
    """It holds a semidefinite matrix that is at most the sum of weights[i] a_i a_i'."""
    gram = arb_mat(rows.width, rows.width)
    for start in range(0, rows.height, _STRIP):
        strip = timed(enumerate(weights[start : start + _STRIP], start))
        roots = {i: weight.lower().sqrt().lower() for i, weight in strip if weight > 0}
        if scaled := [[root * to_ball(x) for x in rows.row(i)] for i, root in roots.items()]:
            gram += arb_mat(scaled).transpose() * arb_mat(scaled)
    return gram


def error_in_balls(
    weights: Vector, levels: Sequence[arb], moves: Sequence[arb], share: arb
) -> Number:
    ranges = (z + share * d for z, d in zip(levels, moves, strict=True))
    possible = [(p, z) for p, z in zip(weights, ranges, strict=True) if not z > 0]
    certain = total(p for p, z in possible if z <= 0)
    return between(ends(certain)[0], ends(total(p for p, _ in possible))[1])
