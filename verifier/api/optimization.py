"""What a Problem and a Program share: both are solved, and both are the subject of claims."""

import math
from collections.abc import Sequence

from verifier.inputs.distribution import settings_for
from verifier.inputs.formulas import Claimed, Value, as_proposition
from verifier.inputs.garbage import rarely_collected
from verifier.inputs.trees import all_of
from verifier.kernel import (
    All,
    FormalStatement,
    InputError,
    Point,
    Posed,
    Program,
    Rejected,
    expect,
    time_limited,
)
from verifier.search.budget import Progress, silent
from verifier.search.ranges.goals import Goal

from .closed_form import ClosedForm
from .regions import Regions, regions_of
from .solution import Solution
from .solving import Options, outcome_of
from .verdict import Verdict, verdict_for

DIGITS, MOST_DIGITS = 20, 1000


class Optimization:
    """A subclass gives the kernel's form of itself, and the values of its parameters."""

    @property
    def parameters(self) -> frozenset[str]:
        """The names that have no value yet."""
        formal = self._formal()
        return frozenset(formal.names() - set(formal.settings))

    @rarely_collected()
    def solve(
        self,
        *,
        digits: int | None = None,
        budget: int | None = None,
        route: str = "auto",
        exact: bool = False,
        time_limit: float = math.inf,
        progress: Progress = silent,
    ) -> Solution:
        """Certify the optimum and a minimizer, and for a table the errors of all minimizers.

        By default there are 20 digits, or 12 where a tall table is checked in floats. With
        `exact`, a rational optimum is found however long it is, and never only enclosed.
        """
        from verifier.search.context import FLOAT_DIGITS, ROUTES  # scipy is slow to load

        digits, in_floats = (DIGITS, FLOAT_DIGITS) if digits is None else (digits, digits)
        expect(1 <= digits <= MOST_DIGITS, f"digits must be between 1 and {MOST_DIGITS}")
        expect(route in ROUTES, f"the route must be one of {', '.join(ROUTES)}")
        expect(time_limit > 0, "the time limit must be positive")
        with time_limited(time_limit):
            options = Options(digits, budget, route, exact, progress, in_floats)
            return self._labelled(self._solution(options))

    def _solution(self, options: Options) -> Solution:
        problem = self._formal()
        return outcome_of(problem, lambda: self._program(problem), options, self._notes_on).solution

    def prove(
        self,
        claim: Claimed,
        given: Claimed = "",
        *,
        time_limit: float = 60,
        progress: Progress = silent,
    ) -> Verdict:
        """Settle a claim on the optimum, the errors or the minimizer, over a range."""
        statement = FormalStatement(self._given(given), as_proposition(claim), self._claimed())
        return verdict_for(Goal(statement), time_limit, progress)

    def regions(
        self, given: Claimed, *, time_limit: float = 120, progress: Progress = silent
    ) -> Regions:
        """The piecewise closed form over a range."""
        return regions_of(self._formal(), self._given(given), time_limit, progress)

    def derive(self, **near: Value) -> ClosedForm:
        """The optimum, a minimizer and the dual weights around one point, as formulas by sympy."""
        from .kkt import derive_closed_form  # sympy is slow to load

        point, problem = settings_for(near, self.parameters), self._formal()
        missing = ", ".join(sorted(self.parameters - set(point)))
        expect(not missing, f"no value is given for {missing}")
        self._require_allowed(point)
        return derive_closed_form(problem, point)

    def at(self, **values: Value) -> "Optimization":
        raise NotImplementedError

    def _formal(self) -> Posed:
        raise NotImplementedError

    def _claimed(self) -> Posed:
        """The form in which it stands in a claim."""
        return self._formal()

    def _hypotheses(self) -> All:
        """What its free parameters meet by their own declarations."""
        return All()

    def _require_allowed(self, values: Point) -> None:
        """Raises InputError if these values break the declarations of their parameters."""

    def _given(self, given: Claimed) -> All:
        return with_hypotheses(as_proposition(given), [self])

    def _labelled(self, solution: Solution) -> Solution:
        """With the names by which its user knows the coordinates."""
        raise NotImplementedError

    def _notes_on(self, program: Program) -> Sequence[str]:
        return ()

    def _program(self, problem: Posed) -> Program:
        missing = ", ".join(sorted(self.parameters))
        expect(not missing, f"no value is set for {missing}")
        try:
            return problem.lowered({})
        except Rejected as fault:
            raise InputError(str(fault)) from None


def with_hypotheses(given: All, problems: Sequence[Optimization]) -> All:
    """The user's hypotheses, and then those that the problems' parameters bring."""
    declared = {part.text: part for problem in problems for part in problem._hypotheses().parts}
    return all_of(given, All(tuple(declared.values()), ", ".join(declared))) if declared else given
