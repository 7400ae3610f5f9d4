"""Numbers whose comparisons are true, false, or raise `Unsettled`: never a guess.

The rules are written once, with Python's operators. They run on rationals, on enclosures and on
rational functions of parameters (`signs.py`).
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import is_
from typing import TypeAlias, Union, cast

from flint import fmpq

from verifier.kernel.refusals import Rejected, excerpt, require

Number: TypeAlias = Union[fmpq, "Uncertain"]
Operand: TypeAlias = Number | int
Vector: TypeAlias = Sequence[Number]
ZERO, ONE = fmpq(0), fmpq(1)
RELATIONS = {
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    ">=": frozenset({0, 1}),
    ">": frozenset({1}),
}


class Unsettled(Rejected):
    """What is known does not settle whether `number` has one of `signs`."""

    def __init__(self, message: str, number: Number = ZERO, signs: frozenset[int] = frozenset()):
        super().__init__(message)
        self.number, self.signs = number, signs


def signs_of(x: Number) -> frozenset[int]:
    """Every sign that x may have."""
    return x.signs() if isinstance(x, Uncertain) else frozenset({(x > 0) - (x < 0)})


def satisfies(x: Number, relation: str) -> bool:
    """Whether `x relation 0`."""
    possible, wanted = signs_of(x), RELATIONS[relation]
    if possible <= wanted or possible.isdisjoint(wanted):
        return possible <= wanted
    raise Unsettled(f"nothing shows whether {excerpt(x)} {relation} 0", x, wanted)


def total(terms: Iterable[Number]) -> Number:
    return sum(terms, ZERO)


def is_uniform(numbers: Sequence[object]) -> bool:
    """Whether they are one object, as a long table's masses often are. It then needs one look."""
    return bool(numbers) and all(map(is_, numbers, repeat(numbers[0])))


def dot(left: Iterable[Number], right: Iterable[Number]) -> Number:
    return total(a * b for a, b in zip(left, right, strict=True))


def _comparison(relation: str) -> Callable[["Uncertain", object], bool]:
    return lambda self, other: satisfies(self - cast(Number, other), relation)


class Uncertain:
    """The operators that follow from +, *, `reciprocal` and `signs`, which a subclass gives."""

    __lt__, __le__, __eq__, __ne__, __ge__, __gt__ = map(_comparison, RELATIONS)

    def signs(self) -> frozenset[int]:
        raise NotImplementedError

    def reciprocal(self) -> Number:
        raise NotImplementedError

    def __add__(self, other: Operand) -> Number:
        raise NotImplementedError

    def __mul__(self, other: Operand) -> Number:
        raise NotImplementedError

    def __radd__(self, other: Operand) -> Number:
        return self + other

    def __rmul__(self, other: Operand) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -ONE

    def __sub__(self, other: Operand) -> Number:
        return self + -other

    def __rsub__(self, other: Operand) -> Number:
        return -self + other

    def __truediv__(self, other: Operand) -> Number:
        return self * (ONE / other)

    def __rtruediv__(self, other: Operand) -> Number:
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

    def __add__(self, other: Operand) -> Number:
        if not isinstance(other, Enclosure):
            return between(self.lower + other, self.upper + other)
        return between(self.lower + other.lower, self.upper + other.upper)

    def __mul__(self, other: Operand) -> Number:
        if not isinstance(other, Enclosure):
            return between(*(self.lower * other, self.upper * other)[:: 1 if other >= 0 else -1])
        products = [a * b for a in ends(self) for b in ends(other)]
        return between(min(products), max(products))

    def reciprocal(self) -> Number:
        return between(ONE / self.upper, ONE / self.lower)


def between(lower: Number, upper: Number) -> Number:
    """An enclosure, or the number itself where the ends are known to agree."""
    if isinstance(lower, fmpq) and isinstance(upper, fmpq) and lower < upper:
        return Enclosure(lower, upper)  # sooner than a difference, which is reduced
    signs = signs_of(upper - lower)
    require(signs != {-1}, "an enclosure is empty")
    return lower if signs == {0} else Enclosure(lower, upper)


def ends(x: Number) -> tuple[Number, Number]:
    return (x.lower, x.upper) if isinstance(x, Enclosure) else (x, x)


def rational(x: Number) -> fmpq:
    if not isinstance(x, fmpq):
        raise Rejected(f"{excerpt(x)} is not an exact number with a value for every parameter")
    return x
