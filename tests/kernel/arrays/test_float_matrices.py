"""A matrix of floats computes what the same rationals do, however it keeps them."""

import numpy as np
import pytest
from flint import arb, fmpq

from verifier.kernel import (
    ListedMatrix,
    in_balls,
    matrix_of,
    working_precision,
)
from verifier.kernel.arrays import FloatMatrix


def floats_and_rationals(kind):
    random = np.random.default_rng(0)
    floats = random.normal(size=(400, 4))
    if kind == "a few tiny":
        floats[::57, 1] *= 1e-30
        floats[3, 0] = 5e-324
    floats *= {"badly scaled": [1e-9, 1, 1e9, 1], "all tiny": 1e-310, "zero": 0}.get(kind, 1)
    return floats, [[fmpq(*x.as_integer_ratio()) for x in row] for row in floats.tolist()]


@pytest.mark.parametrize("kind", ["plain", "a few tiny", "badly scaled", "all tiny", "zero"])
def test_exact_products(kind):
    floats, rows = floats_and_rationals(kind)
    plain, vector = ListedMatrix(rows, 4), [fmpq(1, 3), fmpq(-2), fmpq(0), fmpq(3**90, 7**50)]
    weights = [fmpq(3**90 + i, 7**50) if i % 150 == 3 else fmpq(i % 5, 400) for i in range(400)]
    for matrix in (FloatMatrix(floats), matrix_of(rows, 4)):
        assert matrix.rows() == rows
        assert matrix.times(vector) == plain.times(vector)
        assert matrix.combine(weights) == plain.combine(weights)


@pytest.mark.parametrize("kind", ["plain", "a few tiny"])
def test_the_balls_are_those_that_a_saved_table_gives(kind):
    floats, rows = floats_and_rationals(kind)
    with working_precision(130):
        vector, weights = ([1 / arb(k + 3) for k in range(count)] for count in (4, 400))
        ours, saved = (
            [(x.mid(), x.rad()) for x in (*balls.times(vector), *balls.combine(weights))]
            for balls in map(in_balls, (FloatMatrix(floats), matrix_of(rows, 4)))
        )
    assert ours == saved
