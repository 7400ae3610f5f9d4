"""Arrays of numbers to about 31 digits, each the sum of two floats (Dekker, 1971)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from flint import arb

from verifier.kernel import working_precision

from .scaling import Floats

_SPLITTER = 2.0**27 + 1
_STEPS = 1024  # of the table of exp, for each doubling


@dataclass(frozen=True)
class DoubleDouble:
    high: Floats
    low: Floats

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        high = self.high + other.high
        taken = high - self.high
        lost = (self.high - (high - taken)) + (other.high - taken)
        return _normalized(high, lost + self.low + other.low)

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        high, (a, b), (c, d) = self.high * other.high, _halves(self.high), _halves(other.high)
        lost = ((a * c - high) + a * d + b * c) + b * d
        return _normalized(high, lost + (self.high * other.low + self.low * other.high))

    def __truediv__(self, other: "DoubleDouble") -> "DoubleDouble":
        quotient = self.high / other.high
        return _normalized(quotient, (self + of_floats(-quotient) * other).high / other.high)

    def exp(self) -> "DoubleDouble":
        """2^(k / 1024) from a table, times the series of what is left."""
        step, sixth, powers = _constants()
        k = np.rint(np.clip(self.high, -1e4, 1e4) / step.high)
        rest = self + of_floats(-k) * step
        r = rest.high
        tail = r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r / 40320))))
        series = sixth + of_floats(tail)
        for coefficient in (0.5, 1.0, 1.0):
            series = of_floats(coefficient) + rest * series
        doublings, place = np.divmod(k.astype(np.int32), _STEPS)
        power = series * DoubleDouble(powers.high[place], powers.low[place])
        return DoubleDouble(np.ldexp(power.high, doublings), np.ldexp(power.low, doublings))


def of_floats(floats: Floats | float) -> DoubleDouble:
    return DoubleDouble(np.asarray(floats), np.zeros(()))


def of_balls(*balls: arb) -> DoubleDouble:
    high = list(map(float, balls))
    low = [float(x - near) for x, near in zip(balls, high, strict=True)]
    return DoubleDouble(np.array(high), np.array(low))


def _normalized(large: Floats, small: Floats) -> DoubleDouble:
    high = large + small
    return DoubleDouble(high, small - (high - large))


def _halves(x: Floats) -> tuple[Floats, Floats]:
    """They have 26 bits each, so their products are exact."""
    spread = _SPLITTER * x
    high = spread - (spread - x)
    return high, x - high


@cache
def _constants() -> tuple[DoubleDouble, DoubleDouble, DoubleDouble]:
    with working_precision(128):
        step = arb(2).log() / _STEPS
        powers = of_balls(*((k * step).exp() for k in range(_STEPS)))
        return of_balls(step), of_balls(1 / arb(6)), powers
