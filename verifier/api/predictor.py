"""A linear predictor, with entries of any kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from verifier.kernel import Json

T = TypeVar("T")


@dataclass(frozen=True)
class Predictor(Generic[T]):
    """`w0` is None where there is no bias."""

    w: tuple[T, ...]
    w0: T | None


def predictor_of(entries: Sequence[T], bias: bool) -> Predictor[T] | None:
    if not entries:
        return None
    return Predictor(tuple(entries[: len(entries) - bias]), entries[-1] if bias else None)


def entries_of(predictor: Predictor[T] | None) -> list[T]:
    if predictor is None:
        return []
    return [*predictor.w] if predictor.w0 is None else [*predictor.w, predictor.w0]


def predictor_json(predictor: Predictor[T] | None, show: Callable[[T], object]) -> Json | None:
    if predictor is None:
        return None
    w0 = None if predictor.w0 is None else show(predictor.w0)
    return {"w": list(map(show, predictor.w)), "w0": w0}
