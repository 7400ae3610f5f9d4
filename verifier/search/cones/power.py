"""The power cone in floats."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import clarabel
import numpy as np
from flint import arb, fmpq

from verifier.kernel import ONE, PowerCone

from .geometry import Boundary, Derivatives, Floats, Geometry, Local, Reals, barrier_of

if TYPE_CHECKING:
    import cvxpy


class PowerGeometry(Geometry):
    cone: PowerCone

    def boundary(self, s: Floats, dual: Floats) -> Boundary:
        return _Boundary(self.cone.exponent, s, dual)

    def depth(self, s: Floats) -> float:
        (x, y, z), e = s, float(self.cone.exponent)
        if x <= 0 or y <= 0:
            return float(min(x, y))
        mean = x**e * y ** (1 - e)
        return float(min(x, y, (mean - abs(z)) / (1 + mean * (e / x + (1 - e) / y))))

    def barrier(self, s: Reals) -> Derivatives:
        """That of Chares, in which the room is the square of the mean less that of z."""
        (x, y, z), e = (
            s.T,
            arb(self.cone.exponent) if s.dtype == object else float(self.cone.exponent),
        )
        a, b, zero = 2 * e, 2 - 2 * e, 0 * x
        mean = np.exp(np.log(x) * a + np.log(y) * b)
        by_x, by_y = mean / x * a, mean / y * b
        mixed = by_x / y * b
        bends = np.array(
            [
                [by_x / x * (a - 1), mixed, zero],
                [mixed, by_y / y * (b - 1), zero],
                [zero, zero, zero - 2],
            ]
        )
        slopes, weights = np.stack([by_x, by_y, -2 * z], axis=1), [1 - float(e), float(e), 0]
        return barrier_of(s, weights, mean - z * z, slopes, bends.transpose(2, 0, 1))

    def centre(self, size: int) -> list[int]:
        return [1, 1, 0]

    def from_dual(self, size: int) -> list[dict[int, fmpq]]:
        return [{0: 1 / self.cone.exponent}, {1: 1 / (1 - self.cone.exponent)}, {2: ONE}]

    def in_clarabel(self, size: int) -> object:
        return clarabel.PowerConeT(float(self.cone.exponent))

    def in_cvxpy(self, runs: "cvxpy.Expression") -> "cvxpy.Constraint":
        import cvxpy

        return cvxpy.PowCone3D(runs[0], runs[1], runs[2], float(self.cone.exponent))


class _Boundary(Boundary):
    """x^e y^(1 - e) - |z| vanishes, and the dual is a multiple of its gradient."""

    def __init__(self, exponent: fmpq, s: Floats, dual: Floats):
        self.exponent, self.side = exponent, 1 if s[2] >= 0 else -1
        self.unknowns = [arb(max(-self.side * dual[2], 0.0))]

    def local(self, s: Sequence[arb], margin: arb) -> Local:
        (mu,), (x, y, z), e = self.unknowns, s, self.exponent
        mean = (e * x.log() + (1 - e) * y.log()).exp()
        gradient = [e * mean / x, (1 - e) * mean / y, arb(-self.side)]
        bend, along = mu * e * (1 - e) * mean, [1 / x, -1 / y]
        rates = [(j, k, float(-bend * along[j] * along[k])) for j in (0, 1) for k in (0, 1)]
        for k, entry in enumerate(map(float, gradient)):
            rates += [(k, 3, entry), (3, k, entry)]
        dual = [mu * gradient[0], mu * gradient[1], mu * gradient[2] * (1 - margin)]
        return Local([*dual, mean - self.side * z - margin], rates)
