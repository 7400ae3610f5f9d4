"""Proofs with a duality gap of exactly 0, for piecewise linear and quadratic losses."""

from flint import fmpq

from verifier.kernel.fields import Json
from verifier.kernel.grammar import Affine, Convex, Max, Power, Sum
from verifier.kernel.instance import Instance
from verifier.kernel.numbers import ONE, dot
from verifier.kernel.pieces import NoExactForm, pieces_of
from verifier.kernel.refusals import expect
from verifier.kernel.rows import Vector, rows_of

from .feasibility import solve_inequalities
from .linear import pairs, texts
from .pivoting import Outcome, minimize
from .program import Program, Shape, Start, shape_of, shortfall


def exact_shape(instance: Instance) -> Shape | None:
    try:
        return shape_of(pieces_of(instance.loss))
    except NoExactForm:
        return None


def with_squares(loss: Convex) -> Convex:
    """The loss with each power lowered to a square."""
    match loss:
        case Affine():
            return loss
        case Sum(terms):
            return Sum(tuple((weight, with_squares(term)) for weight, term in terms))
        case Max(terms):
            return Max(tuple(map(with_squares, terms)))
        case Power(inner, _):
            return Power(with_squares(inner), 2)
    return loss._replace(inner=with_squares(loss.inner))


def feasible_point(instance: Instance) -> Vector:
    rows, bounds = [c for c, _ in instance.constraints], [b for _, b in instance.constraints]
    point = solve_inequalities(rows, bounds, instance.rows.width).point
    expect(point is not None, "no predictor meets the constraints")
    return point or []


def exact_proof(instance: Instance, shape: Shape, start: Start | None = None) -> Json:
    """A proof by the rule `stationary` or `unbounded`."""
    feasible = feasible_point(instance)
    # From a feasible start, the multipliers do not pick up the penalty's arbitrary size.
    outcome = _minimize_within_constraints(instance, shape, start or Start(feasible))
    if outcome.ray:
        return {"rule": "unbounded", "start": texts(feasible), "direction": texts(outcome.ray)}
    count = len(instance.masses)
    at_breaks = (i for i in range(count) if any(outcome.levels[i] == at for at in shape.breaks))
    return {
        "rule": "stationary",
        "predictor": texts(outcome.point),
        "pulls": pairs({i: -outcome.slopes[i] for i in at_breaks}),
        "multipliers": texts([-slope for slope in outcome.slopes[count:]]),
    }


def _minimize_within_constraints(instance: Instance, shape: Shape, start: Start) -> Outcome:
    """Constraints become penalties, which are exact once they are steep enough."""
    count, width = len(instance.masses), instance.rows.width
    rows, constraints = instance.rows, instance.constraints
    if constraints:
        rows = rows_of([*map(rows.row, range(count)), *(row for row, _ in constraints)], width)
    weights = instance.masses + [ONE] * len(constraints)
    ridge = instance.weights([instance.ridge] * width)
    penalty = fmpq(16)
    while True:
        shapes = [shape] * count + [shortfall(bound, penalty) for _, bound in constraints]
        outcome = minimize(Program(rows, weights, shapes, ridge), start)
        if outcome.ray and all(dot(row, outcome.ray) >= 0 for row, _ in constraints):
            return outcome
        if not outcome.ray and all(dot(row, outcome.point) >= b for row, b in constraints):
            return outcome
        penalty *= penalty
