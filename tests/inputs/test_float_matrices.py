"""A matrix of floats computes what the same rationals do, however it keeps them."""

import gc
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from verifier import Distribution, Problem, check
from verifier.inputs import float_matrices
from verifier.inputs.float_matrices import FloatMatrix
from verifier.kernel import (
    ListedMatrix,
    check_solution,
    in_balls,
    matrix_of,
    parse_cell,
    working_precision,
)
from verifier.kernel.classification.table import Table
from verifier.search.balls import curvature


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


@pytest.mark.parametrize("loss", ["logistic", "exponential", "log(1 + exp(1 - 2*z))/3 + exp(-z)"])
@pytest.mark.parametrize("ridge", [0, "1/100"])
def test_a_proof_made_with_limbs_is_valid_when_read(loss, ridge, monkeypatch):
    random, usual = np.random.default_rng(1), gc.get_threshold()
    sample = Distribution.from_arrays(random.normal(size=(2500, 3)), random.choice([-1, 1], 2500))
    plain = Problem(sample, loss, ridge=ridge).solve()
    monkeypatch.setattr(float_matrices, "_TALL", 10)
    quick = Problem(sample, loss, ridge=ridge).solve()
    assert check(quick.certificate)
    assert (quick.best_error, quick.worst_error) == (plain.best_error, plain.worst_error)
    for x, y in zip(
        (quick.optimum, *quick.minimizer.w), (plain.optimum, *plain.minimizer.w), strict=True
    ):
        assert max(x.lower, y.lower) <= min(x.upper, y.upper)
        assert x.upper - x.lower < Fraction(1, 10**20)
    assert gc.get_threshold() == usual


def test_a_tall_table_is_checked_once_and_with_room_to_spare(monkeypatch):
    """Balls that are too wide for the proof would send it to a far slower route."""
    random, proofs = np.random.default_rng(2), []
    X = random.normal(size=(20_000, 20))
    y = np.sign(X @ random.normal(size=20) / 2 + random.logistic(size=len(X)))

    def checked(program, proof):
        proofs.append(proof)
        return check_solution(program, replace(proof, radius=proof.radius / 30))

    monkeypatch.setattr(curvature, "check_solution", checked)
    monkeypatch.setattr(curvature, "_attempts", None)
    assert Problem(Distribution.from_arrays(X, y), "logistic").solve().status == "attained"
    assert len(proofs) == 1


@pytest.mark.parametrize("bias", [True, False])
def test_a_tall_table_has_the_rows_of_its_atoms(bias):
    cells = [parse_cell(text) for text in ("1/3", "-0.25", "7", "0")]
    points, labels = [[cells[i % 4], cells[i % 3]] for i in range(120)], [1, -1, -1] * 40
    rows, _ = Table(points, labels, [parse_cell("1/120")] * 120).rows(bias, {})
    expected = [
        [*(y * x.value for x in p), *[y] * bias] for p, y in zip(points, labels, strict=True)
    ]
    assert rows.rows() == expected
