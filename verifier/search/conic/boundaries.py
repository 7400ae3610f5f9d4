"""A point on the boundary of a curved cone, with its dual, as equations for Newton's method."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb

from verifier.kernel import EQUAL_TO_ZERO, EXPONENTIAL, SECOND_ORDER, Cone

from ..floats.scaling import Floats

Entries: TypeAlias = list[tuple[int, int, float]]


class Local(NamedTuple):
    """`values` has the dual, and then the equations. `rates` has their derivatives.

    Those are with respect to the slacks, and then to the boundary's own unknowns.
    """

    values: list[arb]
    rates: Entries


class Boundary:
    """The slacks lie a margin inside the cone. The first unknown is the multiplier."""

    unknowns: list[arb]

    def local(self, s: Sequence[arb], margin: arb) -> Local:
        raise NotImplementedError


class SecondOrderBoundary(Boundary):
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


class ExponentialBoundary(Boundary):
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


def boundary_of(cone: Cone, s: Floats, dual: Floats) -> Boundary:
    return (SecondOrderBoundary if cone is SECOND_ORDER else ExponentialBoundary)(s, dual)


def depth(cone: Cone, s: Floats, is_dual: bool = False) -> float:
    """About how far inside the cone a point is."""
    if cone is SECOND_ORDER:
        return float(s[0] - np.linalg.norm(s[1:]))
    x, y, z = (s[0] - s[1], -s[0], s[2]) if is_dual else s
    if y <= 0 or z <= 0:
        return float(min(y, z))
    ratio = np.log(z / y)
    return float(min(y, z, (y * ratio - x) / (1 + abs(ratio - 1) + y / z)))


def inward(cone: Cone, size: int) -> list[int]:
    """A point well inside the cone."""
    return (
        [-1, 1, 1] if cone is EXPONENTIAL else [int(cone is not EQUAL_TO_ZERO), *[0] * (size - 1)]
    )
