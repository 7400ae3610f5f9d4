"""Numeric against symbolic: closed forms and float solvers, each held to a certified solution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from verifier.api.predictor import entries_of
from verifier.api.quantity import UndecidedError
from verifier.inputs.formulas import Formula, Value, as_rational, as_tree
from verifier.kernel import (
    ONE,
    Expr,
    Findings,
    InputError,
    Number,
    Point,
    Posed,
    Rejected,
    Solved,
    Stationary,
    Vector,
    check_solution,
    ends,
    evaluate,
    expect,
    holds,
    parse_proposition,
    signs_of,
    supports_of,
)
from verifier.printing.statements import assigned
from verifier.search.budget import OutOfBudget
from verifier.search.exact.stationary import completed
from verifier.search.floats.runs import ABSENT, NOT_INSTALLED, SolverRun
from verifier.search.floats.scaling import to_float
from verifier.search.plan import Search

from .comparison import Comparison
from .sampling import point_of

SOLVERS = ("ECOS", "SCS")
# A float solver agrees within these, relative to 1 or to the certified number if that is larger.
VALUE_TOLERANCE, POINT_TOLERANCE = 1e-4, 1e-2
_PLOTTED_POINTS, _LISTED_ENTRIES = 9, 4


class Symbolic(NamedTuple):
    optimum: Expr | None
    minimizer: Sequence[Expr]
    is_derived: bool  # by sympy, and not typed


@dataclass(frozen=True)
class Row:
    """One point. `optimum` and `minimizer` are the closed form's values there."""

    point: Point
    certified: Findings
    optimum: Number | None
    minimizer: Vector
    runs: Sequence[SolverRun]
    form_holds: bool
    has_zero_margin: bool

    def value_distance(self, run: SolverRun) -> float | None:
        target = (
            self.optimum if self.optimum is not None and self.form_holds else self.certified.optimum
        )
        return None if run.value is None or target is None else abs(run.value - to_float(target))

    def point_distance(self, run: SolverRun) -> float | None:
        """In the largest entry. Where there are many minimizers, no one of them is the target."""
        target = (self.form_holds and self.minimizer) or self.certified.minimizer
        if run.point is None or target is None or self.certified.unique is not True:
            return None
        return max(abs(to_float(a - b)) for a, b in zip(run.point, target, strict=True))

    def is_close(self, run: SolverRun) -> bool:
        optimum, value, point = (
            self.certified.optimum,
            self.value_distance(run),
            self.point_distance(run),
        )
        if optimum is None or value is None:
            return run.status in ABSENT or (optimum is None and run.value is None)
        size = max(abs(to_float(x)) for x in (ONE, *(self.certified.minimizer or ())))
        is_near = point is None or point <= POINT_TOLERANCE * size
        return is_near and value <= VALUE_TOLERANCE * max(1, abs(to_float(optimum)))

    def has_other_error(self, run: SolverRun) -> bool:
        """Whether the solver's point has a 0-1 error that no minimizer has."""
        best, worst = self.certified.best_error, self.certified.worst_error
        if run.error is None or best is None or worst is None:
            return False
        return not ends(best)[0] <= fmpq(run.error) <= ends(worst)[1]

    @property
    def has_short_minimizer(self) -> bool:
        """Whether it fits a column of a table."""
        return len(self.certified.minimizer or ()) <= _LISTED_ENTRIES

    @property
    def agrees(self) -> bool:
        return self.form_holds and all(map(self.is_close, self.runs))


@dataclass(frozen=True)
class Compared:
    symbolic: Symbolic
    row: Row
    ordinary: Sequence[Row]
    extreme: Sequence[Row]
    controls: Sequence[Row]
    plotted: Sequence[Row]

    @property
    def faults(self) -> list[str]:
        """A float solver's miss is reported, but is no fault of the claim."""
        inside = [self.row, *self.ordinary, *self.extreme, *self.plotted]
        wrong = [("is not the certified solution", row) for row in inside if not row.form_holds]
        wrong += [("should fail, but holds,", row) for row in self.controls if row.form_holds]
        return [
            f"The closed form {fault} at {assigned(row.point).text or 'the given values'}."
            for fault, row in wrong[:1]
        ]


def compare(comparison: Comparison) -> Compared:
    problem, given = comparison.problem._formal(), parse_proposition(comparison.given)
    symbolic, names = _symbolic(comparison), comparison.problem.parameters

    def rows(points: Iterable[Mapping[str, Value]], inside: bool = True) -> list[Row]:
        found = []
        for point in (point_of(values, names) for values in points):
            comparison.problem._require_allowed(point)
            side = "does not meet" if inside else "is a control, but meets"
            is_placed = holds(given, {**point, **problem.settings}) == inside
            expect(
                is_placed, f"the point {assigned(point).text} {side} the comparison's hypotheses"
            )
            found.append(_row(problem, symbolic, point, SOLVERS if inside else ()))
        return found

    return Compared(
        symbolic,
        rows([comparison.at])[0],
        rows(comparison.over),
        rows(comparison.extremes),
        rows(comparison.controls, inside=False),
        rows(_line(comparison)),
    )


def _line(comparison: Comparison) -> Iterator[Mapping[str, Value]]:
    """Evenly along the plot's interval, without its ends, which may be open."""
    if comparison.along:
        name, low, high = (
            comparison.along[0],
            *(as_rational(x, "an end") for x in comparison.along[1:]),
        )
        for k in range(_PLOTTED_POINTS):
            yield {
                **comparison.at,
                name: str(low + (high - low) * (2 * k + 1) / (2 * _PLOTTED_POINTS)),
            }


def _symbolic(comparison: Comparison) -> Symbolic:
    optimum, minimizer = comparison.optimum, comparison.minimizer or ()
    if optimum is None and not minimizer:
        with suppress(UndecidedError):
            derived = comparison.problem.derive(**comparison.at)
            optimum, minimizer = derived.optimum, entries_of(derived.minimizer)
    formulas = [x for x in (optimum, *minimizer) if x is not None]
    is_derived = all(isinstance(x, Formula) and x._is_derived for x in formulas)
    return Symbolic(
        None if optimum is None else as_tree(optimum), list(map(as_tree, minimizer)), is_derived
    )


def _row(problem: Posed, symbolic: Symbolic, point: Point, solvers: Sequence[str]) -> Row:
    program, values = problem.lowered(point), {**point, **problem.settings}
    search = Search(program, "cvxpy" if solvers else "direct", solvers=solvers)
    try:
        solved = search.certify().about(program)
    except OutOfBudget as reason:
        raise InputError(f"no solution was certified at {assigned(point).text}: {reason}") from None
    optimum = None if symbolic.optimum is None else evaluate(symbolic.optimum, values)
    minimizer = [evaluate(x, values) for x in symbolic.minimizer]
    moved_there = _moved_to(solved, minimizer)
    found = (moved_there or solved).findings
    form_holds = _may_be_equal(optimum, found.optimum) and (
        not minimizer or moved_there is not None
    )
    levels = program.rows.times(found.minimizer) if found.minimizer and program.events else []
    ran = {run.solver: run for run in search.runs}
    runs = [ran.get(name, SolverRun(name, NOT_INSTALLED)) for name in solvers]
    has_zero = bool(levels) and any(signs_of(levels[i]) == {0} for i in program.events)
    return Row(point, found, optimum, minimizer, runs, form_holds, has_zero)


def _moved_to(solved: Solved, minimizer: Vector) -> Solved | None:
    """The theorem with this point as its minimizer, or with enclosures that hold it."""
    found, proof = solved.findings.minimizer, solved.proof
    if not minimizer or found is None:
        return None
    if all(map(_may_be_equal, minimizer, found)):
        return solved
    if isinstance(proof, Stationary) and proof.optimal_set:
        minimizer = completed(solved.statement, minimizer)
        supports = supports_of(solved.statement, proof)[0]
        negative_subgradients = {
            i: s.negative_subgradient
            for i, s in enumerate(supports)
            if i not in solved.statement.bounds
        }
        with suppress(Rejected):
            optimal_set = replace(
                proof.optimal_set, others=[proof.point, *proof.optimal_set.others]
            )
            return check_solution(
                solved.statement,
                Stationary(minimizer, negative_subgradients, proof.multipliers, optimal_set),
            )
    return None


def _may_be_equal(symbolic: Number | None, certified: Number | None) -> bool:
    return symbolic is None or (certified is not None and 0 in signs_of(symbolic - certified))
