"""What one given point costs, and how much it errs."""

from contextlib import suppress
from typing import NamedTuple

from ..arithmetic.balls import from_ball, to_ball, working_precision
from ..arithmetic.numbers import Number, Unsettled, Vector, between, dot, signs_of, total
from ..functions.pieces import NoExactForm, pieces_of, value_at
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
    """Of a program with no auxiliary variables. Piecewise polynomials give an exact value."""
    program.require_point(point)
    require(not program.auxiliary, "only a table's predictors have a score")
    values, certain, possible = [], list[Number](), list[Number]()
    for _, block in program.blocks:
        levels = block.rows.times(point)
        values.append(_value(block, levels, precision))
        for mass, level in (
            timed(zip(block.weights, levels, strict=True)) if block.counts_errors else ()
        ):
            certain += [mass] * (1 not in signs_of(level))
            possible += [mass] * (signs_of(level) != {1})
    error = between(total(certain), total(possible))
    found = Score(total(values), error, program.broken_row(point) is None)
    return Theorem(SEAL, program, point, found, frozenset())


def _value(block: Block, levels: Vector, precision: int) -> Number:
    with suppress(NoExactForm, Unsettled):
        pieces = pieces_of(block.function)
        values = (value_at(pieces.polynomials[pieces.around(z)[0]], z) for z in timed(levels))
        return dot(block.weights, values)
    with working_precision(precision):
        balls = BallBlock(block)
        return from_ball(balls.value(balls.jet(to_ball(z))[0] for z in timed(levels)))
