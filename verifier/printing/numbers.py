"""Exact numbers and enclosures as text. An enclosure is only ever rounded outwards."""

import numbers
from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq, fmpz

from verifier.kernel import Number, ends, rational

_LONGEST_FRACTION = 48
_LONG = 256  # bits
_NARROW = Fraction(1, 10**6)
Rounding: TypeAlias = Callable[[Fraction], int]


@numbers.Rational.register
class _Reduced(NamedTuple):
    """Fraction takes these as they are, where it would spend long on reducing two integers."""

    numerator: int
    denominator: int


def as_fraction(number: Number) -> Fraction:
    exact = rational(number)
    if exact.height_bits() < _LONG:
        return Fraction(int(exact.p), int(exact.q))
    return Fraction(cast(numbers.Rational, _Reduced(int(exact.p), int(exact.q))))


def as_fmpq(number: Fraction) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def fraction_ends(number: Number) -> tuple[Fraction, Fraction]:
    lower, upper = ends(number)
    first = as_fraction(lower)
    return first, first if upper is lower else as_fraction(upper)


def exact(number: Fraction) -> str:
    """Python's own str refuses integers of more than 4,300 digits."""
    return str(as_fmpq(number))


def magnitude(number: Fraction) -> int:
    """floor(log10 |number|), of a number that is not zero."""
    size = len(str(fmpz(abs(number.numerator)))) - len(str(fmpz(number.denominator)))
    return size - (abs(number) < Fraction(10) ** size)


def decimal(number: Fraction, digits: int = 12, rounding: Rounding = round) -> str:
    """Rounded to this many significant digits, at any size."""
    if not number:
        return "0"
    power = magnitude(number)
    figures = str(fmpz(abs(rounding(number / Fraction(10) ** (power - digits + 1)))))
    power, figures = power + len(figures) - digits, figures.rstrip("0")
    if not -5 <= power < max(digits, 6):
        text = f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{power}"
    elif power < 0:
        text = "0." + "0" * (-power - 1) + figures
    else:
        text = f"{figures[: power + 1].ljust(power + 1, '0')}.{figures[power + 1 :]}".rstrip(".")
    return ("-" if number < 0 else "") + text


def is_short(number: Fraction) -> bool:
    return len(exact(number)) <= _LONGEST_FRACTION


def pinned_decimal(
    lower: Fraction, upper: Fraction, digits: int = 12, least: int = 3
) -> str | None:
    """A decimal of `least` to `digits` digits, within one unit of its last place of both ends.

    None if the enclosure is too wide for one. Only a negligible enclosure around zero gives 0.
    """
    middle = (lower + upper) / 2
    if lower <= 0 <= upper:
        return "0" if upper - lower < Fraction(1, 10**digits) else None
    known = digits if lower == upper else magnitude(middle) - magnitude(upper - lower)
    return decimal(middle, min(digits, known)) if known >= least else None


def centre_and_radius(lower: Fraction, upper: Fraction) -> tuple[str, str] | None:
    """Of a narrow enclosure. The radius also covers the rounding of the centre."""
    if upper - lower >= _NARROW:
        return None
    middle, place = (lower + upper) / 2, magnitude(upper - lower) + 1
    digits = magnitude(middle) - place + 1 if middle else 0
    unit = Fraction(10) ** place
    return decimal(middle, digits) if digits > 0 else decimal(
        round(middle / unit) * unit
    ), f"1e{place}"


def outwards(lower: Fraction, upper: Fraction, digits: int = 12) -> tuple[str, str]:
    return (
        exact(lower) if len(exact(lower)) <= 4 * digits else decimal(lower, digits, floor),
        exact(upper) if len(exact(upper)) <= 4 * digits else decimal(upper, digits, ceil),
    )


def enclosure_text(lower: Fraction, upper: Fraction) -> str:
    if lower == upper:
        return exact(lower) if is_short(lower) else f"about {decimal(lower)} (known exactly)"
    narrow = centre_and_radius(lower, upper)
    return " +/- ".join(narrow) if narrow else " to ".join(outwards(lower, upper))
