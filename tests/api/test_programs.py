import math
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest

from tests.support.models import MODELS, built
from verifier import InputError, Program, Statement, UndecidedError, certify, check, prove, sweep

KINKED = Program("x y", minimize="c*abs(x - 1) + (x - y)^2", subject_to="y <= 0")


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_certified_and_agrees_with_clarabel(name):
    (_, status, is_exact), problem = MODELS[name], built(name)
    solution = certify(problem)
    assert solution.status == status
    assert check(solution.certificate)
    value = problem.solve("CLARABEL")
    if solution.optimum is None:
        assert problem.status == status
        return
    assert float(solution.optimum) == pytest.approx(value, rel=1e-6, abs=1e-6)
    assert solution.gap == 0 if is_exact else solution.gap < "1e-20"
    assert not is_exact or isinstance(solution.unique, bool)
    for variable in problem.variables() if solution.unique is True else ():
        certified = np.array(solution.value(variable)).astype(float)
        assert certified == pytest.approx(variable.value, abs=2e-3)


def test_a_kink_or_a_bound_gives_exact_entries():
    problem = built("group_lasso")
    (x,) = problem.variables()
    entries = certify(problem).value(x)
    assert [entry.is_exact for entry in entries] == [True, False] * 4
    assert list(entries[::2]) == [0] * 4


def test_many_minimizers_are_never_called_unique():
    for name in "softmax_regression", "crammer_singer", "nearest_distributions", "maximum_flow":
        assert certify(built(name)).unique is not True


def test_auxiliary_variables_do_not_count_against_uniqueness():
    solution = Program("x", minimize="(x - 1)^2", subject_to="abs(x) + max(x, 2*x) <= 9").solve()
    assert (solution.unique, solution.value("x")) == (True, 1)


def test_a_long_optimum_is_enclosed_unless_it_is_asked_for(monkeypatch):
    monkeypatch.setattr("verifier.search.simplex.strategy._QUADRATIC_BITS", -1)
    enclosed, exact = (certify(built("least_squares"), exact=exact) for exact in (False, True))
    assert not enclosed.optimum.is_exact
    assert enclosed.optimum.lower <= exact.optimum.exact <= enclosed.optimum.upper


def test_what_floats_miss():
    x = cp.Variable(2)
    barely = cp.Problem(cp.Minimize(x[0]), [cp.sum(x) >= 2 + 2.0**-48, x <= 1])
    assert certify(barely, floats="binary").status == "infeasible"
    assert Program("x", minimize="abs(x) - 1e-30*x").solve().optimum == 0
    assert Program("x", minimize="max(0, -x) - 1e-30*x").solve().status == "unbounded"
    assert Program("x", minimize="exp(-x) - 1e-30*x").solve().status == "unbounded"


def test_a_maximum_keeps_its_sign():
    solution = Program("x", maximize="log(x) - x").solve()
    assert abs(solution.optimum.upper + 1) < Fraction(1, 10**20)
    assert check(solution.certificate).statement[1].startswith("The maximum is -1")


def test_an_optimum_alone_is_no_solution():
    solution = Program("x", minimize="norm2(x, 1) - x").solve()
    assert solution.status == "undecided"
    assert solution.optimum.lower <= 0 <= solution.optimum.upper < Fraction(1, 10**20)
    assert "left open" in check(solution.certificate).statement[1]
    for ask in bool, lambda found: found.value("x"):
        with pytest.raises(UndecidedError):
            ask(solution)


def test_values_have_their_variables_shapes():
    X, t = cp.Variable((2, 2), symmetric=True, name="X"), cp.Variable()
    target = np.array([[1, 2], [4, 8]])
    solution = certify(cp.Problem(cp.Minimize(cp.sum_squares(X - target) + cp.abs(t - 5))))
    assert solution.value(X).tolist() == solution.value("X").tolist() == [[1, 3], [3, 8]]
    assert (solution.value(t), solution.value("X_0_1")) == (5, 3)
    with pytest.raises(InputError, match="no variable of this problem"):
        solution.value(cp.Variable())


def test_parameters_may_be_arrays():
    x, target = cp.Variable(2, name="x"), cp.Parameter(2, name="t")
    program = Program.from_cvxpy(cp.Problem(cp.Minimize(cp.sum_squares(x - target)), [x >= 0]))
    assert (program.parameters, program.variables) == ({"t_0", "t_1"}, ("x_0", "x_1"))
    assert program.at(t=["1/3", -2]).solve().value(x).tolist() == [Fraction(1, 3), 0]
    assert program.prove("optimum == t_1^2, x_0 == t_0", "t_0 > 0, t_1 < 0")
    with pytest.raises(InputError, match="shape"):
        program.at(t=[1, 2, 3])
    with pytest.raises(InputError, match="no value"):
        certify(cp.Problem(cp.Minimize(cp.sum_squares(x - target))))


def test_claims_regions_and_closed_forms():
    assert prove(Statement("optimum == 1, x == 1", "c >= 2", problem=KINKED))
    assert KINKED.prove("x == c/2", "0 < c < 3").counterexample["c"] > 2
    assert sorted(str(region.optimum) for region in KINKED.regions("c > 0")) == ["1", "c - c^2/4"]
    assert str(KINKED.derive(c=1).minimizer.w[0]) == "c/2"


def test_an_infinite_optimum_has_its_sign():
    for sense, below in ("minimize", False), ("maximize", True):
        program = Program("x", **{sense: "x"}, subject_to="a <= x <= 0")
        assert bool(program.prove("optimum < 7", "a > 0")) == below
        assert not program.prove("x == 0", "a > 0")
        assert bool(Program("x", **{sense: "a*x"}).prove("optimum < 7", "a > 0")) != below


def test_a_smooth_program_is_proved_on_boxes():
    program = Program("x", minimize="exp(x) - a*x")
    assert program.prove("x > 1/2", "2 <= a <= 3")
    assert not program.prove("x < 1", "2 <= a <= 3")


def test_a_sweep(tmp_path):
    program = Program("x", minimize="(x - 1)^2", subject_to="0 <= x <= a")
    done = sweep(program, {"a": (-1, 2, 4)}, tmp_path / "t.csv")
    assert done.statuses == {"infeasible": 1, "attained": 3}
    header, *rows = (line.split(",") for line in done.path.read_text().splitlines())
    assert [row[header.index("x_lower")] for row in rows] == ["", "0", "1", "1"]


def test_a_dropped_function_keeps_its_domain():
    p = cp.Variable(2)
    for likelihood in np.array([1, 0]) @ cp.log(p), cp.log(p)[0]:
        solution = certify(cp.Problem(cp.Maximize(likelihood), [cp.sum(p) == 2]))
        assert float(solution.optimum) == pytest.approx(math.log(2))
    assert Program("x", minimize="x - c*sqrt(x - 1)").at(c=0).solve().optimum == 1


@pytest.mark.parametrize("term", ["max(x, 1/c)", "exp(x + log(c - 1))", "phi(x)"])
def test_a_zero_coefficient_hides_no_mistake(term):
    with pytest.raises(InputError):
        Program("x", minimize=f"x^2 + c*{term}").at(c=0).solve()


def test_a_free_variable_beside_a_cone_is_no_obstacle():
    assert Program("x y", minimize="norm2(x, 1)", subject_to="y >= 0").solve().status == "attained"


@pytest.mark.parametrize(
    ("objective", "constraints", "culprit"),
    [
        ("-x^2", "", "x\\^2"),
        ("x*y", "", "multiplies"),
        ("x^3", "", "x\\^3"),
        ("sqrt(x)", "", "sqrt"),
        ("exp(-x^2)", "", "x\\^2"),
        ("(x^2 - 1)^2", "", "x\\^2"),
        ("norm2(x, abs(y) - 1)", "", "abs"),
        ("min(x, y)", "", "min"),
        ("huber(x, y)", "", "huber"),
        ("-entr(abs(x))", "", "abs"),
        ("rel_entr(x, y^2)", "", "y\\^2"),
        ("1/x^2", "", "x\\^2"),
        ("sum_largest(x, x, y)", "", "count"),
        ("x", "x^2 == 1", "affine"),
        ("x", "abs(x) >= 1", "concave"),
        ("x", "x < 1", "<=, >= or =="),
    ],
)
def test_what_is_not_shown_convex_is_named(objective, constraints, culprit):
    with pytest.raises(InputError, match=culprit):
        Program("x y", minimize=objective, subject_to=constraints).solve()


@pytest.mark.parametrize("variables", ["", "x x", "optimum", "1x"])
def test_variables_need_names_of_their_own(variables):
    with pytest.raises(InputError):
        Program(variables, minimize="1")


@pytest.mark.parametrize(
    ("attribute", "size", "optimum"),
    [
        ("nonneg", lambda x, y: cp.abs(cp.abs(y - 3) + x), 1),
        ("nonneg", lambda x, y: cp.square(cp.maximum(x, y - 5) + cp.abs(y - 4)), 4),
        ("nonpos", lambda x, y: cp.square(cp.minimum(x, y) - cp.abs(y - 5)), 9),
        ("nonpos", lambda x, y: cp.abs(cp.pos(6 - y) - x), 4),
    ],
)
def test_a_variables_attribute_gives_an_argument_its_sign(attribute, size, optimum):
    x, y = cp.Variable(**{attribute: True}), cp.Variable()
    assert certify(cp.Problem(cp.Minimize(size(x, y)), [y <= 2])).optimum == optimum
    with pytest.raises(InputError, match="not shown convex"):
        certify(cp.Problem(cp.Minimize(size(cp.Variable(), y)), [y <= 2]))
