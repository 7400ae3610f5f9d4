"""The rules on a program whose quadratic form is a matrix."""

from fractions import Fraction

import pytest

from tests.support.certificates import (
    curvature,
    findings,
    gap,
    lowered,
    model,
    refused,
    span,
    stationary,
)
from verifier.kernel import ZERO, Duality, check_bound


def form(*matrix, arguments=([[0, "1"]], [[1, "1"]])):
    rows = [[[j, x] for j, x in enumerate(row.split()) if x != "0"] for row in matrix]
    return {"Q": {"matrix": rows, "arguments": list(arguments)}}


# The last variable of each point is the unit, and the last multiplier that of its equation.
BOWL = model("x y", "Q", "x + y >= 2", forms=form("2", "1 2"))
TROUGH = model("x y", "Q", forms=form("1", "1 1"))


def minorant(rest, centre="1 1 1", floor=("2", "2")):
    pairs = [[j, d] for j, d in enumerate(floor) if d]
    return {"rule": "minorant", "centre": centre.split(), "floor": pairs, "rest": rest}


def test_its_gradient_must_balance():
    found = findings(BOWL, stationary("1 1 1", multipliers="6 0"))
    assert (span(found.optimum), found.unique) == ((6, 6), True)
    for point, multipliers in ("2 0 1", "6 0"), ("1 1 1", "5 0"), ("1 1 1", "0 0"):
        with refused("do not balance"):
            findings(BOWL, stationary(point, multipliers=multipliers))


def test_arguments_may_be_affine_and_the_form_concave():
    arguments = [[-1, "-3"], [0, "1"]], [[0, "1"], [1, "2"]]
    most = {"variables": ["x", "y"], "maximize": "Q/2 + 1", "subject_to": ["y == 0"]}
    most["forms"] = form("-2", "0 -1", arguments=arguments)
    assert span(findings(most, stationary("2 0 1", multipliers="4 8")).optimum) == (-2, -2)


def test_a_further_minimizer_has_the_same_gradient():
    assert (
        findings(TROUGH, stationary("0 0 1", multipliers="0", others=[["1", "-1", "1"]])).unique
        is False
    )
    assert findings(TROUGH, stationary("0 0 1", multipliers="0")).unique == "unknown"
    with refused("not a minimizer"):
        findings(TROUGH, stationary("0 0 1", multipliers="0", others=[["1", "0", "1"]]))


def test_a_ray_must_leave_the_form_alone():
    falling, ray = (
        TROUGH | {"minimize": "Q + u", "affines": {"u": [[0, "-1"]]}},
        {"rule": "unbounded", "start": ["0", "0", "1"]},
    )
    assert findings(falling, ray | {"direction": ["1", "-1", "0"]}).status == "unbounded"
    with refused("grows along the ray"):
        findings(falling, ray | {"direction": ["1", "0", "0"]})


@pytest.mark.parametrize(
    "proof",
    [
        gap("1 1 1", multipliers="0 0"),
        curvature("1 1 1"),
        {"rule": "feasible", "predictor": ["1", "1", "1"]},
        {"rule": "escape", "direction": ["1", "0", "0"]},
        {"rule": "newton", "predictor": ["1"] * 3, "radii": ["1"] * 3, "precision": 64},
    ],
    ids=lambda proof: proof["rule"],
)
def test_no_other_rule_takes_it(proof):
    with refused("takes no quadratic form"):
        findings(BOWL, proof)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"forms": form("1", "2 1")}, "indefinite"),
        ({"forms": form("-2", "1 -2")}, "not shown convex"),
        ({"minimize": "-Q"}, "not shown convex"),
        ({"subject_to": ["Q >= 1"]}, "not shown convex"),
        ({"subject_to": ["Q == 1"]}, "not shown convex"),
        ({"minimize": "(Q - 1)^2"}, "not shown convex"),
        ({"forms": form("2 1", "1 2")}, "past the diagonal"),
        ({"forms": form("2")}, "a row for each argument"),
        ({"forms": form("2", "1 2", arguments=[[[2, "1"]], [[1, "1"]]])}, "past the variables"),
        ({"forms": form("2", "1 2", arguments=[[[-2, "1"]], [[1, "1"]]])}, "past the variables"),
        ({"affines": {"u": [[2, "1"]]}}, "past the variables"),
        ({"affines": {"u": [[0, "0"]]}}, "lists a 0"),
        ({"affines": {"Q": [[0, "1"]]}}, "two meanings"),
        ({"affines": {"u": [[0, "1"]]}, "minimize": "u*Q"}, "multiplies variables"),
        ({"variables": ["x", "Q"]}, "two meanings"),
    ],
)
def test_a_form_is_used_only_as_what_it_is(changes, message):
    with refused(message):
        findings(BOWL | changes, stationary("1 1 1", multipliers="6 0"))


def test_a_minorant_encloses_the_optimum_and_the_minimizer():
    # Around (1, 1/2), the minorant is x^2 + y^2 + 3 (x + y) - 9/4.
    found = findings(BOWL, minorant(stationary("1 1 1", multipliers="5 0"), "1 1/2 1"))
    assert (found.status, span(found.optimum), found.unique) == (
        "attained",
        (Fraction(23, 4), 6),
        True,
    )
    for lower, upper in map(span, found.minimizer):
        assert (
            Fraction(49, 100)
            < lower
            <= Fraction(1, 2)
            < Fraction(3, 2)
            <= upper
            < Fraction(151, 100)
        )
    partly = findings(BOWL, minorant(stationary("1 1 1", multipliers="6 0"), floor=["2", None]))
    assert (span(partly.optimum), partly.minimizer, partly.unique) == ((6, 6), None, "unknown")


@pytest.mark.parametrize(
    ("problem", "changes", "message"),
    [
        (BOWL, {"floor": ["2", "2 + 1e-40"]}, "not above its floor"),
        (BOWL, {"floor": ["-1", "2"]}, "must be positive"),
        (BOWL, {"floor": ["2", "2", None, "1"]}, "belong to a variable"),
        (BOWL, {"centre": "1 1"}, "expected 3 numbers"),
        (BOWL, {"centre": "2 2 1"}, "do not balance"),
        (BOWL, {"rest": curvature("1 1 1")}, "stationary or gap"),
        (model("x y", "x^2", "x + y >= 2"), {}, "needs a quadratic form"),
        (BOWL | {"minimize": "Q + exp(x)"}, {}, "needs a quadratic program"),
        (BOWL | {"subject_to": ["norm2(x, y) <= 9"]}, {}, "needs a quadratic program"),
    ],
)
def test_a_false_minorant_is_rejected(problem, changes, message):
    with refused(message):
        findings(problem, minorant(**{"rest": stationary("1 1 1", multipliers="6 0"), **changes}))


def test_a_bound_by_multipliers_cannot_ignore_the_form():
    with refused("needs a linear objective"):
        check_bound(lowered(BOWL), Duality((), [ZERO, ZERO]))
