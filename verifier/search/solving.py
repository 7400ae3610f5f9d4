"""From a program to a theorem: strategies are tried in turn, until the kernel accepts a proof."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from verifier.kernel import (
    Affine,
    Block,
    Convex,
    Escape,
    Max,
    Number,
    Power,
    Program,
    Proof,
    Rejected,
    Solved,
    Stationary,
    Sum,
    Survey,
    Unbounded,
    Vector,
    check_solution,
)
from verifier.search.balls.curvature import corrected_once, with_rising_precision
from verifier.search.balls.faces import may_have_kinks
from verifier.search.exact.rays import escape_direction, unbounded_proof
from verifier.search.exact.stationary import exact_proof, feasible_point, with_survey
from verifier.search.floats.guesses import Guess, start_from
from verifier.search.floats.risk import FloatProgram, newton
from verifier.search.floats.runs import SolverRun
from verifier.search.floats.scaling import Floats, Scaled
from verifier.search.floats.vertices import direct_guess, vertex_proof
from verifier.search.shapes import Shape, Start, for_each_row, shapes_of

from .budget import OutOfBudget, Progress, silent

ROUTES = ("auto", "cvxpy", "direct")
_LARGE = 2000  # rows from which `auto` leaves cvxpy out
_TINY = 60  # entries up to which no float start is needed
_FLOAT_FAILURES = (ArithmeticError, np.linalg.LinAlgError)


@dataclass
class Search:
    """One program with the options of its search, and the float work that strategies share."""

    program: Program
    route: str = "direct"
    digits: int = 20
    budget: int | None = None
    near: Vector | None = None  # a point known to be close to a minimizer
    quick: bool = False  # try the strategy for many rows first, however few there are
    solvers: Sequence[str] | None = None  # those of cvxpy to run, if not all
    progress: Progress = silent
    runs: list[SolverRun] = field(default_factory=list)  # what those solvers returned

    def certify(self) -> Solved:
        """Raises OutOfBudget, with the last strategy's reason, if all of them fail."""
        reason = "no strategy applies"
        with np.errstate(all="ignore"):
            if self.uses_cvxpy:  # the solvers' own answers are reported, even where none is needed
                _ = self.solver_guess
            for strategy in _SMOOTH if self.shapes is None else _PIECEWISE:
                try:
                    if solved := strategy(self):
                        return solved
                except (Rejected, OutOfBudget, *_FLOAT_FAILURES) as failure:
                    reason = str(failure)
        raise OutOfBudget(reason)

    @property
    def uses_cvxpy(self) -> bool:
        is_small = self.program.rows.parts[0].height <= _LARGE
        return self.route == "cvxpy" or (self.route == "auto" and is_small)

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
        with suppress(*_FLOAT_FAILURES):
            results = list(solvers.solver_runs(self.floats, self.solvers))
            self.runs += [run for run, _ in results]
            ranked = sorted(results, key=lambda result: result[0].status != "optimal")
            return next((guess for _, guess in ranked if guess), None)
        return None

    @cached_property
    def piecewise_guess(self) -> Guess | None:
        if not self.uses_cvxpy and (self.is_tiny or self.near):
            return None
        if self.uses_cvxpy or self.program.constraints or not self.shapes:
            return self.solver_guess
        self.progress("solving in floating point")
        with suppress(*_FLOAT_FAILURES):
            return direct_guess(self.floats, self.shapes)
        return None

    @property
    def is_smooth(self) -> bool:
        functions = (block.function for _, block in self.program.blocks)
        return not self.program.constraints and not any(map(may_have_kinks, functions))

    @cached_property
    def newton_point(self) -> Floats | None:
        if self.is_smooth and not self.near:
            self.progress("running Newton's method")
            with suppress(*_FLOAT_FAILURES):
                u, converged = newton(self.floats, np.zeros(self.program.width))
                return u if converged else None
        return None

    def surveyed(self, proof: Proof[Number]) -> Solved:
        """The theorem of this proof, extended to all minimizers."""
        self.progress("checking the certificate")
        if not isinstance(proof, Stationary):
            return check_solution(self.program, proof)
        solved = check_solution(self.program, replace(proof, survey=Survey()))
        if solved.findings.unique is True:
            return solved
        self.progress("searching the set of minimizers")
        return check_solution(self.program, with_survey(self.program, proof, self.budget))


def _float_vertex(search: Search) -> Solved | None:
    """Solves the equations of the kinks at which the float solution lies."""
    guess = None if search.uses_cvxpy or search.program.constraints else search.piecewise_guess
    proof = guess and search.shapes and vertex_proof(search.program, search.shapes, guess)
    return search.surveyed(proof) if proof else None


def _pivoting(search: Search) -> Solved:
    """Floats may overflow or mislead, but the exact solver finishes from any start."""
    start = Start(search.near) if search.near else None
    if (guess := search.piecewise_guess) and search.shapes:
        with suppress(*_FLOAT_FAILURES):
            shapes = for_each_row(search.program, search.shapes)
            start = start_from(guess, search.floats.scaled, shapes)
    search.progress("pivoting exactly")
    return search.surveyed(exact_proof(search.program, start))


def _corrected_newton(search: Search) -> Solved | None:
    u = search.newton_point if search.quick or not search.is_tiny else None
    return None if u is None else corrected_once(search.floats, u, search.digits)


def _unbounded_ray(search: Search) -> Solved | None:
    search.progress("looking for a ray along which the risk falls")
    proof = unbounded_proof(search.program)
    return check_solution(search.program, proof) if proof else None


def _escape_ray(search: Search) -> Solved | None:
    program = search.program
    feasible_point(program)  # without one, the input is at fault
    direction = escape_direction(program)
    if direction is None:
        return None
    resting = program.without({i for i, x in enumerate(program.rows.times(direction)) if x != 0})
    inner = replace(search, program=resting, route="direct", near=None, runs=[])
    rest = inner.certify().proof if resting.parts else None
    if isinstance(rest, Unbounded | Escape):
        return None
    return check_solution(program, Escape(direction, rest))


def _plateau(search: Search) -> Solved | None:
    """A higher power has no curvature where it vanishes, but its square vanishes there too."""
    parts = [
        replace(part, function=_with_squares(part.function)) if isinstance(part, Block) else part
        for part in search.program.parts
    ]
    milder = Search(Program(search.program.width, parts))
    return search.surveyed(milder.certify().proof) if milder.shapes else None


def _with_squares(function: Convex) -> Convex:
    match function:
        case Affine():
            return function
        case Sum(terms):
            return Sum(tuple((weight, _with_squares(term)) for weight, term in terms))
        case Max(terms):
            return Max(tuple(map(_with_squares, terms)))
        case Power(inner, _):
            return Power(_with_squares(inner), 2)
    return function._replace(inner=_with_squares(function.inner))


def _multiprecision_newton(search: Search) -> Solved:
    program, start = search.program, search.near
    scaled = Scaled(program.rows.parts[0])
    if not start and search.newton_point is not None:
        start = scaled.exact(search.newton_point, 1e-15)
    if not start and (search.uses_cvxpy or not search.is_smooth) and search.solver_guess:
        start = scaled.exact(search.solver_guess.u)
    search.progress("refining in multiprecision")
    start = start or feasible_point(program)
    return with_rising_precision(program, scaled, start, search.digits, bool(search.near))


_Strategy: TypeAlias = Callable[[Search], Solved | None]
_PIECEWISE: Sequence[_Strategy] = (_float_vertex, _pivoting)
_SMOOTH: Sequence[_Strategy] = (
    _corrected_newton,
    _unbounded_ray,
    _escape_ray,
    _plateau,
    _multiprecision_newton,
)
