"""Step-by-step derivations with sympy. They propose formulas, which a Statement can then check."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from verifier.kernel.evaluation import read
from verifier.kernel.formula import parse
from verifier.kernel.grammar import convex, with_noise
from verifier.kernel.instance import with_settings
from verifier.kernel.refusals import expect
from verifier.model.formulas import Formula, Value, as_text
from verifier.model.quantity import UndecidedError
from verifier.symbolic.algebra import loss_form, symbol, tidy, to_sympy, to_text
from verifier.symbolic.smt import Decider, Sample

from .problem import Problem
from .proving import formalised, prove, validated
from .statement import Statement


@dataclass(frozen=True)
class Minimum:
    """The least value of a monotone formula on an interval, at the end `at`."""

    derivative: Formula
    increasing: bool
    at: Formula
    value: Formula


def minimize(formula: Value, over: Value, between: tuple[Value, Value], given: str = "") -> Minimum:
    """Differentiates, certifies the derivative's sign on the interval, and takes the better end."""
    expression, variable = _sympy(formula), symbol(as_text(over))
    derivative = _formula(sympy.factor(sympy.diff(expression, variable)))
    low, high = (Formula(as_text(end)) for end in between)
    inside = ", ".join(filter(None, [given, f"{low} < {as_text(over)} < {high}"]))
    for increasing, relation, end in (True, ">=", low), (False, "<=", high):
        if prove(Statement(f"{derivative} {relation} 0", inside)).verdict == "proved":
            value = tidy(sympy.cancel(expression).subs(variable, _sympy(end)))
            return Minimum(derivative, increasing, end, _formula(value))
    raise UndecidedError(f"the derivative {derivative} keeps no sign on the interval")


def derive_risk(problem: Problem, w: Value | Sequence[Value], w0: Value, given: str) -> Formula:
    weights = list(map(_sympy, w if isinstance(w, list | tuple) else [w]))
    expect(len(weights) == problem.distribution.dimension, "w must have one entry for each feature")
    setup = problem._setup()
    sample = _interior_point(given, problem.parameters)
    values = with_settings(setup, sample.parameters())
    loss = convex(parse(problem.loss), values)
    if "noise" in setup:
        loss = with_noise(loss, read(setup["noise"], values))
    fixed = {symbol(name): _sympy(text) for name, text in setup.get("set", {}).items()}
    at = {symbol(name): to_sympy(x) for name, x in sample.values().items()}
    risk = _sympy(setup.get("ridge", "0")).subs(fixed) * sum(x**2 for x in weights) / 2
    for *x, label, mass in (
        [_sympy(cell).subs(fixed) for cell in row] for row in problem.distribution._cells
    ):
        margin = label * (sum(a * b for a, b in zip(weights, x, strict=True)) + _sympy(w0))
        risk += mass * loss_form(loss, sympy.factor(margin), at)
    return _formula(risk)


def _interior_point(given: str, parameters: frozenset[str]) -> Sample:
    """Strict inequalities keep every margin off the kinks that the hypotheses mention."""
    strict = given.replace("<=", "<").replace(">=", ">")
    mention = " + ".join([*sorted(parameters), "0"])
    sample = validated(
        formalised({"given": strict, "claim": f"{mention} == {mention}"}), Decider(30)
    )
    expect(sample.is_rational, "the hypotheses have no rational point")
    return sample


def _sympy(value: object) -> sympy.Expr:
    return to_sympy(parse(as_text(value)))


def _formula(expression: sympy.Expr) -> Formula:
    return Formula(to_text(expression))
