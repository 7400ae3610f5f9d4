import itertools
from fractions import Fraction
from types import SimpleNamespace

import pytest

from tests.support.certificates import check
from tests.support.samples import (
    BELOW_THE_THRESHOLD,
    LONG_SERVEDIO,
    THREE_POINTS,
    UP_TO_THE_THRESHOLD,
)
from verifier import Distribution, InputError, Problem, Statement, minimize, parameters, prove

HINGE = Problem(THREE_POINTS, "hinge")
SLIVER = "0 < M < 1/2, 0 < nu < M/(1+M), 0 < beta < (1 + 1e-30)*nu*(1+M)/(2*M)"


def noisy(loss):
    return Problem(LONG_SERVEDIO, loss, bias=False, noise="eta")


@pytest.mark.parametrize(
    ("problem", "claim", "given"),
    [
        (HINGE, "optimum == 2*beta, best_error == beta", BELOW_THE_THRESHOLD),
        (HINGE, "worst_error >= beta", UP_TO_THE_THRESHOLD),
        (
            noisy("hinge"),
            "best_error == 1/2",
            "0 < g < 1/6, 0 < eta < 1/2, 12*g*(1 - 2*eta) < 5*eta",
        ),
        (noisy("squared"), "worst_error == 1/2", "0 < g <= 1/12, 0 < eta < 1/2"),
        (Problem(Distribution([(1, +1, 1)]), "hinge", bias=False, ridge="r"), "w == 1/r", "r >= 1"),
        (noisy("logistic").at(g="1/24"), "best_error == 1/2, optimum < 0.6", "0.1 <= eta <= 0.11"),
    ],
)
def test_true_claims_get_a_certificate(problem, claim, given):
    verdict = problem.prove(claim, given)
    assert (verdict.verdict, verdict.evidence) == ("proved", "certified")
    assert check(verdict.certificate) == set(verdict.assumes)


@pytest.mark.parametrize(
    ("problem", "claim", "given"),
    [
        (HINGE, "best_error >= beta", UP_TO_THE_THRESHOLD),
        (HINGE, "optimum == 2*beta", SLIVER),
        (noisy("hinge"), "best_error == 1/2", "0 < g < 1/6, 0 < eta < 1/2"),
        (noisy("logistic"), "best_error == 1/2", "1/30 <= g <= 1/6, 1/10 <= eta <= 1/8"),
        (noisy("logistic").at(g="1/24"), "worst_error <= 1", "0 <= eta <= 1/8"),
    ],
)
def test_false_claims_get_a_point_that_replays(problem, claim, given):
    verdict = problem.prove(claim, given)
    assert (verdict.verdict, verdict.evidence) == ("refuted", "certified")
    assert check(verdict.certificate)
    assert problem.at(**verdict.counterexample).prove(claim, given).verdict == "refuted"


def test_a_counterexample_is_simple():
    point = HINGE.prove("best_error >= beta", UP_TO_THE_THRESHOLD).counterexample
    assert point["beta"] == point["nu"] * (1 + point["M"]) / (2 * point["M"])
    assert max(x.denominator for x in point.values()) <= 20


def test_an_irrational_counterexample_is_only_decided():
    verdict = prove(Statement("x^2 != 2", "x > 0"))
    assert (verdict.verdict, verdict.evidence, verdict.certificate) == ("refuted", "decided", None)
    assert "1.41421" in verdict.notes[0]


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("optimum == 7", "0 < M < 1, 0 < nu < M/(1+M), 0 < beta < 1/2, nu > 1/2", "contradict"),
        ("optimum >= 0", "0 < M < 1, 0 < nu < 1, 0 < beta < 1", "atom 3 is negative at M = "),
        ("optimum/(2*M - 1) != 7", BELOW_THE_THRESHOLD, "is zero at M = 1/2"),
        ("optimum >= 0", "0 < M < 1, 0 < nu < 1/2", "beta"),
        ("optimun >= 0", BELOW_THE_THRESHOLD, "optimun"),
    ],
)
def test_meaningless_ranges_are_bad_input(claim, given, message):
    with pytest.raises(InputError, match=message):
        HINGE.prove(claim, given)


def test_at_the_time_limit_the_settled_part_is_named(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(
        "verifier.kernel.limits.time", SimpleNamespace(monotonic=lambda: next(ticks) / 100_000)
    )
    problem = noisy("logistic").at(eta="1/10")
    verdict = problem.prove("best_error == 1/2", "0 < g <= 1/24", time_limit=1)
    assert (verdict.verdict, verdict.evidence) == ("undecided", "sampled")
    assert "time limit" in verdict.notes[0]
    assert verdict.settled[-1].endswith("<= g <= 1/24")


def test_sympy_derives_a_risk_and_its_minimum():
    (s,) = parameters("s")
    given = "0 < s < 1/2, M > 0, M < 1, nu > 0, beta > 0, nu + beta < 1/2"
    risk = HINGE.risk(0, s, given=given)
    assert prove(Statement(f"{risk} == 1 - s*(1 - 2*beta)", given))
    least = minimize(risk, s, (0, Fraction(1, 2)), "0 < beta < 1/2, nu > 0")
    assert (least.increasing, str(least.at), str(least.value)) == (False, "1/2", "beta + 1/2")


@pytest.mark.parametrize("w", [-1, 0, 1])
def test_any_minimizer_can_refute_a_claim_on_w(w):
    coin = Distribution([(1, +1, "1/4"), (1, -1, "3/4")])
    assert Problem(coin, "hinge").prove(f"w == {w}").verdict == "refuted"


def test_a_cell_with_only_irrational_points():
    problem = Problem(Distribution([("a", +1, "1/2"), ("b", +1, "1/2")]), "squared", bias=False)
    assert problem.prove("optimum == 1/2 - a*b/5", "a^2 == 2, b^2 == 3").verdict == "proved"
