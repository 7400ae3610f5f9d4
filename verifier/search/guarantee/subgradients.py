"""Where psi * (mu z - tilt) is largest: the margins at which a dual is most nearly violated."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verifier.kernel import ONE, ZERO, Convex, jet_of, rational
from verifier.search.balls.polishing import midpoint
from verifier.search.linear import rationals, simplest_between
from verifier.search.shapes import Shape

from ..shapes import may_have_kinks

_GOLDEN = 0.3819660112501051
_MOST_SPANS = 20_000


class GraphPoint(NamedTuple):
    """A margin, with a negative subgradient of the loss there."""

    z: fmpq
    psi: fmpq


def simplified(x: fmpq, tolerance: fmpq) -> fmpq:
    return simplest_between(x - abs(x) * tolerance, x + abs(x) * tolerance)


class PiecewiseSubgradients:
    """Exact: the maximum is at a breakpoint, at zero, or at the vertex of a piece."""

    def __init__(self, shape: Shape):
        self.shape, self.breaks = shape, rationals(shape.breaks)
        self.corners = [p for z in [ZERO, *self.breaks] for p in self.sides(z)]
        self.scale = max(map(abs, self.breaks), default=ZERO) or ONE
        self.far = self.scale * 2

    def sides(self, z: fmpq) -> list[GraphPoint]:
        left, right = (
            sum(at < z for at in self.breaks),
            sum(at <= z for at in self.breaks),
        )
        return [GraphPoint(z, -rational(self.shape.slope(k, z))) for k in (left, right)]

    def at(self, z: fmpq) -> GraphPoint:
        return self.sides(z)[1]

    def first_guesses(self) -> list[GraphPoint]:
        return [self.at(ZERO)]

    def seeds(self) -> list[GraphPoint]:
        flats = [self.at(z) for z in self._vertices(ZERO, ZERO)]
        spread = (side * self.scale * fmpq(16) ** k for side in (-1, 1) for k in range(-1, 20))
        return self.corners + flats + list(map(self.at, spread))

    def is_bounded(self, mu: fmpq) -> bool:
        """Whether the candidates are sure to hold the maximum."""
        return mu > 0 or (self.shape.curvatures[0] == 0 and self.shape.curvatures[-1] == 0)

    def candidates(self, tilt: fmpq, mu: fmpq) -> list[GraphPoint]:
        if mu > 0:
            return self.corners + list(map(self.at, self._vertices(tilt / mu, ONE / 2)))
        self.far *= 4
        return [*self.corners, self.at(self.far), self.at(-self.far)]

    def _vertices(self, root: fmpq, share: fmpq) -> Iterator[fmpq]:
        """Of each curved piece, the point this share of the way from its flat spot to root."""
        for slope, curvature in zip(self.shape.slopes, self.shape.curvatures, strict=True):
            if curvature != 0:
                yield rational((1 - share) * -slope / curvature + share * root)


class SmoothSubgradients:
    """Approximate: a geometric grid, refined around its peaks by golden section."""

    def __init__(self, loss: Convex, digits: int, nu: fmpq):
        self.extreme = arb(2) ** 100 / (nu or 1)
        self.jet, self.refinements = jet_of(loss), 3 * digits + 20
        sizes = [arb(2) ** (arb(k) / 2) for k in range(-90, 91)]
        self.grids = [
            self._grid([arb(0), *(side * size.mid() for size in sizes)]) for side in (-1, 1)
        ]
        gap, tiny = fmpq(1, 10 ** (digits + 5)), fmpq(1, 2 ** (ctx.prec // 2))
        self.corners = [GraphPoint(ZERO, self.at(z).psi) for z in (-tiny, tiny)]
        for kink in self._kinks(gap / 8) if may_have_kinks(loss) else []:
            self.corners += [self.at(simplified(kink * (1 + g), gap / 4)) for g in (-gap, gap)]

    def at(self, z: fmpq) -> GraphPoint:
        return GraphPoint(z, midpoint(self._psi(arb(z))))

    def seeds(self) -> list[GraphPoint]:
        points = (simplified(midpoint(z), ONE / 8) for grid in self.grids for z, _ in grid[1::4])
        return self.corners + [self.at(z) for z in points if self.is_moderate(z)]

    def is_moderate(self, z: fmpq) -> bool:
        """Extreme slopes make the exact program slow, and the witness hard to certify."""
        size, usual = abs(self._psi(arb(z))), abs(self._psi(arb(0))) or arb(1)
        return size == 0 or 1 / self.extreme < size / usual < self.extreme

    # Without them, the search starts far out on an exponential tail and creeps back from there.
    first_guesses = seeds

    def is_bounded(self, mu: fmpq) -> bool:
        return True

    def candidates(self, tilt: fmpq, mu: fmpq) -> list[GraphPoint]:
        found, line = list(self.corners), (arb(tilt), arb(mu))
        for grid in self.grids:
            scores = [(psi * (line[1] * z - line[0])).mid() for z, psi in grid]
            last = len(grid) - 1
            peaks = [
                k
                for k in range(1, last + 1)
                if scores[k - 1] < scores[k] >= scores[min(k + 1, last)]
            ]
            for k in sorted(peaks, key=scores.__getitem__)[-2:]:
                found.append(self.at(self._peak(grid[k - 1][0], grid[min(k + 1, last)][0], *line)))
        return found

    def _kinks(self, width: fmpq) -> Iterator[fmpq]:
        """Where the ball of second derivatives is not finite, to this relative width."""
        spans = [(a[0], b[0]) for grid in self.grids for a, b in pairwise(grid[1:])]
        for _ in range(_MOST_SPANS):
            if not spans:
                return
            a, b = spans.pop()
            middle = ((a + b) / 2).mid()
            if not self.jet(a.union(b))[2].is_finite():
                if abs(b - a) < abs(a) * width:
                    yield midpoint(middle)
                else:
                    spans += [(a, middle), (middle, b)]

    def _psi(self, z: arb) -> arb:
        return -self.jet(z)[1].mid()

    def _grid(self, points: list[arb]) -> list[tuple[arb, arb]]:
        subgradients = ((z, self._psi(z)) for z in points)
        return [(z, psi) for z, psi in subgradients if abs(psi) < arb(2) ** (4 * ctx.prec)]

    def _peak(self, a: arb, b: arb, tilt: arb, mu: arb) -> fmpq:
        def score(z: arb) -> arb:
            return (self._psi(z) * (mu * z - tilt)).mid()

        inner = (a + (b - a) * _GOLDEN).mid()
        best = score(inner)
        for _ in range(self.refinements):
            probe = (inner + (b - inner) * _GOLDEN).mid()
            value = score(probe)
            a, inner, b, best = (
                (inner, probe, b, value) if value > best else (probe, inner, a, best)
            )
        return simplified(midpoint(inner), fmpq(1, 2 ** (self.refinements * 7 // 10)))
