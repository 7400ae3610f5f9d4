"""The minimizers of a convex model, from the derivatives of its own formulas.

A feasible point is a minimizer if the objective's gradient there is a combination of the normals
of tight constraints, with the right signs (Karush, Kuhn and Tucker). The objective is constant
between two minimizers, so their difference is in the null space of its Hessian.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ..answers import Status
from ..arithmetic.matrices import null_space
from ..arithmetic.numbers import ZERO, Number, Vector, dot
from ..models.model import Model
from ..programs.findings import Findings
from ..programs.proofs import HoldsNumbers, N
from ..refusals import require
from ..syntax.calculus import derivative, substituted
from ..syntax.evaluation import Values, evaluate, on_the_cell
from ..syntax.parser import parse
from ..syntax.trees import Expr


@dataclass(frozen=True)
class FirstOrder(HoldsNumbers[N]):
    """It has a multiplier for each comparison of the model."""

    point: Sequence[N]
    multipliers: Sequence[N]


def written_out(model: Model) -> tuple[Expr, list[Expr]]:
    """What is minimized, and for each constraint what is at least 0, or is 0."""
    is_typed = not (model.matrices or model.affines or model.forms or model.auxiliary)
    require(is_typed, "this rule needs a program that is all in formulas")
    named: dict[str, Expr] = {}
    for name, formula in model.definitions.items():
        named[name] = substituted(formula, named)
    slacks = [
        substituted(parse("b - a" if relation == "<=" else "a - b"), {"a": left, "b": right})
        for left, relation, right in model.constraints
    ]
    objective = substituted(parse("-f" if model.maximizes else "f"), {"f": model.objective})
    return substituted(objective, named), [substituted(slack, named) for slack in slacks]


def check_first_order(
    model: Model, values: Values, proof: FirstOrder[Number], needs_all: bool
) -> tuple[Findings, list[Vector]]:
    """The model's lowering must have shown it convex.

    With `needs_all`, every minimizer is the point plus a combination of the directions returned.
    """
    (objective, slacks), names = written_out(model), model.variables
    fits = len(proof.point) == len(names) and len(proof.multipliers) == len(slacks)
    require(fits, "expected a number for each variable, and one for each constraint")
    require(all(x.is_affine_in(names) for x in slacks), "this rule needs linear constraints")
    at = {**values, **{x: on_the_cell(v, values) for x, v in zip(names, proof.point, strict=True)}}
    for node in objective.walk():
        if node.op == "inverse" and not node.names().isdisjoint(names):
            require(evaluate(node.args[0], at) > 0, "the point makes a divisor negative")
    value, gradient = evaluate(objective, at), [derivative(objective, x) for x in names]
    normals = [[evaluate(derivative(slack, x), at) for x in names] for slack in slacks]
    is_equation = [relation == "==" for _, relation, _ in model.constraints]
    for slack, y, is_free in zip(slacks, proof.multipliers, is_equation, strict=True):
        room = evaluate(slack, at)
        require(room == 0 if is_free else room >= 0, "the point breaks a constraint")
        require(is_free or y >= 0, "a multiplier is negative")
        require(room * y == 0, "a slack constraint has a multiplier")
    for j, slope in enumerate(gradient):
        balance = dot(proof.multipliers, (normal[j] for normal in normals))
        require(evaluate(slope, at) == balance, "the gradient is not balanced")
    optimum, lemmas = -value if model.maximizes else value, frozenset({"first-order"})
    if not needs_all:
        return Findings(Status.ATTAINED, lemmas, optimum, ZERO, proof.point, "unknown"), []
    rows = [[evaluate(derivative(slope, x), at) for x in names] for slope in gradient]
    held = zip(normals, proof.multipliers, is_equation, strict=True)
    flat = null_space([*rows, *(a for a, y, is_free in held if is_free or y > 0)], len(names))
    return Findings(
        Status.ATTAINED, lemmas, optimum, ZERO, proof.point, not flat or "unknown"
    ), flat
