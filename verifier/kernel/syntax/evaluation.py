"""The value of a formula, in whichever numbers its names are given."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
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

from ..arithmetic.exponentials import NeedsExponential
from ..arithmetic.numbers import Uncertain, Vector, total
from ..arithmetic.radicals import LogSum, NeedsRoot, as_constant, exp_of, log_of, square_root
from ..arithmetic.signs import CELL_ONE, RationalFunction
from ..limits import LIMITS
from ..refusals import NoClosedForm, expect
from .trees import All, AnyOf, Comparison, Expr

Function: TypeAlias = Callable[[Vector], Number]
Values: TypeAlias = Mapping[str, Number | Expr | Function]
LOSS = "phi()"  # the key of the loss's tree in Values; no parameter can have this name
_CONSTANT_PRECISION = 1024
_ABOVE_LOG_2 = fmpq(7, 10)


def evaluate(expr: Expr, values: Values) -> Number:
    if expr.op == "log" and (inner := softplus_argument(expr)):
        return _softplus(evaluate(inner, values), values)
    args = [evaluate(arg, values) for arg in expr.args]
    match expr.op:
        case "number":
            return expr.value
        case "name":
            value = values.get(expr.token)
            if not isinstance(value, fmpq | Uncertain):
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
        case "risk" | "error":
            if not callable(score := values.get(f"{expr.token}()")):
                raise InputError(f"{excerpt(expr.token)}(...) is known only in a claim on a table")
            return score([on_the_cell(x, values) for x in args])
        case "phi" if callable(unknown := values.get(LOSS)):
            return unknown(args)
        case "phi":
            if not isinstance(loss := values.get(LOSS), Expr):
                raise InputError("phi(...) has no value until a loss is named")
            return evaluate(loss, {"z": args[0]})
        case "exp":
            return exponential(on_the_cell(args[0], values))
        case "log":
            return logarithm(on_the_cell(args[0], values))
        case "sqrt":
            return root(on_the_cell(args[0], values))
        case "norm2":
            return root(total(_product([_greatest([x, -x])] * 2) for x in args))
        case "logsumexp" if _takes_exponentials(values):
            growths = (exponential(on_the_cell(x, values)) for x in args)
            return logarithm(on_the_cell(total(growths), values))
        case "logsumexp":
            top = _greatest(args)
            return top + logarithm(total(_transcendental("exp", x - top) for x in args))
        case "sum_largest":
            return total(sorted(args[1:], reverse=True)[: count_of_largest(expr)])
        case "entr":
            return -_relative_entropy(on_the_cell(args[0], values), ONE)
        case "rel_entr":
            return _relative_entropy(on_the_cell(args[0], values), args[1])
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
    return decided(
        proposition,
        lambda c: satisfies(evaluate(c.left, values) - evaluate(c.right, values), c.relation),
    )


def decided(proposition: All | AnyOf | Comparison, test: Callable[[Comparison], bool]) -> bool:
    if isinstance(proposition, Comparison):
        return test(proposition)
    parts = [partial(decided, part, test) for part in proposition.parts]
    return any_is(True, parts) if isinstance(proposition, AnyOf) else not any_is(False, parts)


def any_is(wanted: bool, tests: Iterable[Callable[[], bool]]) -> bool:
    """One that comes out as wanted decides, even where another is unsettled or has no value."""
    doubts: list[Exception] = []
    for test in tests:
        try:
            if test() == wanted:
                return True
        except (Unsettled, NoClosedForm, Undefined) as doubt:
            doubts.append(doubt)
    if doubts:
        raise min(doubts, key=lambda doubt: (isinstance(doubt, Undefined), not _may_pass(doubt)))
    return False


def _may_pass(doubt: Exception) -> bool:
    """Whether a smaller cell, or one with a root or an exponential more, might be free of it."""
    is_open = isinstance(doubt, Unsettled) and bool(doubt.signs)
    return is_open or isinstance(doubt, NeedsRoot | NeedsExponential)


def softplus_argument(expr: Expr) -> Expr | None:
    """f, where expr is log(1 + exp(f))."""
    if expr.op != "log":
        return None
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


def on_the_cell(x: Number, values: Values) -> Number:
    """Where a cell has room for roots, a constant's root and logarithm are exact too."""
    unit = values.get(CELL_ONE)
    return unit * x if isinstance(unit, RationalFunction) and isinstance(x, fmpq) else x


def _takes_exponentials(values: Values) -> bool:
    return (
        isinstance(unit := values.get(CELL_ONE), RationalFunction) and unit.cell.takes_exponentials
    )


def exponential(x: Number) -> Number:
    if isinstance(x, RationalFunction) and x.cell.takes_exponentials:
        return exp_of(x)
    return x.exponential() if isinstance(x, LogSum) else _transcendental("exp", as_constant(x))


def logarithm(x: Number) -> Number:
    """With as many more bits as x has, since a point may be that close to a boundary."""
    if x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    if isinstance(x, RationalFunction):
        return log_of(x)
    bits = x.height_bits() if isinstance(x, fmpq) else 0
    return _transcendental("log", x, min(LIMITS["precision"], max(_CONSTANT_PRECISION, bits + 64)))


def _relative_entropy(x: Number, y: Number) -> Number:
    if x < 0 or y < 0 or (y == 0 and x != 0):
        raise Undefined("the entropy of a number outside its domain")
    return ZERO if x == 0 else x * logarithm(x / y)


def root(x: Number) -> Number:
    if x < 0:
        raise Undefined("the square root of a negative number")
    if isinstance(x, fmpq) and (x.p * x.q).is_square():
        return x.sqrt()
    if isinstance(x, RationalFunction):
        return square_root(x)
    if not _is_constant(x):
        raise NoClosedForm("the square root of this formula has no exact form")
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
        raise NoClosedForm(f"{function}(...) of a parameter is not a rational expression")
    with working_precision(bits):
        return from_ball(to_ball(x).exp() if function == "exp" else to_ball(x).log())


def _softplus(x: Number, values: Values) -> Number:
    """log(1 + exp(x)). On a cell without exponentials, the lemma `softplus` encloses it."""
    if _takes_exponentials(values):
        return logarithm(on_the_cell(1 + exponential(on_the_cell(x, values)), values))
    if _is_constant(x) or isinstance(x, LogSum):
        return logarithm(on_the_cell(1 + exponential(x), values))
    return _greatest([ZERO, x]) + Enclosure(ZERO, _ABOVE_LOG_2)
