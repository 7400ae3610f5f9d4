from pathlib import Path

import pytest

from tests.support.samples import BELOW_THE_THRESHOLD, THREE_POINTS
from verifier import Claim, InputError, Problem, Statement
from verifier.papers.discovery import Collection, select
from verifier.papers.runner import run_claim, under_assumptions

TRUE, FALSE = Statement("x >= 0", "x > 0"), Statement("x > 1", "x > 0")


def settled(claim, *assumed):
    done = {other.id: run_claim(other) for other in assumed}
    verdict = under_assumptions(claim, run_claim(claim), done).verdict
    return verdict.verdict, verdict.evidence


@pytest.mark.parametrize("expected", ["proved", "refuted", "undecided"])
def test_the_expectation_never_informs_the_verdict(expected):
    assert settled(Claim("a", "", TRUE, expected=expected)) == ("proved", "certified")
    assert settled(Claim("a", "", [TRUE, FALSE], expected=expected)) == ("refuted", "certified")


def test_evidence_is_the_weakest_link():
    argued = Claim("lemma", "", TRUE, argument="By inspection.")
    assert settled(Claim("a", "", TRUE, assumes=["lemma"]), argued) == ("proved", "argued")


@pytest.mark.parametrize("formal", [TRUE, FALSE])
def test_an_assumption_that_is_not_proved_leaves_a_claim_undecided(formal):
    assert settled(Claim("a", "", formal, assumes=["b"]), Claim("b", "", FALSE)) == (
        "undecided",
        None,
    )


def test_an_argument_with_false_algebra_proves_nothing():
    assert settled(Claim("a", "", FALSE, argument="Clearly.")) == ("undecided", None)


def test_samples_refute_but_never_prove():
    def sampled(claim):
        statement = Statement(claim, BELOW_THE_THRESHOLD, problem=Problem(THREE_POINTS, "hinge"))
        points = [{"M": "1/2", "nu": "1/10", "beta": beta} for beta in ("1/10", "1/8", "1/5")]
        return Claim("a", "", statement, samples=points)

    assert settled(sampled("optimum == 2*beta")) == ("undecided", "sampled")
    assert settled(sampled("optimum == 1/5")) == ("refuted", "certified")
    assert run_claim(sampled("optimum == 2*beta")).controls == (1, 1)


def test_assumptions_may_not_be_circular():
    claims = {a: Claim(a, "", TRUE, assumes=[b]) for a, b in ("ab", "ba")}
    with pytest.raises(InputError, match="in a circle"):
        Collection(Path(), None, claims).with_assumptions(["a"])


def test_a_keyword_brings_in_what_its_claims_assume():
    ((_, ids),) = select([], "calibration-separable/kink")
    assert ids == ["calibration-separable/repair", "calibration-separable/kink"]


def test_a_claim_named_as_a_lemma_is_still_a_claim():
    claims = [Claim("reduction", "", FALSE), Claim("main", "", TRUE, assumes=["reduction"])]
    collection = Collection(Path(), None, {claim.id: claim for claim in claims})
    assert collection.with_assumptions(["main"]) == ["reduction", "main"]
    assert settled(*claims[::-1]) == ("undecided", None)
