"""Derivations with sympy. Each choice of a piece or of a sign is proved over the whole range."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from verifier.inputs.algebra import Greatest, from_sympy, symbol, tidy, to_sympy
from verifier.inputs.formulas import Formula, Value, as_tree
from verifier.inputs.trees import all_of, tree_of, within_ends
from verifier.kernel import (
    PENALTIES,
    ZERO,
    All,
    Comparison,
    Expr,
    FormalProblem,
    FormalStatement,
    Ruled,
    expect,
    parse_proposition,
)
from verifier.printing.statements import assigned
from verifier.search.ranges.goals import Goal

from .quantity import UndecidedError
from .verdict import verdict_for


@dataclass(frozen=True)
class Minimum:
    """The least value of a monotone formula on an interval, at the end `at`."""

    derivative: Formula
    increasing: bool
    at: Formula
    value: Formula


def minimize(formula: Value, over: Value, between: tuple[Value, Value], given: str = "") -> Minimum:
    """Differentiates, certifies the derivative's sign on the interval, and takes the better end."""
    tree, variable, (low, high) = as_tree(formula), as_tree(over), map(as_tree, between)
    hypotheses = parse_proposition(given)
    expect(variable.op == "name", "{} is not the name of a variable", variable.text)
    is_bound = variable.token not in low.names() | high.names() | hypotheses.names()
    expect(is_bound, "the interval and the hypotheses must not mention {}", variable.text)
    is_ordered = _is_proved(hypotheses, Comparison(low, "<=", high))
    expect(is_ordered, f"the hypotheses do not give {low.text} <= {high.text}")

    inside = all_of(hypotheses, within_ends(low, "<", variable, high))
    expression = to_sympy(tree, greatest=_chooser(inside))
    expect(
        not expression.has(sympy.Max),
        "{} has a kink inside the interval: split it there",
        tree.text,
    )
    x = symbol(variable.token)
    derivative = from_sympy(sympy.factor(sympy.diff(expression, x)))
    for increasing, relation, end in (True, ">=", low), (False, "<=", high):
        if _is_proved(inside, Comparison(derivative, relation, tree_of(ZERO)), _is_defined(tree)):
            at_end = all_of(hypotheses, Comparison(variable, "==", end))
            _is_proved(at_end, _is_defined(tree))  # an InputError, if there is no value there
            value = from_sympy(tidy(sympy.cancel(expression).subs(x, to_sympy(end))))
            return Minimum(
                Formula(derivative, True), increasing, Formula(end, True), Formula(value, True)
            )
    raise UndecidedError(f"the derivative {derivative.text} keeps no sign on the interval")


def solve_for(equation: str, name: Value) -> Formula:
    """The one value of `name` at which an equation holds, as a formula in its other names."""
    parts, unknown = parse_proposition(equation).comparisons, as_tree(name)
    expect([part.relation for part in parts] == ["=="], "{} is not one equation", equation)
    x, sides = to_sympy(unknown), (parts[0].left, parts[0].right)
    difference = to_sympy(sides[0]) - to_sympy(sides[1])
    expect(
        bool(difference.is_rational_function(x)), f"the equation is not rational in {unknown.text}"
    )
    factors = [
        f for f, _ in sympy.factor_list(sympy.numer(sympy.cancel(difference)), x)[1] if f.has(x)
    ]
    is_one = [sympy.degree(factor, x) for factor in factors] == [1]
    expect(is_one, f"the equation is not shown to have just one solution for {unknown.text}")
    (root,) = sympy.solve(factors[0], x)
    for node in (node for side in sides for node in side.walk() if node.op == "inverse"):
        is_defined = sympy.cancel(to_sympy(node.args[0]).subs(x, root)) != 0
        expect(is_defined, "the denominator {} is zero at the only candidate", node.args[0].text)
    return Formula(from_sympy(tidy(root)), True)


def derive_risk(problem: FormalProblem, predictor: Sequence[Expr], given: All) -> Formula:
    """`predictor` is (w, w0)."""
    fixed = {name: to_sympy(tree_of(x)) for name, x in problem.settings.items()}
    settings = assigned({n: x for n, x in problem.settings.items() if n in given.names()})
    greatest, table = _chooser(all_of(given, settings)), problem.table

    def value(tree: Expr, **names: sympy.Expr) -> sympy.Expr:
        return to_sympy(tree, fixed | names, greatest)

    *w, w0 = map(value, predictor)
    noise, risk = value(problem.noise) if problem.noise else 0, sympy.Integer(0)
    losses = {1: problem.loss, -1: problem.negative_loss or problem.loss}
    for name, coefficient in problem.penalties.items():
        risk += sum(value(PENALTIES[name], c=value(coefficient), z=x) for x in w)
    rates = list(map(value, problem.flips)) or [0] * table.size
    for point, label, mass, rate in zip(
        table.points, table.labels, table.masses, rates, strict=True
    ):
        z = sympy.factor(label * (sum(a * value(x) for a, x in zip(w, point, strict=True)) + w0))
        flips = noise * (1 - rate) + rate * (1 - noise)
        flipped = flips * value(losses[-label], z=-z) if flips != 0 else 0
        risk += value(mass) * ((1 - flips) * value(losses[label], z=z) + flipped)
    return Formula(from_sympy(risk), True)


def _is_defined(tree: Expr) -> Comparison:
    return Comparison(tree, "==", tree)


def _is_proved(given: All, *claim: Comparison) -> bool:
    return verdict_for(Goal(FormalStatement(given, all_of(*claim)))).verdict == Ruled.PROVED


def _chooser(given: All) -> Greatest:
    """Takes the term that is proved greatest throughout the range, and else keeps the maximum."""

    def greatest(terms: Sequence[sympy.Expr]) -> sympy.Expr:
        trees = list(map(from_sympy, terms))
        is_rational = not any(
            term.has(sympy.exp, sympy.log) and term.free_symbols for term in terms
        )
        for term, tree in zip(terms, trees, strict=True) if is_rational else ():
            if _is_proved(given, *(Comparison(tree, ">=", other) for other in trees)):
                return term
        return sympy.Max(*terms, evaluate=False)

    return greatest
