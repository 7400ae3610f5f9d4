"""A matrix in ball arithmetic, at the precision that holds when it is built."""

from collections.abc import Sequence
from functools import cached_property
from operator import mul

from flint import arb, arb_mat

from ..limits import timed
from .balls import to_ball
from .matrices import Coordinates, Matrix, SparseMatrix

_ONE = arb(1)


class BallMatrix:
    def __init__(self, exact: Matrix):
        self.exact = exact

    @cached_property
    def dense(self) -> tuple[arb_mat, arb]:
        return self.exact.balls()

    def entries(self, i: int) -> dict[int, arb]:
        return {j: to_ball(x) for j, x in self.exact.entries(i).items()}

    def times(self, v: Sequence[arb]) -> list[arb]:
        matrix, scale = self.dense
        return (matrix * arb_mat([[x * scale] for x in v])).entries()

    def combine(self, weights: Sequence[arb]) -> list[arb]:
        matrix, scale = self.dense
        return [x * scale for x in (arb_mat([weights]) * matrix).entries()]


class _SparseBalls(BallMatrix):
    def __init__(self, exact: Matrix):
        super().__init__(exact)
        self.listed = list(map(super().entries, timed(range(exact.height))))

    def entries(self, i: int) -> dict[int, arb]:
        return self.listed[i]

    def times(self, v: Sequence[arb]) -> list[arb]:
        at, zero = v.__getitem__, arb(0)
        return [sum(map(mul, row.values(), map(at, row)), zero) for row in timed(self.listed)]

    def combine(self, weights: Sequence[arb]) -> list[arb]:
        sums = [arb(0)] * self.exact.width
        for weight, row in timed(zip(weights, self.listed, strict=True)):
            for j, x in () if weight.is_zero() else row.items():
                sums[j] += weight * x
        return sums


class _CoordinateBalls(BallMatrix):
    def entries(self, i: int) -> dict[int, arb]:
        return {i: _ONE}

    def times(self, v: Sequence[arb]) -> list[arb]:
        return list(v[: self.exact.height])

    def combine(self, weights: Sequence[arb]) -> list[arb]:
        return [*weights, *[arb(0)] * (self.exact.width - self.exact.height)]


def in_balls(exact: Matrix) -> BallMatrix:
    if isinstance(exact, Coordinates):
        return _CoordinateBalls(exact)
    return _SparseBalls(exact) if isinstance(exact, SparseMatrix) else BallMatrix(exact)
