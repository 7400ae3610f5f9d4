"""Trees over roots, over minimizers and over losses, and the rules for boxes."""

import pytest

from tests.support.certificates import (
    LOGISTIC,
    certificate,
    check,
    findings,
    problem,
    refused,
    replaced,
    span,
    stationary,
    stored,
)

HOLDS = {"rule": "claim", "proof": {}}


def tree(leaf, *steps):
    return {"splits": list(steps), "then": leaf}


def unless(condition, leaf=None):
    return {"if": condition, "else": tree(leaf or {"rule": "outside"})}


def ranged(claim, given, cells, over, example=None, **more):
    statement = {"given": given, "claim": claim, "verdict": "proved", **more}
    return certificate("range", statement, {"cells": cells, "example": example or {}, "over": over})


def test_a_root_needs_a_radicand_that_is_not_negative():
    def proof(*steps, roots=1):
        return ranged("sqrt(x)^2 == x", "x >= 0", tree(HOLDS, *steps), {"roots": roots}, {"x": "1"})

    assert check(proof(unless("x >= 0"), {"root": "x"})) == set()
    for broken, message in [
        (proof({"root": "x"}, unless("x >= 0")), "may be negative"),
        (proof(unless("x >= 0"), {"root": "x"}, roots=0), "no variable is left"),
        (proof(unless("x >= 0"), {"root": "0"}), "is 0"),
        (proof(unless("x >= 0")), "no square root"),
        (proof(unless("x >= 0"), {"root": "2*x"}), "no square root"),
    ]:
        with refused(message):
            check(broken)


def test_a_root_s_variable_has_no_name():
    with refused("has no value"):
        check(
            ranged(
                "1 < 0",
                "",
                tree({"rule": "outside"}, unless("root1 < 0"), {"root": "2"}),
                {"roots": 1},
            )
        )


def test_logarithms_are_compared_term_by_term():
    def proof(claim):
        return ranged(claim, "x > 0", tree(HOLDS, unless("x > 0")), {"roots": 1}, {"x": "1"})

    assert check(proof("log(6*x^2) == 2*log(x) + log(2) + log(3)")) == set()
    for claim in (
        "log(6*x) == log(x) + log(5)",
        "log(x) == 0",
        "log(x)*log(x) >= 0",
        "exp(log(x)/3) > x",
    ):
        with refused():
            check(proof(claim))


@pytest.mark.parametrize("names", [["c"], ["w"], ["a", "b"], []])
def test_a_minimizer_s_unknowns_are_new_and_as_many_as_its_entries(names):
    true = stored("range-every-minimizer")
    with refused():
        check(replaced(true, ("proof", "over", "minimizers", ""), names))


def test_without_unknowns_one_minimizer_proves_nothing():
    leaf = {"rule": "claim", "proof": {"solution": stationary("0")}}
    with refused("at every minimizer"):
        check(ranged("w == 0", "", tree(leaf), {}, problem=problem("1 +1 1/2; 1 -1 1/2")))
    with refused():
        check(
            ranged(
                "w == 0",
                "",
                tree(leaf),
                {"minimizers": {"": ["a"]}},
                problem=problem("1 +1 1/2; 1 -1 1/2"),
            )
        )


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("every",), "convex loss"),
        (("claim",), "w > 0"),
        (("given",), "1/2 <= eta < 1"),
        (("problem", "l1"), "1"),
        (("problem", "subject_to"), "w <= 0"),
        (("problem", "negative_loss"), "9*max(0, 1 - z)"),
    ],
)
def test_a_proof_for_every_loss_uses_all_that_it_is_given(path, value):
    with refused():
        check(replaced(stored("range-calibration"), ("statement", *path), value))


@pytest.mark.parametrize(
    "loss", ["max(0, -z)", "max(0, 1 - z, 1 - 2*z)", "exp(z)", "exp(-z) + abs(z)", "1 - z"]
)
def test_a_named_loss_inherits_only_from_its_own_kind(loss):
    with refused():
        check(replaced(stored("range-inherited"), ("statement", "problem", "loss"), loss))


def test_newton_s_step_must_stay_in_its_box():
    lopsided = problem("1 +1 2/3; 1 -1 1/3", LOGISTIC)

    def newton(point, radius):
        return {"rule": "newton", "predictor": [point], "radii": [radius], "precision": 64}

    lower, upper = span(findings(lopsided, newton("0.7", "0.01")).minimizer[0])
    assert lower < 0.6931471 < 0.6931472 < upper
    for instance, proof, message in [
        (lopsided, newton("0.7", "0.005"), "leaves the box"),
        (lopsided, newton("0.7", "-0.01"), "leaves the box"),
        (problem("1 +1 1", LOGISTIC), newton("50", "2"), "leaves the box"),
        (problem("1 +1 1", "abs(z) + z^2"), newton("0", "1"), "kink"),
        (problem("1 +1 1/2; 1 -1 1/2"), newton("0", "1/2"), "leaves the box"),
        (lopsided | {"subject_to": "w <= 0"}, newton("0.7", "0.01"), "no constraints"),
    ]:
        with refused(message):
            findings(instance, proof)


def test_one_point_bounds_the_optimum_from_above():
    point = {"rule": "feasible", "predictor": ["1/4"]}
    found = findings(problem("1 +1 1"), point)
    assert (found.status, span(found.optimum), found.best_error) == ("finite", (0, 0.75), None)
    with refused("not negative"):
        findings(problem("1 +1 1", "1 - z"), point)
    with refused("breaks constraint"):
        findings(problem("1 +1 1", subject_to="w <= 0"), point)
