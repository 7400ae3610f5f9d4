from fractions import Fraction

import pytest

from tests.support.certificates import (
    curvature,
    exactly,
    findings,
    problem,
    refused,
    span,
    stationary,
)


def unbounded(direction, start="0"):
    return {"rule": "unbounded", "start": start.split(), "direction": direction.split()}


def escape(direction, **rest):
    return {"rule": "escape", "direction": direction.split(), **rest}


@pytest.mark.parametrize(
    ("instance", "proof"),
    [
        (problem("1 +1 1", "1 - z"), unbounded("1/2")),
        (problem("3 +1 1/3; 1 -1 2/3", "1 - z"), unbounded("1")),
        (problem("1 +1 1", "exp(z) + z"), unbounded("-1")),
        (problem("1 +1 1", "1 - z", subject_to="w >= 5"), unbounded("1", "5")),
        (problem("1 +1 1", "1 - z", True, ridge="1", subject_to="w >= 0"), unbounded("0 1", "0 0")),
    ],
)
def test_an_unbounded_risk(instance, proof):
    found = findings(instance, proof)
    assert (found.status, found.optimum, found.gap) == ("unbounded", None, None)
    assert found.lemmas == {"recession"}


@pytest.mark.parametrize(
    ("instance", "direction", "message"),
    [
        (problem("1 +1 1", "1 - z"), "-1", "does not fall"),
        (problem("1 +1 1", "1 - z"), "0", "does not fall"),
        (problem("2 +1 1/3; 1 -1 2/3", "1 - z"), "1", "does not fall"),
        (problem("1 +1 1", "exp(-z)"), "1", "does not fall"),
        (problem("1 +1 1", "z^2 - z"), "1", "outgrows"),
        (problem("1 +1 1", "1 - z", ridge="1e-40"), "1", "outgrows"),
        (problem("1 +1 1", "1 - z", subject_to="w <= 9"), "1", "ray is infeasible"),
        (problem("1 +1 1", "1 - z", subject_to="w >= 9"), "1", "start is infeasible"),
    ],
)
def test_a_ray_that_shows_no_unbounded_risk(instance, direction, message):
    with refused(message):
        findings(instance, unbounded(direction))


def test_complete_separation():
    found = findings(problem("1 +1 1/2; -2 -1 1/2", "exp(-z) + 3"), escape("1"))
    assert (found.status, exactly(found.optimum), found.gap) == ("not-attained", 3, 0)
    assert (found.minimizer, found.worst_error, found.lemmas) == (None, None, {"recession"})


def test_quasi_complete_separation():
    instance = problem("1 0 +1 1/2; 0 1 +1 1/4; 0 1 -1 1/4", "exp(-z) + 3")
    rest = curvature("0 1e-9", curved=[0, 1], flat=[["1", "0"]])
    found = findings(instance, escape("1 0", rest=rest))
    lower, upper = span(found.optimum)
    assert lower <= Fraction(7, 2) <= upper < lower + Fraction("1e-12")
    assert span(found.gap)[1] > 0
    assert found.lemmas == {"recession", "curvature"}
    assert exactly(findings(instance, escape("1 0")).optimum) == Fraction(7, 2)
    with refused("do not balance"):
        findings(problem("1 0 +1 1/2; 0 1 +1 1/3; 0 1 -1 1/6", "exp(-z) + 3"), escape("1 0"))
    with refused("piecewise polynomial"):
        findings(instance, escape("1 0", rest=stationary("0 1")))
    with refused("'escape' is no rule for a minimizer"):
        findings(instance, escape("1 0", rest=escape("0 1")))


def test_constraints_must_be_shown_feasible():
    """No predictor meets these, though the ray keeps both."""
    instance = problem("1 0 +1 1", "exp(-z)", subject_to="w2 >= 1, w2 <= 0")
    with refused():
        findings(instance, escape("1 0"))
    with refused():
        findings(instance, escape("1 0", rest=stationary("0 0", [], "0 0")))


@pytest.mark.parametrize(
    ("instance", "direction", "message"),
    [
        (problem("1 +1 1"), "1", "keeps falling"),
        (problem("1 +1 1", "exp(-z)"), "0", "keeps falling"),
        (problem("1 +1 1/2; 1e-40 -1 1/2", "log(1 + exp(-z))"), "1", "no limit"),
        (problem("1 +1 1/2; 1e-40 -1 1/2", "exp(-z)"), "1", "outgrows"),
    ],
)
def test_a_ray_that_shows_no_escape(instance, direction, message):
    with refused(message):
        findings(instance, escape(direction))
