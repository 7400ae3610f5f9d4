"""The linear facts that hold at every minimizer, and the multiples of them that give others."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verifier.kernel import ONE, ZERO, Matrix, Number, Vector, moved, signs_of

from .terms import listed, number

Multiples: TypeAlias = dict[int, Number]


class Fact(NamedTuple):
    """side * row . v >= side * bound, as the fact at this place in Coq's list. Side 0 is =."""

    place: int
    side: int
    bound: Number
    is_strict: bool = False


class Span:
    """Rows in echelon form. Each remembers the multiples of the given rows that it sums."""

    def __init__(self, rows: Iterable[tuple[int, Vector]], width: int):
        self.basis: list[tuple[int, Vector, Multiples]] = []
        self.keys: list[int] = []  # of the given rows that it rests on
        waiting = list(rows)
        # A row whose entries all have open signs may get a pivot once others are in.
        while waiting and len(self.basis) < width:
            left = [
                (k, row) for k, row in waiting if len(self.basis) < width and not self._add(k, row)
            ]
            waiting = left if len(left) < len(waiting) else []

    def multiples(self, target: Vector) -> Multiples | None:
        rest, used = self._reduced(target)
        return used if all(signs_of(x) == {0} for x in rest) else None

    def _reduced(self, row: Vector) -> tuple[Vector, Multiples]:
        used: Multiples = {}
        for pivot, base, parts in self.basis:
            if signs_of(factor := row[pivot] / base[pivot]) != {0}:
                row, used = moved(row, base, -factor), summed(used, parts, factor)
        return row, used

    def _add(self, key: int, row: Vector) -> bool:
        """Whether the row needs no further try."""
        rest, used = self._reduced(row)
        pivots = [j for j, x in enumerate(rest) if 0 not in signs_of(x)]
        if pivots:
            pivot = min(pivots, key=lambda j: not isinstance(rest[j], fmpq))
            self.basis.append((pivot, rest, summed({key: ONE}, used, -ONE)))
            self.keys.append(key)
        return bool(pivots) or all(signs_of(x) == {0} for x in rest)


def summed(first: Mapping[int, Number], second: Mapping[int, Number], factor: Number) -> Multiples:
    return {k: first.get(k, ZERO) + factor * second.get(k, ZERO) for k in {**first, **second}}


class Facts:
    """`about[i]` are those on row i of the program, the latest last."""

    def __init__(self, rows: Matrix):
        self.rows, self.count = rows, 0
        self.about: dict[int, list[Fact]] = {}
        self._span: Span | None = None

    def add(
        self, row: int, low: Number | None, high: Number | None, is_strict: bool = False
    ) -> None:
        """In the order of the library's `facts_of`."""
        is_point = low is not None and high is not None and low == high
        for side, bound in [(0, low)] if is_point else [(1, low), (-1, high)]:
            if bound is not None:
                self.about.setdefault(row, []).append(Fact(self.count, side, bound, is_strict))
                self.count += 1
        self._span = None if is_point else self._span

    def branch(self, row: int, errs: bool) -> "Facts":
        """With the row's level at most 0, or else above it."""
        more = Facts(self.rows)
        more.about, more.count = {**self.about, row: list(self.about.get(row, ()))}, self.count
        more.add(row, None if errs else ZERO, ZERO if errs else None, is_strict=not errs)
        more._span = self.span
        return more

    @property
    def span(self) -> Span:
        """Of the rows that are fixed."""
        if self._span is None:
            fixed = (i for i, facts in self.about.items() if any(not f.side for f in facts))
            self._span = Span(((i, self.rows.row(i)) for i in fixed), self.rows.width)
        return self._span

    def bound(self, row: int, side: int) -> Fact | None:
        """A fixed level if there is one, and otherwise the latest bound on that side."""
        facts = [fact for fact in reversed(self.about.get(row, ())) if fact.side in (0, side)]
        return min(facts, key=lambda fact: fact.side != 0, default=None)

    def completed(self, target: Vector, weights: Mapping[int, Number]) -> Multiples | None:
        """The weights on rows, with those on fixed rows that make them sum to the target."""
        for i, weight in weights.items():
            target = moved(target, self.rows.row(i), -weight)
        further = self.span.multiples(target)
        return None if further is None else summed(weights, further, ONE)

    def sum_of(self, weights: Mapping[int, Number]) -> str:
        return listed(f"By {fact.place} {number(x)}" for fact, x in self._used(weights))

    def least(self, weights: Mapping[int, Number]) -> Number:
        """Of the weighted sum of the levels."""
        return sum(((fact.side or 1) * x * fact.bound for fact, x in self._used(weights)), ZERO)

    def _used(self, weights: Mapping[int, Number]) -> Iterator[tuple[Fact, Number]]:
        for i, weight in weights.items():
            if signs_of(weight) != {0}:
                fact = self.bound(i, 0) or self.bound(i, 1 if weight > 0 else -1)
                if fact:  # without it the sum falls short, and Coq says so
                    yield fact, (fact.side or 1) * weight


def opposite(weights: Mapping[int, Number]) -> Multiples:
    return summed({}, weights, -ONE)


def unit(j: int, width: int) -> Vector:
    return [ONE if k == j else ZERO for k in range(width)]
