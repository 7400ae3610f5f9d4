"""The functions of the formula language, with what the rules may assume of each."""

from enum import IntEnum
from typing import NamedTuple


class Convexity(IntEnum):
    """Its value is the side on which a bound on the function is useful: 1 above, and -1 below."""

    CONVEX, NEITHER, CONCAVE = 1, 0, -1


class Operator(NamedTuple):
    """`arity` is None for any number of arguments.

    `nonnegative_arguments` must be at least 0 for it to have a value in a program, and
    `positive_argument` may have to be above 0.
    """

    arity: int | None
    curvature: Convexity
    is_nonnegative: bool = False
    nonnegative_arguments: tuple[int, ...] = ()
    positive_argument: int | None = None


# Those that are written as calls.
FUNCTIONS = {
    "max": Operator(None, Convexity.CONVEX),
    "min": Operator(None, Convexity.CONCAVE),
    "abs": Operator(1, Convexity.CONVEX, True),
    "exp": Operator(1, Convexity.CONVEX, True),
    "log": Operator(1, Convexity.CONCAVE, False, (0,), 0),
    "phi": Operator(1, Convexity.NEITHER),
    "huber": Operator(2, Convexity.CONVEX, True),
    "sqrt": Operator(1, Convexity.CONCAVE, True, (0,)),
    "norm2": Operator(None, Convexity.CONVEX, True),
    "logsumexp": Operator(None, Convexity.CONVEX),
    "sum_largest": Operator(None, Convexity.CONVEX),
    "entr": Operator(1, Convexity.CONCAVE, False, (0,)),
    "rel_entr": Operator(2, Convexity.CONVEX, False, (0, 1), 1),
    "quad_over_lin": Operator(2, Convexity.CONVEX, True, (1,), 1),
}
# A program takes an odd power only of what is not negative, and divides only by what is positive.
OPERATORS = FUNCTIONS | {
    "power": Operator(1, Convexity.CONVEX, True),
    "inverse": Operator(1, Convexity.CONVEX, True, (0,), 0),
}
_NOTHING_KNOWN = Operator(None, Convexity.NEITHER)


def operator(op: str) -> Operator:
    """Of any node of a tree. Nothing is assumed of one that is not listed, such as a sum."""
    return OPERATORS.get(op, _NOTHING_KNOWN)
