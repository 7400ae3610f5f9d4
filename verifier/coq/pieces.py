"""A formula in the margin as quadratic pieces, with each point where a comparison in it turns."""

from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from verifier.kernel import (
    ONE,
    ZERO,
    Coefficients,
    Expr,
    NoExactForm,
    Number,
    Pieces,
    Values,
    exact_value,
    inside,
    parse,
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
    cuts: list[Number] = []
    while True:
        turns: list[Number] = []
        spans = pairwise([None, *cuts, None])
        found = [_near(expr, values, inside(low, high), turns) for low, high in spans]
        ordered = sorted(turns)
        distinct = [x for k, x in enumerate(ordered) if k == 0 or x != ordered[k - 1]]
        if all(any(x == cut for cut in cuts) for x in distinct):
            break
        cuts += (x for x in distinct if not any(x == cut for cut in cuts))
        cuts.sort()
    if any(len(polynomial) > 3 for polynomial in found):
        raise NotCovered("a loss has a piece of degree above 2")
    changes = [k for k in range(len(cuts)) if found[k] != found[k + 1]]
    return Cut(cuts, Pieces([cuts[k] for k in changes], [found[k] for k in (*changes, -1)]))


def _near(expr: Expr, values: Values, z: Number, turns: list[Number]) -> Coefficients:
    """The polynomial that the formula equals just beside z."""

    def greater(a: Coefficients, b: Coefficients) -> Coefficients:
        gap = polynomial_sum(a, b, -ONE)
        roots = roots_of(gap)
        if any(value_at(gap, root) != 0 for root in roots):
            raise NoExactForm  # the vertex of a parabola, whose sign no factor gives
        turns.extend(roots)
        return a if value_at(gap, z) >= 0 else b

    if MARGIN.token not in expr.names():
        return polynomial_sum([], [exact_value(expr, values)])
    if expr.op == "huber":
        knee = {"u": expr.args[0], "knee": expr.args[1]}
        return _near(substituted(_HUBER, knee), values, z, turns)
    args = [_near(arg, values, z, turns) for arg in expr.args]
    match expr.op:
        case "name":
            return [ZERO, ONE]
        case "sum":
            return reduce(polynomial_sum, args)
        case "negative":
            return _opposite(args[0])
        case "product":
            return reduce(polynomial_product, args)
        case "power":
            return reduce(polynomial_product, args * int(expr.value), [ONE])
        case "max":
            return reduce(greater, args)
        case "min":
            return _opposite(reduce(greater, map(_opposite, args)))
        case "abs":
            return greater(args[0], _opposite(args[0]))
    raise NoExactForm


def _opposite(polynomial: Coefficients) -> Coefficients:
    return [-c for c in polynomial]
