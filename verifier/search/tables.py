"""Searching for a small table on which a claim holds."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from flint import fmpq

from verifier.kernel import (
    ONE,
    ZERO,
    All,
    AnyOf,
    Comparison,
    FormalStatement,
    InputError,
    Rejected,
    Table,
    TooLarge,
    Undefined,
    Values,
    evaluate,
    parse_cell,
    time_left,
    truth_at,
)

from .budget import OutOfBudget, Progress
from .floats.scaling import to_float
from .linear import from_float, simplest_between
from .plan import Search
from .ranges.goals import Goal
from .ranges.proposals import propose

_STEPS_BEFORE_A_RESTART = 40
_ROUNDING = 0.08  # of a drawn float, on its way to a simple fraction


class Draft(NamedTuple):
    """Each atom is its features and then its weight."""

    atoms: tuple[tuple[fmpq, ...], ...]
    labels: tuple[int, ...]

    def table(self) -> Table:
        whole = sum((atom[-1] for atom in self.atoms), ZERO)
        points = [[parse_cell(str(x)) for x in atom[:-1]] for atom in self.atoms]
        return Table(
            points, self.labels, [parse_cell(str(atom[-1] / whole)) for atom in self.atoms]
        )

    def with_entry(self, i: int, j: int, x: fmpq) -> "Draft":
        atom = (*self.atoms[i][:j], x, *self.atoms[i][j + 1 :])
        return self._replace(atoms=(*self.atoms[:i], atom, *self.atoms[i + 1 :]))


class TableSearch:
    """Climbs on a float measure of how nearly the claim holds. The kernel decides if it does."""

    def __init__(
        self, state: Callable[[Table], FormalStatement], atoms: int, dimension: int, seed: int
    ):
        self.state, self.count, self.dimension = state, atoms, dimension
        self.random, self.tried = random.Random(seed), 0

    def first_found(self, progress: Progress) -> Draft:
        """It goes on until the time limit."""
        while True:
            progress(f"tried {self.tried:,} tables")
            draft, nearness = self._drawn(), -math.inf
            candidate = draft
            for _ in range(_STEPS_BEFORE_A_RESTART):
                holds_here, measure = self._judged(candidate)
                if holds_here:
                    return candidate
                if measure >= nearness:
                    draft, nearness = candidate, measure
                candidate = self._changed(draft)

    def simpler(self, draft: Draft) -> Iterator[Draft]:
        """Tables on which the claim still holds, each simpler than the one before."""
        places, before = list(product(range(self.count), range(self.dimension + 1))), None
        while before != draft:
            before = draft
            for i, j in places:
                options = (
                    draft.with_entry(i, j, x)
                    for x in _simpler_than(draft.atoms[i][j], j < self.dimension)
                )
                if better := next((option for option in options if self._judged(option)[0]), None):
                    yield (draft := better)

    def _number(self, j: int) -> fmpq:
        size = math.exp(self.random.gauss(0, 1.2))
        return _rounded(size if j == self.dimension else size * self.random.choice([-1, 1]))

    def _drawn(self) -> Draft:
        atoms = tuple(
            tuple(map(self._number, range(self.dimension + 1))) for _ in range(self.count)
        )
        return Draft(atoms, tuple(self.random.choice([-1, 1]) for _ in atoms))

    def _changed(self, draft: Draft) -> Draft:
        i, j = self.random.randrange(self.count), self.random.randrange(self.dimension + 1)
        if self.random.random() < 0.15:
            return draft._replace(
                labels=tuple(-y if k == i else y for k, y in enumerate(draft.labels))
            )
        near = _rounded(float(draft.atoms[i][j]) * math.exp(self.random.gauss(0, 0.5)))
        return draft.with_entry(i, j, near if self.random.random() < 0.6 else self._number(j))

    def _judged(self, draft: Draft) -> tuple[bool, float]:
        """Whether the kernel finds the claim true, and how near it is. Atoms must be distinct."""
        time_left()
        self.tried += 1
        statement = self.state(draft.table())
        if len({(atom[:-1], y) for atom, y in zip(*draft, strict=True)}) == self.count:
            with suppress(Rejected, OutOfBudget, Undefined, TooLarge):
                proof = propose(
                    Goal(statement), {}, lambda p: Search(p, digits=12, quick=True).certify()
                )
                truth = truth_at(statement, {}, proof)
                return truth.holds, _nearness(statement.claim, truth.known)
        return False, -math.inf


def _rounded(x: float) -> fmpq:
    return simplest_between(from_float(x - _ROUNDING * abs(x)), from_float(x + _ROUNDING * abs(x)))


def _simpler_than(x: fmpq, is_signed: bool) -> list[fmpq]:
    def height(number: fmpq) -> int:
        return int(abs(number.p) + 2 * number.q)

    nearby = (simplest_between(x - abs(x) * k / 8, x + abs(x) * k / 8) for k in (7, 4, 2, 1))
    options = [*([ZERO, -ONE] if is_signed else []), ONE, fmpq(x.floor()), fmpq(x.ceil()), *nearby]
    return sorted(
        {y for y in options if height(y) < height(x) and (is_signed or y > 0)},
        key=lambda y: (height(y), y),
    )


def _nearness(claim: All | AnyOf | Comparison, known: Values) -> float:
    if not isinstance(claim, Comparison):
        return (min if isinstance(claim, All) else max)(
            _nearness(part, known) for part in claim.parts
        )
    try:
        excess = to_float(evaluate(claim.left, known) - evaluate(claim.right, known))
    except (InputError, Rejected, OverflowError):
        return -math.inf
    return {">": excess, "<": -excess, "=": -abs(excess), "!": abs(excess)}[claim.relation[0]]
