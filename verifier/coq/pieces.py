"""A formula in the margin as quadratic pieces, with each point where a comparison in it turns."""

from functools import partial, reduce
from typing import NamedTuple

from verifier.kernel import (
    ONE,
    ZERO,
    Expr,
    NoExactForm,
    Number,
    Pieces,
    Values,
    combined_pieces,
    constant_pieces,
    exact_value,
    greater_pieces,
    parse,
    pieces_difference,
    polynomial_product,
    polynomial_sum,
    roots_of,
    value_at,
)

from .terms import MARGIN, NotCovered, substituted

_HUBER = parse("u^2 - max(0, abs(u) - knee)^2")  # as the library defines it


class Cut(NamedTuple):
    """`cuts` ascend, and include the breakpoints."""

    cuts: list[Number]
    pieces: Pieces


def cut_up(expr: Expr, values: Values) -> Cut:
    turns: list[Number] = []
    pieces = _pieces(expr, values, turns)
    if any(len(polynomial) > 3 for polynomial in pieces.polynomials):
        raise NotCovered("a loss has a piece of degree above 2")
    turns.sort()
    return Cut([x for k, x in enumerate(turns) if k == 0 or x != turns[k - 1]], pieces)


def _pieces(expr: Expr, values: Values, turns: list[Number]) -> Pieces:
    """The kernel's arithmetic on pieces, but on the formula as Coq has it."""

    def greater(a: Pieces, b: Pieces) -> Pieces:
        for gap in pieces_difference(a, b).polynomials:
            if any(value_at(gap, root) != 0 for root in roots_of(gap)):
                raise NoExactForm  # the vertex of a parabola, whose sign no factor gives
            turns.extend(roots_of(gap))
        return greater_pieces(a, b)

    if MARGIN.token not in expr.names():
        return constant_pieces(exact_value(expr, values))
    if expr.op == "huber":
        return _pieces(
            substituted(_HUBER, {"u": expr.args[0], "knee": expr.args[1]}), values, turns
        )
    args = [_pieces(arg, values, turns) for arg in expr.args]
    opposite = partial(pieces_difference, constant_pieces(ZERO))
    match expr.op:
        case "name":
            return Pieces([], [[ZERO, ONE]])
        case "sum":
            return reduce(partial(combined_pieces, polynomial_sum), args)
        case "negative":
            return opposite(args[0])
        case "product" | "power":
            factors = args * int(expr.value) if expr.op == "power" else args
            return reduce(
                partial(combined_pieces, polynomial_product), factors, constant_pieces(ONE)
            )
        case "max":
            return reduce(greater, args)
        case "min":
            return opposite(reduce(greater, map(opposite, args)))
        case "abs":
            return greater(args[0], opposite(args[0]))
    raise NoExactForm
