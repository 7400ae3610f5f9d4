"""Limits on size and on time, so that no input can hang the checker."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from flint import fmpq

from .refusals import OutOfTime, TooLarge

LIMITS = {
    "digits": 200_000,
    "decimal exponent": 10_000,
    "degree": 100,
    "breakpoints": 200,
    "terms": 100_000,
    "nesting": 50,
    "branch depth": 200,
    "formula length": 1_000_000,
    "loss length": 2_000,
    "constraints": 1_000,
    "parameters": 16,
    "unknowns": 60,
    "roots": 6,
    "classes": 100,
    "rows": 5_000_000,
    "columns": 2_000_000,
    "cells": 50_000_000,
    "nonzeros": 10_000_000,
    "variables": 500_000,
    "terms of a program": 5_000_000,
    "entries of a quadratic form": 5_000,
    "dense unknowns": 1_500,
    "order of a matrix": 1_000,
    "unknowns of a path": 4_000,
    "digits in a table": 1_000_000_000,
    "precision": 32_768,
    "bisections": 50_000,
    "problem file size": 500_000_000,
    "certificate size": 1_000_000_000,
}
T = TypeVar("T")
_deadline = ContextVar("deadline", default=math.inf)


def within(limit: str, size: int) -> None:
    if size > LIMITS[limit]:
        raise TooLarge(f"the limit on {limit} is {LIMITS[limit]:,}, and this input is past it")


def within_digits(bits: int) -> None:
    within("digits", bits * 30103 // 100000)


def within_total(count: int, number: object) -> None:
    """For this many numbers of that size."""
    if isinstance(number, fmpq):
        within("digits in a table", count * number.height_bits() * 30103 // 100000)


@contextmanager
def time_limited(seconds: float) -> Iterator[None]:
    """Sets this thread's deadline, in place of any earlier one."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def time_left() -> float:
    """The seconds until the deadline. Long loops call this, since it raises once none are left."""
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise OutOfTime
    return left


def timed(items: Iterable[T]) -> Iterator[T]:
    """The items, with a look at the deadline before each few thousand."""
    remaining = iter(items)
    while time_left() and (batch := list(islice(remaining, 2000))):
        yield from batch
