"""What the rules ask of a closed convex cone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from flint import arb

from ..arithmetic.elimination import Equation, Form
from ..arithmetic.numbers import Vector
from ..limits import timed


@dataclass(frozen=True)
class Cone:
    """A subclass must give its name, its sizes, and membership in it and in its dual.

    Its fields are its parameters, which are rationals. Those tests are exact, and raise `Unsettled`
    where nothing settles them. They are enough to certify an optimum, a ray or infeasibility.

    The other methods only help to enclose the minimizers. Their defaults claim nothing.
    """

    name: ClassVar[str]
    is_curved: ClassVar[bool] = True

    def has_size(self, size: int) -> bool:
        raise NotImplementedError

    def contains(self, s: Vector) -> bool:
        raise NotImplementedError

    def dual_contains(self, z: Vector) -> bool:
        """Whether z . s >= 0 for every s in the cone."""
        raise NotImplementedError

    def first_outside(self, entries: Vector, size: int, is_dual: bool = False) -> int | None:
        """Where the first run of this size begins that is not in the cone, or not in its dual."""
        has = self.dual_contains if is_dual else self.contains
        starts = timed(range(0, len(entries), size))
        return next((k for k in starts if not has(entries[k : k + size])), None)

    def is_chain(self, vectors: Sequence[Vector], is_dual: bool = False) -> bool:
        """Whether each is in the tangent cone, of this cone or of its dual, at those before it.

        For the dual, that means z . s >= 0 for each s of the cone that is orthogonal to the earlier
        vectors. It is enough that all are in the cone, and a subclass may accept more.
        """
        return all(map(self.dual_contains if is_dual else self.contains, vectors))

    def is_inside(self, s: Sequence[arb]) -> bool:
        """Whether every point of these balls is shown to be in the interior."""
        return False

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return False

    def inequalities(self, size: int) -> list[Form]:
        """Linear forms that are at least 0 on the cone."""
        return []

    def confinements(self, z: Sequence[arb], gap: arb) -> list[Equation]:
        """Equations that each s of the cone meets if z . s <= gap, for z in the dual cone."""
        length = sum(map(abs, z), arb(0)).mid()
        form = {k: x / length for k, x in enumerate(z) if not x.is_zero()}
        return [Equation(form, (gap / length).union(arb(0)))]

    def normal(self, s: Sequence[arb]) -> list[arb] | None:
        """Encloses the inward normal of each boundary point among s, if each has just one."""
        return None

    def ray(self, s: Sequence[arb]) -> list[Form]:
        """For a point with one normal, forms that vanish on the face which that normal exposes."""
        return []


def around_zero(radius: arb) -> arb:
    return arb(0, radius.abs_upper())
