"""Where the points lie that are no worse than a proof's own, given that each slack is small."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from flint import arb

from ..arithmetic.elimination import Equation, Form, Inequality, bound, enclose
from ..arithmetic.numbers import signs_of
from ..cones.linear import EQUAL_TO_ZERO
from ..limits import timed
from ..refusals import require
from .program import Block, Constraints
from .slacks import Limits, Slacks, Term


class Confinement:
    """`moves` encloses v - point in some of the variables, for each such v within the radius.

    Flat directions change no cost and no constraint, so v is taken with the first variable of each
    where the point has it.
    """

    def __init__(self, slacks: Slacks):
        self.slacks, self.program, self.proof = slacks, slacks.program, slacks.proof
        self.pinned = {j: arb(0) for j in self._first_variables()}
        equations = [*self._row_equations(), *self._cone_equations()]
        narrow = arb(self.proof.reach).sqrt()
        self.moves = enclose([e for e in equations if e.value.rad() < narrow], self.pinned)
        if len(self.moves) < self.program.width:
            self.moves = bound(list(self._inequalities(equations)), self.moves)

    @property
    def escaping(self) -> list[int]:
        """The unbalanced variables that are not shown to stay strictly within the radius."""
        radius, moves = arb(self.proof.radius), self.moves
        return [j for j in self.slacks.unbalanced if j not in moves or not abs(moves[j]) < radius]

    @cached_property
    def shifts(self) -> list[arb]:
        """The move of each row's level, which is NaN where nothing encloses it."""
        width, moves, shifts = self.program.width, self.moves, list[arb]()
        for start, part in self.program.numbered:
            matrix = self.slacks.matrices[start]
            known = matrix.times([moves.get(j, arb(0)) for j in range(width)])
            for k in timed(range(part.rows.height)) if len(moves) < width else ():
                known[k] = known[k] if matrix.entries(k).keys() <= moves.keys() else arb.nan()
            for direction in self.proof.flat if _only_counts(part) else ():
                rates = zip(known, part.rows.times(direction), strict=True)
                known = [x if signs_of(rate) == {0} else arb.nan() for x, rate in rates]
            shifts += known
        return shifts

    def levels(self, term: Term, k: int) -> Limits:
        """The tighter of what the moves and the row's own slack allow."""
        low, high = term.limits(k, self.slacks.gap)
        if not (ball := term.levels[k] + self.shifts[term.start + k]).is_finite():
            return low, high
        lower, upper = ball.lower(), ball.upper()
        return lower if low is None else max(low, lower), upper if high is None else min(
            high, upper
        )

    def _first_variables(self) -> set[int]:
        self.program.require_point(*self.proof.flat)
        firsts = {next((j for j, x in enumerate(d) if x), -1) for d in self.proof.flat} - {-1}
        require(len(firsts) == len(self.proof.flat), "the flat directions are not in echelon form")
        for part, direction in product(self.program.parts, self.proof.flat):
            is_flat = _only_counts(part) or all(x == 0 for x in part.rows.times(direction))
            require(is_flat, "a direction is not flat")
        return firsts

    def _row_equations(self) -> Iterator[Equation]:
        for term in self.slacks.terms:
            for i in timed(filter(term.rows.__contains__, self.proof.confined)):
                low, high = term.limits(i - term.start, self.slacks.gap)
                if low is not None and high is not None:
                    level = term.levels[i - term.start]
                    yield Equation(self.slacks.row(i), (low - level).union(high - level))

    def _cone_equations(self) -> Iterator[Equation]:
        for condition in timed(self.slacks.conditions):
            if condition.cone == EQUAL_TO_ZERO:
                yield Equation(self.slacks.row(condition.rows[0]), arb(0))
            elif not all(z.is_zero() for z in condition.duals):
                for form, value in condition.cone.confinements(condition.duals, self.slacks.gap):
                    moved = self.slacks.through(form, condition)
                    yield Equation(moved, value - _at(form, condition.slacks))

    def _inequalities(self, equations: list[Equation]) -> Iterator[Inequality]:
        for form, value in equations:
            yield from _between(form, value.lower(), value.upper())
        for term in self.slacks.terms:
            for k, level in enumerate(timed(term.levels)):
                if not (form := term.balls.rows.entries(k)).keys() <= self.moves.keys():
                    limits = term.limits(k, self.slacks.gap)
                    yield from _between(form, *(x if x is None else x - level for x in limits))
        for condition in timed(self.slacks.conditions):
            for form in condition.cone.inequalities(len(condition.rows)):
                yield Inequality(self.slacks.through(form, condition), -_at(form, condition.slacks))


def _only_counts(part: Block | Constraints) -> bool:
    return isinstance(part, Block) and part.costs_nothing


def _at(form: Form, slacks: Sequence[arb]) -> arb:
    return sum((c * slacks[k] for k, c in form.items()), arb(0))


def _between(form: Form, low: arb | None, high: arb | None) -> Iterator[Inequality]:
    if low is not None:
        yield Inequality(form, low)
    if high is not None:
        yield Inequality({j: -c for j, c in form.items()}, -high)
