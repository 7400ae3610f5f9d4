"""Exact linear inequalities: a solution, or Farkas multipliers that show there is none."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import Number, Vector
from verifier.search.floats.guesses import start_for_violations
from verifier.search.shapes import violations

from .pivoting import pivot_to_minimum

_WORTH_A_FLOAT_START = 400  # entries


class Feasibility(NamedTuple):
    point: Vector | None
    multipliers: dict[int, Number]


def solve_inequalities(rows: Sequence[Vector], bounds: Vector, width: int) -> Feasibility:
    """rows . x >= bounds."""
    objective = violations(rows, bounds, width)
    is_rational = all(isinstance(x, fmpq) for row in [*rows, bounds] for x in row)
    large = is_rational and len(rows) * width > _WORTH_A_FLOAT_START
    outcome = pivot_to_minimum(objective, start_for_violations(objective) if large else None)
    if all(level >= bound for level, bound in zip(outcome.levels, bounds, strict=True)):
        return Feasibility(outcome.point, {})
    return Feasibility(None, {j: -slope for j, slope in enumerate(outcome.slopes) if slope != 0})
