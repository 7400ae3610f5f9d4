"""Whether a sparse symmetric matrix of rationals is positive semidefinite.

With a positive pivot, it is just if the Schur complement is. Pivots with few neighbours are taken
one at a time. The dense rest is cut to independent columns, and must then be definite.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from flint import arb_mat, fmpq, fmpq_mat, fmpz

from ..limits import time_left, timed, within
from ..refusals import InputError
from .balls import working_precision
from .numbers import ZERO
from .sparse import independent_columns

Symmetric: TypeAlias = Sequence[Mapping[int, fmpq]]  # the nonzeros of each row
_Rows: TypeAlias = dict[int, dict[int, fmpq]]
_NEIGHBOURS = (1, 2, 4, 8, 16)  # that a pivot may have, pass by pass
_KEPT_BITS = 128
_PRECISIONS = (128, 512, 4096)


class Indefinite(InputError):
    def __init__(self) -> None:
        super().__init__("the model is not convex: the matrix of a quadratic form is indefinite")


def is_semidefinite(matrix: Symmetric) -> bool:
    """Short numbers are quicker, and settle it unless the matrix is nearly singular."""
    if all(2 * row.get(i, ZERO) >= sum(map(abs, row.values())) for i, row in enumerate(matrix)):
        return True  # by Gershgorin's discs
    rounded = _Elimination(matrix, shortens=True)
    return rounded.succeeds() or (
        rounded.has_shortened and _Elimination(matrix, shortens=False).succeeds()
    )


def squares_of(matrix: Symmetric) -> Iterator[tuple[fmpq, dict[int, fmpq]]]:
    """x' P x as weights of one sign times squares of forms, by an exact L D L' factorization."""
    rows = [{j: x for j, x in sorted(row.items()) if j >= i} for i, row in enumerate(timed(matrix))]
    within("entries of a quadratic form", sum(len(row) - (i in row) for i, row in enumerate(rows)))
    signs = set[bool]()
    for i, row in enumerate(rows):
        time_left()
        if not (row := {j: x for j, x in row.items() if x}):
            continue
        signs.add(row.get(i, ZERO) > 0)
        if i not in row or len(signs) > 1:
            raise Indefinite
        form = {j: x / row[i] for j, x in row.items()}
        for j in form.keys() - {i}:
            for k in (k for k in row if k >= j):
                rows[j][k] = rows[j].get(k, ZERO) - form[j] * row[k]
        yield row[i], form


class _Elimination:
    """Shortening subtracts a semidefinite matrix, so success still shows the original to be one."""

    def __init__(self, matrix: Symmetric, shortens: bool):
        self.rows: _Rows = {i: dict(row) for i, row in enumerate(timed(matrix))}
        self.diagonal = {i: row.pop(i, ZERO) for i, row in self.rows.items()}
        self.shortens, self.has_shortened = shortens, False

    def succeeds(self) -> bool:
        for most in _NEIGHBOURS:
            pending = list(self.rows)
            while pending:
                i = pending.pop()
                if i in self.rows and len(self.rows[i]) <= most:
                    pending += self.rows[i]
                    if not self._pivot(i):
                        return False
        return all(map(self._is_dense_block_semidefinite, self._components()))

    def _pivot(self, i: int) -> bool:
        time_left()
        pivot, neighbours = self.diagonal[i], list(self.rows.pop(i).items())
        if pivot <= 0:
            return pivot == 0 and not neighbours
        for k, (a, x) in enumerate(neighbours):
            del self.rows[a][i]
            share = x / pivot
            self.diagonal[a] = self._shortened(self.diagonal[a] - share * x)
            for b, y in neighbours[:k]:
                self._set(a, b, self.rows[a].get(b, ZERO) - share * y)
        return True

    def _set(self, a: int, b: int, exact: fmpq) -> None:
        short = self._shortened(exact)
        if short is not exact:
            for k in a, b:
                self.diagonal[k] = self._shortened(self.diagonal[k] - (exact - short))
        if short:
            self.rows[a][b] = self.rows[b][a] = short
        else:
            self.rows[a].pop(b, None)
            self.rows[b].pop(a, None)

    def _shortened(self, x: fmpq) -> fmpq:
        """Rounded down, if it is long."""
        if not self.shortens or x.height_bits() <= 2 * _KEPT_BITS:
            return x
        self.has_shortened = True
        scale = fmpq(2) ** (_KEPT_BITS - x.p.bit_length() + x.q.bit_length())
        return (x * scale).floor() / scale

    def _components(self) -> Iterator[list[int]]:
        unseen = set(self.rows)
        while unseen:
            members = [unseen.pop()]
            for i in members:
                reached = unseen.intersection(self.rows[i])
                unseen -= reached
                members += reached
            yield sorted(members)

    def _is_dense_block_semidefinite(self, members: list[int]) -> bool:
        within("dense unknowns", len(members))
        block = self._block(members)
        if _is_definite(block, _PRECISIONS[0]):
            return True
        if self.has_shortened:
            return False
        # A symmetric matrix of rank r is semidefinite if a principal block of order r is definite.
        integers = block.numer_denom()[0]
        basis = [members[k] for k in independent_columns(integers)]
        principal = self._block(basis)
        is_definite = any(_is_definite(principal, bits) for bits in _PRECISIONS)
        return is_definite and (len(basis) == len(members) or integers.rank() == len(basis))

    def _block(self, members: list[int]) -> fmpq_mat:
        rows = ({**self.rows[i], i: self.diagonal[i]} for i in timed(members))
        return fmpq_mat([[row.get(j, fmpz(0)) for j in members] for row in rows])


def _is_definite(matrix: fmpq_mat, bits: int) -> bool:
    with working_precision(bits):
        return is_definite_in_balls(arb_mat(matrix))


def is_definite_in_balls(matrix: arb_mat) -> bool:
    """Whether each symmetric matrix in the balls is: its first half, and then the complement."""
    time_left()
    if (order := matrix.nrows()) < 2:
        return order == 0 or matrix[0, 0] > 0
    rows, half = matrix.tolist(), order // 2
    first, beside = (
        arb_mat([row[span] for row in rows[:half]]) for span in (slice(half), slice(half, None))
    )
    if not is_definite_in_balls(first):
        return False
    last = arb_mat([row[half:] for row in rows[half:]])
    return is_definite_in_balls(last - beside.transpose() * first.solve(beside, nonstop=True))
