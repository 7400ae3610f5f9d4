"""Faces of the cones, as rational subspaces that are read off a point near the path's end."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from verifier.kernel import NONNEGATIVE, ONE, SEMIDEFINITE, ZERO, place_in_triangle, timed, triangle

from ..linear import simplest_between
from .arrays import Reals, Solver, floats, rationals
from .pencils import Affine, NotFound, Slacks, combined

Vectors = list[dict[int, fmpq]]  # sparse, with an entry for each line of a matrix


class Span(NamedTuple):
    """A subspace. Its basis vector k is 1 at leads[k], and 0 at the other leads."""

    order: int
    leads: list[int]
    basis: Vectors

    def complement(self) -> "Span":
        """What is orthogonal to it."""
        others = sorted(set(range(self.order)) - set(self.leads))
        pairs = list(zip(self.leads, self.basis, strict=True))
        return Span(
            self.order,
            others,
            [{k: ONE} | {lead: -v[k] for lead, v in pairs if k in v} for k in others],
        )

    def axes(self) -> "Span":
        return self._replace(basis=[{k: ONE} for k in self.leads])


def simple(x: fmpq, error: fmpq) -> fmpq:
    """A fraction that is too simple to be this close by chance."""
    found = simplest_between(x - error, x + error)
    if 100 * error * found.q**2 > 1:
        raise NotFound("a face is not visibly rational")
    return found


def lasting_span(part: Slacks, entries: Reals, mu: float) -> Span:
    """The range of what stays as mu falls, of slacks or of a dual. A curved cone must be void."""
    floor = mu ** (1 / 3)
    if part.cone != SEMIDEFINITE:
        leads = np.flatnonzero(np.abs(floats(entries.ravel())) > floor).tolist()
        if leads and part.cone != NONNEGATIVE:
            raise NotFound("a face of an exponential or a power cone is not rational")
        return Span(part.order, leads, [{k: ONE} for k in leads])
    rest, leads = entries, []
    while float(rest[(k := int(np.argmax(floats(rest.diagonal())))), k]) > floor:
        rest = rest - np.outer(rest[k], rest[k] / rest[k, k])
        leads.append(k)
    if len(leads) in (0, part.order):
        return Span(part.order, leads, [{k: ONE} for k in leads])
    rows = rationals(Solver(entries[np.ix_(leads, leads)])(entries[leads])).tolist()
    for power in 0.8, 0.6, 0.4, 0.2:
        error = fmpq(*(mu**power).as_integer_ratio())
        with suppress(NotFound):
            basis = [
                {j: y for j, x in enumerate(row) if (y := simple(x, error))} for row in timed(rows)
            ]
            return Span(part.order, leads, basis)
    raise NotFound("a face is not visibly rational")


def vanishing(part: Slacks, span: Span) -> Iterator[Affine]:
    """Forms that are all 0 just if the slacks are 0 on the span."""
    if part.cone != SEMIDEFINITE:
        return (part.forms[k] for k in span.leads)
    return (_times(part, i, v) for v in timed(span.basis) for i in range(part.order))


def restricted(part: Slacks, span: Span) -> Slacks:
    """V' S V, for the basis V."""
    if part.cone != SEMIDEFINITE:
        return part._replace(forms=[part.forms[k] for k in sorted(span.leads)])
    columns = [[_times(part, i, v) for i in range(part.order)] for v in timed(span.basis)]
    cells = timed(triangle(len(columns)))
    return part._replace(
        forms=[combined((x, columns[b][i]) for i, x in span.basis[a].items()) for a, b in cells]
    )


def lifted(part: Slacks, span: Span, duals: Sequence[fmpq]) -> list[fmpq]:
    """The multipliers of the whole part, from those of the restricted one: V Z V'."""
    if part.cone != SEMIDEFINITE or not duals:
        own = dict(zip(sorted(span.leads), duals, strict=True))
        return [own.get(k, ZERO) for k in range(len(part.forms))]
    lines = range(len(span.leads))
    inner = [[duals[place_in_triangle(a, b)] / (1 + (a != b)) for a in lines] for b in lines]
    basis = fmpq_mat([[v.get(i, ZERO) for i in range(part.order)] for v in span.basis])
    whole = (basis.transpose() * fmpq_mat(inner) * basis).tolist()
    return [whole[i][j] * (1 + (i != j)) for i, j in triangle(part.order)]


def _times(part: Slacks, i: int, v: dict[int, fmpq]) -> Affine:
    return combined((x, part.forms[place_in_triangle(i, j)]) for j, x in v.items())
