"""The central path, by predictor and corrector steps from an infeasible start.

The residuals fall in step with mu. So the path exists without interior points, and ends in the
middle of the optimal faces.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from verifier.kernel import CONSTANT, ZERO, time_left, working_precision

from .arrays import Reals, Solver, cast, floats, settled
from .barriers import Barrier, CurvedBarrier, barrier_of
from .pencils import Pencil

_MOST_STEPS, _EAGER_STEPS = 400, 40
_PATIENCE = 0.3  # the share of mu that an eager step keeps, so that the residuals fall faster
_REFINEMENTS = 2  # of a step in floats, without which the dual drifts off its equations
_HANDOVER = 1e-6  # the mu from which long floats take over


class Course(NamedTuple):
    """To which relative gap the path is followed, from slacks and duals of which size.

    An eager one removes the residuals as soon as it can, which needs an interior on both sides.
    """

    gap: float
    size: float
    is_long: bool = False
    is_eager: bool = False

    @property
    def precision(self) -> int:
        return int(100 - 7 * math.log10(self.gap / self.size))


class State(NamedTuple):
    """`duals` are the multipliers of each part's forms. `gap` is relative to the objective."""

    x: Reals
    s: list[Reals]
    z: list[Reals]
    duals: list[Reals]
    mu: float
    gap: float
    residual: float


def follow(pencil: Pencil, course: Course) -> State:
    """The last point that was reached, on a pencil without equations."""
    barriers = [barrier_of(part, False) for part in pencil.parts]
    s, z = map(list, zip(*(barrier.start(course.size) for barrier in barriers), strict=True))
    duals = [barrier.packed_dual(own) for barrier, own in zip(barriers, z, strict=True)]
    state = State(np.zeros(pencil.width), s, z, duals, course.size**2, math.inf, math.inf)
    with working_precision(course.precision):
        for is_long in (False, True) if course.is_long else (False,):
            barriers = [barrier_of(part, True) for part in pencil.parts] if is_long else barriers
            with suppress(ArithmeticError, ValueError):
                steps = _Path(pencil, barriers, state, course.is_eager)
                for k, found in enumerate(islice(steps, _MOST_STEPS)):
                    if not k:
                        ratio = found.residual / found.mu
                    is_worn = found.mu < _HANDOVER or found.residual > 10 * ratio * found.mu
                    if course.is_long and not is_long and k and is_worn:
                        break
                    state = found
                    if state.gap < course.gap:
                        return state
    return state


class _Path:
    def __init__(self, pencil: Pencil, barriers: list[Barrier], start: State, is_eager: bool):
        self.barriers, self.is_long = barriers, barriers[0].is_long
        costs = np.array([pencil.costs.get(j, ZERO) for j in range(pencil.width)], object)
        self.costs, self.offset = cast(costs, self.is_long), float(pencil.costs.get(CONSTANT, ZERO))
        self.x, self.degree = cast(start.x, self.is_long), sum(x.degree for x in barriers)
        self.s, self.z = ([cast(x, self.is_long) for x in side] for side in (start.s, start.z))
        self.is_symmetric = not any(isinstance(x, CurvedBarrier) for x in barriers)
        # The eager steps that are left. One of full length makes both sides feasible.
        self.eager = _EAGER_STEPS if is_eager and self.is_symmetric else 0

    def __iter__(self) -> Iterator[State]:
        while True:
            time_left()
            mu, barriers = self._mean(self.s, self.z), self.barriers
            for barrier, s, z in zip(barriers, self.s, self.z, strict=True):
                barrier.prepare(s, z)
            self.broken = [x.change(self.x) + x.constant - x.s for x in barriers]
            self.unbalanced = self.costs - self._adjoint(self.z)
            value = abs(float((self.costs * self.x).sum()) + self.offset)
            duals = [x.packed_dual(x.z) for x in barriers]
            gap, residual = (
                mu * self.degree / max(value, 1e-3),
                np.abs(floats(self.unbalanced)).max(initial=0),
            )
            if not math.isfinite(gap + residual):
                raise FloatingPointError
            yield State(self.x, self.s, self.z, duals, mu, gap, residual)
            self._step(mu)

    def _step(self, mu: float) -> None:
        barriers, width = self.barriers, len(self.x)
        schur = cast(np.zeros(1), self.is_long).repeat(width * width).reshape(width, width)
        for barrier in (x for x in barriers if len(x.used)):
            schur[np.ix_(barrier.used, barrier.used)] += barrier.schur()
        self.solve = Solver(schur) if width else np.copy
        self.pressures = [x.scaled(r) for x, r in zip(barriers, self.broken, strict=True)]
        step = 0.0
        if self.is_symmetric or all(x.is_central(x.s, x.z, 5 * mu, 0.4) for x in barriers):
            _, ds, dz, step = self._direction([x.target(0.0) for x in barriers], 1.0, 0.999)
            sigma = min(0.9, max(1e-6, (1 - step) ** 2)) if self.is_symmetric else 0.0
            sigma = max(sigma, _PATIENCE) if self.eager else sigma
            changes = zip(barriers, ds, dz, strict=True)
            targets = [x.target(sigma * mu, a * step, b) for x, a, b in changes]
            share, caution = 1.0 if self.eager else 1 - sigma, 0.8 + 0.18 * (1 - sigma) ** 4
            dx, ds, dz, step = self._direction(targets, share, caution)
            self.eager = self.eager - 1 if self.eager and step < 1 else 0
        if step < (1e-3 if self.is_symmetric else 0.05):
            dx, ds, dz, step = self._direction([x.target(mu) for x in barriers], 0.0, 0.8)
        if step < 1e-3:
            raise FloatingPointError
        self.x = settled(self.x + dx * step)
        self.s, self.z = _moved(self.s, ds, step), _moved(self.z, dz, step)

    def _direction(
        self, targets: list[Reals], share: float, caution: float
    ) -> tuple[Reals, list[Reals], list[Reals], float]:
        """It removes a share of the residuals. Its step goes a part of the way to the boundary."""
        barriers = self.barriers
        right = self._adjoint([t - p * share for t, p in zip(targets, self.pressures, strict=True)])
        dx = self.solve(right - self.unbalanced * share)
        ds = [x.change(dx) + r * share for x, r in zip(barriers, self.broken, strict=True)]
        dz = [t - x.scaled(d) for x, t, d in zip(barriers, targets, ds, strict=True)]
        for _ in range(0 if self.is_long else _REFINEMENTS):
            mend = self.solve(self._adjoint(dz) - self.unbalanced * share)
            dx, more = dx + mend, [x.change(mend) for x in barriers]
            ds = [d + m for d, m in zip(ds, more, strict=True)]
            dz = [d - x.scaled(m) for x, d, m in zip(barriers, dz, more, strict=True)]
        longest = min(x.longest(a, b) for x, a, b in zip(barriers, ds, dz, strict=True))
        step = min(1.0, caution * longest)
        while not self.is_symmetric and step > 1e-3:
            s, z = _moved(self.s, ds, step), _moved(self.z, dz, step)
            mu = self._mean(s, z)
            if all(x.is_central(a, b, mu, 0.9) for x, a, b in zip(barriers, s, z, strict=True)):
                break
            step *= 0.8
        return dx, ds, dz, step

    def _adjoint(self, duals: list[Reals]) -> Reals:
        sums = self.costs * 0
        for barrier, z in zip(self.barriers, duals, strict=True):
            sums[barrier.used] += barrier.adjoint(z)
        return sums

    def _mean(self, s: list[Reals], z: list[Reals]) -> float:
        return float(sum((a * b).sum() for a, b in zip(s, z, strict=True))) / self.degree


def _moved(side: list[Reals], changes: list[Reals], step: float) -> list[Reals]:
    return [settled(x + d * step) for x, d in zip(side, changes, strict=True)]
