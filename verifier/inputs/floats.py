"""Floats from a user, as the numbers that they were typed as or as their binary values."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from verifier.kernel import InputError, excerpt, expect
from verifier.kernel.arrays import meant_numbers, typed_among

Reading: TypeAlias = Literal["typed", "binary"]
_reading: ContextVar[Reading] = ContextVar("reading", default="typed")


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


def is_reading_typed() -> bool:
    return _reading.get() == "typed"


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
    return meant_numbers(entries.astype(np.float64), is_reading_typed())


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
    return len(entries) > len(typed_among(entries, is_reading_typed()).places)


@lru_cache(maxsize=4096)
def _remembered(x: float, reading: Reading) -> fmpq:
    return meant_numbers(np.array([x]), reading == "typed")[0]


def _is_finite_float(x: object) -> bool:
    return isinstance(x, float) and bool(np.isfinite(x))
