"""The ways to get a proof for a program. Each gives the kernel's theorem, or nothing."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from verifier.kernel import (
    ZERO,
    Affine,
    Block,
    Convex,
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
    TooLong,
    Vector,
    check_solution,
    dot,
    working_precision,
)

from .balls.curvature import corrected_once, with_rising_precision
from .budget import OutOfBudget
from .conic.exact import exact_newton_proof, stationary_proof
from .conic.gaps import gap_theorem
from .conic.rays import falling_ray, infeasible_proof
from .conic.refining import Refinement
from .context import FLOAT_FAILURES, Context
from .exact.pivoting import MOST_STEPS
from .exact.rays import escape_direction, unbounded_proof
from .exact.stationary import exact_proof, feasible_point
from .floats.guesses import start_from, with_basic_slopes
from .floats.scaling import Scaled, to_floats
from .floats.separation import separating_direction
from .floats.tall import in_floats
from .floats.vertices import vertex_proof
from .floats.wide import ridged_in_floats
from .interior.strategy import along_the_path
from .linear import outweighing
from .shapes import Start, for_each_row, shapes_of
from .simplex.strategy import from_a_basis

_EXACT_BITS = 20_000  # about the length of an exact solution, past which it is only enclosed
_NEWTON_STEPS = 100


def simplex_basis(search: Context) -> Solved | None:
    return from_a_basis(search, duality_gap)


def central_path(search: Context) -> Solved | None:
    return along_the_path(search)


def float_vertex(search: Context) -> Solved | None:
    """Solves the equations of the kinks at which the float solution lies."""
    guess = None if search.uses_cvxpy or search.program.constraints else search.piecewise_guess
    proof = guess and search.shapes and vertex_proof(search.program, search.shapes, guess)
    return search.theorem_of(proof) if proof else None


def few_pivots(search: Context) -> Solved:
    """From a good start there are few, unless many rows are tied."""
    steps = (
        5 * search.program.width + 50
        if search.uses_cvxpy or search.is_tiny
        else search.program.width
    )
    return pivoting(
        search, max(4, min(steps, 2_000_000 // (search.program.rows.height * search.program.width)))
    )


def pivoting(search: Context, most_steps: int = MOST_STEPS) -> Solved:
    """Floats may overflow or mislead, but the exact solver finishes from any start."""
    start = Start(search.near) if search.near else None
    if (guess := search.piecewise_guess) and search.shapes:
        with suppress(*FLOAT_FAILURES):
            shapes = for_each_row(search.program, search.shapes)
            if isinstance(search.floats.matrices[0], np.ndarray) and not search.program.constraints:
                matrix, weights = np.vstack(search.floats.matrices), search.program.weights
                guess = with_basic_slopes(guess, matrix, to_floats(weights), shapes)
            start = start_from(guess, search.floats.scaled, shapes)
    search.progress("pivoting exactly")
    return search.theorem_of(exact_proof(search.program, start, most_steps))


def vectorized(search: Context) -> Solved | None:
    assert search.float_digits is not None
    search.progress("running Newton's method")
    return in_floats(search.program, search.float_digits)


def vectorized_with_ridge(search: Context) -> Solved | None:
    assert search.float_digits is not None
    search.progress("running Newton's method")
    return ridged_in_floats(search.program, search.float_digits)


def corrected_newton(search: Context) -> Solved | None:
    u = search.newton_point if search.quick or not search.is_tiny else None
    return None if u is None else corrected_once(search.floats, u, search.digits)


def unbounded_ray(search: Context) -> Solved | None:
    if not search.program.is_polyhedral:
        return None
    search.progress("looking for a ray along which the risk falls")
    proof = unbounded_proof(search.program)
    return check_solution(search.program, proof) if proof else None


def escape_ray(search: Context) -> Solved | None:
    program = search.program
    if isinstance(contradiction := feasible_point(program), Infeasible):
        return check_solution(program, contradiction)
    direction = escape_direction(program)
    return _escaping_along(search, direction) if direction else None


def float_escape(search: Context) -> Solved | None:
    if search.program.constraints:
        return None
    search.progress("looking for a direction that separates")
    direction = separating_direction(search.floats)
    return _escaping_along(search, direction) if direction else None


def _escaping_along(search: Context, direction: Vector) -> Solved | None:
    program = search.program
    rates = program.rows.scaled_times(direction)[0]
    if all(x == 0 for x in rates):  # making the float direction exact can leave nothing of it
        return None
    resting = program.without({i for i, x in enumerate(rates) if x != 0})
    rest = search.solved(resting).proof if resting.parts else None
    if isinstance(rest, Escape):  # floats missed some rows that can be separated
        moving = [program.rows.row(i) for i, x in enumerate(rates) if x != 0]
        signed = [row if dot(row, direction) > 0 else [-x for x in row] for row in moving]
        return _escaping_along(search, outweighing(direction, rest.direction, signed))
    if rest is None or isinstance(rest, Stationary | Curvature | Gap):
        return check_solution(program, Escape(direction, rest))
    return None


def plateau(search: Context) -> Solved | None:
    """A higher power has no curvature where it vanishes, but its square vanishes there too."""
    parts = [
        replace(part, function=_with_squares(part.function)) if isinstance(part, Block) else part
        for part in search.program.parts
    ]
    milder = replace(search.program, parts=parts)
    return search.theorem_of(search.solved(milder).proof) if shapes_of(milder) else None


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


def multiprecision_newton(search: Context) -> Solved:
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
            with suppress(*([Rejected] if not is_last else [])):
                return search.theorem_of(stationary_proof(refined, shapes, most_bits))
            refined.run(fmpq(1, 10**30))
    return None


def exact_or_enclosed(search: Context) -> Solved | None:
    try:
        return _working_set_solution(search)
    except TooLong:
        return duality_gap(search)


def exact_newton(search: Context) -> Solved | None:
    shapes = search.shapes
    kinks = (shape.kink(k) for shape in shapes or () for k in range(len(shape.breaks)))
    if not shapes or search.program.constraints or any(left != right for left, right in kinks):
        return None
    search.progress("solving exactly")
    point, guess = [ZERO] * search.program.width, search.piecewise_guess
    if guess and guess.is_finite:
        point = search.floats.scaled.exact(guess.u)
    return search.theorem_of(exact_newton_proof(search.program, shapes, point, _NEWTON_STEPS))


def duality_gap(search: Context) -> Solved | None:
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


def contradiction_or_ray(search: Context) -> Solved | None:
    """Where the float solver found no solution, or a doubtful one."""

    if search.shapes and search.runs and search.runs[0].status.startswith("optimal"):
        return None
    search.progress("looking for a contradiction or a ray")
    proof = infeasible_proof(search.program) or falling_ray(search.program)
    return check_solution(search.program, proof) if proof else None
