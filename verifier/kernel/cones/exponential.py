"""The exponential cone: the (x, y, z) with y > 0 and y exp(x/y) <= z, and their limits.

The limits have x <= 0 = y <= z. A point (a, b, c) is in the dual cone if (a - b, -a, c) is in this
one.
"""

from collections.abc import Sequence

from flint import arb

from ..arithmetic.elimination import Equation, Form
from ..arithmetic.numbers import Vector
from ..syntax.evaluation import logarithm
from .cone import Cone, around_zero


class Exponential(Cone):
    name = "exponential"

    def has_size(self, size: int) -> bool:
        return size == 3

    def contains(self, s: Vector) -> bool:
        x, y, z = s
        if y == 0:
            return x <= 0 <= z
        return y > 0 and z > 0 and x <= y * logarithm(z / y)

    def dual_contains(self, z: Vector) -> bool:
        a, b, c = z
        return self.contains([a - b, -a, c]) if a != 0 else b >= 0 and c >= 0

    def is_chain(self, vectors: Sequence[Vector], is_dual: bool = False) -> bool:
        """Where z can grow at will, only y >= 0 is left."""
        (x, y, z), *later = vectors
        if not is_dual and y == 0 and x <= 0 < z:
            return all(v[1] >= 0 for v in later)
        return super().is_chain(vectors, is_dual)

    def is_inside(self, s: Sequence[arb]) -> bool:
        x, y, z = s
        return y > 0 and x < y * (z / y).log()

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return self.is_inside([z[0] - z[1], -z[0], z[2]])

    def inequalities(self, size: int) -> list[Form]:
        return [{1: arb(1)}, {2: arb(1)}, {0: arb(-1), 1: arb(-1), 2: arb(1)}]

    def confinements(self, z: Sequence[arb], gap: arb) -> list[Equation]:
        """With z = (a, b, c) and r = log(-a/c), the slack bounds both x - r y and y."""
        a, b, c = z
        found = super().confinements(z, gap)
        if a < 0:
            ratio, spread = (-a / c).log(), around_zero((gap / (-2 * a)).sqrt())
            width = spread + around_zero(gap / a)
            found.append(Equation({0: arb(1), 1: spread - ratio}, width))
            if (room := b - a + a * ratio) > 0:
                found.append(Equation({1: arb(1)}, (gap / room).union(arb(0))))
        return found

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        ratio = s[0] / s[1]
        return [arb(-1), ratio - 1, (-ratio).exp()] if s[1] > 0 else None

    def ray(self, s: Sequence[arb]) -> list[Form]:
        return [{0: arb(1), 1: -s[0] / s[1]}, {2: arb(1), 1: -s[2] / s[1]}]


EXPONENTIAL = Exponential()
