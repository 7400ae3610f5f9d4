"""Newton's method on the optimality conditions, with float steps and multiprecision residuals."""

from functools import cached_property, reduce
from operator import add

import numpy as np
from flint import arb, ctx, fmpq
from scipy import sparse

from verifier.kernel import Pieces, exact_pieces, in_balls, jet_of, timed, to_ball, to_balls

from ..balls.polishing import midpoint
from ..cones.geometry import Entries
from ..cones.table import geometry_of
from ..floats.guesses import Guess
from ..floats.risk import FloatProgram
from ..floats.scaling import Floats
from ..floats.systems import Penalized, Solver
from .factoring import factored, row_space_solver
from .working_set import WorkingSet

_MOST_STEPS = 80
_PATIENCE = 6  # steps in which the residual must fall ten thousandfold
_SMALL_STEP = 1e-4  # below this, every stop that a step passes changes at once
_NOISE = 1e-6  # of a step


class Refinement:
    """`duals` has, for each row, its weight times its negative subgradient, or its multiplier."""

    def __init__(self, floats: FloatProgram, guess: Guess, margin: fmpq):
        self.program, self.scaled, self.margin = floats.program, floats.scaled, margin
        self.working = WorkingSet(self.program, guess)
        self._unmoved = floats.scaled.exact(guess.u)
        self.balls = list(map(arb, self._unmoved))
        self.matrices = [in_balls(part.rows) for part in self.program.parts]
        self.functions = {
            start: (jet_of(block.function), to_balls(block.weights))
            for start, block in self.program.blocks
        }
        self.floats, self.penalized = floats, Penalized(floats)
        self.bounds = {i: to_ball(bound) for i, bound in self.program.bounds.items()}

    @cached_property
    def pieces(self) -> dict[int, Pieces | None]:
        return {start: exact_pieces(block.function) for start, block in self.program.blocks}

    @property
    def point(self) -> list[fmpq]:
        return self._unmoved or list(map(midpoint, self.balls))

    def run(self, tolerance: fmpq) -> None:
        """Until the residual is below the tolerance, or stops falling."""
        sizes, solve, is_stale = list[arb](), None, True
        for _ in range(_MOST_STEPS + ctx.prec // 20):
            residual = self._residual()
            size = max(map(abs, map(arb.mid, residual)))
            has_stalled = len(sizes) >= _PATIENCE and not 10_000 * size < sizes[-_PATIENCE]
            if not size.is_finite() or has_stalled:
                return
            if size < tolerance:
                if not self._switch_passed_stops(0.0):
                    return
                sizes, is_stale = [], True
                continue
            sizes.append(size)
            solve = self._solver() if is_stale or not solve else solve
            step = solve(np.array([float(-x / size) for x in residual]))
            if not np.isfinite(step).all():
                return
            has_switched = self._advance(step, size)
            is_stale = has_switched or float(size) * np.abs(step).max() > 1e-11
            sizes = [] if has_switched else sizes
        self._residual()

    def _residual(self) -> list[arb]:
        """The balance of the dual variables, and then each equation of the working set."""
        point, working = self.balls, self.working
        self.levels = [z.mid() for matrix in self.matrices for z in matrix.times(point)]
        self.duals, self.curvatures = [arb(0)] * len(self.levels), np.zeros(len(self.levels))
        self._evaluate_blocks()
        self.targets = working.targets(self.margin)
        equations = [self.levels[i] - target for i, target in self.targets.items()]
        for i in self.targets:
            self.duals[i], self.curvatures[i] = working.duals[i], 0
        self.locals = []
        for rows, boundary in timed(working.boundaries.items()):
            self.locals.append(local := boundary.local(self._slacks(rows), arb(self.margin)))
            self.duals[rows.start : rows.stop] = local.values[: len(rows)]
            equations += local.values[len(rows) :]
        placed = zip(self.program.rows.starts, self.matrices, strict=True)
        sums = [matrix.combine(self.duals[k : k + matrix.exact.height]) for k, matrix in placed]
        balance = reduce(lambda a, b: list(map(add, a, b)), sums)
        return [*self.scaled.scaled_balls(balance), *equations]

    def _slacks(self, rows: range) -> list[arb]:
        return [self.levels[i] - self.bounds[i] for i in rows]

    def _evaluate_blocks(self) -> None:
        """A row that has just left a kink, or not quite reached it, takes the slope on its side."""
        (rows, stops, _, _), sides, levels = (
            self.working.stops,
            self.working.sides,
            list(self.levels),
        )
        self.offsets = (
            np.array([float(self.levels[i]) for i in rows.tolist()]) - self.working.stop_levels
        )
        for k in np.flatnonzero((sides != 0) & (sides * self.offsets < 1e-9)).tolist():
            self.offsets[k] = float(self.levels[rows[k]] - stops[k])
            if sides[k] * self.offsets[k] <= float(self.margin):
                levels[rows[k]] = (stops[k] + int(sides[k]) * arb(2) ** (16 - ctx.prec // 2)).mid()
        for start, (jet, weights) in self.functions.items():
            for i, weight in enumerate(timed(weights), start):
                _, slope, second = jet(levels[i])
                self.duals[i] = -weight * slope.mid()
                self.curvatures[i] = float(weight * second) if second.is_finite() else 0

    @cached_property
    def rows(self) -> Floats | sparse.csr_array:
        matrices = self.floats.matrices
        return (
            sparse.vstack(matrices, "csr") if sparse.issparse(matrices[0]) else np.vstack(matrices)
        )

    def _solver(self) -> Solver:
        if self.penalized.is_wide and not self.program.constraints:
            return row_space_solver(self.penalized, self.curvatures, list(self.targets))
        return factored(self._jacobian(), self.program.width)

    def _jacobian(self) -> sparse.csr_array:
        height, entries = len(self.levels), Entries()
        for k, i in enumerate(self.targets, height):
            entries += [(i, k, 1.0), (k, i, 1.0)]
        first = height + len(self.targets)
        for (rows, boundary), local in zip(
            self.working.boundaries.items(), self.locals, strict=True
        ):
            place = [*rows, *range(first, first + len(boundary.unknowns))]
            entries += [(place[a], place[b], x) for a, b, x in local.rates]
            first += len(boundary.unknowns)
        a, b, rates = np.array(entries).reshape(-1, 3).T
        own = sparse.csr_array((rates, (a.astype(int), b.astype(int))), shape=(first, first))
        inner = own[:height, :height] - sparse.diags_array(self.curvatures)
        blocks = [
            [self.rows.T @ (inner @ self.rows), (own[:height, height:].T @ self.rows).T],
            [own[height:, :height] @ self.rows, own[height:, height:]],
        ]
        return sparse.block_array(
            [list(map(sparse.csr_array, row)) for row in blocks], format="csr"
        )

    def _advance(self, step: Floats, size: arb) -> bool:
        """By size * step, or up to the first stop. Whether the working set changed."""
        width, working = self.program.width, self.working
        moves, changes = step[:width], iter(step[width:].tolist())
        rates = np.zeros(len(self.levels))
        rates[list(self.targets)] = step[width : width + len(self.targets)]
        offset_rates = float(size) * self.penalized.levels(moves)[working.stops.rows]
        dual_rates = float(size) * rates[working.stops.rows]
        length = float(size) * np.abs(step).max()
        share, first = (
            self._first_stop(offset_rates, dual_rates) if length > _SMALL_STEP else (1, None)
        )
        scale = (size * share).mid()
        correction = self.scaled.unscaled_balls([scale * x for x in moves.tolist()])
        self.balls, self._unmoved = list(map(arb.mid, map(add, self.balls, correction))), []
        for i in self.targets:
            working.duals[i] = (working.duals[i] + scale * next(changes)).mid()
        for boundary in working.boundaries.values():
            boundary.unknowns = [(x + scale * next(changes)).mid() for x in boundary.unknowns]
        self.offsets = self.offsets + share * offset_rates
        if first is not None:
            self._switch(first, 1 if dual_rates[first] < 0 else -1)
            return True
        return self._switch_passed_stops(max(_NOISE * length, 1e-300))

    def stop_duals(self) -> Floats:
        duals = self.working.duals
        return np.array([float(duals.get(i, 0)) for i in self.working.stops.rows.tolist()])

    def _first_stop(self, offset_rates: Floats, dual_rates: Floats) -> tuple[float, int | None]:
        """The share of the step at which a row reaches a kink, or a dual the end of its range."""
        (_, _, least, most), sides, duals = (
            self.working.stops,
            self.working.sides,
            self.stop_duals(),
        )
        room = np.where(dual_rates < 0, duals - least, most - duals)
        room = np.maximum(np.where(sides == 0, room, sides * self.offsets), 0)
        speeds = np.where(sides == 0, np.abs(dual_rates), -sides * offset_rates)
        shares = np.where(speeds - room > _NOISE * _SMALL_STEP, room / speeds, 1)
        first = int(shares.argmin()) if len(shares) else None
        return (1.0, None) if first is None or shares[first] >= 1 else (float(shares[first]), first)

    def _switch(self, k: int, side_if_released: int) -> None:
        if self.working.sides[k]:
            self.working.hold(k)
        else:
            self.working.release(k, side_if_released)

    def _switch_passed_stops(self, noise: float) -> bool:
        (_, _, least, most), sides, duals = (
            self.working.stops,
            self.working.sides,
            self.stop_duals(),
        )
        slack = max(noise, 1e6 * float(self.margin)) + 1e-15 * np.abs(duals)
        outside = (sides == 0) & ((duals < least - slack) | (duals > most + slack))
        spare = np.where(
            np.isinf(most), float(self.margin) / 2 * self.working.spares_inequalities, 0
        )
        passed = np.flatnonzero(outside | ((sides != 0) & (sides * self.offsets < spare - noise)))
        for k in passed.tolist():
            self._switch(k, 1 if duals[k] < least[k] else -1)
        return self._switch_cones(noise) or bool(len(passed))

    def _switch_cones(self, noise: float) -> bool:
        working, count = self.working, 0
        for rows, cone in list(working.inactive.items()):
            if not cone.is_inside(slacks := self._slacks(rows)):
                floats = np.array(list(map(float, slacks)))
                working.boundaries[rows] = geometry_of(cone).boundary(floats, 0 * floats)
                del working.inactive[rows]
                count += 1
        for rows, boundary in list(working.boundaries.items()):
            if boundary.unknowns[0] < -max(noise, 1e6 * float(self.margin)):
                working.inactive[rows] = working.cones[rows]
                del working.boundaries[rows]
                count += 1
        return bool(count)
