"""Lemma 3.1 (Section 3.1): the recipe for lower bounds."""

from verifier import Claim, ErrorGuarantee, Statement

from .setting import NONNEGATIVE

RATIO = (
    "((1 - nu)*phi(alpha) + nu*phi(-(B - 5)*alpha/2) - phi(2*beta))"
    "/(2*(phi(-2*beta) - phi(2*beta)))"
)


def recipe(phi, **counterexample):
    return Statement(
        "EG >= t",
        "0 < nu <= 1, B >= 1, 0 <= beta <= 1, t <= 1/4",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)")},
        premises=[NONNEGATIVE, ("0 <= alpha <= 2, 5*alpha^2 <= 16", f"{RATIO} >= t")],
        counterexample=counterexample,
        phi=phi,
    )


lemma = Claim(
    "lemma-3.1",
    "The general recipe for lower bounds",
    recipe("logistic", nu="1e-5", B=10, beta=1, t="0.005"),
    expected="refuted",
    place="Lemma 3.1 (Section 3.1)",
    weight="substance",
    says="""Let the loss be convex and nonnegative, `0 < nu <= 1`, `B >= 1` and `0 <= beta <= 1`.
    If the ratio below is at least `t`, with `t <= 1/4`, for all `alpha >= 0` with
    `5*alpha^2 <= 16`, then `EG >= t`.""",
    printed=[("The ratio", RATIO)],
    instead="""It fails for the paper's own logistic loss. The range of `alpha` ends near 1.79,
    before `2*beta` does, so the ratio keeps a term that does not vanish with `nu`.""",
    remark="Whether letting `alpha` run up to 2 repairs the lemma is not known.",
)

scaled_hinge = Claim(
    "lemma-3.1/scaled-hinge",
    "A counterexample in rational numbers",
    recipe("max(0, 1 - z/2)", nu="1/1000", B=10, beta=1, t="0.027"),
    expected="refuted",
    place="Lemma 3.1 (Section 3.1)",
    weight="substance",
    says="The lemma, under the same hypotheses.",
    instead="It also fails for a scaled hinge.",
)
