"""What a user takes from a program's answer: values, multipliers and conflicts."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest

import verifier
from tests.support.problem_files import BLEND, CLASH, checked, random_program, written
from verifier import InputError, Program, UndecidedError, certify

CURVED = {
    "linear": lambda X: [cp.sum(X, axis=0) == [1, 2, 3], X[0] >= [0.7, -np.inf, 0], X[1, 2] <= 1],
    "convex": lambda X: [cp.abs(X) <= 0.5, cp.sum_squares(X[1]) <= 0.3, cp.log(X[0, 0]) >= -1],
    "signs": lambda X: [cp.NonNeg(X[0] - 4), cp.Zero(X[1] - 1)],
    "columns": lambda X: [cp.SOC(np.array([0.5, 1, 2]), X, axis=0)],
    "rows": lambda X: [cp.SOC(X[:, 0], X[:, 1:], axis=1)],
    "exponential": lambda X: [cp.ExpCone(X[:, 2], X[:, 1], X[:, 0])],
    "power": lambda X: [cp.PowCone3D(X[:, 0], X[:, 1], X[:, 2], [0.3, 0.6])],
}


@pytest.mark.parametrize("sense", [1, -1])
@pytest.mark.parametrize("name", CURVED)
def test_multipliers_have_cvxpy_s_shapes_and_signs(name, sense):
    X = cp.Variable((2, 3))
    constraints, misfit = CURVED[name](X), cp.sum_squares(X - np.array([[-1, 2, 3], [0.5, 1, 4]]))
    problem = cp.Problem(cp.Minimize(misfit) if sense > 0 else cp.Maximize(-misfit), constraints)
    solution = checked(problem)
    assert X.value is None
    problem.solve(solver="CLARABEL", tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    for constraint in constraints:
        found, theirs = solution.multiplier(constraint), constraint.dual_value
        pairs = zip(found, theirs, strict=True) if isinstance(found, list) else [(found, theirs)]
        for ours, their in pairs:
            assert np.shape(ours) == np.shape(their) or np.size(their) == 1
            assert np.array(ours, float).ravel() == pytest.approx(np.ravel(their), abs=1e-3)


def test_a_multiplier_is_a_rate_of_change(tmp_path):
    solution = checked(written(tmp_path, BLEND))
    more = certify(written(tmp_path, BLEND.replace("1.   MIX  ", "2.   MIX  ")))
    assert solution.multiplier("DEMAND") == more.optimum.exact - solution.optimum.exact
    assert solution.multiplier("MIX") == "-1/10"
    with pytest.raises(InputError, match="no constraint"):
        solution.multiplier("COST")


def test_typed_constraints_go_by_their_text(tmp_path):
    program = Program.from_file(written(tmp_path, BLEND)).subject_to("Y >= 1/2")
    solution = program.solve()
    assert (solution.multiplier("Y>=1/2"), solution.multiplier("MIX")) == ("2/5", "1/10")
    blend = Program.from_file(written(tmp_path, BLEND))
    for added, rate in ("X <= 0.7", "-1/5"), ("Y == 0.3", "1/5"):  # as for the file's own rows
        assert blend.subject_to(added).solve().multiplier(added) == rate
    assert program.subject_to("X <= 1/2").solve().conflict == ["MIX", "Y >= 1/2", "X <= 1/2"]


def test_the_value_of_any_expression():
    x, scale = cp.Variable(3, name="x"), cp.Parameter(value=0.1)
    solution = certify(cp.Problem(cp.Minimize(cp.sum_squares(x - scale * np.arange(3)))))
    scale.value = 5
    assert solution.value(x[1] * x[2] / scale) == solution.value("2*x_1") == "1/5"
    assert solution.value(cp.vstack([x, cp.abs(x - 1)])).tolist()[1] == [1, "9/10", "4/5"]
    assert solution.value(cp.quad_form(x, np.diag([1, -1, 1]))) == "3/100"
    assert "1.1051709180756" < solution.value(cp.exp(x[1])) < "1.1051709180757"
    assert solution.point(x).tolist() == [0, Fraction(1, 10), Fraction(1, 5)]
    with pytest.raises(InputError, match="'y' is not exactly one variable"):
        solution.value("x_1 + y")


def test_an_enclosed_minimizer_gives_enclosed_values_and_a_feasible_point():
    p = cp.Variable(3)
    solution = certify(cp.Problem(cp.Maximize(cp.sum(cp.entr(p))), [cp.sum(p) == 1]))
    value = solution.value(p[0] * p[1] + cp.sum(p))
    assert value.lower <= Fraction(10, 9) <= value.upper < value.lower + Fraction(1, 10**15)
    assert sum(solution.point(p)) == 1


def test_what_has_no_answer_says_why():
    x = cp.Variable()
    limit = x >= 1
    solution = certify(cp.Problem(cp.Maximize(x), [limit]))
    for ask in lambda: solution.point(x), lambda: solution.multiplier(limit):
        with pytest.raises(InputError, match="the status is unbounded"):
            ask()
    assert solution.conflict is None
    with pytest.raises(UndecidedError):
        certify(cp.Problem(cp.Maximize(x), [limit]), time_limit=1e-9).point(x)


def test_a_file_s_conflict_names_rows_and_bounds(tmp_path):
    assert checked(written(tmp_path, CLASH)).conflict == ["most", "first", "upper bound of y"]
    crossed = CLASH.replace("ENDATA", " LO b y 2\nENDATA").replace("most 3", "most 0")
    assert checked(written(tmp_path, crossed)).conflict == ["lower bound of y", "upper bound of y"]


def is_feasible(constraints):
    return (
        certify(cp.Problem(cp.Minimize(0 * constraints[0].variables()[0][0]), constraints)).status
        != "infeasible"
    )


def test_no_conflict_has_a_constraint_to_spare():
    conflicts = [x for seed in range(120) if (x := certify(random_program(seed)).conflict)]
    assert len(conflicts) > 15
    for conflict in conflicts:
        assert not is_feasible(conflict)
        for spared in conflict if conflict[1:] else ():
            assert is_feasible([x for x in conflict if x is not spared])


def test_attributes_and_cones_in_a_conflict():
    x = cp.Variable(2, nonneg=True)
    constraints = [x[0] <= 9, cp.norm(x + 3) <= 2, x[0] + x[1] <= 9]
    (only,) = checked(cp.Problem(cp.Minimize(x[0]), constraints)).conflict
    assert only is constraints[1]


def test_a_wrong_float_answer_is_pointed_out():
    barely = Program("x y", minimize="x", subject_to="x + y >= 2 + 1e-12, x <= 1, y <= 1").solve()
    assert barely.status == "infeasible"
    assert barely.notes == ("In floats, HiGHS found an optimum of 1, but the model is infeasible.",)
    (note,) = Program("x", minimize="-1e-10*x", subject_to="0 <= x, 1e-13*x <= 1").solve().notes
    assert note.startswith("In floats, HiGHS")
    assert Program("x", minimize="x", subject_to="x >= 1/3").solve().notes == ()


def test_as_a_method_of_cvxpy_s_solve():
    verifier.register()
    x, t = cp.Variable(3), cp.Variable()
    constraints = [
        cp.sum(x) == 1,
        x[:2] >= [0.5, -3],
        cp.abs(x[2]) <= 0.125,
        cp.SOC(t, x[:1]),
        t <= 4,
    ]
    problem = cp.Problem(cp.Minimize(cp.sum_squares(x)), constraints)
    assert problem.solve(method="verifier", solver="SCS") == problem.value == pytest.approx(13 / 32)
    assert (problem.status, list(x.value)) == ("optimal", pytest.approx([0.5, 0.375, 0.125]))
    assert constraints[0].dual_value == pytest.approx(-0.75)
    assert constraints[1].dual_value.shape == (2,)
    assert verifier.check(problem.solver_stats.extra_stats.certificate)
    for objective, limits, status, value in [
        (cp.Maximize(t), [t >= 1, t <= 0], "infeasible", -np.inf),
        (cp.Maximize(t), [t >= 1], "unbounded", np.inf),
        (cp.Minimize(t), [t >= 1, t <= 0], "infeasible", np.inf),
    ]:
        other = cp.Problem(objective, limits)
        assert (other.solve(method="verifier"), other.status, t.value) == (value, status, None)
    with pytest.raises(cp.SolverError, match="not-attained"):
        cp.Problem(cp.Minimize(cp.exp(t))).solve(method="verifier")
