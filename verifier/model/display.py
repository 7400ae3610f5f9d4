"""Exact numbers and users' text, in forms that fit a terminal or a page."""

from fractions import Fraction

from flint import fmpq, fmpz

_LONGEST_FRACTION = 48


def exact(number: Fraction) -> str:
    """Python's own str refuses integers of more than 4,300 digits."""
    return str(fmpq(number.numerator, number.denominator))


def magnitude(number: Fraction) -> int:
    """floor(log10 |number|), of a number that is not zero."""
    size = len(str(fmpz(abs(number.numerator)))) - len(str(fmpz(number.denominator)))
    return size - (abs(number) < Fraction(10) ** size)


def decimal(number: Fraction, digits: int = 12) -> str:
    """Rounded to this many significant digits, at any size."""
    if not number:
        return "0"
    power = magnitude(number)
    figures = str(fmpz(round(abs(number) / Fraction(10) ** (power - digits + 1))))
    power, figures = power + len(figures) - digits, figures.rstrip("0")
    if not -5 <= power < digits:
        text = f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{power}"
    elif power < 0:
        text = "0." + "0" * (-power - 1) + figures
    else:
        text = f"{figures[: power + 1].ljust(power + 1, '0')}.{figures[power + 1 :]}".rstrip(".")
    return "-" * (number < 0) + text


def is_short(number: Fraction) -> bool:
    return len(exact(number)) <= _LONGEST_FRACTION


def inert(text: object) -> str:
    """Text in which no character can move the cursor or restyle a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))
