"""An exact active-set method for convex piecewise quadratic programs. It finishes from any start.

Rows at a breakpoint are pinned there, and every other row is assigned a piece. Each step either
pins a further row or reaches the minimum for the pinned set. At such a minimum, a row whose
multiplier lies outside its kink is released. If there is none, the point is optimal.
"""

from bisect import bisect_right
from functools import cache
from operator import mul
from typing import NamedTuple

from verifier.kernel import (
    ZERO,
    Number,
    Vector,
    dot,
    moved,
    null_space,
    over_one_denominator,
    time_left,
    total,
)
from verifier.search.budget import OutOfBudget
from verifier.search.linear import combination, independent, projected, solve_any, transposed
from verifier.search.shapes import Objective, Start

from ..linear import products

MOST_STEPS = 200_000


class Outcome(NamedTuple):
    """A minimizer with a slope for each row, or a ray along which the objective falls forever."""

    point: Vector
    levels: Vector
    slopes: Vector
    ray: Vector | None = None


def pivot_to_minimum(
    objective: Objective, start: Start | None = None, most_steps: int = MOST_STEPS
) -> Outcome:
    state = _State(objective, start or Start([ZERO] * objective.rows.width))
    if start and (outcome := state.optimal_with_guessed_slopes(start)):
        return outcome
    for _ in range(most_steps):
        time_left()
        gradient = state.gradient(state.slopes())
        direction = state.descent(gradient)
        if direction is None:
            slopes = state.balanced(state.slopes(), gradient)
            if not state.release(slopes):
                return Outcome(state.point, state.levels, slopes)
        elif not state.advance(direction, dot(gradient, direction)):
            return Outcome(state.point, state.levels, [], direction)
    raise OutOfBudget(f"the exact solver stopped after {most_steps:,} steps")


class _State:
    def __init__(self, objective: Objective, start: Start):
        self.objective, self.rows, self.shapes = objective, objective.rows, objective.shapes
        self.width, self.row = objective.rows.width, cache(objective.rows.row)
        guessed = list(start.kinks)
        chosen = [guessed[k] for k in independent([self.rows.row(j) for j in guessed])]
        self.pinned = {j: start.kinks[j][0] for j in chosen}
        targets = [self.shapes[j].breaks[k] for j, k in self.pinned.items()]
        self.point = projected(start.point, self.pinned_rows(), targets)
        self.levels = self.rows.times(self.point)
        self.pieces = [
            bisect_right(s.breaks, z) for s, z in zip(self.shapes, self.levels, strict=True)
        ]
        for j, (k, slope) in self.tied(start).items():
            self.pieces[j] = k + (2 * slope > sum(self.shapes[j].kink(k)))
        self.is_curved = any(shape.is_curved for shape in self.shapes)
        self.stalls = 0

    def pinned_rows(self) -> list[Vector]:
        return list(map(self.row, self.pinned))

    def tied(self, start: Start) -> dict[int, tuple[int, Number]]:
        """Guessed rows that are at their kink without being pinned, since they depend on others."""
        return {
            j: guess
            for j, guess in start.kinks.items()
            if j not in self.pinned and self.levels[j] == self.shapes[j].breaks[guess[0]]
        }

    @property
    def is_stalled(self) -> bool:
        """Then Bland's least-index rule takes over, so that degenerate steps do not cycle."""
        return self.stalls > 20 * self.width + 20

    def optimal_with_guessed_slopes(self, start: Start) -> Outcome | None:
        """Many tied rows would cost many pivots, unless a float solver shared out their slopes."""
        tied = self.tied(start)
        if not tied:
            return None
        slopes = self.slopes()
        for j, (k, slope) in tied.items():
            left, right = self.shapes[j].kink(k)
            slopes[j] = max(left, min(slope, right))
        gradient = self.gradient(slopes)
        if self.descent(gradient) is not None:
            return None
        slopes = self.balanced(slopes, gradient)
        return None if self.excesses(slopes) else Outcome(self.point, self.levels, slopes)

    def slopes(self) -> list[Number]:
        slopes = [
            s.slope(k, z) for s, k, z in zip(self.shapes, self.pieces, self.levels, strict=True)
        ]
        for j in self.pinned:
            slopes[j] = ZERO
        return slopes

    def gradient(self, slopes: Vector) -> Vector:
        return self.rows.combine(
            [p * s for p, s in zip(self.objective.weights, slopes, strict=True)]
        )

    def hessian_times(self, direction: Vector) -> Vector:
        time_left()
        direction, scale = over_one_denominator(direction)
        return [x / scale for x in self.gradient(self.bends(self.rows.times(direction)))]

    def bends(self, rates: Vector) -> list[Number]:
        """How fast each row's slope changes."""
        terms = zip(self.shapes, self.pieces, rates, strict=True)
        return [shape.curvatures[k] * rate for shape, k, rate in terms]

    def descent(self, gradient: Vector) -> Vector | None:
        """A descent direction that keeps the pins: Newton's, or one without curvature."""
        if len(self.pinned) == self.width:  # the pinned rows are independent
            return None
        basis = null_space(self.pinned_rows(), self.width)
        rates = [dot(gradient, direction) for direction in basis]
        if all(rate == 0 for rate in rates):
            return None
        if self.is_curved:
            columns = map(self.hessian_times, basis)
            hessian = products(list(columns), basis)
            newton = solve_any(hessian, [-rate for rate in rates], len(basis))
            if newton is not None:
                return combination(newton, basis, self.width)
            basis = [combination(t, basis, self.width) for t in null_space(hessian, len(basis))]
        direction = next(d for d in basis if dot(gradient, d) != 0)
        return direction if dot(gradient, direction) < 0 else [-x for x in direction]

    def balanced(self, slopes: list[Number], gradient: Vector) -> list[Number]:
        """The slopes, with those of the pinned rows chosen to cancel the gradient."""
        columns = transposed(self.pinned_rows(), self.width)
        duals = solve_any(columns, [-g for g in gradient], len(self.pinned))
        assert duals is not None
        for j, dual in zip(self.pinned, duals, strict=True):
            slopes[j] = dual / self.objective.weights[j]
        return slopes

    def excesses(self, slopes: Vector) -> dict[int, Number]:
        kinks = {j: self.shapes[j].kink(k) for j, k in self.pinned.items()}
        return {
            j: slopes[j] - (left if slopes[j] < left else right)
            for j, (left, right) in kinks.items()
            if not left <= slopes[j] <= right
        }

    def release(self, slopes: Vector) -> bool:
        excesses = self.excesses(slopes)
        if excesses:
            sizes = {j: self.objective.weights[j] * max(e, -e) for j, e in excesses.items()}
            j = min(sizes) if self.is_stalled else max(sizes, key=sizes.__getitem__)
            self.pieces[j] = self.pinned.pop(j) + (excesses[j] > 0)
        return bool(excesses)

    def advance(self, direction: Vector, slope: Number) -> bool:
        """Move past breakpoints while the objective falls. False if it falls forever."""
        direction, scale = over_one_denominator(direction)  # long fractions are slow to reduce
        rates, slope, curvature = self.rows.times(direction), slope * scale, total([])
        if self.is_curved:
            curvature = dot(self.objective.weights, map(mul, self.bends(rates), rates))
        stop = None
        for step, j, k in sorted(self.crossings(rates), key=lambda crossing: crossing[0]):
            if slope + curvature * step >= 0:
                break
            shape, weight, old = self.shapes[j], self.objective.weights[j], self.pieces[j]
            self.pieces[j] = new = k + (rates[j] > 0)
            z = self.levels[j]
            slope += weight * rates[j] * (shape.slope(new, z) - shape.slope(old, z))
            curvature += (
                weight * rates[j] * rates[j] * (shape.curvatures[new] - shape.curvatures[old])
            )
            stop = step, j, k
            if self.is_stalled or slope + curvature * step >= 0:
                break
        else:
            if curvature == 0:
                return False
        step = stop[0] if stop else -slope / curvature
        if stop:
            self.pinned[stop[1]] = stop[2]
        self.stalls = self.stalls + 1 if step == 0 else 0
        self.point = moved(self.point, direction, step)
        self.levels = moved(self.levels, rates, step)
        return True

    def crossings(self, rates: Vector) -> list[tuple[Number, int, int]]:
        """The step at which each row meets each breakpoint ahead of it."""
        found = []
        for j, rate in enumerate(rates):
            if rate != 0:
                breaks, piece = self.shapes[j].breaks, self.pieces[j]
                ahead = range(piece, len(breaks)) if rate > 0 else range(piece - 1, -1, -1)
                found += [((breaks[k] - self.levels[j]) / rate, j, k) for k in ahead]
        return found
