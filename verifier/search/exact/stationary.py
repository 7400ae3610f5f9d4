"""Proofs with a duality gap of exactly 0, for piecewise linear and quadratic programs."""

from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ZERO,
    Constraints,
    Coordinates,
    Infeasible,
    Number,
    Program,
    Proof,
    Stationary,
    Unbounded,
    Vector,
    dot,
    minimizers_of,
)
from verifier.search.budget import OutOfBudget
from verifier.search.shapes import Objective, Shape, Start, for_each_row, shapes_of

from .extremes import optimal_set_proof
from .feasibility import solve_inequalities
from .pivoting import MOST_STEPS, Outcome, pivot_to_minimum


class HalfSpace(NamedTuple):
    """normal . v >= bound, which is `side` times the program's row `number`."""

    number: int
    side: int
    normal: Vector
    bound: Number


def half_spaces(program: Program) -> list[HalfSpace]:
    """Of its linear constraints."""
    return [
        HalfSpace(start + k, side, [side * x for x in part.rows.row(k)], side * bound)
        for start, part in program.constraints
        for k, bound in enumerate(part.bounds)
        for side in {NONNEGATIVE: (1,), EQUAL_TO_ZERO: (1, -1)}.get(part.cone, ())
    ]


def feasible_point(program: Program) -> Vector | Infeasible[Number]:
    """A point that meets the linear constraints, or the proof that there is none."""
    spaces = half_spaces(program)
    normals, bounds = [s.normal for s in spaces], [s.bound for s in spaces]
    point, weights = solve_inequalities(normals, bounds, program.width)
    multipliers: dict[int, Number] = dict.fromkeys(program.bounds, ZERO)
    for k, weight in weights.items():
        multipliers[spaces[k].number] += spaces[k].side * weight
    return Infeasible(list(multipliers.values())) if point is None else point


def exact_proof(
    program: Program, start: Start | None = None, most_steps: int = MOST_STEPS
) -> Proof[Number]:
    """As if there were no curved cones. Its numbers may be rational functions."""
    feasible = feasible_point(program)
    if isinstance(feasible, Infeasible):
        return feasible
    # From a feasible start, the multipliers do not pick up the penalty's arbitrary size.
    outcome, shapes = _minimize_within_constraints(program, start or Start(feasible), most_steps)
    if outcome.ray:
        return Unbounded(feasible, outcome.ray)
    negative_subgradients = {
        i: -slope
        for i, (shape, slope) in enumerate(zip(shapes, outcome.slopes, strict=True))
        if i not in program.bounds and any(outcome.levels[i] == at for at in shape.breaks)
    }
    return Stationary(
        outcome.point, negative_subgradients, [-outcome.slopes[i] for i in program.bounds]
    )


def completed(program: Program, visible: Vector) -> Vector:
    """With the best values of the auxiliary variables."""
    if not program.auxiliary:
        return visible
    held = Constraints(EQUAL_TO_ZERO, Coordinates(program.visible, program.width), visible)
    proof = exact_proof(replace(program, parts=[*program.parts, held]))
    return proof.point if isinstance(proof, Stationary) else visible


def with_optimal_set(
    program: Program, proof: Stationary[Number], budget: int | None = None
) -> Stationary[Number]:
    """The proof, extended to all minimizers."""
    return replace(proof, optimal_set=optimal_set_proof(minimizers_of(program, proof)[0], budget))


def _minimize_within_constraints(
    program: Program, start: Start, most_steps: int
) -> tuple[Outcome, list[Shape]]:
    """Constraints become penalties, which are exact once they are steep enough."""
    penalty, spaces, of_blocks = fmpq(16), half_spaces(program), shapes_of(program)
    if of_blocks is None:
        raise OutOfBudget("the loss is not piecewise linear or quadratic")
    while True:
        shapes = for_each_row(program, of_blocks, penalty)
        outcome = pivot_to_minimum(
            Objective(program.rows, program.weights, shapes), start, most_steps
        )
        if outcome.ray and all(dot(s.normal, outcome.ray) >= 0 for s in spaces):
            return outcome, shapes
        if not outcome.ray and all(dot(s.normal, outcome.point) >= s.bound for s in spaces):
            return outcome, shapes
        penalty *= penalty
