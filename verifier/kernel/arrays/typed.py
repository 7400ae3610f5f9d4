"""What a float means.

A float that is the nearest to a decimal of at most 9 significant digits, or to a fraction of at
most 6 digits in all, was typed, and is that number. Any other was computed, and is its binary
value. No float is the nearest to two such numbers, since they differ in the 14th digit or sooner.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ..limits import timed

_Floats: TypeAlias = NDArray[np.float64]
_Integers: TypeAlias = NDArray[np.int64]
DECIMAL_DIGITS, _FRACTION_DIGITS = 9, 6
_TENS = np.array([float(10**k) for k in range(23)])  # those that floats hold exactly
_WHOLE_TENS = 10 ** np.arange(19, dtype=np.int64)
_BUCKETS = 2**20  # so many that no two fractions with a denominator below 1,000 share one
_STRIP = 2**15  # floats that stay in the processor's cache


class Typed(NamedTuple):
    """The float at each of `places` is numerator / denominator * 10^exponent."""

    places: _Integers
    numerators: _Integers
    denominators: _Integers
    exponents: _Integers

    def reduced_denominators(self) -> _Integers:
        """In lowest terms, or 0 for a number that is too large or too small for a word."""
        is_plain = (self.exponents >= -18) & (self.exponents <= 6)
        whole = self.denominators * _WHOLE_TENS[np.clip(-self.exponents, 0, 18)]
        return np.where(is_plain, whole // np.gcd(self.numerators, whole), 0)

    def rationals(self) -> list[fmpq]:
        parts = zip(*(x.tolist() for x in self[1:]), strict=True)
        return [fmpq(p * 10**e, q) if e >= 0 else fmpq(p, q * 10**-e) for p, q, e in timed(parts)]


def typed_among(floats: _Floats, is_typed: bool) -> Typed:
    """Of finite floats, in one dimension. Without `is_typed`, none counts as typed."""
    starts = range(0, len(floats) if is_typed else 0, _STRIP)
    found = [_typed_in_a_strip(floats[k : k + _STRIP], k) for k in starts]
    columns = zip(*found, strict=True) if found else [[np.zeros(0, np.int64)]] * 4
    return Typed(*map(np.concatenate, columns))


def meant_numbers(floats: _Floats, is_typed: bool) -> list[fmpq]:
    """Of finite floats, in one dimension. Equal ones give the same object."""
    distinct, which = np.unique(floats, return_inverse=True)
    typed = typed_among(distinct, is_typed)
    meant = dict(zip(typed.places.tolist(), typed.rationals(), strict=True))
    listed = timed(enumerate(distinct.tolist()))
    numbers = [meant[k] if k in meant else fmpq(*x.as_integer_ratio()) for k, x in listed]
    return list(map(numbers.__getitem__, which.tolist()))


def _typed_in_a_strip(floats: _Floats, start: int) -> Typed:
    sizes = np.abs(floats)
    with np.errstate(all="ignore"):
        digits, exponents, is_decimal = _decimals(sizes)
        rest = np.flatnonzero(~is_decimal)
        tops, bottoms, is_fraction = _fractions(sizes[rest])
    decimals, fractions = np.flatnonzero(is_decimal), rest[is_fraction]
    places = np.r_[decimals, fractions]
    numerators = np.r_[digits[decimals], tops[is_fraction]] * np.sign(floats[places])
    denominators = np.r_[np.ones(len(decimals)), bottoms[is_fraction]]
    powers = np.r_[exponents[decimals], np.zeros(len(fractions))]
    return Typed(places + start, *(x.astype(np.int64) for x in (numerators, denominators, powers)))


def _decimals(sizes: _Floats) -> tuple[_Floats, _Integers, NDArray[np.bool_]]:
    """A product or a quotient of two exact floats is rounded to the nearest, as a numeral is."""
    exponents = np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(np.int64)
    exponents -= DECIMAL_DIGITS - 1
    scales = _TENS[np.clip(-exponents, 0, len(_TENS) - 1)]
    digits = np.rint(sizes * scales)
    is_decimal = digits / scales == sizes
    for k in np.flatnonzero((exponents > 0) | (exponents <= -len(_TENS))).tolist():
        text = f"{sizes[k]:.{DECIMAL_DIGITS - 1}e}"
        figures, _, power = text.replace(".", "").partition("e")
        digits[k], exponents[k] = int(figures), int(power) - DECIMAL_DIGITS + 1
        is_decimal[k] = float(text) == sizes[k] >= np.finfo(float).smallest_normal
    return digits, exponents, is_decimal


def _fractions(sizes: _Floats) -> tuple[_Floats, _Floats, NDArray[np.bool_]]:
    """The smaller term of such a fraction has at most three digits, so a table can tell it."""
    is_proper = sizes < 1
    ratios = np.minimum(np.where(is_proper, 1 / sizes, sizes), 10.0**_FRACTION_DIGITS)
    smaller = _denominators()[np.rint((ratios - np.floor(ratios)) * _BUCKETS).astype(np.int64)]
    larger = np.rint(ratios * smaller)
    tops, bottoms = np.where(is_proper, smaller, larger), np.where(is_proper, larger, smaller)
    is_fraction = tops / bottoms == sizes
    found = np.flatnonzero(is_fraction)
    lengths = sum(np.searchsorted(_TENS, x[found], "right") for x in (tops, bottoms))
    is_fraction[found] = lengths <= _FRACTION_DIGITS
    return tops, bottoms, is_fraction


@cache
def _denominators() -> NDArray[np.int16]:
    """For each bucket of the unit interval, the least denominator of a fraction in it, or 1."""
    table = np.ones(_BUCKETS + 1, np.int16)
    for q in range(10 ** (_FRACTION_DIGITS // 2) - 1, 1, -1):
        table[np.rint(np.arange(1, q) * (_BUCKETS / q)).astype(np.int64)] = q
    return table
