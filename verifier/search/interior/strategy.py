"""The strategy for a linear objective over any cones: an optimum, a contradiction or a ray."""

from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    NONNEGATIVE,
    ONE,
    SEMIDEFINITE,
    ZERO,
    Curve,
    Infeasible,
    Rejected,
    Solved,
    Unbounded,
    check_solution,
    triangle,
)

from ..cones.table import geometry_of
from ..context import FLOAT_FAILURES, Context
from . import exact
from .curves import direction_and_aid
from .optimum import Sides, gap_of, is_small, tried
from .path import Course
from .pencils import Affine, NotFound, Pencil, Slacks, linear_part, solutions
from .posing import Posed
from .sides import DEEPEST, dual_point, exposed, primal_point

_ROUGH = (Course(1e-3, 1e2), Course(1e-30, 1e2, is_long=True))


def along_the_path(search: Context) -> Solved | None:
    posed = Posed(search.program)
    if posed.pencil.equations and tried(lambda: _solutions(posed.pencil)) is None:
        return None  # the linear equations contradict each other, which the simplex method shows
    sides, (quick, precise) = Sides(search, posed), _ROUGH
    is_doubtful = not tried(lambda: sides.best(False)) and not sides.has_converged
    if is_doubtful and (other := _without_an_optimum(search, posed, quick)):
        return other
    best = tried(lambda: sides.best(True))
    if (not best or gap_of(best)) and (face := _least_face(search, posed)) is not posed:
        other = tried(lambda: Sides(search, face).best(True))
        if other and (not best or gap_of(other) == 0 or not search.is_tight(best)):
            best = min(filter(None, [best, other]), key=gap_of)
    return best or _without_an_optimum(search, posed, precise)


def _without_an_optimum(search: Context, posed: Posed, course: Course) -> Solved | None:
    return _infeasible(search, posed, course) or _unbounded(search, posed, course)


def _solutions(pencil: Pencil) -> list[Affine]:
    return solutions(pencil.equations, pencil.width)


def _least_face(search: Context, posed: Posed) -> Posed:
    """Without an interior point, the best multipliers may exist only for a face of the cones."""
    with suppress(NotFound, *FLOAT_FAILURES):
        for _ in range(DEEPEST):
            free = replace(posed.pencil, costs={})
            if not free.parts or not is_small(replace(free, width=_freedom(free))):
                break
            search.progress("looking for a face that holds every feasible point")
            plain = free.plain()[0]
            exposed(plain, _ROUGH[0], of_the_dual=True)  # floats soon show that there is none
            spans, course, state = exposed(plain, _ROUGH[1], of_the_dual=True)
            exposing = exact.optimal_dual(exact.homogenized(plain, ZERO), course, state)
            posed = posed.on_faces(spans, exposing)
    return posed


def _freedom(pencil: Pencil) -> int:
    return max(0, pencil.width - len(pencil.equations))


def _infeasible(search: Context, posed: Posed, course: Course) -> Solved | None:
    """From a positive bound on the least shift along a central direction that makes it feasible."""
    if search.sides.point:
        return None
    search.progress("looking for a contradiction")
    pencil, shift = posed.pencil, posed.pencil.width
    parts = [
        part._replace(
            forms=[
                {**form, shift: c} if c else form
                for form, c in zip(part.forms, _centre(part), strict=True)
            ]
        )
        for part in pencil.parts
    ]
    floor = Slacks(NONNEGATIVE, [{shift: ONE, CONSTANT: ONE}])
    shifted = Pencil(shift + 1, {shift: ONE}, [*parts, floor], pencil.equations)
    with suppress(NotFound, Rejected, *FLOAT_FAILURES):
        duals = dual_point(shifted, course)[0][:-1]
        return check_solution(posed.program, Infeasible(posed.multipliers(duals, {})))
    return None


def _centre(part: Slacks) -> list[fmpq]:
    if part.cone == SEMIDEFINITE:
        return [ONE if i == j else ZERO for i, j in triangle(part.order)]
    if part.cone == NONNEGATIVE:
        return [ONE] * part.order
    return list(map(fmpq, geometry_of(part.cone).centre(3))) * (part.order // 3)


def _unbounded(search: Context, posed: Posed, course: Course) -> Solved | None:
    if search.sides.multipliers:
        return None
    search.progress("looking for a ray")
    pencil, program = posed.pencil, posed.program
    parts = [part._replace(forms=list(map(linear_part, part.forms))) for part in pencil.parts]
    fall: Affine = {**linear_part(pencil.costs), CONSTANT: ONE}
    rays = Pencil(pencil.width, {}, parts, [*map(linear_part, pencil.equations), fall])
    with suppress(NotFound, Rejected, *FLOAT_FAILURES):
        start = primal_point(replace(pencil, costs={}), course)
        with suppress(NotFound, *FLOAT_FAILURES):
            return check_solution(program, Unbounded(start, primal_point(rays, course)))
        search.progress("looking for a curve along which the objective falls")
        return check_solution(program, Curve(start, *direction_and_aid(search, pencil.costs)))
    return None
