"""Models that cvxpy takes, in forms that are easily refused by mistake."""

import cvxpy as cp
import numpy as np
import pytest

from verifier import InputError, Program, certify


@pytest.mark.parametrize("atom", [cp.norm2, cp.max, cp.log_sum_exp])
def test_a_function_of_many_long_rows(atom):
    random, x = np.random.default_rng(0), cp.Variable(20)
    rows = random.normal(size=(1200, 20)) @ x - random.normal(size=1200)
    model = Program.from_cvxpy(cp.Problem(cp.Minimize(atom(rows))))._formal()
    assert model.lowered({}).rows.height > 1200


TOP = np.array([np.inf, 1])


@pytest.mark.parametrize(
    "bound",
    [
        lambda x: x <= cp.Parameter(2, value=TOP),
        lambda x: x - TOP <= 0,
        lambda x: cp.Parameter(2, value=TOP) - x >= 0,
        lambda x: cp.hstack([x, x]) <= cp.hstack([TOP, cp.Constant(TOP)]),
    ],
)
def test_an_infinite_bound_is_no_constraint(bound):
    x = cp.Variable(2)
    assert certify(cp.Problem(cp.Minimize(cp.sum_squares(x - 3)), [bound(x)])).optimum == 4


@pytest.mark.parametrize(
    "bound", [lambda x: x >= TOP, lambda x: x == TOP, lambda x: x + TOP - cp.Constant(TOP) <= 0]
)
def test_an_infinite_bound_that_binds_is_refused(bound):
    x = cp.Variable(2)
    with pytest.raises(InputError, match="infinit"):
        certify(cp.Problem(cp.Minimize(cp.sum_squares(x)), [bound(x)]))


def test_a_product_of_stacked_matrices():
    x, stack = cp.Variable((2, 2, 1)), np.array([[[1, 2], [3, 4]], [[0, 1], [2, 0]]])
    wanted = np.arange(4).reshape(2, 2, 1)
    solution = certify(cp.Problem(cp.Minimize(cp.sum_squares(stack @ x - stack @ wanted))))
    assert (solution.value(x) == wanted).all()


def test_huber_with_a_knee_at_0():
    x = cp.Variable()
    assert certify(cp.Problem(cp.Minimize(cp.huber(x, 0) + cp.square(x - 2)))).value(x) == 2
