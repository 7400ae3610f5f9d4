"""Numbers whose comparisons are true, false, or raise `Unsettled`: never a guess.

The rules are written once, with Python's operators. They run on rationals, on enclosures and on
rational functions of parameters (`signs.py`).
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from .formula import RELATIONS
from .limits import within_digits
from .refusals import Unsettled, excerpt, require

Number: TypeAlias = Any
ZERO, ONE = fmpq(0), fmpq(1)


def signs_of(x: Number) -> frozenset[int]:
    """Every sign that x may have."""
    return x.signs() if isinstance(x, Uncertain) else frozenset({(x > 0) - (x < 0)})


def satisfies(x: Number, relation: str) -> bool:
    """Whether `x relation 0`."""
    possible, wanted = signs_of(x), RELATIONS[relation]
    if possible <= wanted or possible.isdisjoint(wanted):
        return possible <= wanted
    raise Unsettled(f"nothing shows whether {excerpt(x)} {relation} 0", x, wanted)


def dot(left: Iterable[Number], right: Iterable[Number]) -> Number:
    return sum((a * b for a, b in zip(left, right, strict=True)), ZERO)


def _comparison(relation: str) -> Any:
    return lambda self, other: satisfies(self - other, relation)


class Uncertain:
    """The operators that follow from +, *, `reciprocal` and `signs`."""

    __lt__, __le__, __eq__, __ne__, __ge__, __gt__ = map(_comparison, RELATIONS)

    def signs(self) -> frozenset[int]:
        raise NotImplementedError

    def __neg__(self: Number) -> Number:
        return self * -ONE

    def __sub__(self: Number, other: Number) -> Number:
        return self + -other

    def __rsub__(self: Number, other: Number) -> Number:
        return -self + other

    def __truediv__(self: Number, other: Number) -> Number:
        return self * (ONE / other)

    def __rtruediv__(self: Number, other: Number) -> Number:
        require(self != 0, "division by zero")
        return self.reciprocal() * other


class Enclosure(Uncertain):
    """Some number between two exact ends."""

    def __init__(self, lower: Number, upper: Number):
        self.lower, self.upper = lower, upper

    def __str__(self) -> str:
        return f"[{self.lower}, {self.upper}]"

    def signs(self) -> frozenset[int]:
        return frozenset(range(min(signs_of(self.lower)), max(signs_of(self.upper)) + 1))

    def __add__(self, other: Number) -> Number:
        lower, upper = ends(other)
        return between(self.lower + lower, self.upper + upper)

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, Enclosure):
            return between(*(self.lower * other, self.upper * other)[:: 1 if other >= 0 else -1])
        products = [a * b for a in ends(self) for b in ends(other)]
        return between(min(products), max(products))

    __radd__, __rmul__ = __add__, __mul__

    def reciprocal(self) -> Number:
        return between(ONE / self.upper, ONE / self.lower)


def between(lower: Number, upper: Number) -> Number:
    """An enclosure, or the number itself where the ends are known to agree."""
    signs = signs_of(upper - lower)
    require(signs != {-1}, "an enclosure is empty")
    return lower if signs == {0} else Enclosure(lower, upper)


def ends(x: Number) -> tuple[Number, Number]:
    return (x.lower, x.upper) if isinstance(x, Enclosure) else (x, x)


def to_ball(x: Number) -> arb:
    if isinstance(x, Enclosure):
        return to_ball(x.lower).union(to_ball(x.upper))
    require(not isinstance(x, Uncertain), "ball arithmetic needs a value for every parameter")
    return arb(x)


def from_ball(ball: arb) -> Number:
    """Rational ends around a ball, on a grid so that a tiny ball gives no enormous fraction."""
    require(ball.is_finite(), "ball arithmetic gave no finite enclosure")
    within_digits(abs(ball).upper().man_exp()[1])
    grid = fmpz(2) ** (2 * ctx.prec)
    lower, upper = (ball * grid).lower().floor(), (ball * grid).upper().ceil()
    return between(fmpq(lower.unique_fmpz(), grid), fmpq(upper.unique_fmpz(), grid))
