"""Proofs with a duality gap of exactly 0, for piecewise linear and quadratic programs."""

from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    InputError,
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

from .extremes import survey_proof
from .feasibility import solve_inequalities
from .pivoting import Outcome, pivot_to_minimum


def feasible_point(program: Program) -> Vector:
    constraints = program.constraints.values()
    rows, bounds = [c.row for c in constraints], [c.bound for c in constraints]
    point = solve_inequalities(rows, bounds, program.width).point
    if point is None:
        raise InputError("no predictor meets the constraints")
    return point


def exact_proof(program: Program, start: Start | None = None) -> Proof[Number]:
    """By the rule `stationary` or `unbounded`. Its numbers may be rational functions."""
    feasible = feasible_point(program)
    # From a feasible start, the multipliers do not pick up the penalty's arbitrary size.
    outcome, shapes = _minimize_within_constraints(program, start or Start(feasible))
    if outcome.ray:
        return Unbounded(feasible, outcome.ray)
    pulls = {
        i: -slope
        for i, (shape, slope) in enumerate(zip(shapes, outcome.slopes, strict=True))
        if i not in program.constraints and any(outcome.levels[i] == at for at in shape.breaks)
    }
    return Stationary(outcome.point, pulls, [-outcome.slopes[i] for i in program.constraints])


def with_survey(
    program: Program, proof: Stationary[Number], budget: int | None = None
) -> Stationary[Number]:
    """The proof, extended to all minimizers."""
    return replace(proof, survey=survey_proof(minimizers_of(program, proof)[0], budget))


def _minimize_within_constraints(program: Program, start: Start) -> tuple[Outcome, list[Shape]]:
    """Constraints become penalties, which are exact once they are steep enough."""
    penalty, constraints = fmpq(16), program.constraints.values()
    while True:
        shapes = shapes_of(program, penalty)
        if shapes is None:
            raise OutOfBudget("the loss is not piecewise linear or quadratic")
        shapes = for_each_row(program, shapes)
        outcome = pivot_to_minimum(Objective(program.rows, program.weights, shapes), start)
        if outcome.ray and all(dot(row, outcome.ray) >= 0 for row, _ in constraints):
            return outcome, shapes
        if not outcome.ray and all(dot(row, outcome.point) >= b for row, b in constraints):
            return outcome, shapes
        penalty *= penalty
