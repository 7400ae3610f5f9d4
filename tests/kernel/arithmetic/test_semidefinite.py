"""The test for a semidefinite matrix, against the signs of its characteristic polynomial."""

import random

import pytest
from flint import fmpq, fmpq_mat

from verifier.kernel.arithmetic.semidefinite import Indefinite, is_semidefinite, squares_of


def rows_of(matrix):
    return [{j: x for j, x in enumerate(row) if x} for row in matrix.tolist()]


def has_no_negative_eigenvalue(matrix):
    return all(c >= 0 for c in (-matrix).charpoly().coeffs())


def gram(pick, order, rank, density, bits):
    entries = [
        [
            fmpq(pick.getrandbits(bits) - 2 ** (bits - 1), 3) * (pick.random() < density)
            for _ in range(order)
        ]
        for _ in range(rank)
    ]
    return fmpq_mat(entries).transpose() * fmpq_mat(entries)


@pytest.mark.parametrize(
    ("order", "density", "bits"), [(3, 1, 2), (8, 0.4, 3), (12, 0.3, 90), (22, 1, 4), (24, 0.5, 60)]
)
def test_it_agrees_with_the_characteristic_polynomial(order, density, bits):
    pick, seen = random.Random(order), set()
    for _ in range(25):
        matrix = gram(pick, order, pick.choice([1, order - 1, order + 3]), density, bits)
        i, j, nudge = (
            pick.randrange(order),
            pick.randrange(order),
            pick.choice([0, 1, -1]) * fmpq(1, 10**60),
        )
        matrix[i, j] += nudge
        matrix[j, i] += nudge
        seen.add(expected := has_no_negative_eigenvalue(matrix))
        assert is_semidefinite(rows_of(matrix)) == expected
    assert seen == {True, False}


@pytest.mark.parametrize("entries", [[[0, 1], [1, 0]], [[-1]], [[1, 2], [2, 3]], [[1, 1], [1, 0]]])
def test_small_ones_are_rejected(entries):
    assert not is_semidefinite(rows_of(fmpq_mat(entries)))


def test_a_rank_that_the_prime_hides_is_not_taken_for_the_true_one():
    matrix = fmpq_mat([[2**80] * 20] * 20)
    matrix[19, 19] -= 2**61 - 1
    assert not is_semidefinite(rows_of(matrix))


def test_the_squares_sum_to_the_form():
    matrix, total = -gram(random.Random(0), 6, 4, 0.7, 5), fmpq_mat(6, 6)
    for weight, form in squares_of(rows_of(matrix)):
        row = fmpq_mat([[form.get(j, 0) for j in range(6)]])
        total += weight * row.transpose() * row
    assert total == matrix
    for entries in [[0, 1], [1, 0]], [[1, 0], [0, -1]]:
        with pytest.raises(Indefinite):
            list(squares_of(rows_of(fmpq_mat(entries))))
