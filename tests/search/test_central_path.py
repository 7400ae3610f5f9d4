"""Programs without an interior, or without a ray, and what is left where a side is missing."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest

from verifier import UndecidedError, certify, check
from verifier.search.interior import optimum
from verifier.search.interior.pencils import NotFound


def solved(objective, *constraints, **options):
    solution = certify(cp.Problem(objective, list(constraints)), **options)
    assert check(solution.certificate)
    return solution


def test_a_rational_optimum_is_exact_and_an_irrational_one_is_enclosed():
    for length, theta in (4, 2), (5, 5**0.5):
        X = cp.Variable((length, length), PSD=True)
        edges = [X[i, (i + 1) % length] == 0 for i in range(length)]
        found = solved(cp.Maximize(cp.sum(X)), cp.trace(X) == 1, *edges).optimum
        assert (float(found), found.is_exact) == (pytest.approx(theta, rel=1e-15), length == 4)
        assert found.upper - found.lower < Fraction(1, 10**19)


def test_without_an_interior_the_optimum_is_exact_but_has_no_multipliers():
    x = cp.Variable(2)
    left = cp.norm(x) <= 1
    solution = solved(cp.Minimize(cp.sum(x)), left, cp.norm(x - [2, 0]) <= 1)
    assert solution.optimum == 1
    with pytest.raises(UndecidedError, match="no dual point"):
        solution.multiplier(left)


def test_a_duality_gap_is_closed_on_the_right_side():
    x = cp.Variable(2)
    matrix = cp.bmat([[0, x[0], 0], [x[0], x[1], 0], [0, 0, x[0] + 1]])
    assert solved(cp.Minimize(x[0]), matrix >> 0).optimum == 0


def test_a_dual_without_an_interior():
    x, ones = cp.Variable(4), np.ones((3, 3))
    path = np.array([[1, -1, 0], [-1, 2, -1], [0, -1, 1]])
    found = solved(cp.Minimize(cp.sum(x[1:])), x[0] * ones + cp.diag(x[1:]) + path >> 0, digits=8)
    assert float(found.optimum) == pytest.approx(-6, abs=1e-6)


def test_the_flat_face_of_the_exponential_cone():
    v = cp.Variable(3)
    found = solved(cp.Minimize(cp.sum_squares(v + np.array([1, 1, -1]))), cp.ExpCone(*v)).optimum
    assert found.lower <= 1 <= found.upper < found.lower + Fraction(1, 10**19)


@pytest.mark.parametrize("function", [cp.log, cp.sqrt, lambda x: cp.power(x, 0.3)])
def test_a_fall_along_no_ray(function):
    solution = solved(cp.Maximize(function(cp.Variable())))
    assert (solution.status, solution.direction) == ("unbounded", None)


def test_infeasible_and_unbounded_matrices():
    X = cp.Variable((2, 2), PSD=True)
    assert solved(cp.Minimize(0), cp.diag(X) == 1, X[0, 1] == 1.000001).status == "infeasible"
    assert solved(cp.Maximize(X[0, 1]), X[0, 0] == X[1, 1]).status == "unbounded"


@pytest.mark.parametrize("missing", ["dual_point", "primal_point"])
def test_one_side_is_given(missing, monkeypatch):
    def fail(*arguments):
        raise NotFound("none")

    monkeypatch.setattr(optimum, missing, fail)
    monkeypatch.setattr(optimum.Sides, "_round", lambda *arguments: None)
    monkeypatch.setattr(optimum, "is_feasible", lambda *arguments: False)
    t = cp.Variable()
    solution = solved(cp.Maximize(-t), t * np.eye(2) >> np.array([[1, 1], [1, -1]]), digits=8)
    known, other = (solution.at_least, solution.at_most)[:: 1 if missing == "dual_point" else -1]
    assert (solution.status, solution.optimum, other) == ("undecided", None, None)
    assert (known**2 > 2) == (missing == "dual_point")
    assert float(known) == pytest.approx(-(2**0.5))
    assert "No bound on its other side" in solution.notes[-1]
