"""Each fast path is the one that works where it should, and every attempt is on the answer."""

import subprocess
import sys

import cvxpy as cp
import numpy as np
import pytest

from verifier import Distribution, Problem, Program, certify, check
from verifier.inputs.losses import LOSSES
from verifier.search.floats.risk import FloatProgram
from verifier.search.floats.with_clarabel import clarabel_run
from verifier.search.plan import PLAN, Search


def table(rows, columns, noise=1.0):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    return Distribution.from_arrays(X, X[:, 0] + noise * random.normal(size=rows) > 0)


@pytest.mark.parametrize(
    ("problem", "strategy"),
    [
        (lambda: Problem(table(3000, 5), "hinge"), "float vertex"),
        (lambda: Problem(table(3000, 5), "logistic"), "corrected Newton step"),
        (lambda: Problem(table(200, 5), "logistic", l1="1/20"), "duality gap"),
        (lambda: Problem(table(20, 400), "logistic"), "separation"),
        (
            lambda: Program("x y", minimize="abs(x - 1) + y^2", subject_to="x + y <= 0"),
            "simplex basis",
        ),
        (lambda: Program("x", minimize="exp(x) - x"), "duality gap"),
    ],
)
def test_the_first_strategy_works(problem, strategy):
    assert problem().solve(route="direct").attempts == ((strategy, "certified"),)


def test_a_tall_logistic_model_is_solved_as_its_table_is():
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 3))
    y, w = np.where(X[:, 0] + random.normal(size=1500) > 0, 1, -1), cp.Variable(3)
    margins = cp.multiply(y, X @ w + cp.Variable())
    solution = certify(cp.Problem(cp.Minimize(cp.sum(cp.logistic(-margins)) / 1500)))
    assert solution.attempts == (("corrected Newton step", "certified"),)
    optimum = Problem(Distribution.from_arrays(X, y), "logistic").solve().optimum
    assert max(optimum.lower, solution.optimum.lower) <= min(optimum.upper, solution.optimum.upper)
    certificate = solution.certificate
    assert 4 <= len(certificate["proof"]["curved"]) < 500
    assert check(certificate)
    certificate["proof"]["curved"] = certificate["proof"]["curved"][:2]
    assert "curvature" in check(certificate).reason


def test_a_model_with_many_auxiliary_variables_stays_sparse():
    random, w = np.random.default_rng(0), cp.Variable((3, 3))
    scores = random.normal(size=(60, 3)) @ w
    risk = cp.sum(cp.log_sum_exp(scores, axis=1)) - cp.sum(scores[:, 0]) + cp.sum_squares(w)
    assert certify(cp.Problem(cp.Minimize(risk))).attempts == (("duality gap", "certified"),)


def test_each_strategy_has_one_function():
    assert len({(x.name, x.run) for x in PLAN}) == len({x.name for x in PLAN})


def test_an_undecided_answer_says_what_was_tried():
    solution = Program("x", minimize="exp(-x) + 1/x").solve()
    assert len(solution.attempts) > 1
    assert all(attempt.strategy in solution.notes[0] for attempt in solution.attempts)


@pytest.mark.parametrize(
    "loss",
    [
        *(name for name in LOSSES if name != "unhinged"),
        "max(0, 1 - z)^3 + (z - 2)^4",
        "max(huber(z - 1, 1), (2*z + 1)^2)",
        "(abs(z - 1) + max(0, -z))^2",
    ],
)
def test_clarabel_gets_the_same_program(loss):
    problem = Problem(table(12, 2), loss, ridge="1/4", l1="1/20", ball="1/2").subject_to(
        "w0 <= 1/9"
    )
    program = problem._formal().lowered({})
    run, guess = clarabel_run(floats := FloatProgram(program))
    assert run.value == pytest.approx(float(problem.solve(digits=8).optimum), abs=1e-6)
    forces = guess.slopes * np.array(list(map(float, program.weights)))
    assert np.abs(forces @ np.vstack(floats.matrices)).max() < 1e-6


def test_a_typed_program_needs_no_cvxpy():
    code = (
        "import sys, verifier\n"
        "assert verifier.Program('x y', minimize='x + y', subject_to='norm2(x, y) <= 1').solve()\n"
        "assert 'cvxpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("costs", "unique"), [([1, 2, 3], True), ([1, 1, 3], False)])
def test_a_programs_uniqueness_is_proved_once_and_only_when_asked_for(monkeypatch, costs, unique):
    extended, theorem_of = [], Search.theorem_of

    def counted(search, proof):
        extended.extend([proof] if search.covers_all_minimizers else [])
        return theorem_of(search, proof)

    monkeypatch.setattr(Search, "theorem_of", counted)
    x = cp.Variable(3, nonneg=True)
    solution = certify(cp.Problem(cp.Minimize(np.array(costs) @ x), [cp.sum(x) == 1]))
    assert (solution.optimum, solution.value(x)[2], extended) == (1, 0, [])
    assert solution.certificate["statement"]["unique"] == "unknown"
    assert (solution.unique, solution.unique, len(extended)) == (unique, unique, 1)
    assert solution.certificate["statement"]["unique"] is unique
    assert check(solution.certificate)


def test_a_smooth_model_takes_a_table_s_route():
    random, w, b = np.random.default_rng(0), cp.Variable(12), cp.Variable()
    X, y = random.normal(size=(100, 12)), random.choice([-1, 1], 100)
    risk = cp.sum(cp.logistic(-cp.multiply(y, X @ w + b))) / 100 + cp.sum_squares(w) / 20
    model = certify(cp.Problem(cp.Minimize(risk)))
    table = Problem(Distribution.from_arrays(X, y), "logistic", ridge="1/10").solve(route="direct")
    assert model.attempts == table.attempts == (("corrected Newton step", "certified"),)
    assert abs(model.optimum.lower - table.optimum.lower) < 1e-19
    assert abs(model.value(b).lower - table.minimizer.w0.lower) < 1e-19
    assert (model.unique, len(model.certificate["statement"]["problem"]["affines"])) == (True, 100)
