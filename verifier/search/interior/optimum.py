"""Both sides of the optimum, from ever more precise courses along the central path."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    NONNEGATIVE,
    ONE,
    SEMIDEFINITE,
    ZERO,
    Duality,
    Rejected,
    Solved,
    check_solution,
    ends,
    rational,
    within,
)

from ..context import FLOAT_FAILURES, Context
from . import exact
from .path import Course, State, follow
from .pencils import NotFound, Pencil, combined, linear_part, value_of
from .posing import Dualized, Posed, is_smaller_dualized
from .sides import DEEPEST, Duals, by_parts, dual_point, is_feasible, primal_point

T = TypeVar("T")
_FLOAT_DIGITS = 10  # past which floats alone cannot suffice
_SMALL = 3_000_000  # work for one step, up to which an exact optimum is looked for in long floats
_EXACT_GAP, _NEAR = 1e-40, 1e-2


def tried(step: Callable[[], T]) -> T | None:
    with suppress(NotFound, *FLOAT_FAILURES):
        return step()
    return None


def is_small(pencil: Pencil) -> bool:
    """Of a plain one: whether a step in long floats takes no more than a moment."""
    orders = (part.order for part in pencil.parts if part.cone == SEMIDEFINITE)
    return pencil.width**3 + 10 * sum(order**3 for order in orders) < _SMALL


def gap_of(solved: Solved) -> fmpq:
    assert solved.findings.gap is not None
    return rational(ends(solved.findings.gap)[1])


class Sides:
    """The best point and multipliers so far, of the plain pencil whose path is followed."""

    def __init__(self, search: Context, posed: Posed):
        self.search, self.posed = search, posed
        self.dualized = Dualized.of(posed.pencil) if is_smaller_dualized(posed.pencil) else None
        self.pencil, self.variables = (self.dualized or posed).pencil.plain()
        within("unknowns of a path", self.pencil.width)
        self.point: list[fmpq] | None = None
        self.duals: Duals | None = None
        self.has_converged = False  # whether an optimum seems to exist
        self._solved: Solved | None = None
        self._lower, self._is_done, self.is_small = ZERO, False, is_small(self.pencil)
        self.wants_exact = self.is_small and search.digits > _FLOAT_DIGITS

    def best(self, is_long: bool) -> Solved | None:
        """After the courses in floats, or those in long floats, unless it has enough already."""
        if not self.pencil.parts:
            self.point, self.duals = [], []
            return self._theorem()
        for course in (x for x in self._courses() if x.is_long == is_long and not self._is_done):
            kind = "long floats" if course.is_long else "floats"
            self.search.progress(f"following the central path in {kind}")
            state, before = follow(self.pencil, course), self._ends()
            self.has_converged |= state.gap < _NEAR and state.residual < _NEAR**2
            if self.is_small or not course.is_long:
                self._round(course, state)
            if not self._is_tight():
                self._bound(course, state)
            self._solved = solved = self._theorem() if self._ends() != before else self._solved
            if solved and (self.search.best is None or gap_of(solved) < gap_of(self.search.best)):
                self.search.best = solved
            is_enough = self._is_tight() and (course.is_long or not self.wants_exact)
            is_hopeless = course.size > 1e2 and course.is_long and state.gap > course.gap
            self._is_done = is_hopeless or bool(solved and (gap_of(solved) == 0 or is_enough))
        return self._solved

    def _courses(self) -> Iterator[Course]:
        """The start must be larger than the solution, which is huge where an interior is thin."""
        digits, gap = self.search.digits, 10.0 ** -min(self.search.digits + 1, 250)
        if digits <= _FLOAT_DIGITS:
            yield Course(gap * 5, 1e2, is_eager=True)
            yield Course(gap, 1e4)
        else:
            yield Course(1e-9, 1e1)
            if self.is_small:
                yield Course(min(gap, _EXACT_GAP), 1e2, is_long=True)
        yield Course(gap / 10, 1e2, is_long=True, is_eager=True)
        for size in (1e8, 1e20, 1e40) if self.is_small else (1e8,):
            yield Course(gap / 10, size, is_long=True)

    def _round(self, course: Course, state: State) -> None:
        pencil = self.pencil
        if state.gap > 1e-7 or any(x.cone not in (NONNEGATIVE, SEMIDEFINITE) for x in pencil.parts):
            return
        value = tried(lambda: exact.guessed_optimum(pencil, state))
        if value is None and not course.is_long:
            return
        self.search.progress("rounding the optimal faces")
        self._keep(
            tried(lambda: exact.optimal_point(pencil, course, state)),
            tried(lambda: exact.optimal_dual(pencil, course, state)),
        )
        if value is not None and course.is_long and self.wants_exact:
            lower, upper = self._ends()
            duals = None if lower == value else tried(lambda: exact.dual_of_value(pencil, value))
            self._keep(None, duals)
            if upper != value and self._ends()[0] == value:
                self._keep(tried(lambda: exact.point_of_value(pencil, value)), None)

    def _bound(self, course: Course, state: State) -> None:
        """In floats, facial reduction is worth its time only where floats could suffice."""
        self.search.progress("making both sides exactly feasible")
        depth = DEEPEST if course.is_long or self.search.digits <= _FLOAT_DIGITS else 0
        duals, point = tried(lambda: dual_point(self.pencil, course, state, depth)) or (None, None)
        self._keep(tried(lambda: primal_point(self.pencil, course, state, depth)), duals)
        if point is not None and not self._is_tight() and is_feasible(self.pencil, point):
            self._keep(point, None)

    def _keep(self, point: list[fmpq] | None, duals: Duals | None) -> None:
        lower, upper = self._ends()
        if point is not None and (upper is None or value_of(self.pencil.costs, point) < upper):
            self.point = point
        value = None if duals is None else _dual_value(self.pencil, duals)
        if value is not None and (lower is None or value > lower):
            self.duals, self._lower = duals, value

    def _ends(self) -> tuple[fmpq | None, fmpq | None]:
        upper = None if self.point is None else value_of(self.pencil.costs, self.point)
        return None if self.duals is None else self._lower, upper

    def _is_tight(self) -> bool:
        lower, upper = self._ends()
        if lower is None or upper is None:
            return False
        return (upper - lower) * 10**self.search.digits <= max(ONE, abs(upper))

    def _theorem(self) -> Solved | None:
        posed, point, duals = self.posed, self.point, self.duals
        if point is not None:
            point = [value_of(form, point) for form in self.variables]
        if back := self.dualized:
            slacks, duals = duals, None if point is None else by_parts(posed.pencil, point)
            point = None if slacks is None else tried(partial(back.point, slacks))
        known = self.search.sides
        if duals is not None:
            known = Duality((), posed.multipliers(duals, posed.pencil.costs), posed.exposing)
        self.search.sides = replace(known, point=point or self.search.sides.point)
        if self.search.sides.point and self.search.sides.multipliers:
            self.search.progress("checking the certificate")
            with suppress(Rejected):
                return check_solution(posed.program, self.search.sides)
        return None


def _dual_value(pencil: Pencil, duals: Duals) -> fmpq | None:
    """None unless they balance the costs."""
    weighted = zip(chain(*duals), pencil.forms, strict=True)
    left = combined([(ONE, pencil.costs), *((-z, form) for z, form in weighted)])
    return None if linear_part(left) else left.get(CONSTANT, ZERO)
