"""Coq accepts what the kernel proves and, with the kernel bypassed, rejects what is false."""

from random import Random

import pytest

from tests.support.certificates import STORED, replaced, stored
from tests.support.in_coq import (
    judged,
    needs_coq,
    random_analytic_verdict,
    random_inequality_verdict,
    random_problem,
    random_program,
    random_regret_verdict,
    random_verdict,
    random_verdict_with_vanishing_masses,
)
from verifier import (
    Distribution,
    Dual,
    ErrorGuarantee,
    Problem,
    Program,
    Statement,
    check,
    prove,
)

pytestmark = needs_coq

NOT_COVERED = {
    "counterexample-regret": "a regret bound",
    "program-form": "a large quadratic form",
    "program-minorant": "a large quadratic form",
    "range-first-order": "its program uses log",
    "regret-hinge": "a regret bound",
    "regret-ramp": "a regret bound",
    "solution-classes": "several classes",
    "program-cones": "its program uses",
    "program-curve": "its program uses",
    "program-entropy": "its program uses",
    "program-face": "no exact optimum with multipliers",
    "program-slater": "no exact optimum with multipliers",
    "program-escape": "its program uses",
    "program-exact": "its program uses sum_largest",
    "program-flat": "its program uses",
    "program-infeasible": "its program uses norm2",
    "program-power": "the power cone",
    "program-unbounded": "its program uses norm2",
    "range-boxes": "on boxes",
    "range-closed-form": "a problem with exp or log of a parameter",
    "range-feasible": "on boxes",
    "range-newton": "on boxes",
    "samples": "samples prove no claim",
    "solution-ball": "with constraints",
    "solution-ellipsoid": "has no replay",
    "solution-flat": "many minimizers",
    "solution-kink": "at a kink",
    "solution-l1": "at a kink",
    "solution-plateau": "at a kink",
    "solution-quasi-separated": "does not fade",
    "solution-ridge": "has no replay",
    "solution-softmax": "several classes",
    "solution-root": "not rational",
    "solution-smooth-constrained": "with constraints",
    "solution-sparse": "too large",
}
TWO = Distribution([(1, +1, "eta"), (1, -1, "1 - eta")])


@pytest.mark.parametrize("name", STORED)
def test_each_stored_certificate(name):
    ((status, reason),) = judged([stored(name)])
    assert status == ("not covered" if name in NOT_COVERED else "accepted"), reason
    assert NOT_COVERED.get(name, "") in (reason or "")


@pytest.mark.parametrize(
    "kind",
    [
        random_regret_verdict,
        random_inequality_verdict,
        random_verdict_with_vanishing_masses,
        random_analytic_verdict,
    ],
)
def test_a_valid_certificate_is_never_rejected(kind):
    verdicts = (kind(Random(seed)) for seed in (4, 10, 25, 27, 32, 55))
    marks = judged([verdict.certificate for verdict in verdicts if verdict.certificate])
    assert [reason for status, reason in marks if status == "rejected"] == []
    assert [status for status, _ in marks].count("accepted") >= 4


@pytest.mark.parametrize("kind", [random_problem, random_program, random_verdict])
@pytest.mark.parametrize("seed", range(5))
def test_random_certificates(kind, seed):
    made = kind(Random(seed))
    answer = made if kind is random_verdict else made.solve()
    assert judged([answer.certificate]) == [("accepted", None)]


@pytest.mark.parametrize(
    "statement",
    [
        Statement("optimum < 0", "0 < eta < 1/2", problem=Problem(TWO, "unhinged")),
        Statement("w > 0", "0 < eta < 1/2", problem=Problem(TWO, "unhinged")),
        Statement(
            "attained == 0, optimum > 5",
            "c > 0",
            problem=Program("x", minimize="x", subject_to="x >= c, x <= 0"),
        ),
        Statement(
            "optimum == c^2/4, x == c/2", "c > 0", problem=Program("x", maximize="c*x - x^2")
        ),
        Statement("optimum < c", "c > 0", problem=Program("x", maximize="c*x - x^2")),
        Statement(
            "attained == 0 or w > 0",
            "1/2 < eta < 1",
            problem=Problem(TWO, "phi", bias=False, noise="1/5"),
            every="calibrated convex loss",
        ),
        Statement(
            "optimum <= phi(0)",
            "0 < eta < 1",
            problem=Problem(TWO, "phi", bias=False),
            every="convex loss",
        ),
        Statement("2*phi(x) <= phi(x - 1) + phi(x + 1)", every="convex loss"),
        Statement("phi(1) <= phi(0)", every="calibrated convex loss", phi="(1 - 3*z)^2"),
        Statement("phi(1) >= phi(0)", every="calibrated convex loss bounded below", phi="logistic"),
        Statement("exp(x) > 1 + x/2", "1/2 <= x <= 2"),
        Statement("exp(1) < x", "x > 3"),
        Statement("max(exp(x), exp(-x)) >= 1"),
        Statement("entr(p) + entr(1 - p) <= log(2)", "0 <= p <= 1"),
        Statement("log(x*y) == log(x) + log(y)", "x > 0, y > 0"),
        Statement("huber(c, 1) == c^2", "-1 <= c <= 1"),
        Statement("huber(c, 1) >= 0"),
        Statement(
            "H.optimum > S.optimum + 1",
            "1/2 < eta < 1",
            problems={"H": Problem(TWO, "hinge"), "S": Problem(TWO, "squared")},
        ),
        Statement(
            "w == 2",
            problem=Problem(
                Distribution([(1, +1, 1)]), "squared", bias=False, negative_loss="hinge"
            ),
        ),
        Statement(
            "optimum >= 1",
            "0 <= c <= 1",
            problem=Program("x", minimize="x^2", subject_to="c*x >= 1"),
        ),
        Statement(
            "EG <= 2*B*nu",
            "B >= 1, 0 <= nu <= 1",
            guarantees={"EG": ErrorGuarantee("hinge", duals=[Dual(a=0, kappa="2*B", t=1, mu=0)])},
        ),
    ],
    ids=lambda statement: statement.claim,
)
def test_claims_of_each_kind(statement):
    assert judged([prove(statement).certificate]) == [("accepted", None)]


def test_a_constant_that_needs_intervals_in_a_loss():
    table = Distribution([(1, +1, "1/2"), (-1, -1, "1/2")])
    solution = Problem(table, "log(1 + exp(-z))/log(2)").solve()
    assert judged([solution.certificate]) == [("accepted", None)]


@pytest.mark.parametrize(
    ("loss", "options", "reason"),
    [
        ("hinge", {"ball": 0}, "a ball of radius 0"),
        ("logistic", {"noise": "1/2"}, "more digits"),
        ("log(1 + exp(-z))/log(2)", {"noise": "1/2"}, "more digits"),
    ],
)
def test_what_has_no_replay_is_not_rejected(loss, options, reason):
    solution = Problem(TWO, loss, bias=False, **options).at(eta="3/4").solve()
    ((status, why),) = judged([solution.certificate])
    assert (status, reason in why) == ("not covered", True)


@pytest.mark.parametrize(
    "claim", ["optimum - 1 > 0", "optimum + 0 == optimum or optimum + 0 != optimum"]
)
def test_a_comparison_without_a_value_refutes_nothing(claim):
    refuted = Problem(TWO, "unhinged").prove("optimum > 0", "0 < eta < 1/2").certificate
    forged = replaced(refuted, ("statement", "claim"), claim)
    assert [status for status, _ in judged([refuted, forged])] == ["accepted", "rejected"]


@pytest.mark.parametrize(
    ("name", "path", "nonsense"),
    [
        ("solution-unique", ("statement", "status"), "undecided"),
        ("solution-unique", ("statement", "status"), "unattained"),
        ("program-definitions", ("statement", "best_error"), {"lower": "5", "upper": "5"}),
        ("range-threshold", ("statement", "claim"), "error(1, 2, 3) >= 0"),
        ("counterexample-premises", ("proof", "premises"), []),
    ],
)
def test_nonsense_is_not_translated(name, path, nonsense):
    forged = replaced(stored(name), path, nonsense)
    assert not check(forged)
    assert [status for status, _ in judged([forged])] == ["not covered"]


def exactly(x):
    return {"lower": x, "upper": x}


@pytest.mark.parametrize(
    ("name", "key", "false"),
    [
        ("solution-unique", "optimum", exactly("1/7")),
        ("solution-unique", "worst_error", exactly("1/7")),
        ("solution-face", "best_error", exactly("6/7")),
        ("solution-face", "unique", True),
        ("solution-unique", "unique", False),
        ("solution-unique", "status", "not-attained"),
        ("solution-separated", "optimum", exactly("1/1000")),
        ("solution-zero-margins", "best_error", exactly("0")),
        ("program-definitions", "optimum", exactly("12345")),
        ("guarantee-hinge", "guarantee", exactly("3/50")),
        ("guarantee-hinge", "B", "6"),
        ("guarantee-no-bias", "nu", "1/3"),
        ("range-threshold", "given", "0 < M < 1, 0 < nu < 1, 0 < beta < 1 - nu"),
        ("range-every-loss", "claim", "EG > 1"),
        ("range-exponential", "claim", "1/(1 + exp(a)) + 1/(1 + exp(a)) == 1"),
        ("range-calibration", "every", "convex loss"),
        ("range-every-minimizer", "claim", "w <= c"),
        ("counterexample-premises", "claim", "0 <= 1"),
    ],
)
def test_coq_alone_rejects(name, key, false):
    forged = replaced(stored(name), ("statement", key), false)
    assert not check(forged)
    ((status, reason),) = judged([forged])
    assert status != "accepted"
    assert status == "rejected" or key == "unique", reason


@pytest.mark.parametrize("claim", ["log(1 + x) > 2*x/(2 + x)", "log(1 + x) >= 3*x/(2 + x)"])
def test_a_derivative_shows_no_other_claim(claim):
    forged = replaced(stored("range-mean-value"), ("statement", "claim"), claim)
    assert not check(forged)
    assert judged([forged])[0].status != "accepted"


def test_a_range_that_is_widened_by_one_point():
    certificate = Problem(TWO, "hinge", bias=False).prove("w == 1", "1/2 < eta < 1").certificate
    widened = replaced(certificate, ("statement", "given"), "1/2 <= eta < 1")
    assert [status for status, _ in judged([certificate, widened])] == ["accepted", "rejected"]


@pytest.mark.parametrize(
    "names",
    [
        "fun at in with end as",
        "R exp objective sample problem z",
        "o mod IF by of is",
        "S I O nil true left",
        "Given Claim cell settle phi Set",
        "H_optimum Is_1 entry_0 v Rmax x",
    ],
)
def test_any_names_can_be_parameters(names):
    a, *others = names.split()
    problem = Problem(Distribution([(1, +1, a), (1, -1, f"1 - {a}")]), "hinge", bias=False)
    given = f"1/2 < {a} < 1, {', '.join(f'{x} > 0' for x in others)}"
    claims = (f"H.optimum {relation} 1 + {' + '.join(others)}" for relation in "<>")
    verdicts = [prove(Statement(claim, given, problems={"H": problem})) for claim in claims]
    assert [verdict.verdict for verdict in verdicts] == ["proved", "refuted"]
    assert judged([verdict.certificate for verdict in verdicts]) == [("accepted", None)] * 2
