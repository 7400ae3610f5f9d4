"""An answer that rests on the last bits of computed floats is given for a nearby model."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest

import verifier
from tests.support.problem_files import checked
from verifier import InputError, Program, certify, check

OFF = 1e-6


def marginals(random, off):
    a, b, cost = random.random(4), random.random(5), random.random((4, 5))
    plan = cp.Variable((4, 5), nonneg=True)
    margins = [cp.sum(plan, axis=1) == a / a.sum(), cp.sum(plan, axis=0) == b / b.sum() + off]
    return cp.Problem(cp.Minimize(cp.sum(cp.multiply(cost, plan))), margins)


def stationary_law(random, off):
    chain, p = random.random((5, 5)), cp.Variable(5, nonneg=True)
    chain /= chain.sum(axis=1, keepdims=True)
    return cp.Problem(cp.Minimize(p[0]), [(chain + off).T @ p == p, cp.sum(p) == 1])


def flows(random, off):
    arcs = [(i, j) for i in range(5) for j in range(5) if i != j]
    incidence = np.array([[(i == k) - (j == k) for i, j in arcs] for k in range(5)])
    supply, flow = random.normal(size=5), cp.Variable(len(arcs))
    balance = incidence @ flow == supply - supply.mean() + off
    return cp.Problem(cp.Minimize(random.random(len(arcs)) @ flow), [balance, flow >= 0])


def low_rank_equations(random, off):
    A, x = random.normal(size=(7, 2)) @ random.normal(size=(2, 5)), cp.Variable(5)
    right = A @ random.normal(size=5) + off * random.normal(size=7)
    return cp.Problem(cp.Minimize(cp.sum_squares(x - 1)), [A @ x == right, cp.abs(x) <= 100])


def parallel_costs(random, off):
    A, x = random.normal(size=(2, 4)), cp.Variable(4)
    costs = random.random(2) @ A + off * random.normal(size=4)
    return cp.Problem(cp.Maximize(-costs @ x), [A @ x >= 1])


def gram_matrix(random, off):
    root, x = random.normal(size=(4, 14)), cp.Variable(14)
    form = cp.quad_form(x, cp.psd_wrap(root.T @ root - off * np.eye(14)))
    return cp.Problem(cp.Minimize(form - random.normal(size=14) @ x), [x >= 0, cp.sum(x) == 1])


def normal_equations(random, off):
    root, x = random.normal(size=(3, 12)), cp.Variable(12)
    form = cp.quad_form(x, cp.psd_wrap(root.T @ root - off * np.eye(12)))
    return cp.Problem(cp.Minimize(form - 2 * (random.normal(size=3) @ root) @ x))


def limited_risk(random, off):
    root, x = random.normal(size=(2, 6)), cp.Variable(6, nonneg=True)
    form = cp.quad_form(x, cp.psd_wrap(root.T @ root - off * np.eye(6)))
    limit = form <= np.square(root.mean(axis=1)).sum() + 0.1
    return cp.Problem(cp.Maximize(random.random(6) @ x), [limit, cp.sum(x) == 1])


HONEST = {
    marginals: "infeasible",
    stationary_law: "infeasible",
    flows: "infeasible",
    low_rank_equations: "infeasible",
    parallel_costs: "unbounded",
    gram_matrix: None,
    normal_equations: None,
    limited_risk: None,
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", HONEST)
def test_a_degenerate_model_has_the_optimum_that_was_meant(model, seed):
    problem = model(np.random.default_rng(seed), 0.0)
    solution = checked(problem)
    assert solution.status in ("attained", "attained-nearby")
    assert (solution.status == "attained") == (solution.perturbation == 0)
    assert solution.perturbation <= Fraction(1, 10**12)
    assert float(solution.optimum) == pytest.approx(problem.solve(solver="CLARABEL"), abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", HONEST)
def test_its_twin_is_off_by_more_than_rounding(model, seed):
    problem = model(np.random.default_rng(seed), OFF)
    if HONEST[model] is None:
        with pytest.raises(InputError, match="indefinite"):
            certify(problem)
    else:
        solution = checked(problem)
        assert (solution.status, solution.perturbation, solution.as_given) == (
            HONEST[model],
            0,
            None,
        )


def test_everything_says_that_the_model_was_moved(tmp_path):
    problem = marginals(np.random.default_rng(0), 0.0)
    solution = certify(problem)
    assert (solution.status, solution.as_given.status) == ("attained-nearby", "infeasible")
    assert len(solution.as_given.conflict) == 2
    assert "constraints[0] and constraints[1] may be missed by up to" in solution.notes[0]
    assert solution.unique is True
    assert solution.certificate["statement"]["status"] == solution.to_json()["status"]
    result = check(solution.certificate)
    assert ("nearby" in result.assumes, "NOT about that model" in result.statement[1]) == (
        True,
        True,
    )
    assert verifier.export([solution.certificate], tmp_path) == [
        "it is about a model that was moved"
    ]
    verifier.register()
    with pytest.warns(UserWarning, match="rounding"):
        problem.solve(method="verifier")
    rows, columns = (x.dual_value for x in problem.constraints)
    right = [x.args[1].value for x in problem.constraints]
    assert -rows @ right[0] - columns @ right[1] == pytest.approx(problem.value)


def test_no_claim_is_settled_from_a_moved_model():
    program = Program.from_cvxpy(marginals(np.random.default_rng(0), 0.0))
    assert program.solve().status == "attained-nearby"
    assert program.prove("optimum < 1").verdict == "refuted"


def test_equations_that_rounding_makes_independent():
    random, target, x = np.random.default_rng(0), np.arange(1.0, 5), cp.Variable(4)
    left, right = random.normal(size=(4, 2)), random.normal(size=(2, 4))
    solution = checked(
        cp.Problem(cp.Minimize(cp.sum_squares(x - target)), [(left @ right) @ x == 0])
    )
    meant = np.sum((np.linalg.pinv(right) @ right @ target) ** 2)
    assert (float(solution.optimum), solution.as_given.optimum) == (pytest.approx(meant), 30)


def test_a_bound_that_is_all_rounding():
    x = cp.Variable(3, nonneg=True)
    solution = checked(cp.Problem(cp.Minimize(x[2]), [x[0] + x[1] == 0.3 - (0.1 + 0.2), x[2] >= 2]))
    assert (solution.status, solution.optimum) == ("attained-nearby", 2)


@pytest.mark.parametrize(
    "constraints",
    [
        lambda x: [cp.sum(x) >= 1 + cp.Constant(1e-30), x <= 0.5],
        lambda x: [cp.sum(x) >= np.pi * (1 + 1e-9), x <= np.pi / 2],
        lambda x: [x >= np.pi * 1e-20, x <= np.e * 1e-20],
        lambda x: [x >= np.array([np.pi, 1e-15]), x <= np.array([np.pi, 0])],
    ],
    ids=["typed", "beyond rounding", "small units", "a typed row beside a computed one"],
)
def test_a_real_infeasibility_stands(constraints):
    x = cp.Variable(2)
    assert checked(cp.Problem(cp.Minimize(x[0]), constraints(x))).status == "infeasible"


def test_a_real_ray_and_a_real_saddle_stand():
    x = cp.Variable(2)
    tilted = cp.Problem(cp.Minimize(np.pi * x[0] + 1e-15 * x[1]), [x[0] >= 0])
    assert checked(tilted).status == "unbounded"
    units = np.array([[1, 2e-10], [2e-10, 1e-20]])  # a correlation of 2
    for matrix in np.diag([1, -1e-15]), np.pi * units:
        with pytest.raises(InputError, match="indefinite"):
            certify(cp.Problem(cp.Minimize(cp.quad_form(x, cp.psd_wrap(matrix))), [cp.abs(x) <= 1]))


def test_a_stable_model_is_never_looked_at_again(monkeypatch):
    monkeypatch.delattr("verifier.api.rounding._moved")
    x = cp.Variable(2)
    solution = checked(cp.Problem(cp.Minimize(cp.sum(x)), [x >= np.sqrt([2, 3])]))
    assert (solution.status, solution.optimum) == ("attained", Fraction(2**0.5) + Fraction(3**0.5))
    assert certify(cp.Problem(cp.Minimize(x[0]), [x >= np.pi, x <= np.e])).status == "infeasible"


def test_the_binary_reading_moves_nothing():
    assert certify(marginals(np.random.default_rng(0), 0.0), floats="binary").status == "infeasible"
    with pytest.raises(InputError, match="indefinite"):
        certify(gram_matrix(np.random.default_rng(0), 0.0), floats="binary")
