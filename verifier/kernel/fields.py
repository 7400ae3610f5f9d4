"""Strict reading of a certificate's JSON: each value has its type, and no key is unknown."""

from typing import Any, TypeAlias, TypeVar

from .evaluation import Values, read
from .numbers import Enclosure, Number
from .refusals import Rejected, excerpt, require

Json: TypeAlias = Any
T = TypeVar("T")


def typed(value: Json, kind: type[T]) -> T:
    if type(value) is not kind:
        raise Rejected(f"expected a JSON {kind.__name__}, found {excerpt(value)}")
    return value


def fields(value: Json, required: str, optional: str = "") -> dict[str, Json]:
    """An object with the space-separated keys `required`, and perhaps `optional`."""
    keys, needed = set(typed(value, dict)), set(required.split())
    unknown = keys - needed - set(optional.split())
    require(not unknown, "unknown key {}", min(unknown, default=""))
    require(needed <= keys, "missing key {}", min(needed - keys, default=""))
    return value


def number(value: Json, values: Values) -> Number:
    result = read(typed(value, str), values)
    require(not isinstance(result, Enclosure), "{} is not an exact number", value)
    return result


def vector(value: Json, length: int, values: Values) -> list[Number]:
    require(len(typed(value, list)) == length, f"expected {length} numbers, found {len(value)}")
    return [number(entry, values) for entry in value]


def index(value: Json, count: int) -> int:
    require(0 <= typed(value, int) < count, "there is no row {}", value)
    return value


def sparse(value: Json, count: int, values: Values) -> dict[int, Number]:
    """A list of [row, number] pairs."""
    pairs = [typed(pair, list) for pair in typed(value, list)]
    require(all(len(pair) == 2 for pair in pairs), "expected pairs of a row and a number")
    entries = {index(i, count): number(x, values) for i, x in pairs}
    require(len(entries) == len(pairs), "a row is listed twice")
    return entries
