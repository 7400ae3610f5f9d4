"""One program with the options of its search, and the float work that strategies share."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from flint import fmpq

from verifier.kernel import (
    NONNEGATIVE,
    Duality,
    Number,
    OptimalSetProof,
    Program,
    Proof,
    Solved,
    Stationary,
    Vector,
    check_solution,
    ends,
)
from verifier.search.exact.stationary import with_optimal_set
from verifier.search.floats.guesses import Guess
from verifier.search.floats.risk import FloatProgram, newton, newton_start
from verifier.search.floats.runs import SolverRun
from verifier.search.floats.scaling import Floats
from verifier.search.floats.vertices import direct_guess
from verifier.search.shapes import Shape, shapes_of

from .budget import Attempt, OutOfBudget, Progress, silent
from .floats import with_clarabel
from .floats.interior import interior_guess
from .shapes import may_have_kinks

ROUTES = ("auto", "cvxpy", "direct")
FLOAT_DIGITS = 12  # of the optimum, which a check in floats can reach
_TINY = 60  # entries up to which no float start is needed
_ACCURATE = ("CLARABEL", "ECOS", "SCS")
_HOPELESS = ("infeasible", "unbounded")
FLOAT_FAILURES = (ArithmeticError, np.linalg.LinAlgError)


@dataclass
class Context:
    """`best` is the best theorem so far, which a time limit may make the answer."""

    program: Program
    route: str = "direct"
    digits: int = 20
    budget: int | None = None
    near: Vector | None = None  # a point known to be close to a minimizer
    quick: bool = False  # try the strategy for many rows first, however few there are
    solvers: Sequence[str] | None = None  # those of cvxpy to run, if not all
    progress: Progress = silent
    insists_on_exact: bool = False  # however long the rational optimum is
    runs: list[SolverRun] = field(default_factory=list)  # what those solvers returned
    covers_all_minimizers: bool = True  # or else an exact proof is about one of them
    float_digits: int | None = None  # that a check in floats must reach, if one may be used
    best: Solved | None = None
    sides: Duality[Number] = field(default_factory=lambda: Duality((), ()))  # perhaps only one
    float_point: Floats | None = None  # of a program, what the first float solver took for optimal
    attempts: list[Attempt] = field(default_factory=list)

    def certify(self) -> Solved:
        raise NotImplementedError

    def solved(self, program: Program, covers_all_minimizers: bool = True) -> Solved:
        """A related program, by a search of its own with these options."""
        search = type(self)(program, digits=self.digits, quick=self.quick, progress=self.progress)
        search.covers_all_minimizers = covers_all_minimizers
        return search.certify()

    def is_tight(self, solved: Solved) -> bool:
        """Whether its gap is as small as was asked for."""
        gap = solved.findings.gap
        return gap is not None and ends(gap)[1] < fmpq(1, 10**self.digits)

    @property
    def is_general(self) -> bool:
        """Whether it needs more than the strategies for tables with linear inequalities."""
        return not self.program.cones <= {NONNEGATIVE}

    @property
    def uses_cvxpy(self) -> bool:
        return self.route == "cvxpy"

    @property
    def is_tiny(self) -> bool:
        return self.program.rows.parts[0].height * self.program.width <= _TINY

    @cached_property
    def shapes(self) -> list[Shape] | None:
        return shapes_of(self.program)

    @cached_property
    def floats(self) -> FloatProgram:
        return FloatProgram(self.program)

    @cached_property
    def solver_guess(self) -> Guess | None:
        from .floats import solvers  # cvxpy takes a second to load

        self.progress("running the float solvers")
        with suppress(*FLOAT_FAILURES):
            results = list(solvers.solver_runs(self.floats, self.solvers))
            self.runs += [run for run, _ in results]
            ranked = sorted(results, key=lambda result: result[0].status != "optimal")
            return next((guess for _, guess in ranked if guess), None)
        return None

    def accurate_guesses(self) -> Iterator[Guess]:
        """From interior-point solvers, whose answers show which constraints matter."""
        if self.own_guess and self.own_guess.is_finite:
            yield self.own_guess
        for name in _ACCURATE:
            if name not in self._accurate:
                self.progress(f"running {name.title()}")
                results = self._tight_runs(name)
                if not self.uses_cvxpy:
                    self.runs += (run for run, _ in results)
                self._accurate[name] = [guess for _, guess in results if guess and guess.is_finite]
            if self.float_point is None and self._accurate[name] and self.program.auxiliary:
                self.float_point = self._accurate[name][0].u
            yield from self._accurate[name]
            if not self._accurate[name] and self.runs and self.runs[-1].status in _HOPELESS:
                return

    def _tight_runs(self, name: str) -> list[tuple[SolverRun, Guess | None]]:
        """Clarabel nearly always suffices. The others are reached only through cvxpy."""
        if name == with_clarabel.NAME:
            return [with_clarabel.clarabel_run(self.floats)]
        from .floats import solvers  # cvxpy takes a second to load

        return list(solvers.solver_runs(self.floats, [name], is_tight=True))

    @cached_property
    def own_guess(self) -> Guess | None:
        if not self.program.constraints:
            self.progress("solving in floating point")
            with suppress(OutOfBudget, *FLOAT_FAILURES):
                return interior_guess(self.floats)
        return None

    @cached_property
    def _accurate(self) -> dict[str, list[Guess]]:
        return {}

    @cached_property
    def piecewise_guess(self) -> Guess | None:
        if self.is_general:
            return next(self.accurate_guesses(), None)
        if not self.uses_cvxpy and (self.is_tiny or self.near):
            return None
        if self.uses_cvxpy or self.program.constraints or not self.shapes:
            return self.solver_guess
        self.progress("solving in floating point")
        with suppress(*FLOAT_FAILURES):
            return direct_guess(self.floats, self.shapes)
        return None

    @property
    def is_smooth(self) -> bool:
        functions = (block.function for _, block in self.program.blocks)
        is_free = len(self.program.bounds) == len(self.program.fixed)
        return is_free and not any(map(may_have_kinks, functions))

    @cached_property
    def newton_point(self) -> Floats | None:
        if self.is_smooth and not self.near:
            self.progress("running Newton's method")
            with suppress(*FLOAT_FAILURES):
                u, converged = newton(self.floats, newton_start(self.floats))
                return u if converged else None
        return None

    def theorem_of(self, proof: Proof[Number]) -> Solved:
        """The theorem of this proof, extended to all minimizers."""
        self.progress("checking the certificate")
        if not isinstance(proof, Stationary) or not self.covers_all_minimizers:
            return check_solution(self.program, proof)
        solved = check_solution(self.program, replace(proof, optimal_set=OptimalSetProof()))
        if solved.findings.unique is True:
            return solved
        self.best = solved
        self.progress("searching the set of minimizers")
        return check_solution(self.program, with_optimal_set(self.program, proof, self.budget))
