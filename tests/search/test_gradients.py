"""The gradient in pairs of floats has the digits that the search counts on."""

import numpy as np
import pytest
from flint import fmpq

from verifier import Distribution, Problem
from verifier.inputs import float_matrices
from verifier.kernel import working_precision
from verifier.search.balls.polishing import BallProgram
from verifier.search.floats.gradients import doubled_gradient


def program(loss):
    random = np.random.default_rng(0)
    X, y, weights = random.normal(size=(300, 2)), random.choice([-1, 1], 300), range(1, 301)
    return Problem(Distribution.from_arrays(X, y, weights), loss)._formal().lowered({})


@pytest.mark.parametrize("loss", ["logistic", "exponential", "log(1 + exp(1 - 2*z))/3 + exp(-z)"])
def test_it_agrees_with_balls(loss, monkeypatch):
    v = [fmpq(1, 3), fmpq(-5, 7), fmpq(1, 9)]
    with working_precision(200):
        precise = BallProgram(program(loss)).gradient(v)
        monkeypatch.setattr(float_matrices, "_TALL", 10)
        rough = doubled_gradient(program(loss).parts[0], v)
        assert max(abs(x - y).mid() for x, y in zip(rough, precise, strict=True)) < 1e-29


@pytest.mark.parametrize(("loss", "size"), [("squared", 1), ("exponential", 10**4)])
def test_other_losses_and_overflows_are_left_to_balls(loss, size, monkeypatch):
    monkeypatch.setattr(float_matrices, "_TALL", 10)
    with working_precision(128):
        assert doubled_gradient(program(loss).parts[0], [fmpq(size)] * 3) is None
