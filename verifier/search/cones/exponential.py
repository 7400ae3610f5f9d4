"""The exponential cone in floats."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import clarabel
import numpy as np
from flint import arb, fmpq

from verifier.kernel import ONE

from .geometry import Boundary, Derivatives, Floats, Geometry, Local, Reals, barrier_of

if TYPE_CHECKING:
    import cvxpy


class ExponentialGeometry(Geometry):
    def boundary(self, s: Floats, dual: Floats) -> Boundary:
        return _Boundary(s, dual)

    def depth(self, s: Floats) -> float:
        x, y, z = s
        if y <= 0 or z <= 0:
            return float(min(y, z))
        ratio = np.log(z / y)
        return float(min(y, z, (y * ratio - x) / (1 + abs(ratio - 1) + y / z)))

    def barrier(self, s: Reals) -> Derivatives:
        x, y, z = s.T
        ratio, zero = np.log(z / y), 0 * x
        slopes = np.stack([zero - 1, ratio - 1, y / z], axis=1)
        bends = np.array([[zero] * 3, [zero, -1 / y, 1 / z], [zero, 1 / z, -y / (z * z)]])
        return barrier_of(s, [0, 1, 1], y * ratio - x, slopes, bends.transpose(2, 0, 1))

    def centre(self, size: int) -> list[int]:
        return [-1, 1, 1]

    def from_dual(self, size: int) -> list[dict[int, fmpq]]:
        return [{0: ONE, 1: -ONE}, {0: -ONE}, {2: ONE}]

    def in_clarabel(self, size: int) -> object:
        return clarabel.ExponentialConeT()

    def in_cvxpy(self, runs: "cvxpy.Expression") -> "cvxpy.Constraint":
        import cvxpy

        return cvxpy.ExpCone(runs[0], runs[1], runs[2])


class _Boundary(Boundary):
    """The slacks are a multiple of (r, 1, e^r), and the dual one of (-1, r - 1, e^-r).

    Whichever of e^r and e^-r is small is the one that appears, so that no entry is large.
    """

    def __init__(self, s: Floats, dual: Floats):
        self.is_steep = bool(s[2] > s[1] and dual[0] < 0)
        ratio = 1 - dual[1] / dual[0] if self.is_steep else s[0] / s[1]
        self.unknowns = [arb(max(-dual[0] if self.is_steep else dual[2], 0.0)), arb(ratio)]

    def local(self, s: Sequence[arb], margin: arb) -> Local:
        (mu, r), (x, y, z), zero, one = self.unknowns, s, arb(0), arb(1)
        if self.is_steep:
            small = (-r).exp()
            normal, turn = [-one, r - 1, small], [zero, one, -small]
            across, tilt = turn, z * small
        else:
            small = r.exp()
            normal, turn = [-small, (r - 1) * small, one], [-small, r * small, zero]
            across, tilt = [-one, r, zero], y
        inside, along, turning = (a * x + b * y + c * z for a, b, c in (normal, across, turn))
        rates = [(3, 4, float(turning)), (4, 4, float(tilt))]
        for k in range(3):
            rates += [(k, 3, float(normal[k])), (k, 4, float(mu * turn[k]))]
            rates += [(3, k, float(normal[k])), (4, k, float(across[k]))]
        dual = [mu * normal[0], mu * normal[1] + margin * mu, mu * normal[2]]
        return Local([*dual, inside - margin, along], rates)
