"""One search for the theorem of a program, and the solution that is read from it."""

import copy
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from verifier.kernel import (
    BoundCertificate,
    Duality,
    Ellipsoid,
    MulticlassProblem,
    OutOfTime,
    Posed,
    Program,
    Rejected,
    Solved,
    Stationary,
    Status,
    check_bound,
    time_left,
    time_limited,
)
from verifier.printing.numbers import as_fraction
from verifier.printing.statements import bound_in_words
from verifier.search.budget import Attempt, OutOfBudget, Progress

from .comparison import FloatComparison
from .solution import Solution, solution_of
from .uniqueness import Uniqueness

if TYPE_CHECKING:
    from verifier.search.plan import Search


_GRACE = 2  # seconds


class Options(NamedTuple):
    digits: int
    budget: int | None
    route: str
    exact: bool
    progress: Progress
    float_digits: int | None = None

    def search(self, program: Program) -> "Search":
        from verifier.search.plan import Search  # scipy is slow to load

        search = Search(program, self.route, self.digits, self.budget, progress=self.progress)
        search.insists_on_exact, search.float_digits = self.exact, self.float_digits
        search.covers_all_minimizers = bool(program.events)  # errors are about all the minimizers
        return search


class Outcome(NamedTuple):
    """The search and the theorem are None if the work did not get that far."""

    solution: Solution
    search: "Search | None"
    solved: Solved | None


def outcome_of(
    problem: Posed,
    lowered: Callable[[], Program],
    options: Options,
    notes_on: Callable[[Program], Sequence[str]] = lambda _: (),
) -> Outcome:
    search, solved, notes = None, None, list[str]()
    try:
        search = options.search(program := lowered())
        solved = _best_in_time(search, notes).about(program)
        solution = read_from(problem, solved, options)
        with suppress(OutOfTime):
            # That rule has shown the columns independent, without building their exact numbers.
            notes += () if isinstance(solved.proof, Ellipsoid) else notes_on(program)
    except OutOfBudget as reason:
        solution = Solution(Status.UNDECIDED, notes=(f"No certificate was found: {reason}.",))
    except OutOfTime:
        solution = Solution(Status.UNDECIDED, notes=("The time limit was reached.",))
    if search and not solved and (search.sides.point or search.sides.multipliers):
        solution = _with_one_side(solution, problem, search)
    if search:
        solution = changed(solution, solvers=tuple(search.runs), attempts=tuple(search.attempts))
        if options.route == "auto" and (comparison := FloatComparison(search.program)).is_quick:
            solution = changed(solution, _comparison=comparison)
    return Outcome(changed(solution, notes=(*solution.notes, *notes)), search, solved)


def softmax_solution(problem: MulticlassProblem, options: Options) -> Solution | None:
    """Where floats settle a tall table, which then need not be lowered to a program."""
    from verifier.search.context import FLOAT_DIGITS, FLOAT_FAILURES  # scipy is slow to load
    from verifier.search.floats.softmax import softmax_in_floats

    digits = options.float_digits or options.digits
    with suppress(Rejected, OutOfBudget, OutOfTime, *FLOAT_FAILURES):
        if digits <= FLOAT_DIGITS and (solved := softmax_in_floats(problem, digits)):
            solution = solution_of(problem, solved.about(problem), options.digits)
            return changed(solution, attempts=(Attempt("vectorized check", "certified"),))
    return None


def _with_one_side(solution: Solution, problem: Posed, search: "Search") -> Solution:
    """The search may have used all the time, so this check has a little of its own."""
    sides = search.sides
    half = Duality(sides.point, ()) if sides.point else sides
    with suppress(Rejected, OutOfTime), time_limited(_GRACE):
        bound = check_bound(search.program, half).about(search.program).findings
        return changed(
            solution,
            **{"at_most" if bound.relation == "<=" else "at_least": as_fraction(bound.value)},
            notes=(*solution.notes, bound_in_words(bound)),
            _bound=BoundCertificate(problem, bound, half),
        )
    return solution


def read_from(problem: Posed, solved: Solved, options: Options) -> Solution:
    solution = solution_of(problem, solved, options.digits)
    with suppress(OutOfTime):
        if isinstance(solved.proof, Stationary) and solved.proof.optimal_set is None:
            return changed(solution, _uniqueness=Uniqueness(solved, options.budget, time_left()))
    return solution


def changed(solution: Solution, **fields: object) -> Solution:
    """As `replace`, which would read `unique`, and so prove it."""
    other = copy.copy(solution)
    vars(other).update(fields)
    return other


def _best_in_time(search: "Search", notes: list[str]) -> Solved:
    try:
        return search.certify()
    except OutOfTime:
        if search.best is None:
            raise
        notes.append("The time limit was reached, so this is the best that was certified by then.")
        return search.best
