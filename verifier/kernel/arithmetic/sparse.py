"""Exact solutions of sparse linear equations, which may be dependent or leave unknowns free.

Gaussian elimination takes the pivots that create few entries, and FLINT solves the dense rest. Of
that rest, only rows that are independent modulo a prime are kept. They are then independent over
the rationals too, so no solution is ever lost: the null space found holds the true one.
"""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import TypeAlias

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod, nmod_mat

from ..limits import time_left, timed, within
from ..refusals import TooLarge
from .matrices import Matrix
from .numbers import ONE, ZERO, Number, rational

Row: TypeAlias = dict[int, fmpq]  # row . x = 0, where x[RIGHT] is -1
RIGHT = -1
_PRIME = 2**61 - 1
_FILLS = (0, 4, 16, 64)  # the entries that one pivot may create, pass by pass


class TooLong(TooLarge):
    def __init__(self) -> None:
        super().__init__("the exact solution would have too many digits")


class SparseSystem:
    """`free` unknowns keep the values that they are given. Contradictions go unnoticed."""

    def __init__(self, rows: Iterable[Row], width: int, most_bits: float = math.inf):
        self.rows = {k: {j: x for j, x in row.items() if x} for k, row in enumerate(timed(rows))}
        self.places: defaultdict[int, set[int]] = defaultdict(set)
        for k, row in self.rows.items():
            for j in row.keys() - {RIGHT}:
                self.places[j].add(k)
        self.pivots: list[tuple[int, Row]] = []
        for fill in _FILLS:
            self._eliminate_cheaply(fill)
        self.core = self._square(self._after_separate_pivots())
        if (
            sum(max(x.height_bits() for x in row.values()) for row in self.core.values())
            > most_bits
        ):
            raise TooLong
        bound = {j for j, _ in self.pivots} | self.core.keys()
        self.free = [j for j in range(width) if j not in bound]

    def solve(self, defaults: Sequence[fmpq], is_homogeneous: bool = False) -> list[fmpq]:
        x = [*defaults, ZERO if is_homogeneous else -ONE]
        if self.core:
            rows, unknowns = self.core.values(), self.core.keys()
            right = [
                [-sum((c * x[j] for j, c in r.items() if j not in unknowns), ZERO)] for r in rows
            ]
            time_left()
            solution = _dense(rows, unknowns).solve(fmpq_mat(right))
            for j, value in zip(unknowns, solution.entries(), strict=True):
                x[j] = value
        # Sums of long fractions are slow, so they are taken over one denominator.
        scale = reduce(fmpz.lcm, {x[j].q for j in self.core}, fmpz(1))
        scaled = [value * scale for value in x]
        for j, row in timed(reversed(self.pivots)):
            scaled[j] = -sum((c * scaled[k] for k, c in row.items() if k != j), ZERO) / row[j]
        return [value / scale for value in scaled[:-1]]

    def null_space(self, width: int) -> list[list[fmpq]]:
        units = ([ONE if k == j else ZERO for k in range(width)] for j in self.free)
        return [self.solve(unit, is_homogeneous=True) for unit in units]

    def _rarest(self, row: Row) -> int | None:
        unknowns = row.keys() - {RIGHT}
        return min(unknowns, key=lambda j: (len(self.places[j]), -abs(row[j])), default=None)

    def _eliminate_cheaply(self, fill: int) -> None:
        pending = deque(self.rows)
        while pending:
            time_left()
            k = pending.popleft()
            row = self.rows.get(k, {})
            size = len(row) - (RIGHT in row)
            counts = map(len, map(self.places.__getitem__, row.keys() - {RIGHT}))
            if size and (size - 1) * (min(counts) - 1) <= fill:
                j = self._rarest(row)
                assert j is not None
                self._take(k, j)
                changed = list(self.places[j])
                for other in changed:
                    self._subtract(other, row, j)
                pending += (other for other in changed if len(self.rows[other]) <= fill + 2)

    def _take(self, k: int, j: int) -> None:
        self.pivots.append((j, self.rows.pop(k)))
        for unknown in self.pivots[-1][1]:
            self.places[unknown].discard(k)

    def _subtract(self, k: int, pivot: Row, j: int) -> None:
        row = self.rows[k]
        factor = row[j] / pivot[j]
        for unknown, c in pivot.items():
            if x := row.pop(unknown, ZERO) - factor * c:
                row[unknown] = x
                self.places[unknown].add(k)
            else:
                self.places[unknown].discard(k)

    def _after_separate_pivots(self) -> list[Row]:
        """Pivots that do not meet each other's unknowns are all eliminated by one product."""
        rows = [row for row in self.rows.values() if row.keys() - {RIGHT}]
        rows.sort(key=lambda row: len(row) * min(len(self.places[j]) for j in row if j != RIGHT))
        chosen, met, others = dict[int, Row](), set[int](), []
        for row in timed(rows):
            j = self._rarest(row) if chosen.keys().isdisjoint(row) else None
            if j is None or j in met:
                others.append(row)
            else:
                chosen[j] = row
                met.update(row)
        if 3 * len(chosen) < len(rows) and others:
            return rows
        self.pivots += chosen.items()
        kept = sorted(set().union(*rows) - chosen.keys())
        if not others or not kept:
            return []
        shares = fmpq_mat(
            [[row.get(j, ZERO) / p[j] for j, p in chosen.items()] for row in timed(others)]
        )
        left = _dense(others, kept) - shares * _dense(chosen.values(), kept)
        return [{j: x for j, x in zip(kept, row, strict=True) if x} for row in left.tolist()]

    @staticmethod
    def _square(rows: list[Row]) -> dict[int, Row]:
        """Independent rows, as many as there are independent unknowns, under those unknowns."""
        unknowns = sorted(set().union(*rows) - {RIGHT})
        if not unknowns:
            return {}
        within("dense unknowns", min(len(rows), len(unknowns)))
        residues = nmod_mat(
            [[_residue(row.get(j)) for j in unknowns] for row in timed(rows)], _PRIME
        )
        columns, kept = leading_columns(residues), leading_columns(residues.transpose())
        return {unknowns[j]: rows[k] for j, k in zip(columns, kept, strict=True)}


def _dense(rows: Iterable[Row], unknowns: Collection[int]) -> fmpq_mat:
    return fmpq_mat([[row.get(j, ZERO) for j in unknowns] for row in timed(rows)])


def _residue(x: fmpq | None) -> int:
    return int(nmod(x.p, _PRIME) / x.q) if x else 0


def independent_columns(matrix: fmpz_mat) -> list[int]:
    """As many as a prime shows to be independent, which is nearly always the rank."""
    return leading_columns(nmod_mat(matrix, _PRIME))


def leading_columns(matrix: nmod_mat | fmpq_mat) -> list[int]:
    """The earliest columns that span them all."""
    (echelon, rank), columns = matrix.rref(), [-1]
    for i in range(rank):
        columns.append(next(j for j in range(columns[-1] + 1, matrix.ncols()) if echelon[i, j]))
    return columns[1:]


def equation(rows: Matrix, i: int, right: Number) -> Row:
    return {**{j: rational(x) for j, x in rows.entries(i).items()}, RIGHT: rational(right)}
