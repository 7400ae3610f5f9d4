"""What sympy derives holds over the whole range that was asked for."""

import pytest

from tests.support.samples import BELOW_THE_THRESHOLD, THREE_POINTS
from verifier import (
    Distribution,
    InputError,
    Problem,
    Statement,
    UndecidedError,
    minimize,
    prove,
    solve_for,
)

ONE_ATOM = Problem(Distribution([(1, +1, 1)]), "hinge", bias=False)


@pytest.mark.parametrize("given", ["0 < a < 5", ""])
def test_a_risk_keeps_a_kink_that_the_range_does_not_settle(given):
    assert prove(Statement(f"{ONE_ATOM.risk('a', given=given)} == max(0, 1 - a)"))


def test_eulers_number_is_no_parameter():
    risk = Problem(Distribution([(1, +1, "3/4"), (1, -1, "1/4")]), "exponential").risk(1, 0)
    assert prove(Statement(f"0.95 < {risk} < 0.96"))


@pytest.mark.parametrize(
    ("formula", "ends", "given", "message"),
    [
        ("-1/k", (0, 1), "", "denominator"),
        ("k", ("a", 1), "0 < a < 2", "do not give a <= 1"),
        ("abs(k)", (-1, 1), "", "kink"),
    ],
)
def test_minimize_refuses_what_it_cannot_settle(formula, ends, given, message):
    with pytest.raises(InputError, match=message):
        minimize(formula, "k", ends, given)


@pytest.mark.parametrize(("formula", "least"), [("abs(k - 3)", "1"), ("max(k, 2*k)", "2")])
def test_minimize_passes_a_kink_outside_its_interval(formula, least):
    assert str(minimize(formula, "k", (1, 2)).value) == least


def test_an_equation_needs_one_solution():
    assert str(solve_for("s*(M + c) == M", "s")) == "M/(M + c)"
    for equation in "s^2 == 4", "(s - 1)*(s^5 - s - a) == 0", "s == s", "s^2/s == 0":
        with pytest.raises(InputError, match=r"just one solution|denominator"):
            solve_for(equation, "s")
    for equation in "max(0, s) == 0", "abs(s) == s", "huber(s, 1) == 0":
        with pytest.raises(InputError, match="not rational"):
            solve_for(equation, "s")


def test_a_derived_closed_form_is_proved_on_its_range():
    problem = Problem(THREE_POINTS, "hinge")
    form = problem.derive(nu="1/10", beta="1/8", M="1/3")
    claim = f"optimum == {form.optimum}, w == {form.minimizer.w[0]}, w0 == {form.minimizer.w0}"
    assert problem.prove(claim, BELOW_THE_THRESHOLD)
    assert prove(Statement(f"{form.weights[0]} == 2*M*beta/(1 + M)", "M > 0"))
    with pytest.raises(UndecidedError, match="no closed form"):
        Problem(THREE_POINTS, "logistic").derive(nu="1/10", beta="1/8", M="1/3")
