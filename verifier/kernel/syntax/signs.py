"""The sign that a function's value has, given the signs of its arguments."""

from collections.abc import Callable

from .evaluation import softplus_argument
from .operators import operator
from .trees import Expr


def keeps_sign(call: Expr, sign: int, argument_keeps: Callable[[int], bool]) -> bool:
    """Whether sign * call is never negative. `argument_keeps(k)` says the same of argument k."""
    if call.op in ("max", "min"):
        enough = any if (call.op == "max") == (sign > 0) else all
        return enough(map(argument_keeps, range(len(call.args))))
    if call.op == "power" and call.value.p % 2:
        return sign > 0 and argument_keeps(0)
    is_softplus = call.op == "log" and bool(softplus_argument(call))
    return sign > 0 and (operator(call.op).is_nonnegative or is_softplus)
