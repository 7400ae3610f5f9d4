"""PEPit's problems, whose worst cases are known in closed form."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from PEPit import PEP
from PEPit.functions import SmoothConvexFunction
from PEPit.operators import LipschitzOperator

from verifier import InputError, certify, check, exact_pepit


def gradient_descent(steps, step, L=1):
    problem = PEP()
    f = problem.declare_function(SmoothConvexFunction, L=L)
    best, x = f.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((x - best) ** 2 <= 1)
    for _ in range(steps):
        x = x - step * f.gradient(x)
    problem.set_performance_metric(f(x) - f(best))
    return problem


def halpern(steps):
    problem = PEP()
    operator = problem.declare_function(LipschitzOperator, L=1)
    fixed, x = operator.fixed_point()[0], (start := problem.set_initial_point())
    problem.set_initial_condition((start - fixed) ** 2 <= 1)
    for k in range(2, steps + 2):
        x = 1 / k * start + (1 - 1 / k) * operator.gradient(x)
    problem.set_performance_metric((x - operator.gradient(x)) ** 2)
    return problem


def test_gradient_descent():
    solution = certify(gradient_descent(2, 1 / 3, L=3))
    assert solution.optimum == Fraction(3, 10)
    assert check(solution.certificate)


def test_step_sizes_stay_exact():
    with exact_pepit():
        problem = halpern(4)
    assert certify(problem).optimum == Fraction(4, 25)


def test_a_rounded_coefficient_is_refused():
    with pytest.raises(InputError, match="exact_pepit"):
        certify(gradient_descent(2, 2**-0.5))


def test_a_problem_that_pepit_has_forgotten_is_refused():
    first = gradient_descent(1, 1)
    gradient_descent(2, 1)
    with pytest.raises(InputError, match="forgotten"):
        certify(first)


def test_the_written_proof_is_an_identity():
    proof, sums = certify(gradient_descent(2, 1)).written_proof(), Counter()
    for _, weight, terms, is_equation in proof.constraints:
        assert weight > 0 or is_equation
        for key, x in terms.items():
            sums[tuple(sorted(key))] += weight * x
    for weight, points in proof.squares:
        assert weight > 0
        for (p, a), (q, b) in product(points.items(), repeat=2):
            sums[tuple(sorted((p, q)))] += weight * a * b
    assert {key: x for key, x in sums.items() if x} == {(): Fraction(1, 10), ("tau",): -1}
    assert "rounded" not in str(proof)
    assert r"\frac{1}{10} - \tau" in proof.latex()
