"""FLINT's balls, to and from exact numbers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, ctx, fmpq, fmpz

from verifier.kernel.limits import within_digits
from verifier.kernel.refusals import require

from .numbers import Enclosure, Number, Vector, between, is_uniform, rational

_PRECISION_LOCK = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for the whole process, so threads take turns with it."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def to_ball(x: Number) -> arb:
    if isinstance(x, fmpq):
        return arb(x)
    if isinstance(x, Enclosure):
        return to_ball(x.lower).union(to_ball(x.upper))
    return arb(rational(x))


def to_balls(numbers: Vector) -> list[arb]:
    if is_uniform(numbers):
        return [to_ball(numbers[0])] * len(numbers)
    return list(map(to_ball, numbers))


def from_ball(ball: arb) -> Number:
    """Rational ends around a ball, on a grid so that a tiny ball gives no enormous fraction."""
    require(ball.is_finite(), "ball arithmetic gave no finite enclosure")
    within_digits(int(abs(ball).upper().man_exp()[1]))
    grid = fmpz(2) ** (2 * ctx.prec)
    lower, upper = (ball * grid).lower().floor(), (ball * grid).upper().ceil()
    return between(lower.fmpq() / grid, upper.fmpq() / grid)
