"""What a float means.

A float that is the nearest to a decimal of at most 9 significant digits, or to a fraction of at
most 6 digits in all, was typed, and is that number. Any other was computed, and is its binary
value. No float is the nearest to two such numbers, since they differ in the 14th digit or sooner.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

from verifier.kernel import InputError, excerpt, expect, timed

Reading: TypeAlias = Literal["typed", "binary"]
_Floats: TypeAlias = NDArray[np.float64]
_Integers: TypeAlias = NDArray[np.int64]
_DECIMAL_DIGITS, _FRACTION_DIGITS = 9, 6
_TENS = np.array([float(10**k) for k in range(23)])  # those that floats hold exactly
_WHOLE_TENS = 10 ** np.arange(19, dtype=np.int64)
_BUCKETS = 2**20  # so many that no two fractions with a denominator below 1,000 share one
_STRIP = 2**15  # floats that stay in the processor's cache
_reading: ContextVar[Reading] = ContextVar("reading", default="typed")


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


@contextmanager
def reading_floats(floats: Reading) -> Iterator[None]:
    """With "binary", no float counts as typed."""
    expect(floats in ("typed", "binary"), 'floats is {}, not "typed" or "binary"', floats)
    token = _reading.set(floats)
    try:
        yield
    finally:
        _reading.reset(token)


def present_reading() -> Reading:
    return _reading.get()


def typed_among(floats: _Floats) -> Typed:
    """Of finite floats, in one dimension."""
    starts = range(0, len(floats) if _reading.get() == "typed" else 0, _STRIP)
    found = [_typed_in_a_strip(floats[k : k + _STRIP], k) for k in starts]
    columns = zip(*found, strict=True) if found else [[np.zeros(0, np.int64)]] * 4
    return Typed(*map(np.concatenate, columns))


def rationals_of(values: ArrayLike) -> list[fmpq]:
    """What each entry of an array of floats or integers means, in numpy's order."""
    entries = np.ravel(values)
    if entries.dtype.kind in "biu":
        return list(map(fmpq, map(int, entries.tolist())))
    is_real = entries.dtype.kind == "f" and np.isfinite(entries).all()
    if not is_real:
        culprit = next((x for x in entries.tolist() if not _is_finite_float(x)), entries)
        raise InputError(f"the model holds {excerpt(culprit)}, which is no finite real number")
    if len(entries) == 1:
        return [rational_of(float(entries[0]))]
    distinct, which = np.unique(entries.astype(np.float64), return_inverse=True)
    return list(map(_rationals(distinct).__getitem__, which.tolist()))


def rational_of(x: float) -> fmpq:
    """Of one finite float."""
    return fmpq(int(x)) if x.is_integer() and abs(x) < 2**53 else _remembered(x, _reading.get())


def holds_computed(values: ArrayLike) -> bool:
    """Whether some finite entry is a float that was not typed. A whole number was never rounded."""
    entries = np.ravel(values)
    if entries.dtype.kind != "f":
        return False
    entries = entries[np.isfinite(entries)].astype(np.float64)
    entries = entries[(entries != np.rint(entries)) | (np.abs(entries) >= 2**53)]
    return len(entries) > len(typed_among(entries).places)


@lru_cache(maxsize=4096)
def _remembered(x: float, reading: Reading) -> fmpq:
    return _rationals(np.array([x]))[0]


def _rationals(floats: _Floats) -> list[fmpq]:
    typed = typed_among(floats)
    meant = dict(zip(typed.places.tolist(), typed.rationals(), strict=True))
    listed = timed(enumerate(floats.tolist()))
    return [meant[k] if k in meant else fmpq(*x.as_integer_ratio()) for k, x in listed]


def _is_finite_float(x: object) -> bool:
    return isinstance(x, float) and bool(np.isfinite(x))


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
    exponents -= _DECIMAL_DIGITS - 1
    scales = _TENS[np.clip(-exponents, 0, len(_TENS) - 1)]
    digits = np.rint(sizes * scales)
    is_decimal = digits / scales == sizes
    for k in np.flatnonzero((exponents > 0) | (exponents <= -len(_TENS))).tolist():
        text = f"{sizes[k]:.{_DECIMAL_DIGITS - 1}e}"
        figures, _, power = text.replace(".", "").partition("e")
        digits[k], exponents[k] = int(figures), int(power) - _DECIMAL_DIGITS + 1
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
