"""Building trees from trees. Each gets the text that the parser would read as that same tree."""

import re
from itertools import accumulate, chain

from flint import fmpq

from verifier.kernel import (
    ZERO,
    All,
    Comparison,
    Enclosure,
    Expr,
    Number,
    Polynomial,
    Rejected,
    parse,
    within,
)

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
_BINDING = {
    "sum": _SUM,
    "product": _PRODUCT,
    "negative": _SIGNED,
    "inverse": _POWER,
    "power": _POWER,
}
# For each operator, the node that it builds and the one that wraps its right operand.
_OPERATORS = {
    "+": ("sum", None),
    "-": ("sum", "negative"),
    "*": ("product", None),
    "/": ("product", "inverse"),
}


def tree_of(x: Expr | Number | Polynomial) -> Expr:
    """Of one of the kernel's exact numbers, which FLINT prints in the formula language."""
    if isinstance(x, Enclosure):
        raise Rejected("an irrational constant has no exact formula here")
    return x if isinstance(x, Expr) else parse(str(x))


def joined(left: Expr, operator: str, right: Expr) -> Expr:
    op, wrapper = _OPERATORS[operator]
    sign, operand = f" {operator} " if op == "sum" else operator, _text(right, _BINDING[op] + 1)
    last = Expr(wrapper, (right,), sign.lstrip() + operand) if wrapper else right
    first = left.args if left.op == op else (left,)
    return _node(op, (*first, last), _text(left, _BINDING[op]) + sign + operand)


def negative(tree: Expr) -> Expr:
    return _node("negative", (tree,), f"-{_text(tree, _POWER)}")


def raised(base: Expr, exponent: int) -> Expr:
    within("degree", abs(exponent))
    text = f"{_text(base, _ATOM)}^{exponent}"
    power = _node("power", (base,), text, fmpq(abs(exponent)))
    return power if exponent >= 0 else _node("inverse", (power,), text)


def applied(function: str, *args: Expr) -> Expr:
    return _node(function, args, f"{function}({', '.join(arg.text for arg in args)})")


def bracketed(tree: Expr) -> str:
    """Text that can stand anywhere in a longer formula."""
    return _text(tree, _ATOM)


def all_of(*parts: Comparison | All) -> All:
    groups = (part.parts if isinstance(part, All) else (part,) for part in parts)
    return All(tuple(chain(*groups)), ", ".join(filter(None, (p.text.strip() for p in parts))))


def within_ends(low: Expr, relation: str, middle: Expr, high: Expr) -> All:
    """A chain such as low < middle < high."""
    links = Comparison(low, relation, middle), Comparison(middle, relation, high)
    return All(links, f"{links[0].text} {relation} {high.text}")


def _text(tree: Expr, binding: int) -> str:
    # A table keeps -1/2 as one number, but its text binds as the parser reads it.
    op = parse(tree.text).op if tree.op == "number" else tree.op
    return tree.text if _BINDING.get(op, _ATOM) >= binding else f"({tree.text})"


def _node(op: str, args: tuple[Expr, ...], text: str, value: fmpq = ZERO) -> Expr:
    within("formula length", len(text))
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", text))
    within("nesting", max(depths, default=0) + 1)
    return Expr(op, args, text, value)
