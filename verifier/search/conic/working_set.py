"""The working set: the kinks and constraints that hold a float solution, and their duals."""

import math
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq
from numpy.typing import NDArray

from verifier.kernel import EQUAL_TO_ZERO, Block, Cone, Convex, Program, exact_pieces, jet_of, timed

from ..balls.faces import kink_near
from ..cones.geometry import Boundary
from ..cones.table import geometry_of
from ..floats.guesses import Guess
from ..floats.scaling import Floats, near_rational, near_rationals, to_floats
from ..linear import from_float
from ..shapes import may_have_kinks

_NEAR_A_KINK = fmpq(1, 10**4)


class Breakpoints(NamedTuple):
    """One entry for each kink of each row, and for each linear constraint.

    A row that is held at its stop's level has a dual between `least` and `most`. That is its
    weight times its negative subgradient, or its multiplier.
    """

    rows: NDArray[np.int_]
    levels: list[fmpq]
    least: Floats
    most: Floats


class WorkingSet:
    """sides[k] is 0 where stop k holds its row, and otherwise the side that the row is on.

    Curved cones are under their rows: on a boundary, inactive, or with each row in `apexes`, which
    has the way into the cone.
    """

    spares_inequalities = True

    def __init__(self, program: Program, guess: Guess):
        self.program, self.stops = program, _stops(program, guess)
        rows, levels, least, most = self.stops
        duals = -guess.slopes * to_floats(program.weights)
        self.stop_levels = to_floats(levels)
        offsets = guess.levels[rows] - self.stop_levels
        room = np.minimum(duals[rows] - least, most - duals[rows])
        # The weights of many rows are small, and so are their dual variables.
        room = np.where(np.isfinite(most), np.maximum(room, room / (most - least)), room)
        is_held = (room > np.abs(offsets)) | (np.isinf(most) & (offsets < 0))
        self.sides = np.where(is_held, 0, np.where(offsets > 0, 1, -1))
        self._hold_one_stop_a_row(np.abs(offsets))
        clipped = np.clip(duals[rows], least, most)
        self.duals = {int(rows[k]): arb(clipped[k]) for k in self.held}
        self.boundaries: dict[range, Boundary] = {}
        self.inactive: dict[range, Cone] = {}
        self.apexes: dict[int, int] = {}
        self.cones: dict[range, Cone] = {}
        for start, part in program.constraints:
            span = slice(start, start + part.rows.height)
            slacks = guess.levels[span] - to_floats(part.bounds)
            for run in timed(part.runs) if part.cone.is_curved else ():
                numbers = range(start + run.start, start + run.stop)
                self._add_cone(part.cone, numbers, slacks[run], duals[span][run])

    @property
    def held(self) -> list[int]:
        return np.flatnonzero(self.sides == 0).tolist()

    def targets(self, margin: fmpq) -> dict[int, fmpq]:
        """The level of each held row. Inequalities are met with this much to spare."""
        rows, levels, least, most = self.stops
        is_inequality = np.isinf(most) & np.isfinite(least) & self.spares_inequalities
        found = {int(rows[k]): levels[k] + margin * int(is_inequality[k]) for k in self.held}
        bounds = self.program.bounds
        return found | {i: near_rational(bounds[i]) + margin * x for i, x in self.apexes.items()}

    def hold(self, k: int) -> None:
        limit = self.stops.least[k] if self.sides[k] > 0 else self.stops.most[k]
        if (row := int(self.stops.rows[k])) not in self.duals:
            self.sides[k], self.duals[row] = 0, arb(limit)

    def release(self, k: int, side: int) -> None:
        self.sides[k] = side
        del self.duals[int(self.stops.rows[k])]

    def _hold_one_stop_a_row(self, distances: Floats) -> None:
        nearest = {self.stops.rows[k]: k for k in sorted(self.held, key=lambda k: -distances[k])}
        for k in self.held:
            if (other := nearest[self.stops.rows[k]]) != k:
                self.sides[k] = 1 if self.stop_levels[other] > self.stop_levels[k] else -1

    def _add_cone(self, cone: Cone, rows: range, slacks: Floats, dual: Floats) -> None:
        self.cones[rows], geometry = cone, geometry_of(cone)
        if geometry.depth(slacks) > np.abs(dual).max():
            self.inactive[rows] = cone
        elif geometry.dual_depth(dual) > np.abs(slacks).max():
            self.apexes |= zip(rows, geometry.centre(len(rows)), strict=True)
            self.duals |= zip(rows, map(arb, dual.tolist()), strict=True)
        else:
            self.boundaries[rows] = geometry.boundary(slacks, dual)


def _stops(program: Program, guess: Guess) -> Breakpoints:
    rows, levels, least, most = list[int](), list[fmpq](), list[float](), list[float]()
    for start, part in program.numbered:
        numbers = range(start, start + part.rows.height)
        if isinstance(part, Block):
            weights = to_floats(part.weights)
            for level, left, right in _kinks(part.function, guess.levels[numbers]):
                rows, levels = [*rows, *numbers], levels + [level] * len(numbers)
                least, most = [*least, *-right * weights], [*most, *-left * weights]
        elif not part.cone.is_curved:
            rows, levels = [*rows, *numbers], levels + near_rationals(part.bounds)
            least += [-math.inf if part.cone == EQUAL_TO_ZERO else 0.0] * len(numbers)
            most += [math.inf] * len(numbers)
    return Breakpoints(np.array(rows, dtype=int), levels, np.array(least), np.array(most))


def _kinks(function: Convex, levels: Floats) -> list[tuple[fmpq, float, float]]:
    """Each with the slopes on its two sides. Without exact pieces, only those near the levels."""
    if not may_have_kinks(function):
        return []
    jet, found = jet_of(function), list[fmpq]()
    if pieces := exact_pieces(function):
        found = near_rationals(pieces.breaks)
    else:
        for z in timed(map(from_float, np.unique(levels.round(5)).tolist())):
            if all(abs(z - kink) > _NEAR_A_KINK for kink in found):
                found += [kink for kink in [kink_near(jet, z, _NEAR_A_KINK)] if kink is not None]
    step = arb(2) ** -(ctx.prec // 2)
    slopes = ((z, float(jet(z - step)[1]), float(jet(z + step)[1])) for z in found)
    return [(z, left, right) for z, left, right in slopes if right - left > 1e-14]
