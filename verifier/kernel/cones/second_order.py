"""The second-order cone: the (t, u) with |u| <= t. It is its own dual."""

from collections.abc import Sequence

from flint import arb

from ..arithmetic.elimination import Equation, Form
from ..arithmetic.numbers import Vector, dot
from .cone import Cone, around_zero


class SecondOrder(Cone):
    name = "second-order"

    def has_size(self, size: int) -> bool:
        return size >= 2

    def contains(self, s: Vector) -> bool:
        return s[0] >= 0 and dot(s[1:], s[1:]) <= s[0] * s[0]

    def is_chain(self, vectors: Sequence[Vector], is_dual: bool = False) -> bool:
        """Past a point on the boundary, only the product with its normal counts."""
        moving = [v for v in vectors if any(x != 0 for x in v)]
        if not moving or not self.contains(first := moving[0]):
            return not moving
        normal = [first[0], *(-x for x in first[1:])]
        return next((x > 0 for v in moving if (x := dot(normal, v)) != 0), True)

    def is_inside(self, s: Sequence[arb]) -> bool:
        return s[0] > _norm(s[1:])

    def dual_contains(self, z: Vector) -> bool:
        return self.contains(z)

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return self.is_inside(z)

    def inequalities(self, size: int) -> list[Form]:
        return [{0: arb(1), k: arb(side)} for k in range(1, size) for side in (1, -1)]

    def confinements(self, z: Sequence[arb], gap: arb) -> list[Equation]:
        """With z = (c, y): |u + t y/c|^2 <= 2 t gap/c <= (1 + t)^2 gap/(2 c)."""
        spread = around_zero((gap / (2 * z[0])).sqrt())
        found = [Equation({0: z[k] / z[0] + spread, k: arb(1)}, spread) for k in range(1, len(z))]
        if (room := z[0] - _norm(z[1:])) > 0:
            found.append(Equation({0: arb(1)}, (gap / room).union(arb(0))))
        return found

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        return [arb(1), *(-u / s[0] for u in s[1:])] if s[0] > 0 else None

    def ray(self, s: Sequence[arb]) -> list[Form]:
        return [{0: -s[k] / s[0], k: arb(1)} for k in range(1, len(s))]


SECOND_ORDER = SecondOrder()


def _norm(u: Sequence[arb]) -> arb:
    """An upper bound."""
    return sum((x.abs_upper() ** 2 for x in u), arb(0)).sqrt()
