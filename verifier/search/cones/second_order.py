"""The second-order cone in floats."""

from collections.abc import Sequence
from operator import mul
from typing import TYPE_CHECKING

import clarabel
import numpy as np
from flint import arb, fmpq

from verifier.kernel import ONE

from .geometry import Boundary, Floats, Geometry, Local

if TYPE_CHECKING:
    import cvxpy


class SecondOrderGeometry(Geometry):
    def boundary(self, s: Floats, dual: Floats) -> Boundary:
        return _Boundary(s, dual)

    def depth(self, s: Floats) -> float:
        return float(s[0] - np.linalg.norm(s[1:]))

    def centre(self, size: int) -> list[int]:
        return [1, *[0] * (size - 1)]

    def from_dual(self, size: int) -> list[dict[int, fmpq]]:
        return [{j: ONE} for j in range(size)]

    def in_clarabel(self, size: int) -> object:
        return clarabel.SecondOrderConeT(size)

    def in_cvxpy(self, runs: "cvxpy.Expression") -> "cvxpy.Constraint":
        import cvxpy

        return cvxpy.SOC(runs[0], runs[1:], axis=0)


class _Boundary(Boundary):
    """t^2 - |u|^2 vanishes, and the dual is a multiple of (t, -u)."""

    def __init__(self, s: Floats, dual: Floats):
        self.size, self.unknowns = arb(s[0]), [arb(max(dual[0], 0.0))]

    def local(self, s: Sequence[arb], margin: arb) -> Local:
        (mu,), n = self.unknowns, len(s)
        normal = [s[0] / self.size, *(-u / self.size for u in s[1:])]
        inside = sum(map(mul, normal, s), arb(0)) / 2 - margin
        rates = [(k, k, float(mu / self.size) * (-1 if k else 1)) for k in range(n)]
        for k, x in enumerate(map(float, normal)):
            rates += [(k, n, x), (n, k, x)]
        return Local([*(mu * x for x in normal), inside], rates)
