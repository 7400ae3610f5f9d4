"""The power cone with the exponent e: the (x, y, z) with x, y >= 0 and x^e y^(1 - e) >= |z|.

By the weighted inequality of the arithmetic and geometric means, (u, v, w) is in the dual cone if
(u/e, v/(1 - e), w) is in this one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from flint import arb, fmpq

from ..arithmetic.elimination import Equation, Form
from ..arithmetic.numbers import Vector, ends
from ..limits import LIMITS, within_digits
from ..refusals import expect
from ..syntax.evaluation import logarithm
from .cone import Cone, around_zero


@dataclass(frozen=True)
class PowerCone(Cone):
    name = "power"
    exponent: fmpq

    def __post_init__(self) -> None:
        expect(0 < self.exponent < 1, "the exponent of a power cone must be between 0 and 1")

    def has_size(self, size: int) -> bool:
        return size == 3

    def contains(self, s: Vector) -> bool:
        """For e = p/q, it compares x^p y^(q - p) with |z|^q, or their logarithms if q is large."""
        (x, y, z), e = s, self.exponent
        if x < 0 or y < 0:
            return False
        if z == 0 or x == 0 or y == 0:
            return z == 0
        size = max(z, -z)
        if e.q > LIMITS["degree"]:
            return e * logarithm(x / size) + (1 - e) * logarithm(y / size) >= 0
        for end in (end for number in s for end in ends(number) if isinstance(end, fmpq)):
            within_digits(int(e.q) * end.height_bits())
        return prod([x] * int(e.p) + [y] * int(e.q - e.p)) >= prod([size] * int(e.q))

    def dual_contains(self, z: Vector) -> bool:
        return self.contains([z[0] / self.exponent, z[1] / (1 - self.exponent), z[2]])

    def is_chain(self, vectors: Sequence[Vector], is_dual: bool = False) -> bool:
        """Where one of x and y can grow at will, only the sign of the other is left."""
        (x, y, z), *later = vectors
        if z == 0 and x >= 0 and y >= 0 and x + y > 0:
            return all((x > 0 or v[0] >= 0) and (y > 0 or v[1] >= 0) for v in later)
        return super().is_chain(vectors, is_dual)

    def is_inside(self, s: Sequence[arb]) -> bool:
        return s[0] > 0 and s[1] > 0 and self._mean(s[0], s[1]) > abs(s[2])

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return self.is_inside([z[0] / self.exponent, z[1] / (1 - self.exponent), z[2]])

    def inequalities(self, size: int) -> list[Form]:
        e = arb(self.exponent)
        means: list[Form] = [{0: e, 1: 1 - e, 2: arb(side)} for side in (1, -1)]
        return [{0: arb(1)}, {1: arb(1)}, *means]

    def confinements(self, z: Sequence[arb], gap: arb) -> list[Equation]:
        """Let a = u x/e and b = v y/(1 - e). The slack is at least their means' difference.

        That is at least r (sqrt(a) - sqrt(b))^2, with r = min(e, 1 - e). So |a - b| is at most
        sqrt(gap/r) (1 + a/2 + b/2).
        """
        e, found = self.exponent, super().confinements(z, gap)
        u, v = z[0] / e, z[1] / (1 - e)
        if u > 0 and v > 0:
            spread = around_zero((gap / min(e, 1 - e)).sqrt())
            found.append(Equation({0: u * (1 + spread / 2), 1: v * (spread / 2 - 1)}, spread))
            if (room := 1 - abs(z[2]) / self._mean(u, v)) > 0:
                found += (Equation({k: z[k]}, (gap / room).union(arb(0))) for k in (0, 1))
        return found

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        (x, y, z), e = s, arb(self.exponent)
        return [e, (1 - e) * x / y, -x / z] if x > 0 and y > 0 and z != 0 else None

    def ray(self, s: Sequence[arb]) -> list[Form]:
        return [{0: -s[k] / s[0], k: arb(1)} for k in (1, 2)]

    def _mean(self, x: arb, y: arb) -> arb:
        return (self.exponent * x.log() + (1 - self.exponent) * y.log()).exp()
