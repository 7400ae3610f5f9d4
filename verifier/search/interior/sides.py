"""An exactly feasible primal or dual point near the path's end, by facial reduction if need be.

If a side has no interior, the other side's homogeneous solutions expose a face that holds it
(Borwein and Wolkowicz). Restricted to that face, it has one, or is reduced again.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy.linalg
from flint import fmpq

from verifier.kernel import CONSTANT, moved, timed, working_precision

from ..floats.scaling import sparse_floats
from ..linear import rationals as rational_point
from .arrays import rationals
from .faces import Span, lasting_span, lifted, restricted, vanishing
from .path import Course, State, follow
from .pencils import Affine, NotFound, Pencil, linear_part, system_of, transposed, value_of

Duals = list[list[fmpq]]  # the multipliers of each part
DEEPEST = 4  # reductions, one within another
_FAR = [fmpq(10) ** power for power in (6, 12, 24, 48, 96)]


def primal_point(
    pencil: Pencil, course: Course, state: State | None = None, depth: int = DEEPEST
) -> list[fmpq]:
    """A state, if one is given, is on the path of the pencil itself, which is then plain."""
    plain, variables = (pencil, None) if state else pencil.plain()
    has_path = plain.width and plain.parts
    point = rationals((state or follow(plain, course)).x).tolist() if has_path else []
    if not is_feasible(plain, point):
        if not depth or not plain.width:
            raise NotFound("no feasible point was found")
        spans = exposed(replace(plain, costs={}), course, of_the_dual=True).spans
        pairs = list(zip(plain.parts, spans, strict=True))
        equations = [form for part, span in pairs for form in vanishing(part, span)]
        face = on_faces(
            replace(plain, equations=equations), [span.complement().axes() for span in spans]
        )
        point = primal_point(face, course, None, depth - 1)
    return _in_terms_of(variables, point)


def dual_point(
    pencil: Pencil, course: Course, state: State | None = None, depth: int = DEEPEST
) -> tuple[Duals, list[fmpq] | None]:
    """If they lie on a face, also a primal point, which is better than the path could give.

    The path on the face keeps only a part of the slacks in their cones. Going far along the ray
    that exposed the face mends the rest, and costs nothing.
    """
    plain, variables = (pencil, None) if state else pencil.plain()
    if not plain.parts:
        return [], None
    state = state or follow(plain, course)
    with suppress(NotFound):
        duals = balanced(plain, [rationals(z).tolist() for z in state.duals])
        return duals, _in_terms_of(variables, rationals(state.x).tolist())
    if not depth:
        raise NotFound("no feasible dual point was found")
    parts = [part._replace(forms=list(map(linear_part, part.forms))) for part in plain.parts]
    rays = Pencil(plain.width, linear_part(plain.costs), parts)
    face = exposed(rays, course, of_the_dual=False)
    spans = [span.complement() for span in face.spans]
    inner, start = dual_point(on_faces(plain, spans), course, None, depth - 1)
    duals = from_faces(plain, spans, inner)
    with suppress(NotFound):
        level = [form for pair in zip(parts, spans, strict=True) for form in vanishing(*pair)]
        ray = projected(list(filter(None, [*level, rays.costs])), rationals(face.state.x).tolist())
        for far in _FAR if start else ():
            point = rational_point(moved(start or (), ray, far))
            if is_feasible(plain, point):
                return duals, _in_terms_of(variables, point)
    return duals, None


def _in_terms_of(variables: Sequence[Affine] | None, point: list[fmpq]) -> list[fmpq]:
    return point if variables is None else [value_of(form, point) for form in timed(variables)]


def is_feasible(pencil: Pencil, point: Sequence[fmpq]) -> bool:
    return all(x.holds([value_of(form, point) for form in timed(x.forms)]) for x in pencil.parts)


def balanced(pencil: Pencil, duals: Duals) -> Duals:
    """Nearby multipliers whose weighted forms have the costs. Raises NotFound outside the cones."""
    found = by_parts(pencil, projected(balance_of(pencil), list(chain(*duals))))
    if not is_dual(pencil, found):
        raise NotFound("the dual point is outside its cones")
    return found


def balance_of(pencil: Pencil) -> list[dict[int, fmpq]]:
    """Forms in the multipliers, which are 0 just if the weighted forms have the costs."""
    equations = transposed([*pencil.forms, *pencil.equations], pencil.width)
    for j, cost in linear_part(pencil.costs).items():
        equations[j][CONSTANT] = -cost
    return equations


def by_parts(pencil: Pencil, multipliers: Sequence[fmpq]) -> Duals:
    pending = iter(multipliers)
    return [[next(pending) for _ in part.forms] for part in pencil.parts]


def is_dual(pencil: Pencil, duals: Duals) -> bool:
    return all(part.holds(own, True) for part, own in zip(pencil.parts, duals, strict=True))


def projected(equations: Sequence[Affine], point: list[fmpq]) -> list[fmpq]:
    """A point near this one at which the forms are 0: by least squares, and then an exact step."""
    matrix = sparse_floats(list(map(linear_part, equations)), len(point))
    sizes = np.sqrt((matrix * matrix).sum(axis=1))
    sizes = np.where(sizes > 0, sizes, 1)
    matrix = (matrix / sizes[:, None]).tocsr()
    normal = None
    for _ in range(2):
        misses = np.array([float(value_of(form, point)) for form in timed(equations)])
        if not misses.any():
            return point
        if normal is None:
            normal = scipy.linalg.cho_factor(
                (matrix @ matrix.T).toarray() + 1e-13 * np.eye(len(sizes))
            )
        step = matrix.T @ scipy.linalg.cho_solve(normal, misses / sizes)
        point = [x - d for x, d in zip(point, rationals(step).tolist(), strict=True)]
    point = system_of(equations, len(point)).solve(point)
    if any(value_of(form, point) for form in timed(equations)):
        raise NotFound("the equations have no solution")
    return point


def on_faces(pencil: Pencil, spans: Sequence[Span]) -> Pencil:
    """A part of which nothing is left is dropped."""
    pairs = zip(pencil.parts, spans, strict=True)
    parts = [
        x if len(span.leads) == span.order else restricted(x, span)
        for x, span in pairs
        if span.leads
    ]
    return replace(pencil, parts=parts)


def from_faces(pencil: Pencil, spans: Sequence[Span], inner: Duals) -> Duals:
    pending, duals = iter(inner), []
    for part, span in zip(pencil.parts, spans, strict=True):
        own = next(pending) if span.leads else []
        duals.append(own if len(span.leads) == span.order else lifted(part, span, own))
    return duals


class Exposed(NamedTuple):
    """The ranges of the slacks, or of the dual, where this course of a path ended."""

    spans: list[Span]
    course: Course
    state: State


def exposed(pencil: Pencil, course: Course, of_the_dual: bool) -> Exposed:
    course = Course(1e-30 if course.is_long else 1e-8, 1.0, course.is_long)
    state = follow(pencil, course)
    with working_precision(course.precision):
        pairs = zip(pencil.parts, state.z if of_the_dual else state.s, strict=True)
        spans = [lasting_span(part, entries, state.mu) for part, entries in pairs]
    if not any(span.leads for span in spans):
        raise NotFound("no face is exposed")
    return Exposed(spans, course, state)
