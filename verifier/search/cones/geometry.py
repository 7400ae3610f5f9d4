"""A curved cone in floats, and a point on its boundary as equations for Newton's method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from verifier.kernel import Cone

if TYPE_CHECKING:
    import cvxpy

Floats: TypeAlias = NDArray[np.float64]
Reals: TypeAlias = Floats | NDArray[np.object_]  # floats, or balls whose midpoints are long floats
Entries: TypeAlias = list[tuple[int, int, float]]  # of a sparse matrix: row, column and value


class Local(NamedTuple):
    """`values` has the dual, and then the equations. `rates` has their derivatives.

    Those are with respect to the slacks, and then to the boundary's own unknowns.
    """

    values: list[arb]
    rates: Entries


class Derivatives(NamedTuple):
    """Of a barrier, at each row of an array. They mean nothing unless all rows are inside."""

    is_inside: bool
    gradient: Reals
    hessian: Reals


def barrier_of(
    s: Reals, weights: Sequence[float], room: Reals, slopes: Reals, bends: Reals
) -> Derivatives:
    """-log(room) - weights . log(s), from the derivatives of the room."""
    gradient = -slopes / room[:, None]
    hessian = gradient[:, :, None] * gradient[:, None, :] - bends / room[:, None, None]
    for k in np.flatnonzero(weights).tolist():
        gradient[:, k] -= weights[k] / s[:, k]
        hessian[:, k, k] += weights[k] / (s[:, k] * s[:, k])
    positive = np.c_[room, s[:, np.flatnonzero(weights)]].astype(float)
    return Derivatives(bool((positive > 0).all()), gradient, hessian)


class Boundary:
    """The slacks lie a margin inside the cone. The first unknown is the multiplier."""

    unknowns: list[arb]

    def local(self, s: Sequence[arb], margin: arb) -> Local:
        raise NotImplementedError


class Geometry:
    def __init__(self, cone: Cone):
        self.cone = cone

    def boundary(self, s: Floats, dual: Floats) -> Boundary:
        """Near these slacks and their dual."""
        raise NotImplementedError

    def depth(self, s: Floats) -> float:
        """About how far inside the cone a point is."""
        raise NotImplementedError

    def barrier(self, s: Reals) -> Derivatives:
        """For a cone of size 3 that the path cannot take as a matrix."""
        raise NotImplementedError

    def centre(self, size: int) -> list[int]:
        """A point well inside the cone."""
        raise NotImplementedError

    def from_dual(self, size: int) -> list[dict[int, fmpq]]:
        """The rows of a matrix that maps the dual cone onto the cone."""
        raise NotImplementedError

    def in_cvxpy(self, runs: "cvxpy.Expression") -> "cvxpy.Constraint":
        """Each column of `runs` lies in the cone."""
        raise NotImplementedError

    def in_clarabel(self, size: int) -> object:
        raise NotImplementedError

    def dual_depth(self, z: Floats) -> float:
        rows = self.from_dual(len(z))
        return self.depth(np.array([sum(float(x) * z[j] for j, x in r.items()) for r in rows]))
