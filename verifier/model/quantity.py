"""A certified number: exact, or between two exact ends."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import Any

from verifier.kernel.numbers import Number, ends

from . import latex
from .display import decimal, exact, is_short, magnitude
from .formulas import as_fraction, as_rational

_NARROW = Fraction(1, 10**6)


class UndecidedError(ArithmeticError):
    """What was certified does not settle this question."""


@dataclass(frozen=True, eq=False, repr=False)
class Quantity:
    """Comparing one raises UndecidedError unless the enclosure settles the answer."""

    lower: Fraction
    upper: Fraction

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    @property
    def exact(self) -> Fraction:
        if not self.is_exact:
            raise UndecidedError(f"only an enclosure is known: {self}")
        return self.lower

    def to_json(self) -> Any:
        return {"lower": exact(self.lower), "upper": exact(self.upper)}

    def __float__(self) -> float:
        return float(self._middle)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __bool__(self) -> bool:
        return self != 0

    def __lt__(self, other: object) -> bool:
        return self._has_sign(other, {-1})

    def __le__(self, other: object) -> bool:
        return self._has_sign(other, {-1, 0})

    def __eq__(self, other: object) -> bool:
        return other is not None and self._has_sign(other, {0})

    def __ge__(self, other: object) -> bool:
        return self._has_sign(other, {0, 1})

    def __gt__(self, other: object) -> bool:
        return self._has_sign(other, {1})

    def __str__(self) -> str:
        if self.is_exact:
            short = is_short(self.lower)
            return exact(self.lower) if short else f"about {decimal(self.lower)} (known exactly)"
        if self._is_narrow:
            return f"{self._centre} +/- {self._radius}"
        return f"{_outwards(self.lower, floor)} to {_outwards(self.upper, ceil)}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def latex(self) -> str:
        if self.is_exact:
            return latex.number(self.lower)
        if self._is_narrow:
            return rf"{latex.scientific(self._centre)} \pm {latex.scientific(self._radius)}"
        return rf"\left[{latex.number(self.lower)}, {latex.number(self.upper)}\right]"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    @property
    def _middle(self) -> Fraction:
        return (self.lower + self.upper) / 2

    @property
    def _is_narrow(self) -> bool:
        return self.upper - self.lower < _NARROW

    @property
    def _place(self) -> int:
        """The power of ten that covers the half-width and the rounding of the centre."""
        return magnitude(self.upper - self.lower) + 1

    @property
    def _centre(self) -> str:
        digits = magnitude(self._middle) - self._place + 1 if self._middle else 0
        if digits > 0:
            return decimal(self._middle, digits)
        unit = Fraction(10) ** self._place
        return decimal(round(self._middle / unit) * unit)

    @property
    def _radius(self) -> str:
        return f"1e{self._place}"

    def _has_sign(self, other: object, wanted: set[int]) -> bool:
        if not isinstance(other, Quantity):
            other = Quantity(*[as_fraction(as_rational(other, "the other side"))] * 2)
        least, most = self.lower - other.upper, self.upper - other.lower
        possible = set(range((least > 0) - (least < 0), (most > 0) - (most < 0) + 1))
        if possible <= wanted or possible.isdisjoint(wanted):
            return possible <= wanted
        raise UndecidedError(f"the enclosure {self} does not settle a comparison with {other}")


def _outwards(end: Fraction, rounding: Callable[[Fraction], int]) -> str:
    if is_short(end):
        return exact(end)
    unit = Fraction(10) ** (magnitude(end) - 11)
    return decimal(rounding(end / unit) * unit)


def quantity(found: Number, digits: int | None = None) -> Quantity | None:
    """With `digits`, the long ends of an enclosure are rounded outwards, a few places further on.

    The spare unit lets a later FLINT, whose balls may differ in the last bits, accept them too.
    """
    if found is None:
        return None
    lower, upper = map(as_fraction, ends(found))
    if digits is None or lower == upper:
        return Quantity(lower, upper)
    unit = Fraction(10) ** (min(0, magnitude(max(-lower, upper))) - digits - 3)
    return Quantity(lower and (lower // unit - 1) * unit, upper and (upper // unit + 2) * unit)
