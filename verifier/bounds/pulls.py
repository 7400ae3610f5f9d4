"""Where pull * (mu z - tilt) is largest: the margins at which a dual is most nearly violated."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verifier.kernel.grammar import Convex
from verifier.kernel.jets import jet_of
from verifier.kernel.numbers import ONE, ZERO
from verifier.numeric.linear import simplest_between
from verifier.numeric.polishing import midpoint
from verifier.numeric.program import Shape

_GOLDEN = 0.3819660112501051


class Pulled(NamedTuple):
    z: fmpq
    pull: fmpq


def simplified(x: fmpq, tolerance: fmpq) -> fmpq:
    return simplest_between(x - abs(x) * tolerance, x + abs(x) * tolerance)


class PiecewisePulls:
    """Exact: the maximum is at a breakpoint, at zero, or at the vertex of a piece."""

    def __init__(self, shape: Shape):
        self.shape = shape
        self.corners = [p for z in [ZERO, *shape.breaks] for p in self.sides(z)]
        self.scale = max(map(abs, shape.breaks), default=ZERO) or ONE
        self.far = self.scale * 2

    def sides(self, z: fmpq) -> list[Pulled]:
        left, right = (
            sum(at < z for at in self.shape.breaks),
            sum(at <= z for at in self.shape.breaks),
        )
        return [Pulled(z, -self.shape.slope(k, z)) for k in (left, right)]

    def at(self, z: fmpq) -> Pulled:
        return self.sides(z)[1]

    def seeds(self) -> list[Pulled]:
        flats = [self.at(z) for z in self._vertices(ZERO, ZERO)]
        spread = (side * self.scale * fmpq(16) ** k for side in (-1, 1) for k in range(-1, 20))
        return self.corners + flats + list(map(self.at, spread))

    def is_bounded(self, mu: fmpq) -> bool:
        """Whether the candidates are sure to hold the maximum."""
        return mu > 0 or (self.shape.bends[0] == 0 and self.shape.bends[-1] == 0)

    def candidates(self, tilt: fmpq, mu: fmpq) -> list[Pulled]:
        if mu > 0:
            return self.corners + list(map(self.at, self._vertices(tilt / mu, ONE / 2)))
        self.far *= 4
        return [*self.corners, self.at(self.far), self.at(-self.far)]

    def _vertices(self, root: fmpq, share: fmpq) -> Iterator[fmpq]:
        """Of each curved piece, the point that is this share of the way from its flat spot to root."""
        for slope, bend in zip(self.shape.slopes, self.shape.bends, strict=True):
            if bend != 0:
                yield (1 - share) * -slope / bend + share * root


class SmoothPulls:
    """Approximate: a geometric grid, refined around its peaks by golden section."""

    def __init__(self, loss: Convex, digits: int):
        self.jet, self.refinements = jet_of(loss), 3 * digits + 20
        sizes = [arb(2) ** (arb(k) / 2) for k in range(-90, 91)]
        self.grids = [
            self._grid([arb(0), *(side * size.mid() for size in sizes)]) for side in (-1, 1)
        ]

    def at(self, z: fmpq) -> Pulled:
        return Pulled(z, midpoint(self._pull(arb(z))))

    def seeds(self) -> list[Pulled]:
        """Moderate ones only, since extreme pulls make the exact program slow."""
        limit = arb(2) ** 100 * (1 + abs(self._pull(arb(0))))
        points = [z for grid in self.grids for z, pull in grid[::8] if abs(pull) < limit]
        return [self.at(simplified(midpoint(z), ONE / 8)) for z in points]

    def is_bounded(self, mu: fmpq) -> bool:
        return True

    def candidates(self, tilt: fmpq, mu: fmpq) -> list[Pulled]:
        found, line = [self.at(ZERO)], (arb(tilt), arb(mu))
        for grid in self.grids:
            scores = [(pull * (line[1] * z - line[0])).mid() for z, pull in grid]
            last = len(grid) - 1
            peaks = [
                k
                for k in range(1, last + 1)
                if scores[k - 1] < scores[k] >= scores[min(k + 1, last)]
            ]
            for k in sorted(peaks, key=scores.__getitem__)[-2:]:
                found.append(self.at(self._peak(grid[k - 1][0], grid[min(k + 1, last)][0], *line)))
        return found

    def _pull(self, z: arb) -> arb:
        return -self.jet(z)[1].mid()

    def _grid(self, points: list[arb]) -> list[tuple[arb, arb]]:
        pulls = ((z, self._pull(z)) for z in points)
        return [(z, pull) for z, pull in pulls if abs(pull) < arb(2) ** (4 * ctx.prec)]

    def _peak(self, a: arb, b: arb, tilt: arb, mu: arb) -> fmpq:
        def score(z: arb) -> arb:
            return (self._pull(z) * (mu * z - tilt)).mid()

        inner = (a + (b - a) * _GOLDEN).mid()
        best = score(inner)
        for _ in range(self.refinements):
            probe = (inner + (b - inner) * _GOLDEN).mid()
            value = score(probe)
            a, inner, b, best = (
                (inner, probe, b, value) if value > best else (probe, inner, a, best)
            )
        return simplified(midpoint(inner), fmpq(1, 2 ** (self.refinements * 7 // 10)))
