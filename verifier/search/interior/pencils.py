"""A linear objective over cones whose entries are affine in free variables, in rationals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mat

from verifier.kernel import (
    CONSTANT,
    NONNEGATIVE,
    ONE,
    SEMIDEFINITE,
    ZERO,
    Cone,
    SparseSystem,
    order_of,
    timed,
)

from ..budget import OutOfBudget

Affine: TypeAlias = Mapping[int, fmpq]  # with its constant under CONSTANT


class NotFound(OutOfBudget):
    """A step did not give what it looked for."""


class Slacks(NamedTuple):
    """Forms that lie in a cone: all its rows at once, one matrix, or runs of three."""

    cone: Cone
    forms: Sequence[Affine]

    @property
    def order(self) -> int:
        return order_of(len(self.forms)) if self.cone == SEMIDEFINITE else len(self.forms)

    def holds(self, entries: Sequence[fmpq], is_dual: bool = False) -> bool:
        size = {SEMIDEFINITE: len(entries), NONNEGATIVE: 1}.get(self.cone, 3)
        return self.cone.first_outside(entries, size, is_dual) is None


@dataclass(frozen=True)
class Pencil:
    """Minimize `costs`, with each of `parts` in its cone, and each of `equations` 0."""

    width: int
    costs: Affine
    parts: Sequence[Slacks]
    equations: Sequence[Affine] = ()

    @property
    def forms(self) -> list[Affine]:
        return [form for part in self.parts for form in part.forms]

    def plain(self) -> tuple["Pencil", list[Affine]]:
        """With no equations and independent columns, and the old variables in its own."""
        old = solutions(self.equations, self.width) if self.equations else None
        pencil = self if old is None else self._with(old)
        idle = set(SparseSystem(map(linear_part, pencil.forms), self.width).free)
        numbers = {j: k for k, j in enumerate(j for j in range(self.width) if j not in idle)}
        renamed: list[Affine] = [
            {numbers[j]: ONE} if j in numbers else {} for j in range(self.width)
        ]
        plain = replace(pencil._with(renamed) if idle else pencil, width=len(numbers), equations=())
        return plain, renamed if old is None else [substituted(form, renamed) for form in old]

    def _with(self, variables: Sequence[Affine]) -> "Pencil":
        parts = [
            part._replace(forms=[substituted(form, variables) for form in timed(part.forms)])
            for part in self.parts
        ]
        return Pencil(self.width, substituted(self.costs, variables), parts)


def combined(terms: Iterable[tuple[fmpq, Affine]]) -> Affine:
    sums: dict[int, fmpq] = {}
    for weight, form in terms:
        for j, x in form.items() if weight else ():
            sums[j] = sums[j] + weight * x if j in sums else weight * x
    return {j: x for j, x in sums.items() if x}


def substituted(form: Affine, variables: Sequence[Affine]) -> Affine:
    return combined(
        (x, {CONSTANT: ONE} if j == CONSTANT else variables[j]) for j, x in form.items()
    )


def value_of(form: Affine, point: Sequence[fmpq]) -> fmpq:
    return sum((x if j == CONSTANT else x * point[j] for j, x in form.items()), ZERO)


def linear_part(form: Affine) -> dict[int, fmpq]:
    return {j: x for j, x in form.items() if j != CONSTANT}


def transposed(forms: Sequence[Affine], width: int) -> list[dict[int, fmpq]]:
    """Of their linear parts."""
    columns: list[dict[int, fmpq]] = [{} for _ in range(width)]
    for k, form in enumerate(timed(forms)):
        for j, x in form.items():
            if j != CONSTANT:
                columns[j][k] = x
    return columns


def system_of(equations: Iterable[Affine], width: int) -> SparseSystem:
    """That these forms are 0. The system has a right side where a form has its constant."""
    return SparseSystem(
        ({j: -x if j == CONSTANT else x for j, x in form.items()} for form in equations), width
    )


def solutions(equations: Sequence[Affine], width: int) -> list[Affine]:
    """Each variable as a form in those that the equations leave free."""
    system = system_of(equations, width)
    forms: list[Affine] = [{j: ONE} for j in range(width)]
    if system.core:
        rows, unknowns = list(system.core.values()), list(system.core)
        others = sorted(set().union(*rows).difference(unknowns) | {CONSTANT})
        left, right = (
            fmpq_mat([[row.get(j, ZERO) for j in js] for row in rows]) for js in (unknowns, others)
        )
        for j, own in zip(unknowns, left.solve(right).tolist(), strict=True):
            forms[j] = {
                k: x if k == CONSTANT else -x for k, x in zip(others, own, strict=True) if x
            }
    for j, row in timed(reversed(system.pivots)):
        rest = {k: (x if k == CONSTANT else -x) / row[j] for k, x in row.items() if k != j}
        forms[j] = substituted(rest, forms)
    if any(substituted(equation, forms) for equation in timed(equations)):
        raise NotFound("the equations have no solution")
    return forms
