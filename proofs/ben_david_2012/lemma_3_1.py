"""Lemma 3.1 (Section 3.1): the recipe for lower bounds."""

from verifier import Claim, ErrorGuarantee, Statement

from .setting import NONNEGATIVE

RATIO = (
    "((1 - nu)*phi(alpha) + nu*phi(-(B - 5)*alpha/2) - phi(2*beta))"
    "/(2*(phi(-2*beta) - phi(2*beta)))"
)

lemma = Claim(
    "lemma-3.1",
    "The general recipe for lower bounds",
    Statement(
        "EG >= t",
        "0 < nu <= 1, B >= 1, 0 <= beta <= 1, t <= 1/4",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)")},
        premises=[NONNEGATIVE, ("alpha >= 0, 5*alpha^2 <= 16", f"{RATIO} >= t")],
        counterexample={"nu": "1/1000", "B": 10, "beta": 1, "t": "0.027"},
        phi="max(0, 1 - z/2)",
    ),
    expected="refuted",
    fault="substance",
    says="""For a nonnegative convex loss, take the infimum over `alpha` of the ratio below, and
    then the supremum over `beta`. The guarantee is at least that, or at least `1/4`. So it is at
    least any `t <= 1/4` that bounds the ratio from below at one `beta`.""",
    remark="""The range of `alpha` ends at about 1.79, before `2*beta` does. On a loss that is
    still falling there, the ratio keeps a term that does not vanish with `nu`.""",
)

repair = Claim(
    "lemma-3.1/open",
    "The same recipe with `alpha` up to 2",
    [],
    expected="undecided",
    remark="This is open: neither a proof nor a counterexample is known.",
)
