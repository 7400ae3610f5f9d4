"""Formulas built with Python's operators, and Python numbers as exact text."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias, Union

from flint import fmpq

from verifier.kernel.evaluation import read
from verifier.kernel.formula import NAME, parse
from verifier.kernel.refusals import InputError, excerpt, expect

Value: TypeAlias = Union[str, int, float, Fraction, Decimal, "Formula"]
_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
_BINDING = {
    "sum": _SUM,
    "product": _PRODUCT,
    "negative": _SIGNED,
    "inverse": _POWER,
    "power": _POWER,
}


class Formula:
    """A formula as it was written. Nothing cancels, so M/M still has no value at M = 0."""

    def __init__(self, text: str):
        self.text = text
        self.tree = parse(text)

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        """Bracketed where needed, so that f"2*{formula}" means what it appears to."""
        return _operand(self, _ATOM)

    def __add__(self, other: Value) -> "Formula":
        return _joined(self, " + ", other, _SUM)

    def __radd__(self, other: Value) -> "Formula":
        return _joined(other, " + ", self, _SUM)

    def __sub__(self, other: Value) -> "Formula":
        return _joined(self, " - ", other, _SUM)

    def __rsub__(self, other: Value) -> "Formula":
        return _joined(other, " - ", self, _SUM)

    def __mul__(self, other: Value) -> "Formula":
        return _joined(self, "*", other, _PRODUCT)

    def __rmul__(self, other: Value) -> "Formula":
        return _joined(other, "*", self, _PRODUCT)

    def __truediv__(self, other: Value) -> "Formula":
        return _joined(self, "/", other, _PRODUCT)

    def __rtruediv__(self, other: Value) -> "Formula":
        return _joined(other, "/", self, _PRODUCT)

    def __pow__(self, exponent: int) -> "Formula":
        return Formula(f"{_operand(self, _ATOM)}^{exponent}")

    def __neg__(self) -> "Formula":
        return Formula(f"-{_operand(self, _POWER)}")

    def __pos__(self) -> "Formula":
        return self


def formula(value: Value) -> Formula:
    """Text or a number as a formula, to which Python's operators then apply."""
    return Formula(as_text(value))


def parameters(names: str) -> tuple[Formula, ...]:
    """One formula for each of the names, which spaces or commas separate."""
    listed = names.replace(",", " ").split()
    for name in listed:
        expect(bool(NAME.fullmatch(name)), f"{excerpt(name)} is not a name in ASCII letters")
    return tuple(map(Formula, listed))


def as_text(value: object) -> str:
    """Exactly this value, in the formula language. A float is its binary value."""
    if isinstance(value, str | Formula | fmpq):
        return str(value).strip()
    if isinstance(value, numbers.Rational):
        return str(fmpq(int(value.numerator), int(value.denominator)))
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return str(fmpq(*value.as_integer_ratio()))  # type: ignore[attr-defined]
    raise InputError(f"{excerpt(value)} is neither a finite number nor a formula")


def as_rational(value: object, name: str) -> fmpq:
    text = as_text(value)
    rational = not parse(text).names() and isinstance(number := read(text, {}), fmpq)
    expect(rational, f"{name} is {excerpt(text)}, which is not a rational number")
    return number


def as_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _operand(value: Value, least: int) -> str:
    text = as_text(value)
    return text if _BINDING.get(parse(text).op, _ATOM) >= least else f"({text})"


def _joined(left: Value, operator: str, right: Value, binding: int) -> Formula:
    return Formula(f"{_operand(left, binding)}{operator}{_operand(right, binding + 1)}")
