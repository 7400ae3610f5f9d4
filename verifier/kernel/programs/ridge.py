"""Enclosing the only minimizer of a wide smooth program with a ridge, without any matrix.

The ridge c |w|^2 / 2 is strongly convex in all variables but the bias. Let row i be (a_i, b_i), and
let its curvature be at least h_i. Put S = sum h_i |a_i|^2 and H = sum h_i b_i^2. By Young's
inequality, (x + y)^2 >= t y^2 - t x^2 / (1 - t) for 0 < t < 1. With t = c / (c + 2S), the Hessian
is therefore at least c/2 in w, and tH in the bias. The rest is the rule `ellipsoid`.
"""

from collections.abc import Sequence
from operator import mul

from flint import arb, fmpq

from ..arithmetic.balls import to_ball, working_precision
from ..arithmetic.matrices import Coordinates
from ..arithmetic.numbers import is_uniform
from ..functions.pieces import exact_pieces
from ..limits import timed
from ..refusals import Rejected, require
from .ball_blocks import BallBlock
from .ellipsoid import PRECISION, enclosed, smooth_blocks, terms_in_balls
from .findings import Findings
from .program import Block, Program
from .proofs import Ridge
from .rounded import RoundedSparseMatrix, Terms, WideCurvature


def ridge_of(program: Program) -> tuple[Block, fmpq] | None:
    """A block that is c |w|^2 / 2 in all the variables, or in all but the last, with its c."""
    for _, block in program.blocks:
        is_whole = isinstance(block.rows, Coordinates) and block.rows.height >= program.width - 1
        if is_whole and is_uniform(block.weights) and not block.counts_errors:
            pieces = exact_pieces(block.function)
            match pieces and pieces.polynomials, block.weights[0]:
                case [[fmpq() as a, fmpq() as b, fmpq() as half]], fmpq() as p if a == b == 0:
                    return block, 2 * half * p
    return None


def check_ridge(program: Program, proof: Ridge) -> Findings:
    blocks = smooth_blocks(program)
    program.require_point(proof.point)
    require(proof.radius > 0, "a radius is not positive")
    if not (found := ridge_of(program)):
        raise Rejected("this rule needs a ridge")
    (ridge, c), count = found, found[0].rows.height
    with working_precision(PRECISION):
        parts = [_terms(block, proof, count) for block in blocks if block is not ridge]
        least = arb(c) / 2
        if count < program.width:
            weights, bias = (sum((x[k] for _, x in parts), arb(0)) for k in range(2))
            least = least.min(c * bias / (c + 2 * weights))
        terms = [ridge_terms(c, proof.point, count), *(terms for terms, _ in parts)]
        radii = [proof.radius] * program.width
        return enclosed(terms, (least * proof.radius**2).lower(), proof.point, radii)


def ridge_terms(c: fmpq, point: Sequence[fmpq], count: int) -> Terms:
    """Of the first `count` variables."""
    w = list(map(arb, point[:count]))
    gradient = list(map(arb(c).__mul__, w))
    value = sum(map(mul, gradient, w), arb(0)) / 2
    return Terms(value, gradient + [arb(0)] * (len(point) - count), None)


def _terms(block: Block, proof: Ridge, count: int) -> tuple[Terms, WideCurvature]:
    if isinstance(block.rows, RoundedSparseMatrix):
        return block.rows.terms(block, proof, count)
    weights, biases = list[arb](), list[arb]()
    for i in timed(range(block.rows.height)):
        squares = {j: to_ball(x) * to_ball(x) for j, x in block.rows.entries(i).items()}
        biases.append(squares.pop(count, arb(0)))
        weights.append(sum(squares.values(), arb(0)))
    norms = ((a + b).upper().sqrt() for a, b in zip(weights, biases, strict=True))
    moves = [arb(0, (norm * proof.radius).upper()) for norm in norms]
    terms, least = terms_in_balls(block, BallBlock(block), proof.point, moves)
    return terms, WideCurvature(*(sum(map(mul, least, x), arb(0)) for x in (weights, biases)))
