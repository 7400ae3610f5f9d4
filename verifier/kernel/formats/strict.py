"""Strict reading of JSON: each value has its type, and no key is unknown or repeated."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

from flint import fmpq

from verifier.kernel.arithmetic.numbers import Number, rational
from verifier.kernel.limits import timed, within
from verifier.kernel.refusals import InputError, Rejected, excerpt, require
from verifier.kernel.syntax.evaluation import exact_value
from verifier.kernel.syntax.parser import parse, parse_cell, parse_proposition, plain
from verifier.kernel.syntax.trees import All, Expr

T = TypeVar("T")
Json: TypeAlias = dict[str, object]


def load(path: Path) -> object:
    within("certificate size", path.stat().st_size)
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_duplicates)
    except RecursionError:
        raise InputError("the JSON is past the limit on nesting") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def _without_duplicates(pairs: list[tuple[str, object]]) -> Json:
    entries = dict(pairs)
    require(len(entries) == len(pairs), "a JSON key appears twice")
    return entries


def typed(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise Rejected(f"expected a JSON {kind.__name__}, found {excerpt(value)}")
    return value


def keyed(value: object, required: str, optional: str = "") -> Json:
    """An object with the space-separated keys `required`, and perhaps `optional`."""
    entries, needed = typed(value, dict), set(required.split())
    unknown, missing = set(entries) - needed - set(optional.split()), needed - set(entries)
    require(not unknown, "unknown key {}", min(unknown, default=""))
    require(not missing, "missing key {}", min(missing, default=""))
    return entries


def listed(value: object, read: Callable[[object], T]) -> list[T]:
    return list(map(read, timed(typed(value, list))))


def named(value: object, read: Callable[[object], T]) -> dict[str, T]:
    return {typed(name, str): read(entry) for name, entry in typed(value, dict).items()}


def optional(entries: Json, key: str, read: Callable[[object], T]) -> T | None:
    return read(entries[key]) if key in entries else None


def sparse(value: object, read: Callable[[object], T]) -> dict[int, T]:
    """A list of [row, number] pairs."""
    pairs = listed(value, partial(typed, kind=list))
    require(all(len(pair) == 2 for pair in pairs), "expected pairs of a row and a number")
    entries = {typed(i, int): read(x) for i, x in pairs}
    require(len(entries) == len(pairs), "a row is listed twice")
    return entries


def read_formula(value: object) -> Expr:
    return parse_cell(typed(value, str))


def read_tree(value: object) -> Expr:
    return parse(typed(value, str))


def read_rational(value: object) -> fmpq:
    number = plain(typed(value, str))
    return rational(exact_value(read_formula(value), {})) if number is None else number


def read_proposition(value: object) -> All:
    return parse_proposition(typed(value, str))


def read_list(value: object) -> list[Expr]:
    return listed(value, read_formula)


def text_of(number: Expr | Number) -> str:
    return number.text if isinstance(number, Expr) else str(number)


def texts_of(numbers: Iterable[Expr | Number]) -> list[str]:
    return list(map(text_of, numbers))


def pairs_of(entries: Mapping[int, Expr | Number]) -> list[list[object]]:
    return [[i, text_of(x)] for i, x in sorted(entries.items())]


def present(**entries: object) -> Json:
    """Without the entries that are None or empty."""
    return {key: value for key, value in entries.items() if value not in (None, "", [], {})}
