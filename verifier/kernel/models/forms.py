"""A quadratic form that is kept as its sparse matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from ..arithmetic.numbers import ZERO
from ..arithmetic.semidefinite import Indefinite, Symmetric, is_semidefinite, squares_of
from ..limits import timed, within
from ..refusals import expect
from .affine import Linear


@dataclass(frozen=True, eq=False)
class QuadraticForm:
    """u' matrix u, where each entry of u is one of the arguments."""

    matrix: Symmetric
    arguments: Sequence[Linear]

    def __post_init__(self) -> None:
        order, rows = len(self.arguments), self.matrix
        expect(len(rows) == order, "a quadratic form needs a row for each argument")
        is_symmetric = all(
            0 <= j < order and x and rows[j].get(i) == x
            for i, row in enumerate(timed(rows))
            for j, x in row.items()
        )
        expect(is_symmetric, "the matrix of a quadratic form is not symmetric")

    @property
    def side(self) -> int:
        """-1 if it can only be concave, and otherwise 1."""
        return -1 if sum(row.get(i, ZERO) for i, row in enumerate(self.matrix)) < 0 else 1

    @cached_property
    def sign(self) -> int:
        """1 if it is convex, and -1 if it is concave. Raises Indefinite if it is neither."""
        rows = self.matrix
        if self.side < 0:
            rows = [{j: -x for j, x in row.items()} for row in rows]
        if not is_semidefinite(rows):
            raise Indefinite
        return self.side

    def shifted(self, share: fmpq) -> "QuadraticForm":
        """With its diagonal larger by this share. For equal entries, that adds a multiple of I."""
        rows = [
            {**row, i: row[i] * (1 + share)} if i in row else row
            for i, row in enumerate(self.matrix)
        ]
        return QuadraticForm(rows, self.arguments)

    def squares(self) -> Iterator[tuple[fmpq, Linear]]:
        """Weights near 1 in size, and forms, whose weighted squares sum to it."""
        for weight, form in squares_of(self.matrix):
            scale = fmpq(2) ** ((weight.p.bit_length() - weight.q.bit_length()) // 2)
            terms = ((scale * x, self.arguments[k]) for k, x in form.items())
            yield weight / scale**2, Linear.combined(terms)

    def expanded(self) -> dict[int, Linear]:
        """Its symmetric matrix in the variables, with a row and a column for the constant."""
        terms, entries = dict[int, list[tuple[fmpq, Linear]]](), 0
        for row, argument in zip(timed(self.matrix), self.arguments, strict=True):
            product = Linear.combined((x, self.arguments[k]) for k, x in row.items())
            entries += len(product) * len(argument)
            within("terms of a program", entries)
            for j, x in argument.items():
                assert isinstance(x, fmpq)
                terms.setdefault(j, []).append((x, product))
        return {j: Linear.combined(own) for j, own in timed(terms.items())}
