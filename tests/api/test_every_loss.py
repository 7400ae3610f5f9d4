"""Claims on every convex loss, and closed forms with roots and logarithms."""

import pytest

from tests.support.samples import THREE_POINTS
from verifier import Distribution, InputError, Problem, Statement, check, prove

ONE_POINT = Distribution([(1, +1, "eta"), (1, -1, "1 - eta")])
CONVEX, BOUNDED, CALIBRATED = "convex loss", "convex loss bounded below", "calibrated convex loss"


def on_one_point(loss, **options):
    return Problem(ONE_POINT, loss, bias=False, **options)


@pytest.mark.parametrize(
    ("claim", "given", "every", "options", "expected"),
    [
        ("attained == 0 or w > 0", "1/2 < eta <= 1", CALIBRATED, {}, True),
        ("attained == 0 or w > 0", "1/2 <= eta < 1", CALIBRATED, {}, False),
        ("attained == 0 or w >= 0", "1/2 < eta < 1", CONVEX, {}, False),
        ("w > 0", "1/2 < eta < 1", CALIBRATED, {}, False),
        ("attained == 1", "0 < eta < 1", BOUNDED, {}, True),
        ("attained == 1", "0 < eta <= 1", BOUNDED, {}, False),
        ("attained == 1", "0 <= eta <= 1", BOUNDED, {"noise": "1/10"}, True),
        ("attained == 1", "0 <= eta <= 1", BOUNDED, {"ridge": 1}, True),
        ("attained == 1", "0 < eta < 1", CONVEX, {}, False),
        ("optimum <= phi(0)", "0 <= eta <= 1", CONVEX, {}, True),
        ("optimum == phi(0)", "eta == 1/2", CONVEX, {}, True),
        ("optimum == phi(0)", "1/2 <= eta <= 1/2 + 1e-30", CONVEX, {}, False),
        ("optimum <= risk(3)", "0 < eta < 1", CONVEX, {}, True),
        ("attained == 0 or worst_error == 1 - eta", "1/2 < eta < 1", CALIBRATED, {}, True),
        ("attained == 0 or w < 7", "1/2 < eta < 1", CALIBRATED, {}, False),
        ("attained == 0 or w > 1/7", "3/4 < eta < 1", CALIBRATED, {}, False),
    ],
)
def test_on_one_point(claim, given, every, options, expected):
    found = prove(Statement(claim, given, problem=on_one_point("phi", **options), every=every))
    assert bool(found) == expected
    assert found.evidence == "decided" or check(found.certificate)
    if not expected:
        concrete = on_one_point(found.phi, **options).at(**found.counterexample)
        assert not concrete.prove(claim.replace("phi(0)", "risk(0)"))


def test_facts_on_phi_alone():
    assert prove(Statement("2*phi(0) <= phi(x) + phi(-x)", every=CONVEX))
    assert not prove(Statement("2*phi(0) < phi(1) + phi(-1)", every=CONVEX))
    assert prove(Statement("phi(-1) > phi(0)", every=CALIBRATED))
    assert not prove(Statement("phi(1) <= phi(0)", every=CALIBRATED))
    assert prove(Statement("phi(3) >= 0", every=CONVEX, premises=[("", "phi(x) >= 0")]))


def test_a_named_loss_inherits_from_its_kind():
    given = "0 < M < 1, 0 < nu < M/(1+M), nu < beta < nu*(1+M)/(2*M), 1 - beta > 2*nu"
    found = Problem(THREE_POINTS, "logistic").prove("best_error >= beta", given)
    assert found
    assert "interpolation" in found.assumes
    assert Problem(THREE_POINTS, "logistic").prove("0 <= optimum <= 0.7", given)
    assert not on_one_point("exp(z) + exp(-z)/9").prove("w > 0", "1/2 < eta < 1")


def test_a_premise_cannot_name_a_result():
    statement = Statement(
        "w < 0",
        "1/2 < eta < 1",
        problem=on_one_point("phi"),
        every=CALIBRATED,
        premises=[("", "w > 0")],
    )
    with pytest.raises(InputError, match="w is a result"):
        prove(statement)


@pytest.mark.parametrize(
    ("claim", "given", "every"),
    [
        ("x^2 != log(2)", "", None),
        ("phi(log(x)) + phi(-log(x)) > 2*phi(0)", "x > 0", CONVEX),
        ("log(1 + exp(x)) < 0", "x < -99", None),
    ],
)
def test_what_is_false_and_hard_to_refute_is_not_proved(claim, given, every):
    assert prove(Statement(claim, given, every=every), time_limit=2).verdict != "proved"


def test_every_needs_phi():
    with pytest.raises(InputError, match="never uses"):
        prove(Statement("optimum <= 1", "0 < eta < 1", problem=on_one_point("hinge"), every=CONVEX))
    beyond = Statement(
        "optimum <= phi(0)", "0 < eta < 1", problem=on_one_point("phi", l1=1), every=CONVEX
    )
    assert "no options but noise and a ridge" in prove(beyond).notes[0]


@pytest.mark.parametrize(
    ("loss", "claim", "expected"),
    [
        ("exponential", "optimum == 2*sqrt(eta)*sqrt(1 - eta)", True),
        ("exponential", "optimum == 2*sqrt(eta*(1 - eta)) + 1e-40", False),
        ("exponential", "exp(2*w)*(1 - eta) == eta", True),
        ("exponential", "optimum <= 1", True),
        ("exponential", "optimum < 1", False),
        ("logistic", "w == log(eta) - log(1 - eta)", True),
        ("logistic", "w == log(2*eta) - log(2 - 2*eta)", True),
        ("logistic", "w == log(eta/(1 - eta))/2", False),
        ("logistic", "optimum == -eta*log(eta) - (1 - eta)*log(1 - eta)", True),
    ],
)
def test_closed_forms(loss, claim, expected):
    found = on_one_point(loss).prove(claim, "0 < eta < 1")
    assert bool(found) == expected
    assert found.evidence == "certified"
    assert check(found.certificate)


def test_regions_with_roots_logarithms_and_rays():
    regions = on_one_point("exponential").regions("0 < eta <= 1")
    assert regions
    assert {region.status for region in regions} == {"attained", "not-attained"}
    assert any(
        "sqrt" in str(region.optimum) and "log" in str(region.minimizer.w[0])
        for region in regions
        if region.minimizer
    )


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("sqrt(x^2) == abs(x)", "", True),
        ("sqrt(x^2) == x", "", False),
        ("sqrt(x*y) <= (x + y)/2", "x >= 0, y >= 0", True),
        ("x > 1", "sqrt(x) > 1, x >= 0", True),
        ("sqrt(2)*sqrt(8) == 4", "", True),
        ("log(x) <= x - 1", "x > 0", True),
        ("log(x) < x - 1", "x > 0", False),
        ("log(x*y) == log(x) + log(y)", "x > 0, y > 0", True),
        ("x > 1", "x > 0, log(x) > 0", True),
        ("exp(x) >= 1 + x/2", "1 <= x <= 5", True),
        ("1/log(x) > x/exp(x)", "2 <= x <= 3", True),
        ("exp(x) >= 3*x", "0 <= x <= 5", False),
    ],
)
def test_formulas_with_roots_and_logarithms(claim, given, expected):
    assert bool(prove(Statement(claim, given), time_limit=20)) == expected


@pytest.mark.parametrize("claim", ["sqrt(x) >= 0", "log(x) < 100 + x^2"])
def test_a_root_or_a_logarithm_must_have_a_value(claim):
    with pytest.raises(InputError):
        prove(Statement(claim, "x > -1"))


def test_boxes_on_two_badly_scaled_parameters():
    atoms = Distribution([((1, 0), +1, "1/4"), (("g", "-g"), +1, "1/2"), (("g", "5*g"), +1, "1/4")])
    problem = Problem(atoms, "logistic", bias=False, noise="eta")
    found = problem.prove("best_error == 1/2", "1/50 <= g <= 1/24, 1/10 <= eta <= 1/5")
    assert (found.evidence, found.assumes) == ("certified", ("krawczyk",))
    assert not problem.prove("best_error == 1/2", "1/50 <= g <= 1/2, 1/10 <= eta <= 1/5")
