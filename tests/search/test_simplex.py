"""Exact linear and quadratic programs from a basis, against float solvers and exact algebra."""

import math
import threading
from fractions import Fraction
from random import Random

import cvxpy as cp
import highspy
import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from scipy import sparse

from tests.support.problem_files import checked, random_program
from verifier import Program, certify, check
from verifier.kernel import OutOfTime, TooLong, time_limited
from verifier.search.budget import by_the_deadline
from verifier.search.simplex.lifting import IllConditioned, IntegerSystem
from verifier.search.simplex.quadratic import Conditions
from verifier.search.simplex.systems import SystemSolution

FIRST = (("simplex basis", "certified"),)


@pytest.mark.parametrize("is_quadratic", [False, True])
def test_random_programs_agree_with_a_float_solver(is_quadratic):
    seen = set()
    for seed in range(80):
        problem = random_program(seed, is_quadratic)
        solution = checked(problem)
        assert (solution.attempts, solution.notes) == (FIRST, ())
        value = problem.solve(solver="CLARABEL")
        seen.add(solution.status)
        if solution.status == "attained":
            assert float(solution.optimum.exact) == pytest.approx(value, abs=1e-5)
        else:
            assert math.isinf(value)
    assert seen == {"attained", "infeasible", "unbounded"}


def system_of(matrix):
    rows, columns = np.nonzero(matrix)
    values = matrix[rows, columns]
    return IntegerSystem(len(matrix), rows, columns, values, max(map(int.bit_length, values)))


def test_a_solution_that_looks_short_is_not_taken_for_it():
    chain = np.eye(30, dtype=object) * 2**20 - np.eye(30, k=1, dtype=object)
    system, right = system_of(chain), [2**20 - 1] * 29 + [2**20 + 1]
    numerators, denominator, _ = SystemSolution(system, system.solvers()[0], right).exact(math.inf)
    assert fmpq(numerators[0], denominator) == 1 + fmpq(1, 2**600)


@pytest.mark.parametrize(
    ("order", "bits", "right_bits"), [(1, 30, 30), (30, 10, 300), (40, 120, 5), (12, 800, 64)]
)
def test_lifting_gives_the_exact_solution(order, bits, right_bits):
    random = Random(order)
    entries = [[random.getrandbits(bits + 1) - 2**bits for _ in range(order)] for _ in range(order)]
    right = [random.getrandbits(right_bits) - 2 ** (right_bits - 1) for _ in range(order)]
    system = system_of(np.array(entries, object))
    solution = SystemSolution(system, system.solvers()[0], right)
    numerators, denominator, _ = solution.exact(math.inf)
    exact = fmpq_mat(entries).solve(fmpq_mat([[b] for b in right])).entries()
    assert [fmpq(x, denominator) for x in numerators] == exact
    assert solution._lifting.step == 32
    if order > 1:
        with pytest.raises(TooLong):
            solution.exact(50)


def test_rows_that_only_floats_find_dependent():
    random, x = np.random.default_rng(0), cp.Variable(20)
    A = random.normal(size=(12, 5)) @ random.normal(size=(5, 20))
    constraints = [A @ x == A @ random.random(20), x >= 0]
    for objective in random.random(20) @ x, cp.quad_form(x, np.eye(20) + 1):
        solution = checked(cp.Problem(cp.Minimize(objective), constraints), floats="binary")
        assert solution.attempts == FIRST


@pytest.mark.parametrize("order", [8, 10, 16])
def test_an_ill_conditioned_system_takes_shorter_steps_or_none(order):
    common = math.lcm(*range(1, 2 * order))
    hilbert = [[common // (i + j + 1) for j in range(order)] for i in range(order)]
    system = system_of(np.array(hilbert, object))
    try:
        solve = system.solvers()[0]
    except IllConditioned:
        solve = None
    numerators, denominator, _ = SystemSolution(system, solve, [1] * order).exact(math.inf)
    assert {sum(a * x for a, x in zip(row, numerators, strict=True)) for row in hilbert} == {
        denominator
    }


@pytest.mark.parametrize(
    ("objective", "constraints", "optimum"),
    [
        (
            "x + (1 + 1e-30)*y + (1 - 1e-30)*z",
            "x + y + z >= 1, x >= 0, y >= 0, z >= 0",
            "1 - 1e-30",
        ),
        ("x + y + z", "x + y >= 1, x + y + z >= 1 + 1e-25, x >= 0, y >= 0, z >= 0", "1 + 1e-25"),
        ("x + y + z", "x + y == 2, x + (1 + 1e-20)*y == 2 + 3e-20, z == x", "1"),
        ("(x - 1e-18)^2 + (y + 1e-18)^2 + z^2", "x >= 0, y >= 0, x + y + z <= 5", "1e-36"),
        ("x^2 + 1e-17*y - 1e-17*z", "0 <= y <= 1, 0 <= z <= 1, x + y + z <= 9", "-1e-17"),
    ],
)
def test_what_floats_cannot_tell_is_repaired(objective, constraints, optimum):
    solution = Program("x y z", minimize=objective, subject_to=constraints).solve()
    assert (solution.optimum, solution.attempts) == (optimum, FIRST)


def portfolio(assets, days):
    random, w = np.random.default_rng(0), cp.Variable(assets)
    returns = random.normal(size=(days, assets))
    risk = cp.quad_form(w - 1 / assets, cp.psd_wrap(np.cov(returns.T)))
    objective = risk - returns.mean(axis=0) @ w + cp.norm1(w) / 100
    return w, cp.Problem(cp.Minimize(objective), [cp.sum(w) == 1, w >= -0.01])


def test_a_dense_covariance_stays_a_matrix():
    w, problem = portfolio(120, 300)
    solution = checked(problem)
    assert (solution.optimum.is_exact, solution.attempts, solution.unique) == (True, FIRST, True)
    assert sum(solution.point(w)) == 1
    assert float(solution.optimum) == pytest.approx(problem.solve(solver="CLARABEL"), abs=1e-7)


def test_a_long_quadratic_optimum_is_enclosed_with_its_minimizer(monkeypatch):
    w, problem = portfolio(30, 90)
    exact = certify(problem)
    monkeypatch.setattr("verifier.search.simplex.strategy._QUADRATIC_BITS", 1)
    enclosed = certify(problem)
    assert ("minorant" in check(enclosed.certificate).assumes, enclosed.unique) == (True, True)
    pairs = zip(
        [enclosed.optimum, *enclosed.value(w)], [exact.optimum, *exact.value(w)], strict=True
    )
    for found, true in pairs:
        assert found.lower <= true.exact <= found.upper < found.lower + Fraction(1, 10**12)
    assert certify(problem, exact=True).optimum == exact.optimum


def test_a_wrong_active_set_is_repaired(monkeypatch):
    problem = portfolio(15, 40)[1]
    expected = certify(problem).optimum
    solved = Conditions._interior_solution

    def misleading(self):
        run, guess = solved(self)
        return run, guess._replace(slacks=np.r_[guess.slacks[:3] * 0, guess.slacks[3:]])

    monkeypatch.setattr(Conditions, "_interior_solution", misleading)
    assert checked(problem).optimum == expected


def test_a_large_sparse_form_is_never_filled_in():
    x = cp.Variable(3000)
    laplacian = sparse.diags_array([-1, 2, -1], offsets=[-1, 0, 1], shape=(3000, 3000), dtype=float)
    solution = checked(
        cp.Problem(cp.Minimize(cp.quad_form(x, cp.psd_wrap(laplacian))), [x[0] == 1])
    )
    assert solution.optimum == Fraction(3001, 3000)


def test_a_large_form_beside_a_cone_becomes_squares():
    x = cp.Variable(12)
    form = cp.quad_form(x - 1, np.eye(12) + 1)
    for objective, limit in (form, cp.norm(x) <= 1), (cp.sum(x), form <= 1):
        problem = cp.Problem(cp.Minimize(objective), [limit])
        assert float(checked(problem).optimum) == pytest.approx(problem.solve(solver="CLARABEL"))


def test_a_user_s_own_highs_may_still_choose_its_threads():
    checked(random_program(0))
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 2)
    highs.addVar(0, 1)
    assert highs.run() == highspy.HighsStatus.kOk
    assert checked(random_program(0)).attempts == FIRST


def test_compiled_code_is_left_behind_at_the_deadline():
    never = threading.Event()
    with time_limited(0.01), pytest.raises(OutOfTime):
        by_the_deadline(never.wait)
    never.set()
    with time_limited(60), pytest.raises(ZeroDivisionError):
        by_the_deadline(lambda: 1 / 0)
