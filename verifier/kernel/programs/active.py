"""What holds exactly at every minimizer, by enclosing the true multipliers there.

A multiplier strictly inside its range holds its row on a kink or on a boundary. No enclosure of
the row's level could show that.
"""

from collections.abc import Callable, Mapping
from functools import partial

from flint import arb

from ..arithmetic.balls import from_ball
from ..arithmetic.elimination import Equation, Form, enclose
from ..arithmetic.numbers import Number, ends, signs_of, total
from ..cones.linear import EQUAL_TO_ZERO
from ..functions.pieces import derivative, value_at
from ..limits import timed
from .confinement import Confinement
from .slacks import ConeRun, Term


class ActiveSet:
    """`levels` has rows whose level is known exactly. Each of `rays` is constant too."""

    def __init__(self, confinement: Confinement):
        self.confinement, self.slacks = confinement, confinement.slacks
        self.program, conditions = self.slacks.program, self.slacks.conditions
        equalities = (c.rows[0] for c in conditions if c.cone == EQUAL_TO_ZERO)
        self.levels = {i: self.program.bounds[i] for i in equalities}
        self.rays: list[Form] = []
        self.curved: list[int] = []  # rows whose function is strictly convex where they can be
        self.columns: list[Form] = []  # what each unknown multiplier adds to the gradient
        self.readers: list[Callable[[Mapping[int, arb]], None]] = []
        duals = [self._known_duals(term) for term in self.slacks.terms]
        # Multipliers are sure to exist if the point is strictly inside each curved cone.
        if all(c.cone.is_inside(c.slacks) for c in conditions if c.cone.is_curved):
            for condition in timed(conditions):
                self._add_condition(condition)
            multipliers = enclose(self._stationarity(duals), {}) if self.readers else {}
            for read in self.readers:
                read(multipliers)

    def is_unique(self) -> bool:
        """Whether the forms that are constant on the minimizers fix each visible variable."""
        confined = set(self.slacks.proof.confined)
        rows = [*self.levels, *filter(confined.__contains__, self.curved)]
        forms, zero = [*map(self.slacks.row, rows), *self.rays], arb(0)
        single = {j: zero for form in forms if len(form) == 1 for j, c in form.items() if c != 0}
        fixed = enclose(
            [Equation(form, zero) for form in forms if len(form) > 1],
            self.confinement.pinned | single,
        )
        return fixed.keys() >= set(range(self.program.visible))

    def exact_variables(self) -> dict[int, Number]:
        """Those that the exact levels give one at a time."""
        rows = [(self.program.rows.entries(i), level) for i, level in self.levels.items()]
        known: dict[int, Number] = {}
        for entries, level in timed(sorted(rows, key=lambda row: len(row[0]))):
            unknown = [j for j in entries if j not in known]
            if len(unknown) == 1 and 0 not in signs_of(entries[j := unknown.pop()]):
                others = total(x * known[k] for k, x in entries.items() if k != j)
                known[j] = (level - others) / entries[j]
        return known

    def _unknown(self, column: Form) -> int:
        self.columns.append(column)
        return len(self.columns) - 1

    def _known_duals(self, term: Term) -> list[arb]:
        """The weighted sum of its rows' negative subgradients, without those that are unknown."""
        negative_subgradients = []
        for k, level in enumerate(timed(term.levels)):
            ball = level + self.confinement.shifts[term.start + k]
            _, slope, second = term.balls.jet(ball)
            if second.is_finite() and second > 0:
                self.curved.append(term.start + k)
            if not slope.is_finite() or (k in term.listed and not second.is_finite()):
                negative_subgradient = self._unknown(self.slacks.row(term.start + k))
                self.readers.append(partial(self._read_kink, term, k, ball, negative_subgradient))
                slope = arb(0)
            negative_subgradients.append(-slope)
        return term.balls.gradient(negative_subgradients)

    def _read_kink(self, term: Term, k: int, ball: arb, j: int, found: Mapping[int, arb]) -> None:
        if j not in found or term.pieces is None or not ball.is_finite():
            return
        slope, levels = -from_ball(found[j] / term.balls.weights[k]), from_ball(ball)
        first, last = (term.pieces.around(z)[side] for side, z in enumerate(ends(levels)))
        if last == first + 1:
            left, right = (
                value_at(derivative(term.pieces.polynomials[n]), levels) for n in (first, last)
            )
            if signs_of(slope - left) == signs_of(right - slope) == {1}:
                self.levels[term.start + k] = term.pieces.breaks[first]

    def _add_condition(self, condition: ConeRun) -> None:
        cone, rows, shifts = condition.cone, condition.rows, self.confinement.shifts
        balls = [slack + shifts[i] for slack, i in zip(condition.slacks, rows, strict=True)]
        if cone.is_inside(balls):
            return
        if normal := cone.normal(balls):
            j = self._unknown(self.slacks.through(dict(enumerate(normal)), condition))
            ray = [self.slacks.through(form, condition) for form in cone.ray(balls)]
            self.readers.append(lambda found: self.rays.extend(ray * (j in found and found[j] > 0)))
        else:
            unknowns = [self._unknown(self.slacks.row(i)) for i in rows]
            if cone != EQUAL_TO_ZERO:
                self.readers.append(partial(self._read_apex, condition, unknowns))

    def _read_apex(self, condition: ConeRun, js: list[int], found: Mapping[int, arb]) -> None:
        if condition.cone.is_inside_dual([found.get(j, arb.nan()) for j in js]):
            self.levels |= {i: self.program.bounds[i] for i in condition.rows}

    def _stationarity(self, duals: list[list[arb]]) -> list[Equation]:
        forms: list[dict[int, arb]] = [{} for _ in range(self.program.width)]
        for unknown, column in enumerate(timed(self.columns)):
            for j, c in column.items():
                forms[j][unknown] = c
        return [Equation(x, -sum((f[j] for f in duals), arb(0))) for j, x in enumerate(forms) if x]
