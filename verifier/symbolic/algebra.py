"""Formulas to and from sympy, by their trees. Sympy never sees text, since it would run it."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from flint import fmpq

from verifier.kernel.formula import Expr, parse
from verifier.kernel.grammar import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum
from verifier.kernel.numbers import Enclosure, Number
from verifier.kernel.refusals import InputError, excerpt

_BUILDERS: dict[str, Any] = {
    "sum": sympy.Add,
    "product": sympy.Mul,
    "negative": lambda x: -x,
    "inverse": lambda x: 1 / x,
    "max": sympy.Max,
    "min": sympy.Min,
    "abs": sympy.Abs,
    "exp": sympy.exp,
    "log": sympy.log,
}


def symbol(name: str) -> Any:
    return sympy.Symbol(name, real=True)


def to_sympy(formula: Expr | Number) -> Any:
    """Of a formula's tree, or of one of the kernel's exact numbers."""
    if isinstance(formula, fmpq):
        return sympy.Rational(int(formula.p), int(formula.q))
    if isinstance(formula, Enclosure):
        raise InputError("an irrational constant has no exact form here")
    tree = formula if isinstance(formula, Expr) else parse(str(formula))
    args = list(map(to_sympy, tree.args))
    match tree.op:
        case "number":
            return to_sympy(tree.value)
        case "name":
            return symbol(tree.value)
        case "power":
            return args[0] ** tree.value
        case op if op in _BUILDERS:
            return _BUILDERS[op](*args)
    raise InputError(f"{excerpt(tree.text)} has no form in sympy")


class _Printer(sympy.StrPrinter):
    def _as_ordered_terms(self, expr: Any, order: Any = None) -> list[Any]:
        """A positive term leads, as in 1 - beta - nu."""
        terms = expr.as_ordered_terms(order=order)
        first = next((k for k, term in enumerate(terms) if not term.could_extract_minus_sign()), 0)
        return [terms.pop(first), *terms]


def to_text(expression: Any) -> str:
    text = _Printer().doprint(expression).replace("**", "^")
    for function in ("Max", "Min", "Abs"):
        text = text.replace(f"{function}(", f"{function.lower()}(")
    return text


def tidy(expression: Any) -> Any:
    """The shortest of a few equal forms."""
    forms = [sympy.factor(expression), sympy.expand(expression), expression]
    return min(forms, key=lambda form: len(to_text(form)))


def tidy_text(number: Number) -> str:
    return to_text(tidy(to_sympy(number)))


def loss_form(loss: Convex, z: Any, at: Mapping[Any, Any] | None = None) -> Any:
    """The loss at z. With `at`, each maximum becomes the term that wins at those values."""

    def greatest(terms: Sequence[Any]) -> Any:
        return sympy.Max(*terms) if at is None else max(terms, key=lambda term: term.subs(at))

    match loss:
        case Affine(slope, intercept):
            return to_sympy(slope) * z + to_sympy(intercept)
        case Sum(terms):
            return sympy.Add(*(to_sympy(weight) * loss_form(term, z, at) for weight, term in terms))
        case Max(terms):
            return greatest([loss_form(term, z, at) for term in terms])
    inner = loss_form(loss.inner, z, at)
    match loss:
        case Exp():
            return sympy.exp(inner)
        case Softplus():
            return sympy.log(1 + sympy.exp(inner))
        case Power(_, exponent):
            return inner**exponent
        case Huber(_, knee):
            return inner**2 - greatest([sympy.Integer(0), inner - to_sympy(knee)]) ** 2
