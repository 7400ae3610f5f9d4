"""Trees to sympy and back. Sympy never sees text, since it would run it, and never prints any."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import TypeAlias

import sympy
from flint import fmpq

from verifier.kernel import NAME, ONE, Expr, InputError, Number, excerpt, parse

from .floats import rational_of
from .trees import applied, joined, negative, raised, tree_of

Greatest: TypeAlias = Callable[[Sequence[sympy.Expr]], sympy.Expr]
_FUNCTIONS = {
    sympy.Max: "max",
    sympy.Min: "min",
    sympy.Abs: "abs",
    sympy.exp: "exp",
    sympy.log: "log",
}


def symbol(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, real=True)


def to_sympy(
    tree: Expr, values: Mapping[str, sympy.Expr] | None = None, greatest: Greatest | None = None
) -> sympy.Expr:
    """`values` replace names. `greatest` may choose among the terms of each maximum."""
    args = [to_sympy(arg, values, greatest) for arg in tree.args]
    match tree.op:
        case "number":
            return sympy.Rational(int(tree.value.p), int(tree.value.q))
        case "name":
            return (values or {}).get(tree.token, symbol(tree.token))
        case "sum":
            return sympy.Add(*args)
        case "product":
            return sympy.Mul(*args)
        case "negative":
            return -args[0]
        case "inverse":
            return 1 / args[0]
        case "power":
            return args[0] ** int(tree.value)
        case "exp":
            return sympy.exp(args[0])
        case "log":
            return sympy.log(args[0])
        case "sqrt":
            return sympy.sqrt(args[0])
        case "norm2":
            return sympy.sqrt(sympy.Add(*(x**2 for x in args)))
        case "logsumexp":
            return sympy.log(sympy.Add(*map(sympy.exp, args)))
        case "entr":
            return -args[0] * sympy.log(args[0])
        case "rel_entr":
            return args[0] * sympy.log(args[0] / args[1])
        case "quad_over_lin":
            return args[0] ** 2 / args[1]
        case "max":
            return greatest(args) if greatest else _unevaluated(sympy.Max, args)
        case "min":
            return -greatest([-x for x in args]) if greatest else _unevaluated(sympy.Min, args)
        case "abs":
            return greatest([args[0], -args[0]]) if greatest else sympy.Abs(args[0])
        case "huber":
            terms = [sympy.Integer(0), args[0] - args[1], -args[0] - args[1]]
            excess = greatest(terms) if greatest else _unevaluated(sympy.Max, terms)
            return args[0] ** 2 - excess**2
    raise InputError(f"{excerpt(tree.text)} has no form in sympy")


def from_sympy(expression: sympy.Expr) -> Expr:
    """An InputError names any part that the formula language lacks, such as a sine or infinity."""
    if isinstance(expression, sympy.Float) and sympy.Rational(expression) == _as_a_double(
        expression
    ):
        return tree_of(rational_of(float(expression)))
    if isinstance(expression, sympy.Rational | sympy.Float):
        exact = sympy.Rational(expression)
        return tree_of(fmpq(int(exact.p), int(exact.q)))
    if type(expression) is sympy.Symbol and NAME.fullmatch(expression.name):
        return parse(expression.name)
    if expression is sympy.E:
        return applied("exp", tree_of(ONE))
    if type(expression) in _FUNCTIONS:
        return applied(_FUNCTIONS[type(expression)], *map(from_sympy, expression.args))
    if isinstance(expression, sympy.Pow) and expression.exp.is_Rational and expression.exp.q == 2:
        root = applied("sqrt", from_sympy(expression.base))
        return root if expression.exp.p == 1 else raised(root, int(expression.exp.p))
    if isinstance(expression, sympy.Add):
        return _sum(expression)
    if isinstance(expression, sympy.Mul) or _is_whole_power(expression):
        return _quotient(expression)
    raise InputError(f"{excerpt(expression)} has no value, or no form in the formula language")


def tidy(expression: sympy.Expr) -> sympy.Expr:
    """The shortest of a few equal forms."""
    forms = [sympy.factor(expression), sympy.expand(expression), expression]
    return min(forms, key=lambda form: len(from_sympy(form).text))


def tidied(x: Expr | Number) -> Expr:
    form = to_sympy(tree_of(x))
    return from_sympy(tidy(form if isinstance(x, Expr) else sympy.cancel(form)))


def _unevaluated(extremum: type[sympy.Expr], args: Sequence[sympy.Expr]) -> sympy.Expr:
    """Sympy's own simplification of Max and Min is slow, and compares in floating point."""
    return extremum(*args, evaluate=all(x.is_Rational for x in args))


def _is_whole_power(expression: sympy.Expr) -> bool:
    return isinstance(expression, sympy.Pow) and expression.exp.is_Integer


def _is_negated(term: sympy.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)


def _sum(expression: sympy.Add) -> Expr:
    """A positive term leads, as in 1 - beta - nu."""
    terms = expression.as_ordered_terms()
    tree = from_sympy(terms.pop(next((k for k, x in enumerate(terms) if not _is_negated(x)), 0)))
    for term in terms:
        if _is_negated(term):
            tree = joined(tree, "-", _quotient(term, sign=-1))
        else:
            tree = joined(tree, "+", from_sympy(term))
    return tree


def _quotient(expression: sympy.Expr, sign: int = 1) -> Expr:
    coefficient, rest = expression.as_coeff_Mul()
    if not coefficient.is_finite:
        raise InputError(f"{excerpt(expression)} has no value")
    ratio = sign * sympy.Rational(coefficient)
    above, below = (([tree_of(fmpq(int(n)))] if n != 1 else []) for n in (abs(ratio.p), ratio.q))
    for factor in rest.as_ordered_factors() if rest != 1 else []:
        base, exponent = factor.args if _is_whole_power(factor) else (factor, 1)
        if ratio < 0 and exponent % 2 and base.is_Add and any(map(_is_negated, base.args)):
            base, ratio = -base, -ratio  # 1 - M reads better than -(M - 1)
        tree = (
            from_sympy(base) if abs(exponent) == 1 else raised(from_sympy(base), abs(int(exponent)))
        )
        (above if exponent > 0 else below).append(tree)
    first, *others = above or [tree_of(ONE)]
    tree = _product([negative(first) if ratio < 0 else first, *others])
    return joined(tree, "/", _product(below)) if below else tree


def _product(factors: Sequence[Expr]) -> Expr:
    return reduce(lambda left, right: joined(left, "*", right), factors)


def _as_a_double(number: sympy.Float) -> sympy.Rational | None:
    return sympy.Rational(float(number)) if math.isfinite(number) else None
