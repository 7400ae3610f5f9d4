"""Exact linear inequalities: a solution, or Farkas multipliers that show there is none."""

from typing import NamedTuple

from flint import fmpq

from verifier.kernel.numbers import Number
from verifier.kernel.rows import Vector

from .pivoting import minimize
from .program import violations
from .starts import start_for_violations

_WORTH_A_FLOAT_START = 400  # entries


class Feasibility(NamedTuple):
    point: Vector | None
    multipliers: dict[int, Number]


def solve_inequalities(rows: list[Vector], bounds: Vector, width: int) -> Feasibility:
    """rows . x >= bounds."""
    program = violations(rows, bounds, width)
    rational = all(isinstance(x, fmpq) for row in [*rows, bounds] for x in row)
    large = rational and len(rows) * width > _WORTH_A_FLOAT_START
    outcome = minimize(program, start_for_violations(program) if large else None)
    if all(level >= bound for level, bound in zip(outcome.levels, bounds, strict=True)):
        return Feasibility(outcome.point, {})
    return Feasibility(None, {j: -slope for j, slope in enumerate(outcome.slopes) if slope != 0})
