"""The infimum of a formula in one variable, which need not be convex.

The rule only states what must be shown: that no feasible point is below the value, and that some
point reaches it or some path comes arbitrarily near. Each is a claim over a range of its own.
"""

from dataclasses import dataclass

from ..answers import Status
from ..arithmetic.numbers import ZERO, Number, Vector
from ..arithmetic.signs import unused
from ..models.model import Model
from ..programs.findings import Findings
from ..refusals import expect, require
from ..syntax.calculus import substituted, substituted_in
from ..syntax.evaluation import Values, evaluate
from ..syntax.parser import parse, parse_proposition
from ..syntax.trees import All, AnyOf, Expr
from .smooth_models import written_out
from .statement import FormalStatement

NEARNESS = "epsilon"


@dataclass(frozen=True)
class Infimum:
    """`point` attains `value`, unless there is a `rate`.

    Then nothing attains it, and `point` is a formula in epsilon. For each epsilon between 0 and 1,
    its objective is within rate * epsilon of the value.
    """

    value: Expr
    point: Expr
    rate: Expr | None = None


def check_infimum(
    model: Model, values: Values, proof: Infimum
) -> tuple[Findings, list[FormalStatement]]:
    """The findings hold provided that the statements do."""
    (name,), (objective, _) = model.variables, written_out(model)
    require(name not in values, "the program's variable is also a parameter")
    nearness = nearness_for(values, name)
    known = {*values, *([nearness] if proof.rate else [])}
    require(proof.point.names() <= known, "the point is no formula in the parameters")
    require(proof.rate is None or proof.rate.names() <= values.keys(), "the rate is not constant")
    optimum, feasible = evaluate(proof.value, values), All(tuple(model.constraints))
    named = {"f": objective, "e": parse(nearness), "r": proof.rate or parse("0")}
    named["v"] = substituted(parse("-v" if model.maximizes else "v"), {"v": proof.value})
    below = _stated("f > v" if proof.rate else "f >= v", named)
    near = All((*feasible.parts, *_stated("f <= v + r*e" if proof.rate else "f <= v", named).parts))
    obligations = [
        FormalStatement(feasible, below),
        FormalStatement(
            _stated("0 < e < 1" if proof.rate else "", named),
            substituted_in(near, {name: proof.point}),
        ),
    ]
    if proof.rate:
        return Findings(Status.NOT_ATTAINED, frozenset(), optimum), obligations
    point = [evaluate(proof.point, values)]
    return Findings(Status.ATTAINED, frozenset(), optimum, ZERO, point, "unknown"), obligations


def at_every_minimizer(model: Model, proof: Infimum, claim: All) -> FormalStatement:
    """That each feasible point is worse than the value, or meets the claim."""
    worse = _stated("f != v", {"f": model.objective, "v": proof.value})
    known = substituted_in(claim, {"optimum": proof.value, "attained": parse("1")})
    return FormalStatement(All(tuple(model.constraints)), All((AnyOf((worse, known), ""),)))


def objective_of(model: Model, values: Values, point: Vector) -> Number:
    expect(len(point) == 1, "risk takes 1 argument")
    return evaluate(model.objective, {**values, model.variables[0]: point[0]})


def nearness_for(values: Values, variable: str) -> str:
    return unused(NEARNESS, {*values, variable})


def _stated(text: str, formulas: dict[str, Expr]) -> All:
    return substituted_in(parse_proposition(text), formulas)
