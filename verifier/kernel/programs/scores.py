"""What one given point costs, and how much it errs."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from ..arithmetic.balls import from_ball, to_ball, working_precision
from ..arithmetic.matrices import SparseMatrix, over_one_denominator
from ..arithmetic.numbers import Enclosure, Number, Vector, between, dot, ends, total
from ..functions.pieces import exact_pieces, value_at
from ..functions.smooth import tangent
from ..limits import timed
from ..refusals import require
from ..theorem import SEAL, Theorem
from .ball_blocks import BallBlock
from .program import Block, Program


class Score(NamedTuple):
    value: Number
    error: Number
    is_feasible: bool


def score(program: Program, point: Vector, precision: int) -> Theorem[Program, Vector, Score]:
    """Of a program with no auxiliary variables."""
    require(not program.auxiliary, "only a table's predictors have a score")
    value, error = objective_at(program, point, precision), error_at(program, point)
    return Theorem(
        SEAL, program, point, Score(value, error, program.broken_row(point) is None), frozenset()
    )


def objective_at(program: Program, point: Vector, precision: int = 256) -> Number:
    """Exact for piecewise polynomials, and for exp and softplus at logarithms."""
    program.require_point(point)
    value = total(_value(block, block.rows.times(point), precision) for _, block in program.blocks)
    return value + quadratic_value(program.hessian, point) if program.hessian else value


def quadratic_value(hessian: SparseMatrix, point: Vector) -> Number:
    """point' hessian point / 2."""
    numerators, scale = over_one_denominator(point)
    return dot(numerators, hessian.unreduced_times(numerators)) / (2 * scale * scale)


def error_at(program: Program, point: Vector) -> Number:
    program.require_point(point)
    certain, possible = list[int](), list[int]()
    for start, block in (pair for pair in program.blocks if pair[1].counts_errors):
        for i, (low, high) in enumerate(timed(map(ends, block.rows.times(point))), start):
            if high <= 0:
                certain.append(i)
            if low <= 0:
                possible.append(i)
    return error_between(program, certain, possible)


def error_between(program: Program, certain: Iterable[int], possible: Iterable[int]) -> Number:
    """Given the rows that are sure to err, and those that may."""
    return between(ends(program.error_of(certain))[0], ends(program.error_of(possible))[1])


def _value(block: Block, levels: Vector, precision: int) -> Number:
    pieces, kinds = exact_pieces(block.function), set(map(type, levels))
    if pieces and Enclosure not in kinds:
        values = (value_at(pieces.polynomials[pieces.around(z)[0]], z) for z in timed(levels))
        return dot(block.weights, values)
    if not set(map(type, block.weights)) | kinds <= {fmpq, Enclosure}:
        return dot(block.weights, (tangent(block.function, z).value for z in timed(levels)))
    with working_precision(precision):
        balls = BallBlock(block)
        return from_ball(balls.value(balls.jet(to_ball(z))[0] for z in timed(levels)))
