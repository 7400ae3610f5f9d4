"""Losses that are convex by construction. Whatever is known of a loss is read off this tree."""

from typing import NamedTuple, NoReturn, TypeAlias

from .evaluation import Values, evaluate, softplus_argument
from .formula import Expr, parse
from .limits import within
from .numbers import ONE, ZERO, Number
from .refusals import InputError, excerpt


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


def read_loss(text: str, values: Values) -> Convex:
    within("loss length", len(text))
    return convex(parse(text), values)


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
            return _power(expr.args[0], expr.value, values, expr)
        case "huber", 1 if "z" not in expr.args[1].names():
            knee = evaluate(expr.args[1], values)
            if knee > 0:
                return Huber(_magnitude(expr.args[0], values, expr), knee)
    _refuse(expr, sign)


def with_noise(loss: Convex, noise: Number) -> Convex:
    """(1 - noise) phi(z) + noise phi(-z): the mean loss when labels flip at that rate."""
    return Sum(((1 - noise, loss), (noise, mirrored(loss))))


def mirrored(loss: Convex) -> Convex:
    match loss:
        case Affine(slope, intercept):
            return Affine(-slope, intercept)
        case Sum(terms):
            return Sum(tuple((weight, mirrored(term)) for weight, term in terms))
        case Max(terms):
            return Max(tuple(map(mirrored, terms)))
        case _:
            return loss._replace(inner=mirrored(loss.inner))


def _refuse(expr: Expr, sign: int) -> NoReturn:
    shape = "convex" if sign > 0 else "concave (it enters with a minus sign)"
    raise InputError(f"the loss is not shown convex: no rule makes {excerpt(expr.text)} {shape}")


def _affine(expr: Expr, values: Values, sign: int) -> Affine:
    at_zero, at_one = (sign * evaluate(expr, {**values, "z": z}) for z in (ZERO, ONE))
    return Affine(at_one - at_zero if "z" in expr.names() else ZERO, at_zero)


def _scaled(expr: Expr, values: Values, sign: int) -> Convex:
    varying = [arg for arg in expr.args if "z" in arg.names()]
    constants = tuple(arg for arg in expr.args if "z" not in arg.names())
    weight = sign * evaluate(expr._replace(args=constants), values)
    side = 1 if weight >= 0 else -1
    if len(varying) == 1:
        return Sum(((side * weight, convex(varying[0], values, side)),))
    if side < 0 or len({"".join(arg.text.split()) for arg in varying}) > 1:
        _refuse(expr, sign)
    return Sum(((weight, _power(varying[0], len(varying), values, expr)),))


def _power(base: Expr, exponent: int, values: Values, whole: Expr) -> Power:
    within("degree", exponent)
    inner = convex(base, values)
    if not (_nonnegative(inner) or (isinstance(inner, Affine) and exponent % 2 == 0)):
        _refuse(whole, 1)
    return Power(inner, exponent)


def _magnitude(expr: Expr, values: Values, whole: Expr) -> Convex:
    inner = convex(expr, values)
    if isinstance(inner, Affine):
        return Max((inner, Affine(-inner.slope, -inner.intercept)))
    return inner if _nonnegative(inner) else _refuse(whole, 1)


def _nonnegative(loss: Convex) -> bool:
    match loss:
        case Affine(slope, intercept):
            return slope == 0 and intercept >= 0
        case Sum(terms):
            return all(_nonnegative(term) for _, term in terms)
        case Max((Affine() as a, Affine() as b)) if a.slope == -b.slope:
            return a.intercept + b.intercept >= 0 or _nonnegative(a) or _nonnegative(b)
        case Max(terms):
            return any(map(_nonnegative, terms))
        case _:
            return True
