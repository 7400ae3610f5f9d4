"""Sizes past which input is refused, so that no file can hang the checker."""

from flint import fmpq

from .refusals import InputError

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
    "rows": 5_000_000,
    "columns": 1_000,
    "cells": 50_000_000,
    "digits in a table": 1_000_000_000,
    "precision": 32_768,
    "bisections": 50_000,
    "certificate size": 1_000_000_000,
}


def within(limit: str, size: int) -> None:
    if size > LIMITS[limit]:
        raise InputError(f"the limit on {limit} is {LIMITS[limit]:,}, and this input is past it")


def within_digits(bits: int) -> None:
    within("digits", bits * 30103 // 100000)


def within_total(count: int, number: object) -> None:
    """For this many numbers of that size."""
    if isinstance(number, fmpq):
        within("digits in a table", count * number.height_bits() * 30103 // 100000)
