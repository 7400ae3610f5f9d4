"""A program with a linear objective as a pencil, and the way back to its point and multipliers."""

import copy
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    CONSTANT,
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ONE,
    SECOND_ORDER,
    SEMIDEFINITE,
    ZERO,
    Constraints,
    Number,
    Program,
    order_of,
    rational,
    timed,
    triangle,
)

from .faces import Span, vanishing
from .pencils import (
    Affine,
    NotFound,
    Pencil,
    Slacks,
    combined,
    linear_part,
    substituted,
    system_of,
    transposed,
    value_of,
)
from .sides import Duals, balance_of, on_faces


class Posed:
    """`layouts` and `equations` give each form of `pencil` in terms of the program's slacks.

    A second-order cone becomes a semidefinite one, so that its faces are found as a matrix's are.
    """

    def __init__(self, program: Program):
        self.program, self.layouts, self.equations = program, list[Slacks](), list[Affine]()
        self.slacks, self.exposing = list[Affine](), list[list[fmpq]]()
        for _, part in program.constraints:
            self._add(part)
        costs = combined(
            (rational(weight), _rational(block.rows.entries(i)))
            for _, block in program.blocks
            for i, weight in enumerate(block.weights)
        )
        self._pose(costs)

    def on_faces(self, spans: Sequence[Span], exposing: Duals) -> "Posed":
        """With the slacks held at 0 on these spans, as those multipliers show that they are."""
        other, pairs = copy.copy(self), list(zip(self.layouts, spans, strict=True))
        other.exposing = [*self.exposing, self.multipliers(exposing, {})]
        other.equations = [*self.equations, *(x for pair in pairs for x in vanishing(*pair) if x)]
        rests = [span.complement().axes() for span in spans]
        other.layouts = list(on_faces(Pencil(0, {}, self.layouts), rests).parts)
        other._pose(self.pencil.costs)
        return other

    def _pose(self, costs: Affine) -> None:
        def in_variables(forms: Sequence[Affine]) -> list[Affine]:
            return [substituted(form, self.slacks) for form in timed(forms)]

        parts = [x._replace(forms=in_variables(x.forms)) for x in self.layouts]
        self.pencil = Pencil(self.program.width, costs, parts, in_variables(self.equations))

    def _add(self, part: Constraints) -> None:
        rows = range(len(self.slacks), len(self.slacks) + part.rows.height)
        for i, bound in enumerate(timed(part.bounds)):
            constant = {CONSTANT: -rational(bound)} if bound != 0 else {}
            self.slacks.append(_rational(part.rows.entries(i)) | constant)
        if part.cone == EQUAL_TO_ZERO:
            self.equations += ({k: ONE} for k in rows)
        elif part.cone == SECOND_ORDER:
            self.layouts += (Slacks(SEMIDEFINITE, _arrow(rows[run])) for run in part.runs)
        else:
            runs = part.runs if part.cone == SEMIDEFINITE else [slice(None)]
            self.layouts += (Slacks(part.cone, [{k: ONE} for k in rows[run]]) for run in runs)

    def multipliers(self, duals: Duals, costs: Affine) -> list[fmpq]:
        """Of the program's rows. Those of its equations are what balances these costs."""
        cells = (form for layout in self.layouts for form in layout.forms)
        own = combined(timed(zip(chain(*duals), cells, strict=True)))
        left = combined([(ONE, costs), *((-y, self.slacks[k]) for k, y in own.items())])
        balance = transposed(self.pencil.equations, self.pencil.width)
        for j, x in linear_part(left).items():
            balance[j][CONSTANT] = -x
        solved = system_of(balance, len(self.equations)).solve([ZERO] * len(self.equations))
        found = combined([(ONE, own), *zip(solved, self.equations, strict=True)])
        return [found.get(k, ZERO) for k in range(len(self.slacks))]


class Dualized(NamedTuple):
    """The dual of a pencil over symmetric cones, as a pencil in the multipliers of its forms.

    It is far smaller where a program has a matrix variable and few equations.
    """

    primal: Pencil
    pencil: Pencil

    @staticmethod
    def of(primal: Pencil) -> "Dualized":
        forms, parts, first = [*primal.forms, *primal.equations], [], 0
        for part in primal.parts:
            shares = _shares(part)
            parts.append(part._replace(forms=[{first + k: x} for k, x in enumerate(shares)]))
            first += len(shares)
        costs = {k: form[CONSTANT] for k, form in enumerate(forms) if CONSTANT in form}
        if CONSTANT in primal.costs:
            costs[CONSTANT] = -primal.costs[CONSTANT]
        return Dualized(primal, Pencil(len(forms), costs, parts, balance_of(primal)))

    def point(self, duals: Duals) -> list[fmpq]:
        """The one whose slacks these multipliers give."""
        equations = list(self.primal.equations)
        for part, own in zip(self.primal.parts, duals, strict=True):
            for form, share, z in timed(zip(part.forms, _shares(part), own, strict=True)):
                equations.append(combined([(ONE, form), (-share * z, {CONSTANT: ONE})]))
        point = system_of(equations, self.primal.width).solve([ZERO] * self.primal.width)
        if any(value_of(form, point) for form in timed(equations)):
            raise NotFound("the slacks belong to no point")
        return point


def is_smaller_dualized(pencil: Pencil) -> bool:
    free = max(0, pencil.width - len(pencil.equations))
    is_symmetric = all(part.cone in (NONNEGATIVE, SEMIDEFINITE) for part in pencil.parts)
    return is_symmetric and 3 * (len(pencil.forms) - free) < 2 * free


def _shares(part: Slacks) -> list[fmpq]:
    """Of each multiplier, in the dual's own entries."""
    if part.cone != SEMIDEFINITE:
        return [ONE] * len(part.forms)
    half = ONE / 2
    return [ONE if i == j else half for i, j in triangle(order_of(len(part.forms)))]


def _arrow(rows: range) -> list[Affine]:
    """A matrix that is semidefinite just if |u| <= t, with t + u_1 in its corner."""
    t, first, *others = rows
    if not others:
        return [{t: ONE, first: ONE}, {}, {t: ONE, first: -ONE}]
    corner, diagonal = {t: ONE, first: ONE}, {t: ONE, first: -ONE}
    return [
        corner if not j else diagonal if i == j else {} if i else {others[j - 1]: ONE}
        for i, j in triangle(len(others) + 1)
    ]


def _rational(row: Mapping[int, Number]) -> dict[int, fmpq]:
    return {j: rational(x) for j, x in row.items()}
