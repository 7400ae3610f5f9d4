"""The value of a formula, in whichever numbers its names are given."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import TypeAlias, cast

from flint import fmpq

from verifier.kernel.arithmetic.balls import from_ball, to_ball, working_precision
from verifier.kernel.arithmetic.numbers import (
    ONE,
    ZERO,
    Enclosure,
    Number,
    Unsettled,
    between,
    ends,
    satisfies,
)
from verifier.kernel.limits import within_digits
from verifier.kernel.refusals import InputError, Rejected, Undefined, excerpt, require

from ..arithmetic.numbers import total
from ..limits import LIMITS
from ..refusals import expect
from .trees import All, Expr

Values: TypeAlias = Mapping[str, Number | Expr]
LOSS = "phi()"  # the key of the loss's tree in Values; no parameter can have this name
_CONSTANT_PRECISION = 1024
_ABOVE_LOG_2 = fmpq(7, 10)


def evaluate(expr: Expr, values: Values) -> Number:
    if expr.op == "log" and (inner := softplus_argument(expr)):
        return _softplus(evaluate(inner, values))
    args = [evaluate(arg, values) for arg in expr.args]
    match expr.op:
        case "number":
            return expr.value
        case "name":
            value = values.get(expr.token)
            if value is None or isinstance(value, Expr):
                raise InputError(f"the parameter {excerpt(expr.token)} has no value")
            return value
        case "sum":
            return reduce(lambda a, b: _bounded(a + b), args)
        case "product":
            return _product(args)
        case "power":
            return _product(args * int(expr.value))
        case "negative":
            return -args[0]
        case "inverse":
            if args[0] == 0:
                raise Undefined(f"the denominator {excerpt(expr.args[0].text)} is zero")
            return ONE / args[0]
        case "max":
            return _greatest(args)
        case "min":
            return -_greatest([-arg for arg in args])
        case "abs":
            return _greatest([args[0], -args[0]])
        case "huber":
            excess = _greatest([ZERO, args[0] - args[1], -args[0] - args[1]])
            return _product([args[0]] * 2) - _product([excess] * 2)
        case "phi":
            if not isinstance(loss := values.get(LOSS), Expr):
                raise InputError("phi(...) has no value until a loss is named")
            return evaluate(loss, {"z": args[0]})
        case "exp" | "log":
            return _transcendental(expr.op, args[0])
        case "sqrt":
            return _root(args[0])
        case "norm2":
            return _root(total(_product([_greatest([x, -x])] * 2) for x in args))
        case "logsumexp":
            top = _greatest(args)
            return top + logarithm(total(_transcendental("exp", x - top) for x in args))
        case "sum_largest":
            return total(sorted(args[1:], reverse=True)[: count_of_largest(expr)])
        case "entr":
            return -_relative_entropy(args[0], ONE)
        case "rel_entr":
            return _relative_entropy(*args)
        case "quad_over_lin":
            if args[1] < 0 or (args[1] == 0 and args[0] != 0):
                raise Undefined(f"the denominator {excerpt(expr.args[1].text)} is not positive")
            return ZERO if args[1] == 0 else _product([args[0], args[0], ONE / args[1]])
    raise Rejected(f"{excerpt(expr.op)} is no operation")


def exact_value(expr: Expr, values: Values) -> Number:
    value = expr.value if expr.op == "number" else evaluate(expr, values)
    require(not isinstance(value, Enclosure), "{} is not an exact number", expr.text)
    return value


def holds(proposition: All, values: Values) -> bool:
    """One false comparison decides, even where another is unsettled or has no value."""
    doubts: list[Exception] = []
    for left, relation, right in proposition.parts:
        try:
            if not satisfies(evaluate(left, values) - evaluate(right, values), relation):
                return False
        except (Unsettled, Undefined) as doubt:
            doubts.append(doubt)
    if doubts:
        raise min(doubts, key=lambda doubt: isinstance(doubt, Undefined))
    return True


def softplus_argument(expr: Expr) -> Expr | None:
    """f, where expr is log(1 + exp(f))."""
    terms = sorted(expr.args[0].args, key=lambda term: term.op)
    shape = [expr.op, expr.args[0].op, *(term.op for term in terms)]
    matches = shape == ["log", "sum", "exp", "number"] and terms[1].value == 1
    return terms[0].args[0] if matches else None


def count_of_largest(expr: Expr) -> int:
    """k, of sum_largest(k, ...)."""
    k = expr.args[0].value
    is_count = expr.args[0].op == "number" and k.q == 1 and 0 < k < len(expr.args)
    expect(is_count, "{} does not begin with a count of its further arguments", expr.text)
    return int(k)


def logarithm(x: Number) -> Number:
    """With as many more bits as x has, since a point may be that close to a boundary."""
    bits = x.height_bits() if isinstance(x, fmpq) else 0
    return _transcendental("log", x, min(LIMITS["precision"], max(_CONSTANT_PRECISION, bits + 64)))


def _relative_entropy(x: Number, y: Number) -> Number:
    if x < 0 or y < 0 or (y == 0 and x != 0):
        raise Undefined("the entropy of a number outside its domain")
    return ZERO if x == 0 else x * logarithm(x / y)


def _root(x: Number) -> Number:
    if x < 0:
        raise Undefined("the square root of a negative number")
    if isinstance(x, fmpq) and (x.p * x.q).is_square():
        return x.sqrt()
    expect(_is_constant(x), "sqrt(...) of a parameter is not a rational expression")
    with working_precision(_CONSTANT_PRECISION):
        lower, upper = (from_ball(to_ball(end).sqrt()) for end in ends(x))
    return between(ends(lower)[0], ends(upper)[1])


def _bounded(x: Number) -> Number:
    for end in ends(x):
        if isinstance(end, fmpq):
            within_digits(end.height_bits())
    return x


def _product(factors: Iterable[Number]) -> Number:
    return reduce(lambda a, b: _bounded(a * b), factors, cast(Number, ONE))


def _greatest(args: list[Number]) -> Number:
    if not any(isinstance(arg, Enclosure) for arg in args):
        return max(args)
    lowers, uppers = zip(*map(ends, args), strict=True)
    return between(max(lowers), max(uppers))


def _is_constant(x: Number) -> bool:
    return all(isinstance(end, fmpq) for end in ends(x))


def _transcendental(function: str, x: Number, bits: int = _CONSTANT_PRECISION) -> Number:
    if not _is_constant(x):
        raise InputError(f"{function}(...) of a parameter is not a rational expression")
    if function == "log" and x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    with working_precision(bits):
        return from_ball(to_ball(x).exp() if function == "exp" else to_ball(x).log())


def _softplus(x: Number) -> Number:
    """log(1 + exp(x)). For a symbolic x, the lemma `softplus` encloses it."""
    if _is_constant(x):
        return _transcendental("log", 1 + _transcendental("exp", x))
    return _greatest([ZERO, x]) + Enclosure(ZERO, _ABOVE_LOG_2)
