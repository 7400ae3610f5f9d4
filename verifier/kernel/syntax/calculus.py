"""Substitution into formulas, and their derivatives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..limits import time_left
from ..refusals import Rejected, excerpt
from .parser import TOKEN, parse
from .trees import All, AnyOf, Comparison, Expr

# The derivative of f(u) or f(u, v), where du and dv are those of its arguments.
_RULES = {
    "negative": ["-du"],
    "inverse": ["-du/u^2"],
    "exp": ["exp(u)*du"],
    "log": ["du/u"],
    "sqrt": ["du/(2*sqrt(u))"],
    "entr": ["-(1 + log(u))*du"],
    "rel_entr": ["(1 + log(u/v))*du", "-u*dv/v"],
    "quad_over_lin": ["2*u*du/v", "-u^2*dv/v^2"],
}


class NotSmooth(Rejected):
    """A formula may have a kink."""


def filled(text: str, formulas: Mapping[str, str]) -> str:
    """The text of a formula or a proposition, with other texts in place of some names."""

    def replacement(token: re.Match[str]) -> str:
        is_called = text[token.end() :].lstrip().startswith("(")
        return f"({formulas[token[0]]})" if token[0] in formulas and not is_called else token[0]

    return TOKEN.sub(replacement, text)


def substituted(expr: Expr, formulas: Mapping[str, Expr]) -> Expr:
    """Each node keeps its text, which then serves only for messages."""
    if expr.op == "name":
        return formulas.get(expr.token, expr)
    return replace(expr, args=tuple(substituted(arg, formulas) for arg in expr.args))


def substituted_in(proposition: All, formulas: Mapping[str, Expr]) -> All:
    def part_of(part: Comparison | AnyOf) -> Comparison | AnyOf:
        if isinstance(part, AnyOf):
            return part._replace(parts=tuple(substituted_in(x, formulas) for x in part.parts))
        left, relation, right = part
        return Comparison(substituted(left, formulas), relation, substituted(right, formulas))

    return proposition._replace(parts=tuple(map(part_of, proposition.parts)))


def derivative(expr: Expr, name: str) -> Expr:
    """Wherever both have a value, the formula is smooth, and this is its derivative."""
    time_left()
    args, op = expr.args, expr.op
    if name not in expr.names():
        return parse("0")
    slopes = {k: derivative(x, name) for k, x in enumerate(args) if name in x.names()}
    match op:
        case "name":
            return parse("1")
        case "sum":
            terms = list(slopes.values())
        case "product":
            terms = [_node("product", [*args[:k], d, *args[k + 1 :]]) for k, d in slopes.items()]
        case "power":
            lower = replace(expr, value=max(expr.value - 1, expr.value * 0))
            terms = [_node("product", [parse(str(expr.value)), lower, slopes[0]])]
        case "norm2":
            terms = [_of("u*du/v", u=args[k], du=d, v=expr) for k, d in slopes.items()]
        case "logsumexp":
            whole = _node("sum", [_of("exp(u)", u=x) for x in args])
            terms = [_of("exp(u)*du/v", u=args[k], du=d, v=whole) for k, d in slopes.items()]
        case _ if op in _RULES:
            named = dict(zip("uv", args, strict=False))
            terms = [_of(_RULES[op][k], du=d, dv=d, **named) for k, d in slopes.items()]
        case _:
            raise NotSmooth(f"{excerpt(expr.text)} is not shown to have a derivative")
    return _node("sum", terms)


def _of(template: str, **formulas: Expr) -> Expr:
    return substituted(parse(template), formulas)


def _node(op: str, args: Sequence[Expr]) -> Expr:
    return Expr(op, tuple(args), "a derivative")
