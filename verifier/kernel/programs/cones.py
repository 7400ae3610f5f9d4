"""The cones in which constraints hold. Each is closed and convex."""

from collections.abc import Sequence

from flint import arb

from ..arithmetic.elimination import Equation, Form
from ..arithmetic.numbers import Vector, dot
from ..syntax.evaluation import logarithm


class Cone:
    """A subclass tests membership exactly. Where nothing settles it, `Unsettled` is raised."""

    def contains(self, s: Vector) -> bool:
        raise NotImplementedError

    def dual_contains(self, z: Vector) -> bool:
        """Whether z . s >= 0 throughout the cone."""
        return self.contains(z)

    def is_inside(self, s: Sequence[arb]) -> bool:
        """Whether all these points are shown to be in the interior."""
        raise NotImplementedError

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return self.is_inside(z)

    def inequalities(self, size: int) -> list[Form]:
        """Forms that are not negative on the cone."""
        raise NotImplementedError

    def confinements(self, z: Sequence[arb], gap: arb) -> list[Equation]:
        """Equations that each s of the cone meets if z . s <= gap, for z in the dual cone."""
        length = sum(map(abs, z), arb(0)).mid()
        form = {k: x / length for k, x in enumerate(z) if not x.is_zero()}
        return [Equation(form, (gap / length).union(arb(0)))]


class _Nonnegative(Cone):
    def contains(self, s: Vector) -> bool:
        return s[0] >= 0

    def is_inside(self, s: Sequence[arb]) -> bool:
        return s[0] > 0

    def inequalities(self, size: int) -> list[Form]:
        return [{0: arb(1)}]


class _Zero(Cone):
    def contains(self, s: Vector) -> bool:
        return s[0] == 0

    def dual_contains(self, z: Vector) -> bool:
        return True

    def is_inside(self, s: Sequence[arb]) -> bool:
        return False

    def inequalities(self, size: int) -> list[Form]:
        return [{0: arb(1)}, {0: arb(-1)}]


class CurvedCone(Cone):
    """Away from its apex and its flat face, each boundary point has one normal and one ray."""

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        """Encloses the inward normal of each boundary point among s, if each has just one."""
        raise NotImplementedError

    def ray(self, s: Sequence[arb]) -> list[Form]:
        """For points that have a normal, forms that vanish just on the line through one."""
        raise NotImplementedError


class _SecondOrder(CurvedCone):
    """The (t, u) with |u| <= t."""

    def contains(self, s: Vector) -> bool:
        return s[0] >= 0 and dot(s[1:], s[1:]) <= s[0] * s[0]

    def is_inside(self, s: Sequence[arb]) -> bool:
        return s[0] > _norm(s[1:])

    def inequalities(self, size: int) -> list[Form]:
        return [{0: arb(1), k: arb(side)} for k in range(1, size) for side in (1, -1)]

    def confinements(self, z: Sequence[arb], gap: arb) -> list[Equation]:
        """With z = (c, y): |u + t y/c|^2 <= 2 t gap/c <= (1 + t)^2 gap/(2 c)."""
        spread = _around_zero((gap / (2 * z[0])).sqrt())
        found = [Equation({0: z[k] / z[0] + spread, k: arb(1)}, spread) for k in range(1, len(z))]
        if (room := z[0] - _norm(z[1:])) > 0:
            found.append(Equation({0: arb(1)}, (gap / room).union(arb(0))))
        return found

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        return [arb(1), *(-u / s[0] for u in s[1:])] if s[0] > 0 else None

    def ray(self, s: Sequence[arb]) -> list[Form]:
        return [{0: -s[k] / s[0], k: arb(1)} for k in range(1, len(s))]


class _Exponential(CurvedCone):
    """The (x, y, z) with y > 0 and y exp(x/y) <= z, and their limits, where x <= 0 = y <= z."""

    def contains(self, s: Vector) -> bool:
        x, y, z = s
        if y == 0:
            return x <= 0 <= z
        return y > 0 and z > 0 and x <= y * logarithm(z / y)

    def dual_contains(self, z: Vector) -> bool:
        a, b, c = z
        return self.contains([a - b, -a, c]) if a != 0 else b >= 0 and c >= 0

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
            ratio, spread = (-a / c).log(), _around_zero((gap / (-2 * a)).sqrt())
            width = spread + _around_zero(gap / a)
            found.append(Equation({0: arb(1), 1: spread - ratio}, width))
            if (room := b - a + a * ratio) > 0:
                found.append(Equation({1: arb(1)}, (gap / room).union(arb(0))))
        return found

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        ratio = s[0] / s[1]
        return [arb(-1), ratio - 1, (-ratio).exp()] if s[1] > 0 else None

    def ray(self, s: Sequence[arb]) -> list[Form]:
        return [{0: arb(1), 1: -s[0] / s[1]}, {2: arb(1), 1: -s[2] / s[1]}]


NONNEGATIVE, EQUAL_TO_ZERO = _Nonnegative(), _Zero()
SECOND_ORDER, EXPONENTIAL = _SecondOrder(), _Exponential()


def _norm(u: Sequence[arb]) -> arb:
    """An upper bound."""
    return sum((x.abs_upper() ** 2 for x in u), arb(0)).sqrt()


def _around_zero(radius: arb) -> arb:
    return arb(0, radius.abs_upper())
