"""A rational optimum, by rounding the two optimal faces.

The path ends in the middle of both. If they are rational, each is a rational affine set within a
smaller cone, and a projection on that set stays inside the cone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    SEMIDEFINITE,
    ZERO,
    triangle,
    working_precision,
)

from ..linear import simplest_between
from .arrays import Reals, rationals
from .faces import lasting_span, simple, vanishing
from .path import Course, State
from .pencils import Affine, NotFound, Pencil, system_of, value_of
from .sides import (
    Duals,
    balance_of,
    balanced,
    by_parts,
    dual_point,
    from_faces,
    is_dual,
    is_feasible,
    on_faces,
    primal_point,
    projected,
)

_INSIDE = Course(1e-3, 1e2, is_long=True)  # any interior point will do
_DEEPEST = 6
_READABLE = 200  # numbers in a solution that someone may want to read


def optimal_point(pencil: Pencil, course: Course, state: State) -> list[fmpq]:
    with working_precision(course.precision):
        spans = [lasting_span(x, s, state.mu) for x, s in zip(pencil.parts, state.s, strict=True)]
    pairs = zip(pencil.parts, spans, strict=True)
    equations = [form for part, span in pairs for form in vanishing(part, span.complement())]
    equations = list(filter(None, equations))
    point = projected(equations, _shortened(state.x, state.mu))
    if not is_feasible(pencil, point):
        raise NotFound("the rounded point is outside its cones")
    return next((x for x in _simpler(equations, point) if is_feasible(pencil, x)), point)


def optimal_dual(pencil: Pencil, course: Course, state: State) -> Duals:
    with working_precision(course.precision):
        spans = [lasting_span(x, z, state.mu) for x, z in zip(pencil.parts, state.z, strict=True)]
    inner = []
    for part, span, z in zip(pencil.parts, spans, state.z, strict=True):
        leads = (
            sorted(span.leads)
            if part.cone != SEMIDEFINITE or len(span.leads) == span.order
            else span.leads
        )
        if part.cone == SEMIDEFINITE and leads:
            cells = [z[leads[a], leads[b]] * (1 + (a != b)) for a, b in triangle(len(leads))]
            inner.append(_shortened(np.array(cells), state.mu))
        elif leads:
            inner.append(_shortened(z[leads], state.mu))
    face = on_faces(pencil, spans)
    duals = balanced(face, inner)
    simpler = (by_parts(face, x) for x in _simpler(balance_of(face), list(chain(*duals))))
    return from_faces(pencil, spans, next((x for x in simpler if is_dual(face, x)), duals))


def guessed_optimum(pencil: Pencil, state: State) -> fmpq:
    value = value_of(pencil.costs, rationals(state.x).tolist())
    return simple(value, fmpq(*(state.gap**0.75).as_integer_ratio()) * (1 + abs(value)))


def point_of_value(pencil: Pencil, value: fmpq) -> list[fmpq]:
    """Where the optimal face is not rational, a part of it may still be."""
    level = replace(pencil, costs={}, equations=[_less(pencil.costs, value)])
    return primal_point(level, _INSIDE, None, _DEEPEST)


def dual_of_value(pencil: Pencil, value: fmpq) -> Duals:
    return dual_point(homogenized(pencil, value), _INSIDE, None, _DEEPEST)[0]


def homogenized(pencil: Pencil, value: fmpq) -> Pencil:
    """A dual point of this value must balance the constants too, so they get a variable."""

    def homogeneous(form: Affine) -> Affine:
        return {pencil.width if j == CONSTANT else j: x for j, x in form.items()}

    parts = [part._replace(forms=list(map(homogeneous, part.forms))) for part in pencil.parts]
    costs = homogeneous(_less(pencil.costs, value))
    return Pencil(pencil.width + 1, costs, parts)


def _less(form: Affine, value: fmpq) -> Affine:
    moved = {**form, CONSTANT: form.get(CONSTANT, ZERO) - value}
    return {j: x for j, x in moved.items() if x}


def _simpler(equations: Sequence[Affine], point: list[fmpq]) -> Iterator[list[fmpq]]:
    """Other solutions nearby, whose free entries are simple fractions, as a reader would want."""
    if len(point) <= _READABLE and any(x.height_bits() > 16 for x in point):
        system = system_of(equations, len(point))
        for share in (fmpq(1, 4), fmpq(1, 100), fmpq(1, 10**4)):
            yield system.solve(
                [simplest_between(x - share * abs(x), x + share * abs(x)) for x in point]
            )


def _shortened(numbers: Reals, mu: float) -> list[fmpq]:
    """Simple fractions, which are often the true entries, and otherwise keep a proof short."""
    error = fmpq(*(mu ** (1 / 3) / 1000).as_integer_ratio())
    return [simplest_between(x - error, x + error) for x in rationals(numbers).tolist()]
