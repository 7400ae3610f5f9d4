"""From a program to a theorem: strategies are tried in turn, until the kernel accepts a proof."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from flint import fmpq

from verifier.kernel import (
    NONNEGATIVE,
    ZERO,
    Affine,
    Block,
    Convex,
    Coordinates,
    Escape,
    Feasible,
    Infeasible,
    Max,
    Newton,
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
    working_precision,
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
from .conic.exact import stationary_proof
from .conic.gaps import gap_theorem
from .conic.refining import Refinement
from .sparse import TooLong

ROUTES = ("auto", "cvxpy", "direct")
_LARGE = 2000  # rows from which `auto` leaves cvxpy out
_TINY = 60  # entries up to which no float start is needed
_ACCURATE = ("CLARABEL", "ECOS", "SCS")
_HOPELESS = ("infeasible", "unbounded")
_EXACT_BITS = 20_000  # about the length of an exact solution, past which it is only enclosed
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
    insists_on_exact: bool = False  # however long the rational optimum is
    runs: list[SolverRun] = field(default_factory=list)  # what those solvers returned

    def certify(self) -> Solved:
        """Raises OutOfBudget, with the most telling reason, if all of them fail."""
        reasons, fallback = list[str](), None
        with np.errstate(all="ignore"):
            if self.uses_cvxpy:  # the solvers' own answers are reported, even where none is needed
                _ = self.solver_guess
            for strategy in self._strategies():
                try:
                    solved = strategy(self)
                except (Rejected, OutOfBudget, *_FLOAT_FAILURES) as failure:
                    solved, reasons = None, [*reasons, str(failure)]
                if solved and solved.findings.status != "finite":
                    return solved
                fallback = fallback or solved
        if fallback is None:
            telling = reasons[:1] if self.is_general else reasons[-1:]
            raise OutOfBudget(*telling or ["no float solver found a solution or a ray"])
        return fallback

    def _strategies(self) -> Sequence["_Strategy"]:
        if self.is_general:
            return _GENERAL_SMOOTH if self.shapes is None else _GENERAL_PIECEWISE
        if self.shapes is not None:
            return _PIECEWISE
        # Only the gap rule shows the exact zeros that a kinked penalty gives.
        penalties = (b.function for _, b in self.program.blocks if isinstance(b.rows, Coordinates))
        return (_duality_gap, *_SMOOTH[:-1]) if any(map(may_have_kinks, penalties)) else _SMOOTH

    @property
    def is_general(self) -> bool:
        """Whether it needs more than the strategies for tables with linear inequalities."""
        return not self.program.cones <= {NONNEGATIVE}

    @property
    def uses_cvxpy(self) -> bool:
        is_small = self.program.rows.parts[0].height <= _LARGE
        return self.route == "cvxpy" or (
            self.route == "auto" and is_small and not self.program.auxiliary
        )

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

    def accurate_guesses(self) -> Iterator[Guess]:
        """From interior-point solvers, whose answers show which constraints matter."""
        from .floats import solvers

        for name in _ACCURATE:
            if name not in self._accurate:
                self.progress(f"running {name.title()}")
                results = list(solvers.solver_runs(self.floats, [name], is_tight=True))
                self.runs += [run for run, _ in results] * (not self.uses_cvxpy)
                self._accurate[name] = [guess for _, guess in results if guess]
            yield from self._accurate[name]
            if not self._accurate[name] and self.runs and self.runs[-1].status in _HOPELESS:
                return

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
    if not search.program.is_polyhedral:
        return None
    search.progress("looking for a ray along which the risk falls")
    proof = unbounded_proof(search.program)
    return check_solution(search.program, proof) if proof else None


def _escape_ray(search: Search) -> Solved | None:
    program = search.program
    if isinstance(contradiction := feasible_point(program), Infeasible):
        return check_solution(program, contradiction)
    direction = escape_direction(program)
    if direction is None:
        return None
    resting = program.without({i for i, x in enumerate(program.rows.times(direction)) if x != 0})
    inner = replace(search, program=resting, route="direct", near=None, runs=[])
    rest = inner.certify().proof if resting.parts else None
    if isinstance(rest, Unbounded | Escape | Newton | Feasible | Infeasible):
        return None
    return check_solution(program, Escape(direction, rest))


def _plateau(search: Search) -> Solved | None:
    """A higher power has no curvature where it vanishes, but its square vanishes there too."""
    parts = [
        replace(part, function=_with_squares(part.function)) if isinstance(part, Block) else part
        for part in search.program.parts
    ]
    milder = Search(replace(search.program, parts=parts))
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
    point = start or feasible_point(program)
    if isinstance(point, Infeasible):
        return check_solution(program, point)
    return with_rising_precision(program, scaled, point, search.digits, bool(search.near))


def _working_set_solution(search: Search) -> Solved | None:
    """Solves the equations of the kinks and constraints at which the float solution lies."""
    guess, shapes = next(search.accurate_guesses(), None), search.shapes
    if guess is None or shapes is None:
        return None
    search.progress("solving exactly")
    most_bits: float = _EXACT_BITS * (1 if any(shape.is_curved for shape in shapes) else 5)
    most_bits = math.inf if search.insists_on_exact else most_bits
    with working_precision(256):
        refined = Refinement(search.floats, guess, ZERO)
        for is_last in False, True:
            if refined.working.boundaries or refined.working.apexes:
                break
            with suppress(*[Rejected] * (not is_last)):
                return search.surveyed(
                    stationary_proof(refined.working, shapes, refined.point, most_bits)
                )
            refined.run(fmpq(1, 10**30))
    return None


def _exact_or_enclosed(search: Search) -> Solved | None:
    try:
        return _working_set_solution(search)
    except TooLong:
        return _duality_gap(search)


def _linear_pivoting(search: Search) -> Solved | None:
    return _pivoting(search) if search.program.is_polyhedral else None


def _duality_gap(search: Search) -> Solved | None:
    failure = None
    for guess in search.accurate_guesses():
        search.progress("refining in multiprecision")
        try:
            return gap_theorem(search.floats, guess, search.digits)
        except (Rejected, OutOfBudget, *_FLOAT_FAILURES) as fault:
            failure = failure or fault
    if failure:
        raise failure
    return None


def _contradiction_or_ray(search: Search) -> Solved | None:
    """Where the float solver found no solution, or a doubtful one."""
    from .conic.rays import falling_ray, infeasible_proof  # cvxpy takes a second to load

    if search.shapes and search.runs and search.runs[0].status.startswith("optimal"):
        return None
    search.progress("looking for a contradiction or a ray")
    proof = infeasible_proof(search.program) or falling_ray(search.program)
    return check_solution(search.program, proof) if proof else None


_Strategy: TypeAlias = Callable[[Search], Solved | None]
_PIECEWISE: Sequence[_Strategy] = (_float_vertex, _pivoting, _duality_gap)
_SMOOTH: Sequence[_Strategy] = (
    _corrected_newton,
    _unbounded_ray,
    _escape_ray,
    _plateau,
    _multiprecision_newton,
    _duality_gap,
)
_GENERAL_PIECEWISE: Sequence[_Strategy] = (
    _exact_or_enclosed,
    _contradiction_or_ray,
    _linear_pivoting,
    _duality_gap,
    _pivoting,
)
_GENERAL_SMOOTH: Sequence[_Strategy] = (
    _duality_gap,
    _contradiction_or_ray,
    _unbounded_ray,
    _escape_ray,
    _plateau,
)
