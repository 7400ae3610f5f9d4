"""The shipped claims are tests of their own. These show that their verdicts are earned."""

import ast
from dataclasses import replace
from fractions import Fraction

import pytest

import verifier
from verifier import prove
from verifier.papers.discovery import select, shipped_papers

CLAIMS = {id: claim for paper, _ in select([]) for id, claim in paper.claims.items()}
HOLD = """proposition-1 large-noise theorem-3 theorem-4 hinge-optimal example-3.1 example-3.2
example-3.3 example-3.4"""
FAIL = """proposition-2 lemma-3.1 equation-4 corollary-5 equation-6 equation-7
calibration-separable calibration-measurable"""


def changed(id, part, old, new):
    statement = CLAIMS[id].statements[-1]
    assert old in getattr(statement, part)
    return replace(statement, **{part: getattr(statement, part).replace(old, new)})


def test_the_seventeen_statements():
    assert {CLAIMS[id].expected for id in HOLD.split()} == {"proved"}
    assert {CLAIMS[id].expected for id in FAIL.split()} == {"refuted"}
    assert not any(CLAIMS[id].samples for id in f"{HOLD} {FAIL}".split())


@pytest.mark.parametrize(
    "change",
    [
        ("theorem-3/minimizer", "claim", "2*beta", "2*beta + 1e-30"),
        ("theorem-3/minimizer", "given", "beta < nu*(1 + M)/(2*M)", "beta < 1 - nu"),
        ("theorem-3/case-1", "claim", "> 2*beta", "> 3*beta"),
        ("theorem-3/case-2", "claim", "optimum ==", "optimum >"),
        ("proposition-2/repair", "claim", "2*nu*max(B, 1)", "(B + 1)*nu"),
    ],
)
def test_a_wrong_closed_form_or_a_dropped_hypothesis_is_refuted(change):
    assert prove(changed(*change)).verdict == "refuted"


@pytest.mark.parametrize(
    "change",
    [
        ("theorem-3", "claim", "nu*(B + 1)/2", "3*nu*(B + 1)"),
        ("theorem-4", "claim", "nu*(B + 1)/2", "3*nu*(B + 1)"),
        ("large-noise", "given", "1/(B + 1)", "1/(3*B)"),
        ("hinge-optimal", "claim", "2*EG", "EG/2"),
        ("example-3.2", "claim", "/128", "*128"),
    ],
)
def test_a_false_statement_in_place_of_a_true_one_is_not_proved(change):
    assert prove(changed(*change), time_limit=20).verdict != "proved"


@pytest.mark.parametrize(
    "change",
    [
        ("proposition-2", "claim", "< (B + 1)*nu", "<= 2*B*nu"),
        ("equation-6", "given", "h >= 1", "1 <= h <= B"),
        ("lemma-3.1", "claim", "EG >= t", "EG >= min(t, B*nu)"),
        ("calibration-measurable", "claim", "<= nu", "<= 2*nu"),
    ],
)
def test_a_repaired_statement_is_not_refuted_by_the_old_counterexample(change):
    assert prove(changed(*change), time_limit=4).verdict != "refuted"


def test_each_claim_has_a_place_words_and_if_refuted_a_weight():
    assert all(claim.place and claim.says for claim in CLAIMS.values())
    assert all(bool(c.weight) == (c.expected == "refuted") for c in CLAIMS.values())
    weights = [CLAIMS[id].weight for id in FAIL.split()]
    assert weights == ["substance"] * 5 + ["misprint", "substance", "convention"]


def test_the_extreme_points_come_close_to_each_boundary():
    points = CLAIMS["theorem-3"].comparisons[0].extremes
    slacks = [
        (M, 1 - M, nu, M / (1 + M) - nu, beta - nu, nu * (1 + M) / (2 * M) - beta)
        for M, nu, beta in ((p["M"], p["nu"], p["beta"]) for p in points)
    ]
    assert all(0 < min(column) < Fraction(1, 10**20) for column in zip(*slacks, strict=True))


def test_the_papers_use_only_the_public_api():
    nodes = (
        node
        for folder in shipped_papers()
        for path in folder.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
    )
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("verifier"):
            assert node.module == "verifier"
            assert {alias.name for alias in node.names} <= set(verifier.__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))
