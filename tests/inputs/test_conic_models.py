"""Powers, matrices, complex numbers and geometric programs, against cvxpy's own values."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest

import verifier
from verifier import InputError, Program, certify, check

DEFINITE = np.array([[3, 1, -1], [1, 4, 0.5], [-1, 0.5, 2]])
ATOMS = {
    **{f"power {p}": lambda X, p=p: cp.sum(cp.power(X[1], p)) for p in (1.5, 3, 6, 0.3, -0.5, -2)},
    **{f"pnorm {p}": lambda X, p=p: cp.pnorm(X[1], p) for p in (1.5, 3, 0.5, -1)},
    "power of a convex part": lambda X: cp.power(cp.abs(X[0, 2]) + 1, 2.5),
    "geo_mean": lambda X: cp.geo_mean(X[1]),
    "weighted geo_mean": lambda X: cp.geo_mean(X[1], [1, 2, 5]),
    "harmonic_mean": lambda X: cp.harmonic_mean(X[1]),
    "inv_prod": lambda X: cp.inv_prod(X[1]),
    "xexp": lambda X: cp.xexp(cp.pos(X[1, 2])),
    "cummax": lambda X: cp.cummax(X[0] - X[1]) @ [1, 2, 4],
    "dotsort": lambda X: cp.dotsort(X[0], [2, -1]),
    **{x.__name__: x for x in (cp.lambda_max, cp.lambda_min, cp.tr_inv, cp.log_det)},
    "lambda_sum_largest": lambda X: cp.lambda_sum_largest(X, 2),
    "lambda_sum_smallest": lambda X: cp.lambda_sum_smallest(X, 2),
    "sigma_max": lambda X: cp.sigma_max(X[:2]),
    "normNuc": lambda X: cp.normNuc(X[:, 1:]),
    "matrix_frac": lambda X: cp.matrix_frac(X[0] + 1, X),
    "matrices and squares": lambda X: cp.lambda_max(X) + cp.sum_squares(X) + cp.exp(X[0, 1]),
}


@pytest.mark.parametrize("name", ATOMS)
def test_an_atom_has_cvxpy_s_value(name):
    X = cp.Variable((3, 3), value=DEFINITE)
    atom = ATOMS[name](X)
    sense = cp.Minimize if atom.is_convex() else cp.Maximize
    solution = certify(cp.Problem(sense(atom), [X == DEFINITE]), digits=10)
    assert float(solution.optimum) == pytest.approx(float(atom.value), rel=1e-9)
    assert check(solution.certificate)


def test_the_exponent_is_the_one_that_was_written():
    x = cp.Variable()
    optimum = certify(cp.Problem(cp.Minimize(cp.power(x, 1.000123)), [x >= 2])).optimum
    assert float(optimum) == pytest.approx(2**1.000123, rel=1e-14)


def test_an_odd_power_keeps_its_domain():
    x = cp.Variable()
    assert certify(cp.Problem(cp.Minimize(cp.power(x, 3)), [x <= -1])).status == "infeasible"


def test_the_other_cones():
    x, z = cp.Variable(3), cp.Variable()
    mean = cp.PowConeND(x, z, np.array([0.5, 0.25, 0.25]))
    assert float(certify(cp.Problem(cp.Maximize(z), [mean, x == [4, 16, 1]])).optimum) == 4


def test_a_hermitian_matrix():
    X, H = cp.Variable((2, 2), hermitian=True), np.array([[1, 3 + 4j], [3 - 4j, 1]])
    constraints = [X >> 0, cp.real(cp.trace(X)) == 1]
    problem = cp.Problem(cp.Maximize(cp.real(cp.trace(H @ X))), constraints)
    solution = certify(problem)
    assert solution.optimum == 6
    assert solution.point(cp.imag(X))[0, 1] == Fraction(2, 5)
    for ask in solution.value, solution.point:
        with pytest.raises(InputError, match=r"cp\.real and cp\.imag"):
            ask(X)
    verifier.register()
    problem.solve(method="verifier")
    assert X.value[0, 1] == pytest.approx(0.3 + 0.4j)


def test_a_complex_constraint_stays_whole():
    z = cp.Variable(complex=True)
    constraints = [z == 3 + 4j, cp.abs(z) <= 4, cp.real(z) <= 9]
    conflict = certify(cp.Problem(cp.Minimize(0), constraints)).conflict
    assert list(map(id, conflict)) == list(map(id, constraints[:2]))
    with pytest.raises(InputError, match="no multipliers"):
        certify(cp.Problem(cp.Minimize(cp.abs(z)), constraints[:1])).multiplier(constraints[0])


def test_a_geometric_program():
    x = cp.Variable(2, pos=True)
    constraints = [cp.prod(x) >= 4, cp.one_minus_pos(x[0] / 9) >= 0.5]
    problem = cp.Problem(cp.Minimize(np.array([1, 4]) @ x + cp.max(x) ** 2), constraints)
    solution, value = certify(problem, gp=True), problem.solve(gp=True, solver="CLARABEL")
    assert float(solution.optimum) == pytest.approx(value, rel=1e-6)


def test_the_method_takes_a_geometric_program():
    verifier.register()
    x = cp.Variable(pos=True)
    assert cp.Problem(cp.Minimize(x + 4 / x)).solve(method="verifier", gp=True) == pytest.approx(4)
    assert x.value == pytest.approx(2)
    with pytest.raises(InputError, match="no geometric program"):
        certify(cp.Problem(cp.Maximize(x + 1)), gp=True)


def test_a_dual_matrix_is_cvxpy_s():
    t = cp.Variable()
    above = t * np.eye(2) >> np.array([[0, 2], [2, 3]])
    dual = certify(cp.Problem(cp.Minimize(t), [above])).multiplier(above)
    assert [[5 * x.exact for x in row] for row in dual] == [[1, 2], [2, 4]]


def test_a_claim_over_a_range():
    X, a, b = cp.Variable((2, 2), PSD=True), cp.Parameter(name="a"), cp.Parameter(name="b")
    problem = cp.Problem(cp.Minimize(X[0, 0]), [X[0, 1] == a, X[1, 1] == b])
    program = Program.from_cvxpy(problem)
    verdict = program.prove("optimum == a^2/b", "a > 0, b > 0")
    assert (verdict.evidence, bool(check(verdict.certificate))) == ("certified", True)
    assert not program.prove("optimum == a^2/b + 1e-9", "a > 0, b > 0")


def test_a_sweep(tmp_path):
    X, a = cp.Variable((2, 2), PSD=True, name="X"), cp.Parameter(name="a")
    program = Program.from_cvxpy(cp.Problem(cp.Minimize(cp.trace(X)), [X[0, 1] == a]))
    assert verifier.sweep(program, {"a": (-1, 1, 3)}, tmp_path / "t.csv").statuses == {
        "attained": 3
    }
