"""A certified number: exact, or between two exact ends."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from verifier.inputs.formulas import as_rational
from verifier.kernel import Enclosure, Number, rational
from verifier.printing import latex
from verifier.printing.numbers import (
    as_fraction,
    decimal,
    enclosure_text,
    exact,
    fraction_ends,
    pinned_decimal,
)

_FLOAT_DIGITS = 15


class UndecidedError(ArithmeticError):
    """What was certified does not settle this question."""


@dataclass(frozen=True, eq=False, repr=False)
class Quantity:
    """Comparing one raises UndecidedError unless the enclosure settles the answer."""

    lower: Fraction
    upper: Fraction
    _is_settled: bool = field(default=True, kw_only=True)  # as tight as was asked for

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    @property
    def exact(self) -> Fraction:
        if not self.is_exact:
            raise UndecidedError(f"only an enclosure is known: {self}")
        return self.lower

    def to_json(self) -> dict[str, str]:
        return {"lower": exact(self.lower), "upper": exact(self.upper)}

    def __float__(self) -> float:
        if not self._is_settled and pinned_decimal(self.lower, self.upper) is None:
            raise UndecidedError(f"only an enclosure is known, too wide for one float: {self}")
        return float(self._middle)

    def __format__(self, spec: str) -> str:
        """As one number only if the enclosure settles every digit that the format shows."""
        if not spec:
            return str(self)
        lower, upper, middle = (_formatted(x, spec) for x in (self.lower, self.upper, self._middle))
        unit = max(Fraction(1), abs(self.upper)) / Fraction(10) ** _digits_in(middle)
        return middle if lower == upper or 10 * (self.upper - self.lower) < unit else str(self)

    def _sympy_(self) -> object:
        """Otherwise sympy would compare its own numbers with this one's float."""
        import sympy

        if not self.is_exact:
            raise sympy.SympifyError(self)
        return sympy.Rational(self.lower.numerator, self.lower.denominator)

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
        return enclosure_text(self.lower, self.upper)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def latex(self) -> str:
        return latex.enclosure(self.lower, self.upper)

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    @property
    def _middle(self) -> Fraction:
        return (self.lower + self.upper) / 2

    def _has_sign(self, other: object, wanted: set[int]) -> bool:
        if not isinstance(other, Quantity):
            other = Quantity(*[as_fraction(as_rational(other, "the other side"))] * 2)
        least, most = self.lower - other.upper, self.upper - other.lower
        possible = set(range((least > 0) - (least < 0), (most > 0) - (most < 0) + 1))
        if possible <= wanted or possible.isdisjoint(wanted):
            return possible <= wanted
        raise UndecidedError(f"the enclosure {self} does not settle a comparison with {other}")


def _digits_in(text: str) -> int:
    return sum(map(str.isdigit, text.lower().partition("e")[0]))


def _formatted(x: Fraction, spec: str) -> str:
    """As its float would be, unless that shows more digits than a float has."""
    text, asked = format(float(x), spec), re.search(r"\.(\d+)", spec)
    digits = max(_digits_in(text), int(asked[1]) if asked else 0)
    return text if digits <= _FLOAT_DIGITS else format(Decimal(decimal(x, 2 * digits + 20)), spec)


def quantity(found: Number) -> Quantity:
    return Quantity(*fraction_ends(found))


@lru_cache
def _ten_to(power: int) -> fmpq:
    return fmpq(10) ** power


def rounded_outwards(found: Number, digits: int) -> Number:
    """The long ends of an enclosure are rounded a few places past these digits.

    The spare unit lets a later FLINT, whose balls may differ in the last bits, accept them too.
    """
    if not isinstance(found, Enclosure) or found.lower == found.upper:
        return found
    lower, upper = rational(found.lower), rational(found.upper)
    size = max(-lower, upper)
    power = len(str(size.p)) - len(str(size.q))
    unit = _ten_to(min(0, power - (size < _ten_to(power))) - digits - 3)
    low, high = (x.p * unit.q // x.q for x in (lower, upper))
    return Enclosure(lower and (low - 1) * unit, upper and (high + 2) * unit)
