"""The cones of one linear inequality and of one linear equation."""

from collections.abc import Sequence

from flint import arb

from ..arithmetic.elimination import Form
from ..arithmetic.numbers import Vector
from .cone import Cone


class _Linear(Cone):
    is_curved = False

    def has_size(self, size: int) -> bool:
        return size == 1


class Nonnegative(_Linear):
    name = "nonnegative"

    def contains(self, s: Vector) -> bool:
        return s[0] >= 0

    def is_chain(self, vectors: Sequence[Vector], is_dual: bool = False) -> bool:
        return next((x > 0 for (x,) in vectors if x != 0), True)

    def is_inside(self, s: Sequence[arb]) -> bool:
        return s[0] > 0

    def dual_contains(self, z: Vector) -> bool:
        return self.contains(z)

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return self.is_inside(z)

    def inequalities(self, size: int) -> list[Form]:
        return [{0: arb(1)}]


class Zero(_Linear):
    name = "zero"

    def contains(self, s: Vector) -> bool:
        return s[0] == 0

    def dual_contains(self, z: Vector) -> bool:
        return True

    def inequalities(self, size: int) -> list[Form]:
        return [{0: arb(1)}, {0: arb(-1)}]


NONNEGATIVE: Cone = Nonnegative()
EQUAL_TO_ZERO: Cone = Zero()
