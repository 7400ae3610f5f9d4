"""A distribution with a loss: the object that users solve and make claims about."""

import copy
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.inputs.distribution import Distribution, settings_for
from verifier.inputs.formulas import Formula, Value, as_tree
from verifier.inputs.losses import loss_name, loss_tree
from verifier.inputs.trees import all_of
from verifier.kernel import (
    All,
    FormalProblem,
    FormalStatement,
    InputError,
    OutOfTime,
    Program,
    Rejected,
    expect,
    parse_proposition,
    time_limited,
)
from verifier.search.budget import OutOfBudget, Progress, silent
from verifier.search.floats.runs import SolverRun
from verifier.search.ranges.goals import Goal

from .closed_form import ClosedForm
from .regions import Regions, regions_of
from .solution import Solution, solution_of
from .verdict import Verdict, verdict_for

MOST_DIGITS = 1000
_ROUNDING = (
    "Some columns are dependent but for their last digits. The answer is exact for the numbers as "
    "given, so it may fit their rounding. If a column was computed from others, drop it."
)


class Problem:
    """Minimize the mean of `loss` over the margins y (w . x + w0).

    `ridge` adds ridge/2 |w|^2, and `l1` adds l1 |w|_1. With `noise`, training labels flip at that
    rate, while errors are measured on the clean labels. Each may be a formula in parameters.
    """

    def __init__(
        self,
        distribution: Distribution,
        loss: str,
        *,
        bias: bool = True,
        ridge: Value = 0,
        noise: Value = 0,
        l1: Value = 0,
    ):
        expect(isinstance(distribution, Distribution), "a Problem needs a Distribution")
        expect(bias in (True, False), "bias is {}, not True or False", bias)
        self.distribution, self.bias, self._loss = distribution, bool(bias), loss_tree(loss)
        penalties = {"ridge": ridge, "l1": l1}
        self._penalties = {name: as_tree(x) for name, x in penalties.items() if x != 0}
        self._noise, self._constraints = as_tree(noise) if noise != 0 else None, All()

    @property
    def loss(self) -> str:
        return self._loss.text

    @loss.setter
    def loss(self, loss: str) -> None:
        self._loss = loss_tree(loss)

    @property
    def parameters(self) -> frozenset[str]:
        """The names that have no value yet."""
        return frozenset(self._formal().names() - set(self.distribution._settings))

    def at(self, **values: Value) -> "Problem":
        """The same problem with some parameters set."""
        other = copy.copy(self)
        other.distribution = self.distribution._with(settings_for(values, self.parameters))
        return other

    def subject_to(self, constraints: str) -> "Problem":
        """With further linear constraints on w (w1, w2, ... in higher dimensions) and w0."""
        other = copy.copy(self)
        other._constraints = all_of(self._constraints, parse_proposition(constraints))
        return other

    def solve(
        self,
        *,
        digits: int = 20,
        budget: int | None = None,
        route: str = "auto",
        time_limit: float = math.inf,
        progress: Progress = silent,
    ) -> Solution:
        """Certify the optimum, a minimizer, and the best and worst error over all minimizers."""
        from verifier.search.floats.scaling import fits_rounding  # scipy is slow to load
        from verifier.search.solving import ROUTES, Search

        expect(1 <= digits <= MOST_DIGITS, f"digits must be between 1 and {MOST_DIGITS}")
        expect(route in ROUTES, f"the route must be one of {', '.join(ROUTES)}")
        expect(time_limit > 0, "the time limit must be positive")
        problem, runs, notes = self._formal(), list[SolverRun](), [*self.distribution._warnings]
        try:
            with time_limited(time_limit):
                program = self._program(problem)
                search = Search(program, route, digits, budget, progress=progress, runs=runs)
                solution = solution_of(problem, search.certify().about(program), digits)
                with suppress(OutOfTime):
                    notes += [_ROUNDING] * (
                        len(program.blocks) == 1 and fits_rounding(program.rows.parts[0])
                    )
        except OutOfBudget as reason:
            solution = Solution("undecided", notes=(f"No certificate was found: {reason}.",))
        except OutOfTime:
            solution = Solution(
                "undecided", notes=(f"The time limit of {time_limit:g} s was reached.",)
            )
        features = self.distribution._titles or [
            f"x{j + 1}" for j in range(problem.table.dimension)
        ]
        return replace(
            solution, solvers=tuple(runs), notes=(*solution.notes, *notes), features=tuple(features)
        )

    def prove(
        self, claim: str, given: str = "", *, time_limit: float = 60, progress: Progress = silent
    ) -> Verdict:
        """Settle a claim on the optimum, the errors or the minimizer, over a range."""
        expect(
            isinstance(claim, str) and isinstance(given, str),
            "the claim and the hypotheses are text",
        )
        statement = FormalStatement(
            parse_proposition(given), parse_proposition(claim), self._formal()
        )
        return verdict_for(Goal(statement), time_limit, progress, self.distribution._warnings)

    def regions(
        self, given: str, *, time_limit: float = 120, progress: Progress = silent
    ) -> Regions:
        """The piecewise closed form over a range, for a piecewise linear or quadratic loss."""
        found = regions_of(self._formal(), parse_proposition(given), time_limit, progress)
        notes = (*found.verdict.notes, *self.distribution._warnings)
        return replace(found, verdict=replace(found.verdict, notes=notes))

    def risk(self, w: Value | Sequence[Value], w0: Value = 0, *, given: str = "") -> Formula:
        """One predictor's risk, by sympy. A maximum is resolved where `given` settles it."""
        from .derivation import derive_risk  # sympy is slow to load

        weights = list(w) if isinstance(w, Iterable) and not isinstance(w, str) else [w]
        expect(
            len(weights) == self.distribution.dimension, "w must have one entry for each feature"
        )
        expect(self.bias or w0 == 0, "this problem has no bias, so w0 must be 0")
        return derive_risk(
            self._formal(), list(map(as_tree, [*weights, w0])), parse_proposition(given)
        )

    def derive(self, **near: Value) -> ClosedForm:
        """The optimum, a minimizer and the dual weights around one point, as formulas by sympy."""
        from .kkt import derive_closed_form  # sympy is slow to load

        point, problem = settings_for(near, self.parameters), self._formal()
        missing = ", ".join(sorted(self.parameters - set(point)))
        expect(not missing, f"no value is given for {missing}")
        return derive_closed_form(problem, point)

    def __repr__(self) -> str:
        options = {**self._penalties, "noise": self._noise, "subject_to": self._constraints}
        listed = "".join(f", {key} {x.text}" for key, x in options.items() if x and x.text)
        return (
            f"<Problem: {loss_name(self.loss)}{listed}{', no bias' * (not self.bias)}, on "
            f"{self.distribution!r}>"
        )

    def _formal(self) -> FormalProblem:
        table, settings = self.distribution._table, self.distribution._settings
        return FormalProblem(
            table,
            self._loss,
            self.bias,
            self._penalties,
            self._noise,
            self._constraints,
            dict(settings),
        )

    def _program(self, problem: FormalProblem) -> Program:
        missing = ", ".join(sorted(self.parameters))
        expect(not missing, f"no value is set for {missing}")
        try:
            return problem.lowered({})
        except Rejected as fault:
            raise InputError(str(fault)) from None
