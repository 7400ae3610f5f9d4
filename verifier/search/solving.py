"""From a program to a theorem: strategies are tried in turn, until the kernel accepts a proof."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from flint import fmpq

from verifier.kernel import (
    WIDE,
    ZERO,
    Affine,
    Block,
    Convex,
    Coordinates,
    Curvature,
    Escape,
    Gap,
    Infeasible,
    Max,
    Power,
    Rejected,
    Solved,
    Stationary,
    Sum,
    TooLarge,
    Vector,
    check_solution,
    dot,
    working_precision,
)

from .balls.curvature import corrected_once, with_rising_precision
from .budget import OutOfBudget, in_users_terms
from .conic.exact import exact_newton_proof, stationary_proof
from .conic.gaps import gap_theorem
from .conic.refining import Refinement
from .context import FLOAT_FAILURES, Context
from .exact.pivoting import MOST_STEPS
from .exact.rays import escape_direction, unbounded_proof
from .exact.stationary import exact_proof, feasible_point
from .floats.guesses import start_from
from .floats.scaling import Scaled
from .floats.separation import separating_direction
from .floats.vertices import vertex_proof
from .linear import outweighing
from .shapes import Start, for_each_row, may_have_kinks
from .sparse import TooLong

_EXACT_BITS = 20_000  # about the length of an exact solution, past which it is only enclosed
_WIDEST = 300  # columns up to which a strategy may work with a dense matrix in them
_NARROW = 40  # and those up to which the exact solver is quick, if its start is good
_NEWTON_STEPS = 100
_Strategy: TypeAlias = Callable[[Context], Solved | None]


class Search(Context):
    def certify(self) -> Solved:
        """Raises OutOfBudget, with the most telling reason, if every strategy fails."""
        reasons = list[str]()
        with np.errstate(all="ignore"):
            if self.uses_cvxpy:  # the solvers' own answers are reported, even where none is needed
                _ = self.solver_guess
            for strategy in dict.fromkeys(self._strategies()):
                try:
                    solved = strategy(self)
                except (Rejected, OutOfBudget, TooLarge, *FLOAT_FAILURES) as failure:
                    solved, reasons = None, [*reasons, in_users_terms(failure)]
                if solved and solved.findings.status != "finite":
                    return solved
                self.best = self.best or solved
        if self.best is None:
            raise OutOfBudget(
                reasons[0] if reasons else "no float solver found a solution or a ray"
            )
        return self.best

    def _strategies(self) -> Sequence[_Strategy]:
        width = self.program.width
        if self.is_general and self.shapes is None:
            return _duality_gap, _contradiction_or_ray, _unbounded_ray, _escape_ray, _plateau
        if self.is_general:
            return (
                _exact_or_enclosed,
                _contradiction_or_ray,
                _linear_pivoting,
                _duality_gap,
                _pivoting,
            )
        if self.shapes is not None and width > WIDE + 1:
            return _exact_or_enclosed, _duality_gap
        if self.shapes is not None:
            is_started = (
                self.uses_cvxpy or self.is_tiny or bool(self.near) or self.shapes[0].is_curved
            )
            quick = (_float_vertex,) * (width <= _WIDEST) + (_few_pivots,) * (
                is_started and width <= _NARROW
            )
            return *quick, _exact_or_enclosed, _exact_newton, _pivoting, _duality_gap
        if width > WIDE + 1:
            return (_duality_gap, _float_escape)[:: 1 if self.program.blocks[1:] else -1]
        # Only the gap rule shows the exact zeros that a kinked penalty gives.
        penalties = (b.function for _, b in self.program.blocks if isinstance(b.rows, Coordinates))
        first = _duality_gap if any(map(may_have_kinks, penalties)) else _corrected_newton
        wide = (_float_escape, _duality_gap) * (width > _WIDEST)
        escape = _escape_ray if self.is_tiny or self.program.constraints else _float_escape
        return (
            *wide,
            first,
            _unbounded_ray,
            escape,
            _plateau,
            _multiprecision_newton,
            _duality_gap,
            _escape_ray,
        )


def _float_vertex(search: Context) -> Solved | None:
    """Solves the equations of the kinks at which the float solution lies."""
    guess = None if search.uses_cvxpy or search.program.constraints else search.piecewise_guess
    proof = guess and search.shapes and vertex_proof(search.program, search.shapes, guess)
    return search.surveyed(proof) if proof else None


def _few_pivots(search: Context) -> Solved:
    """From a good start there are few, unless many rows are tied."""
    steps = (
        5 * search.program.width + 50
        if search.uses_cvxpy or search.is_tiny
        else search.program.width
    )
    return _pivoting(
        search, max(4, min(steps, 2_000_000 // (search.program.rows.height * search.program.width)))
    )


def _pivoting(search: Context, most_steps: int = MOST_STEPS) -> Solved:
    """Floats may overflow or mislead, but the exact solver finishes from any start."""
    start = Start(search.near) if search.near else None
    if (guess := search.piecewise_guess) and search.shapes:
        with suppress(*FLOAT_FAILURES):
            shapes = for_each_row(search.program, search.shapes)
            start = start_from(guess, search.floats.scaled, shapes)
    search.progress("pivoting exactly")
    return search.surveyed(exact_proof(search.program, start, most_steps))


def _corrected_newton(search: Context) -> Solved | None:
    u = search.newton_point if search.quick or not search.is_tiny else None
    return None if u is None else corrected_once(search.floats, u, search.digits)


def _unbounded_ray(search: Context) -> Solved | None:
    if not search.program.is_polyhedral:
        return None
    search.progress("looking for a ray along which the risk falls")
    proof = unbounded_proof(search.program)
    return check_solution(search.program, proof) if proof else None


def _escape_ray(search: Context) -> Solved | None:
    program = search.program
    if isinstance(contradiction := feasible_point(program), Infeasible):
        return check_solution(program, contradiction)
    direction = escape_direction(program)
    return _escaping_along(search, direction) if direction else None


def _float_escape(search: Context) -> Solved | None:
    if search.program.constraints:
        return None
    search.progress("looking for a direction that separates")
    direction = separating_direction(search.floats)
    return _escaping_along(search, direction) if direction else None


def _escaping_along(search: Context, direction: Vector) -> Solved | None:
    program = search.program
    rates = program.rows.scaled_times(direction)[0]
    resting = program.without({i for i, x in enumerate(rates) if x != 0})
    inner = Search(resting, digits=search.digits, quick=search.quick, progress=search.progress)
    rest = inner.certify().proof if resting.parts else None
    if isinstance(rest, Escape):  # floats missed some rows that can be separated
        moving = [program.rows.row(i) for i, x in enumerate(rates) if x != 0]
        signed = [row if dot(row, direction) > 0 else [-x for x in row] for row in moving]
        return _escaping_along(search, outweighing(direction, rest.direction, signed))
    if rest is None or isinstance(rest, Stationary | Curvature | Gap):
        return check_solution(program, Escape(direction, rest))
    return None


def _plateau(search: Context) -> Solved | None:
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


def _multiprecision_newton(search: Context) -> Solved:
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


def _working_set_solution(search: Context) -> Solved | None:
    """Solves the equations of the kinks and constraints at which the float solution lies."""
    guess, shapes = next(search.accurate_guesses(), None), search.shapes
    if guess is None or shapes is None:
        return None
    search.progress("solving exactly")
    is_curved = any(shape.is_curved for shape in shapes)
    most_bits: float = (
        _EXACT_BITS * (1 if is_curved else 5) / (1 if search.program.auxiliary else 2)
    )
    most_bits = math.inf if search.insists_on_exact else most_bits
    if 4 * search.program.width > most_bits and not search.program.auxiliary:
        raise TooLong
    with working_precision(256):
        refined = Refinement(search.floats, guess, ZERO)
        for is_last in False, True:
            if refined.working.boundaries or refined.working.apexes:
                break
            with suppress(*[Rejected] * (not is_last)):
                return search.surveyed(stationary_proof(refined, shapes, most_bits))
            refined.run(fmpq(1, 10**30))
    return None


def _exact_or_enclosed(search: Context) -> Solved | None:
    try:
        return _working_set_solution(search)
    except TooLong:
        return _duality_gap(search)


def _exact_newton(search: Context) -> Solved | None:
    shapes = search.shapes
    kinks = (shape.kink(k) for shape in shapes or () for k in range(len(shape.breaks)))
    if not shapes or search.program.constraints or any(left != right for left, right in kinks):
        return None
    search.progress("solving exactly")
    point = [ZERO] * search.program.width
    return search.surveyed(exact_newton_proof(search.program, shapes, point, _NEWTON_STEPS))


def _linear_pivoting(search: Context) -> Solved | None:
    return _pivoting(search) if search.program.is_polyhedral else None


def _duality_gap(search: Context) -> Solved | None:
    failure = None
    for guess in search.accurate_guesses():
        search.progress("refining in multiprecision")
        try:
            return gap_theorem(search.floats, guess, search.digits)
        except (Rejected, OutOfBudget, *FLOAT_FAILURES) as fault:
            failure = failure or fault
    if failure:
        raise failure
    return None


def _contradiction_or_ray(search: Context) -> Solved | None:
    """Where the float solver found no solution, or a doubtful one."""
    from .conic.rays import falling_ray, infeasible_proof  # cvxpy takes a second to load

    if search.shapes and search.runs and search.runs[0].status.startswith("optimal"):
        return None
    search.progress("looking for a contradiction or a ray")
    proof = infeasible_proof(search.program) or falling_ray(search.program)
    return check_solution(search.program, proof) if proof else None
