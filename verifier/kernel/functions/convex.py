"""Functions that are convex by construction. All that is known of one is read off its tree."""

import math
from dataclasses import replace
from typing import NamedTuple, NoReturn, TypeAlias, assert_never

from verifier.kernel.arithmetic.numbers import ONE, ZERO, Number
from verifier.kernel.limits import within
from verifier.kernel.refusals import InputError, excerpt
from verifier.kernel.syntax.evaluation import Values, evaluate, softplus_argument
from verifier.kernel.syntax.trees import Expr


class Affine(NamedTuple):
    slope: Number
    intercept: Number


class Sum(NamedTuple):
    """Pairs of a weight, which is at least 0, and a term."""

    terms: tuple[tuple[Number, "Convex"], ...]


class Max(NamedTuple):
    terms: tuple["Convex", ...]


class Exp(NamedTuple):
    inner: "Convex"


class Softplus(NamedTuple):
    inner: "Convex"


class Power(NamedTuple):
    """Of a nonnegative term, or an even power of an affine one."""

    inner: "Convex"
    exponent: int


class Huber(NamedTuple):
    """u^2 up to u = knee and its tangent from there on, of a nonnegative term u."""

    inner: "Convex"
    knee: Number


Convex: TypeAlias = Affine | Sum | Max | Exp | Softplus | Power | Huber
IDENTITY, NOTHING = Affine(ONE, ZERO), Affine(ZERO, ZERO)


def loss_function(loss: Expr, values: Values) -> Convex:
    within("loss length", len(loss.text))
    try:
        return convex(loss, values)
    except InputError:
        if not needs_expanding(loss):
            raise
    low, middle, high = (evaluate(loss, {**values, "z": z}) for z in (-ONE, ZERO, ONE))
    leading, line = (low + high) / 2 - middle, Affine((high - low) / 2, middle)
    if leading < 0:
        _refuse(loss, 1)
    return Sum(((leading, Power(IDENTITY, 2)), (ONE, line)))


def needs_expanding(loss: Expr) -> bool:
    """Whether it is a quadratic polynomial that subtracts a square, or multiplies two lines."""

    def is_indefinite(node: Expr) -> bool:
        varying = {"".join(arg.text.split()) for arg in node.args if "z" in arg.names()}
        is_subtracted = node.op == "negative" and _degree(node) == 2
        return is_subtracted or (node.op == "product" and len(varying) > 1)

    return _degree(loss) == 2 and any(map(is_indefinite, loss.walk()))


def _degree(expr: Expr) -> int:
    """In z. Anything but a polynomial gets one above 2."""
    degrees = list(map(_degree, expr.args))
    match expr.op:
        case "name" | "number":
            return int(expr.token == "z")
        case "sum" | "negative":
            return max(degrees)
        case "product":
            return sum(degrees)
        case "power":
            return degrees[0] * int(expr.value) if expr.value else 3 * degrees[0]
    return 3 * any(degrees)


def convex(expr: Expr, values: Values, sign: int = 1) -> Convex:
    """sign * expr as a convex function of z, or an InputError that names the part at fault."""
    if expr.is_affine_in({"z"}):
        return _affine(expr, values, sign)
    match expr.op, sign:
        case "sum", _:
            return Sum(tuple((ONE, convex(arg, values, sign)) for arg in expr.args))
        case "negative", _:
            return convex(expr.args[0], values, -sign)
        case "product", _:
            return _scaled(expr, values, sign)
        case ("max", 1) | ("min", -1):
            return Max(tuple(convex(arg, values, sign) for arg in expr.args))
        case "exp", 1:
            return Exp(convex(expr.args[0], values))
        case "log", 1 if inner := softplus_argument(expr):
            return Softplus(convex(inner, values))
        case "abs", 1:
            return _magnitude(expr.args[0], values, expr)
        case "power", _ if expr.value == 1:
            return convex(expr.args[0], values, sign)
        case "power", 1 if expr.value:
            return _power(expr.args[0], int(expr.value), values, expr)
        case "huber", 1 if "z" not in expr.args[1].names():
            knee = evaluate(expr.args[1], values)
            if knee > 0:
                return Huber(_magnitude(expr.args[0], values, expr), knee)
    _refuse(expr, sign)


def is_piecewise_quadratic(function: Convex) -> bool:
    return _piecewise_degree(function) <= 2


def _piecewise_degree(function: Convex) -> float:
    match function:
        case Affine():
            return 1
        case Sum(terms):
            return max((_piecewise_degree(term) for _, term in terms), default=1)
        case Max(terms):
            return max(map(_piecewise_degree, terms))
        case Power(inner, exponent):
            return exponent * _piecewise_degree(inner)
        case Huber(inner, _):
            return 2 * _piecewise_degree(inner)
    return math.inf


def mirrored(loss: Convex) -> Convex:
    match loss:
        case Affine(slope, intercept):
            return Affine(-slope, intercept)
        case Sum(terms):
            return Sum(tuple((weight, mirrored(term)) for weight, term in terms))
        case Max(terms):
            return Max(tuple(map(mirrored, terms)))
        case Exp() | Softplus() | Power() | Huber():
            return loss._replace(inner=mirrored(loss.inner))
    assert_never(loss)


def _refuse(expr: Expr, sign: int) -> NoReturn:
    shape = "convex" if sign > 0 else "concave (it enters with a minus sign)"
    raise InputError(f"the loss is not shown convex: no rule makes {excerpt(expr.text)} {shape}")


def _affine(expr: Expr, values: Values, sign: int) -> Affine:
    at_zero, at_one = (sign * evaluate(expr, {**values, "z": z}) for z in (ZERO, ONE))
    return Affine(at_one - at_zero if "z" in expr.names() else ZERO, at_zero)


def _scaled(expr: Expr, values: Values, sign: int) -> Convex:
    varying = [arg for arg in expr.args if "z" in arg.names()]
    constants = tuple(arg for arg in expr.args if "z" not in arg.names())
    weight = sign * evaluate(replace(expr, args=constants), values)
    side = 1 if weight >= 0 else -1
    if len(varying) == 1:
        return Sum(((side * weight, convex(varying[0], values, side)),))
    if side < 0 or len({"".join(arg.text.split()) for arg in varying}) > 1:
        _refuse(expr, sign)
    return Sum(((weight, _power(varying[0], len(varying), values, expr)),))


def _power(base: Expr, exponent: int, values: Values, whole: Expr) -> Power:
    within("degree", exponent)
    inner = convex(base, values)
    if not (is_nonnegative(inner) or (isinstance(inner, Affine) and exponent % 2 == 0)):
        _refuse(whole, 1)
    return Power(inner, exponent)


def _magnitude(expr: Expr, values: Values, whole: Expr) -> Convex:
    inner = convex(expr, values)
    if isinstance(inner, Affine):
        return Max((inner, Affine(-inner.slope, -inner.intercept)))
    return inner if is_nonnegative(inner) else _refuse(whole, 1)


def is_nonnegative(loss: Convex) -> bool:
    match loss:
        case Affine(slope, intercept):
            return slope == 0 and intercept >= 0
        case Sum(terms):
            return all(is_nonnegative(term) for _, term in terms)
        case Max((Affine() as a, Affine() as b)) if a.slope == -b.slope:
            return a.intercept + b.intercept >= 0 or is_nonnegative(a) or is_nonnegative(b)
        case Max(terms):
            return any(map(is_nonnegative, terms))
        case Exp() | Softplus() | Power() | Huber():
            return True
    assert_never(loss)
