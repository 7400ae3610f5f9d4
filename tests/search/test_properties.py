"""Seeded comparisons with independent oracles, and changes that must not move an answer."""

from fractions import Fraction
from random import Random

import mpmath
import numpy as np
import pytest

from tests.support.certificates import check
from tests.support.oracles import LINES, exact_answer, mp, risk_of, smooth_minimizer
from tests.support.samples import random_atoms
from verifier import Distribution, Problem
from verifier.inputs.losses import LOSSES
from verifier.search import context
from verifier.search.floats import solvers
from verifier.search.floats.guesses import Guess
from verifier.search.floats.runs import SolverRun


def facts(solution):
    return solution.optimum, solution.best_error, solution.worst_error, solution.unique


def assert_same(a, b):
    assert (a.status, a.best_error, a.worst_error) == (b.status, b.best_error, b.worst_error)
    assert a.status != "undecided"
    if a.optimum is not None:
        assert a.optimum.lower <= b.optimum.upper
        assert b.optimum.lower <= a.optimum.upper


@pytest.mark.parametrize("seed", range(80))
def test_degenerate_problems_agree_with_z3(seed):
    random = Random(seed)
    atoms = random_atoms(random, random.randint(1, 6), random.randint(1, 3))
    loss, bias = random.choice([*LINES, "hinge"]), random.random() < 0.7
    solution = Problem(Distribution(atoms), loss, bias=bias).solve()
    assert facts(solution) == exact_answer(atoms, loss, bias)


@pytest.mark.parametrize("seed", range(12))
def test_enclosures_hold_the_minimizer_that_mpmath_finds(seed):
    random = Random(seed)
    atoms, loss = random_atoms(random, 7, 2, reach=9), random.choice(["logistic", "exponential"])
    options = {"noise": "1/10", "ridge": random.choice([0, "1/7"])}
    solution = Problem(Distribution(atoms), loss, **options).solve()
    enclosures = [*solution.minimizer.w, solution.minimizer.w0, solution.optimum]
    with mpmath.workdps(60):
        v = smooth_minimizer(atoms, loss, [round(float(x), 3) for x in enclosures[:3]], **options)
        for quantity, x in zip(enclosures, [*v, risk_of(atoms, loss, v, **options)], strict=True):
            assert mp(quantity.lower) <= x <= mp(quantity.upper) < mp(quantity.lower) + 1e-20


CHANGES = {
    "permuted": lambda atoms: atoms[::-1],
    "split": lambda atoms: [(x, y, p * share / 3) for x, y, p in atoms for share in (1, 2, 0)],
    "scaled": lambda atoms: [([x[0] / 10**12, *x[1:]], y, p) for x, y, p in atoms],
    "shifted": lambda atoms: [([x[0] + 10**9, *x[1:]], y, p) for x, y, p in atoms],
    "zero column": lambda atoms: [([*x, 0], y, p) for x, y, p in atoms],
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("count", [4, 7, 24])
def test_changes_that_move_no_answer(loss, count):
    atoms = random_atoms(Random(f"{loss}{count}"), count, 2, reach=count // 2)
    if loss == "perceptron":  # every predictor near 0 is a minimizer, which the budget cannot cover
        atoms = random_atoms(Random(count), 5, 2)
    before = Problem(Distribution(atoms), loss).solve()
    for change in CHANGES.values():
        assert_same(before, Problem(Distribution(change(atoms)), loss).solve())


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge", "absolute", "logistic", "exponential"])
@pytest.mark.parametrize("decimals", [0, 2, 17])
def test_the_fast_and_the_plain_route_agree(loss, decimals):
    random = np.random.default_rng(decimals)
    X = (2 * random.standard_normal((300, 4))).round(decimals)
    y = X[:, 0] + 2 * random.logistic(size=300) > 0
    fast = Problem(Distribution.from_arrays(X, y), loss).solve(route="direct")
    atoms = [(x, 1 if label else -1, Fraction(1, 300)) for x, label in zip(X, y, strict=True)]
    plain = Problem(Distribution(atoms), loss).solve(route="cvxpy")
    assert (bool(fast.solvers), bool(plain.solvers)) == (False, True)
    assert_same(fast, plain)
    assert check(fast.certificate)


@pytest.mark.parametrize("garbage", ["random", "huge", "nan", "nothing"])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge", "logistic"])
def test_float_solvers_that_return_garbage_change_no_answer(monkeypatch, loss, garbage):
    problems = [
        Problem(Distribution(random_atoms(Random(k), 6 + 12 * k, 2)), loss) for k in range(3)
    ]
    honest = [problem.solve() for problem in problems]
    random = np.random.default_rng(0)

    def guess(count, width):
        size = {"huge": 1e30, "nan": np.nan}.get(garbage, 1)
        return Guess(size * random.normal(size=width), np.ones(count), -random.random(count))

    def lying(floats, names, is_tight=False):
        claimed = SolverRun("LIAR", "optimal", 0.0, 0.0, "0")
        yield claimed, None if garbage == "nothing" else guess(*floats.scaled.matrix.shape)

    monkeypatch.setattr(solvers, "solver_runs", lying)
    monkeypatch.setattr(
        context, "direct_guess", lambda floats, shapes: guess(*floats.scaled.matrix.shape)
    )
    monkeypatch.setattr(
        context, "interior_guess", lambda floats: guess(*floats.scaled.matrix.shape)
    )
    monkeypatch.setattr(context, "newton", lambda risk, u: (random.normal(size=len(u)), True))
    for problem, expected in zip(problems, honest, strict=True):
        for route in ("cvxpy", "direct"):
            assert_same(problem.solve(route=route), expected)
