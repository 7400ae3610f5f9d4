"""The cone of semidefinite matrices, each given by its upper triangle, column by column.

The product of two triangles counts each entry once. So a multiplier off the diagonal is twice the
entry of the dual matrix, which is semidefinite too.
"""

from collections.abc import Iterator, Sequence
from math import isqrt
from typing import TypeVar, cast

from flint import arb, arb_mat, fmpq

from ..arithmetic.elimination import Form
from ..arithmetic.matrices import Coordinates, ListedMatrix, null_space
from ..arithmetic.numbers import Number, Vector, dot
from ..arithmetic.semidefinite import is_definite_in_balls, is_semidefinite
from ..limits import time_left, timed, within
from .cone import Cone


def triangle(order: int) -> Iterator[tuple[int, int]]:
    return ((i, j) for j in range(order) for i in range(j + 1))


def place_in_triangle(i: int, j: int) -> int:
    return max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


def order_of(size: int) -> int:
    return isqrt(2 * size)


class Semidefinite(Cone):
    name = "semidefinite"

    def has_size(self, size: int) -> bool:
        within("order of a matrix", order := order_of(max(size, 0)))
        return size == order * (order + 1) // 2 > 0

    def contains(self, s: Vector) -> bool:
        order = order_of(len(s))
        if set(map(type, s)) != {fmpq}:
            return _has_no_negative_pivot(_square(s, order))
        rows = _square(cast(Sequence[fmpq], s), order)
        return is_semidefinite([{j: x for j, x in enumerate(row) if x} for row in rows])

    def dual_contains(self, z: Vector) -> bool:
        return self.contains(_with_twice_the_diagonal(z))

    def is_chain(self, vectors: Sequence[Vector], is_dual: bool = False) -> bool:
        """Each matrix need be semidefinite only on the null space that the earlier ones leave."""
        order = order_of(len(vectors[0]))
        basis = Coordinates(order, order).rows()
        for entries in vectors:
            rows = _square(_with_twice_the_diagonal(entries) if is_dual else entries, order)
            images = list(map(ListedMatrix(rows, order).times, basis))
            cells = [dot(basis[i], images[j]) for i, j in timed(triangle(len(basis)))]
            if cells and not self.contains(cells):
                return False
            flat = null_space(_square(cells, len(basis)), len(basis))
            basis = list(map(ListedMatrix(basis, order).combine, flat))
        return True

    def is_inside(self, s: Sequence[arb]) -> bool:
        return is_definite_in_balls(arb_mat(_square(s, order_of(len(s)))))

    def is_inside_dual(self, z: Sequence[arb]) -> bool:
        return self.is_inside(_with_twice_the_diagonal(z))

    def inequalities(self, size: int) -> list[Form]:
        return [{place_in_triangle(i, i): arb(1)} for i in range(order_of(size))]


SEMIDEFINITE: Cone = Semidefinite()
_Entry = TypeVar("_Entry", fmpq, Number, arb)


def _square(entries: Sequence[_Entry], order: int) -> list[list[_Entry]]:
    columns = [list(entries[j * (j + 1) // 2 : (j + 1) * (j + 2) // 2]) for j in range(order)]
    return [own + [column[i] for column in columns[i + 1 :]] for i, own in enumerate(columns)]


def _with_twice_the_diagonal(entries: Sequence[_Entry]) -> list[_Entry]:
    doubled = list(entries)
    for i in range(order_of(len(entries))):
        doubled[place_in_triangle(i, i)] *= 2
    return doubled


def _has_no_negative_pivot(rows: list[list[Number]]) -> bool:
    """For entries with parameters, or irrational ones. A pivot of 0 needs a row of zeros."""
    while rows:
        time_left()
        (pivot, *beside), *rest = rows
        if pivot > 0:
            shares = (x / pivot for x in beside)
            rows = [
                [a - c * b for a, b in zip(row[1:], beside, strict=True)]
                for c, row in zip(shares, rest, strict=True)
            ]
        elif pivot == 0 and all(x == 0 for x in beside):
            rows = [row[1:] for row in rest]
        else:
            return False
    return True
