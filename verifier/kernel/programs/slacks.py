"""The duality gap of a primal and a dual point, as a sum of slacks of which none is negative."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from ..arithmetic.ball_matrices import in_balls
from ..arithmetic.balls import from_ball, to_ball
from ..arithmetic.elimination import Form
from ..arithmetic.numbers import ZERO, Number, Vector, dot, ends, total
from ..cones.cone import Cone
from ..functions.pieces import Pieces, derivative, exact_pieces, value_at
from ..limits import timed
from ..refusals import require
from .ball_blocks import BallBlock
from .program import Block, Program
from .proofs import Gap

Limits: TypeAlias = tuple[arb | None, arb | None]  # None is no limit on that side


class Term:
    """A block at the proof's point. Row i's slack is weights[i] (f(z) + a z - its least value)."""

    def __init__(self, start: int, block: Block, proof: Gap, point: Sequence[arb]):
        self.start, self.block, self.proof, self.balls = start, block, proof, BallBlock(block)
        self.levels = self.balls.levels(point)
        jets = [self.balls.jet(level) for level in timed(self.levels)]
        self.value = self.balls.value(jet[0] for jet in jets)
        self.negative_subgradients, self.slack = [-jet[1] for jet in jets], arb(0)
        self.listed = {
            i - start: a for i, a in proof.negative_subgradients.items() if i in self.rows
        }
        for k, a in self.listed.items():
            require(
                self._is_negative_subgradient_nearby(k, a),
                f"the negative subgradient of row {start + k} is not minus a slope",
            )
            self.slack += (
                self.balls.weights[k] * abs(a - self.negative_subgradients[k]) * proof.step
            )
            self.negative_subgradients[k] = arb(a)

    @property
    def rows(self) -> range:
        return range(self.start, self.start + self.block.rows.height)

    @cached_property
    def pieces(self) -> Pieces | None:
        return exact_pieces(self.block.function)

    def residual(self) -> tuple[Vector, list[arb]]:
        """The rows times their dual weights: an exact sum of the listed, and balls for the rest."""
        exact: list[Number] = [ZERO] * len(self.negative_subgradients)
        others = list(self.negative_subgradients)
        for k, a in self.listed.items():
            exact[k], others[k] = self.block.weights[k] * a, arb(0)
        return self.block.rows.combine(exact), self.balls.gradient(others)

    def limits(self, k: int, gap: arb) -> Limits:
        """On row k's level, where its slack is at most the gap."""
        return self._limit(k, gap, -1), self._limit(k, gap, 1)

    def _limit(self, k: int, gap: arb, side: int) -> arb | None:
        """From a level at which the slack rises, it stays above that tangent."""
        near = (self.levels[k] + side * self.proof.reach).mid()
        for level, slope in chain([(near, self.balls.jet(near)[1])], self._probes[::side]):
            if side * (rise := slope + self.negative_subgradients[k]) > 0:
                limit = level + gap / (self.balls.weights[k] * rise)
                return limit.upper() if side > 0 else limit.lower()
        return None

    @cached_property
    def _probes(self) -> list[tuple[arb, arb]]:
        return [(z, self.balls.jet(z)[1]) for z in map(arb, sorted(self.proof.probes))]

    def _is_negative_subgradient_nearby(self, k: int, a: fmpq) -> bool:
        """Whether -a is a subgradient at some point within `step` of row k's level.

        Then f(z) + a z is least at that point.
        """
        low, high = (self.levels[k] + side * self.proof.step for side in (-1, 1))
        if self.balls.jet(low)[1] <= -arb(a) <= self.balls.jet(high)[1]:
            return True
        if self.pieces is None:
            return False
        # On a straight piece, only exact slopes can be shown equal.
        left, right = ends(from_ball(low))[1], ends(from_ball(high))[0]
        return left <= right and self.slope(left, 0) <= -a <= self.slope(right, 1)

    def slope(self, z: Number, side: int) -> Number:
        """Of a piecewise polynomial, on the left (0) or the right (1) of z."""
        assert self.pieces is not None
        return value_at(derivative(self.pieces.polynomials[self.pieces.around(z)[side]]), z)


class ConeRun(NamedTuple):
    """One run of some constraints: its rows, and its slacks and multipliers at the points."""

    cone: Cone
    rows: range
    slacks: list[arb]
    duals: list[arb]


class Slacks:
    """At a feasible v within the radius, they sum to at most gap + R(v) - R(point)."""

    def __init__(self, program: Program, proof: Gap):
        program.require_feasible(proof.point)
        program.require_terms([*proof.negative_subgradients, *proof.confined])
        self.program, self.proof = program, proof
        point, multipliers = list(map(arb, proof.point)), program.by_row(proof.multipliers)
        self.terms = [Term(start, block, proof, point) for start, block in program.blocks]
        self.matrices = {term.start: term.balls.rows for term in self.terms}
        self.conditions: list[ConeRun] = []
        sums, complementarity = [term.residual() for term in self.terms], list[Number]()
        for start, part in program.constraints:
            rows, slacks = range(start, start + part.rows.height), part.slacks(proof.point)
            duals = [multipliers[i] for i in rows]
            self.matrices[start] = in_balls(part.rows)
            complementarity.append(dot(duals, slacks))
            sums.append((part.rows.combine(duals), [arb(0)] * program.width))
            for run in timed(part.runs):
                balls = (list(map(to_ball, numbers[run])) for numbers in (slacks, duals))
                self.conditions.append(ConeRun(part.cone, rows[run], *balls))
        residual = [
            to_ball(total(exact[j] for exact, _ in sums)) + sum(balls[j] for _, balls in sums)
            for j in range(program.width)
        ]
        self.unbalanced = [j for j, x in enumerate(residual) if not x.is_zero()]
        drift = sum(map(abs, residual), arb(0)) * proof.radius
        gap = sum((term.slack for term in self.terms), drift + to_ball(total(complementarity)))
        require(gap.is_finite(), "ball arithmetic gave no finite gap")
        self.gap, self.value = gap.upper(), sum((term.value for term in self.terms), arb(0))

    def row(self, i: int) -> Form:
        start = self.program.rows.starts[bisect_right(self.program.rows.starts, i) - 1]
        return self.matrices[start].entries(i - start)

    def through(self, form: Form, condition: ConeRun) -> Form:
        """A form in a condition's slacks, as one in the variables' moves."""
        composed: dict[int, arb] = {}
        for k, c in form.items():
            for j, x in self.row(condition.rows[k]).items():
                composed[j] = composed.get(j, arb(0)) + c * x
        return {j: c for j, c in composed.items() if not c.is_zero()}
