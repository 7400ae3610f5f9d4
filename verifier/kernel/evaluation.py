"""The value of a formula, in whichever numbers its names are given."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from flint import ctx, fmpq

from .formula import Comparison, Expr, decimal, parse
from .limits import within_digits
from .numbers import ONE, ZERO, Enclosure, Number, between, ends, from_ball, satisfies, to_ball
from .refusals import InputError, Undefined, excerpt, expect

Values: TypeAlias = Mapping[str, Any]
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
            expect(expr.value in values, "the parameter {} has no value", expr.value)
            return values[expr.value]
        case "sum":
            return _total(args)
        case "product":
            return _product(args)
        case "power":
            return _product(args * expr.value)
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
            expect(LOSS in values, "phi(...) has no value until a loss is named")
            return evaluate(values[LOSS], {"z": args[0]})
        case _:
            return _transcendental(expr.op, args[0])


def read(text: str, values: Values) -> Number:
    """The value of one cell."""
    value = plain(text)
    return evaluate(parse(text), values) if value is None else value


def plain(text: str) -> fmpq | None:
    """A decimal or a fraction of two, read without building a tree; None for anything else."""
    if "/" not in text:
        return decimal(text)
    numerator, denominator = map(decimal, text.split("/", 1))
    return numerator / denominator if numerator is not None and denominator else None


def holds(comparison: Comparison, values: Values) -> bool:
    difference = evaluate(comparison.left, values) - evaluate(comparison.right, values)
    return satisfies(difference, comparison.relation)


def softplus_argument(expr: Expr) -> Expr | None:
    """f, where expr is log(1 + exp(f))."""
    terms = sorted(expr.args[0].args, key=lambda term: term.op)
    shape = [expr.op, expr.args[0].op, *(term.op for term in terms)]
    matches = shape == ["log", "sum", "exp", "number"] and terms[1].value == 1
    return terms[0].args[0] if matches else None


def _bounded(x: Number) -> Number:
    for end in ends(x):
        if isinstance(end, fmpq):
            within_digits(end.height_bits())
    return x


def _total(terms: Iterable[Number]) -> Number:
    total = ZERO
    for term in terms:
        total = _bounded(total + term)
    return total


def _product(factors: Iterable[Number]) -> Number:
    product = ONE
    for factor in factors:
        product = _bounded(product * factor)
    return product


def _greatest(args: list[Number]) -> Number:
    if not any(isinstance(arg, Enclosure) for arg in args):
        return max(args)
    lowers, uppers = zip(*map(ends, args), strict=True)
    return between(max(lowers), max(uppers))


def _is_constant(x: Number) -> bool:
    return all(isinstance(end, fmpq) for end in ends(x))


def _transcendental(function: str, x: Number) -> Number:
    if not _is_constant(x):
        raise InputError(f"{function}(...) of a parameter is not a rational expression")
    if function == "log" and x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    with ctx.workprec(_CONSTANT_PRECISION):
        return from_ball(getattr(to_ball(x), function)())


def _softplus(x: Number) -> Number:
    """log(1 + exp(x)). For a symbolic x, it lies within log 2 above max(0, x)."""
    if _is_constant(x):
        return _transcendental("log", 1 + _transcendental("exp", x))
    return _greatest([ZERO, x]) + Enclosure(ZERO, _ABOVE_LOG_2)
