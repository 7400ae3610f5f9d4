"""Theorem 4 (Section 3.1): a lower bound for every convex loss."""

from fractions import Fraction

from verifier import Claim, Comparison, ErrorGuarantee, Problem, Statement

from . import in_coq
from .points import EVENLY, inside, near_the_boundaries
from .samples import HALF_BALANCED, NEARLY_ALL, NEARLY_BALANCED
from .setting import ALL_NU_AND_B, BOUNDED_BELOW, HYPOTHESES, THREE_POINTS

BOUND = "min(nu*(B + 1)/2, 1/2)"

theorem = Claim(
    "theorem-4",
    "A lower bound for every convex loss bounded below",
    Statement(
        f"EG >= {BOUND}",
        ALL_NU_AND_B,
        every=BOUNDED_BELOW,
        guarantees={"EG": ErrorGuarantee("phi(z)", witnesses=HALF_BALANCED)},
    ),
    place="Theorem 4 (Section 3.1)",
    says=f"""For `0 <= nu <= 1` and `B >= 0`, every convex loss that is bounded below has
    `EG >= {BOUND}`. The paper leaves the bound on the loss tacit; for `phi(z) == -z` a minimizer
    rarely exists.""",
    remark="""This is not the printed proof, whose steps follow. Three of them omit one
    normalisation: a calibrated loss with `phi(0) == 1` and infimum 0. The last two are real gaps.
    Each is judged under that proof's hypotheses, which are those of Theorem 3's.""",
    comparisons=[
        Comparison(
            Problem(THREE_POINTS, loss),
            {"nu": "1/100", "beta": "1/40", "M": "1/5"},
            given=HYPOTHESES,
            over=list(inside(EVENLY[::2])),
            extremes=near_the_boundaries(Fraction(1, 10**6)),
            along=("beta", "1/100", "3/100"),
        )
        for loss in ("hinge", "squared-hinge", "logistic", "exponential")
    ],
)

three_points = Claim(
    "theorem-4/three-points",
    "The repair, on the paper's own three points",
    Statement(
        "best_error >= beta",
        HYPOTHESES,
        problem=Problem(THREE_POINTS, "phi"),
        every=f"calibrated {BOUNDED_BELOW}",
    ),
    place="In place of the proof of Theorem 4",
    says="""Under the hypotheses of Theorem 3's proof, every calibrated convex loss that is bounded
    below has a minimizer on the three points, and each one errs on at least `beta`.""",
)

stronger = Claim(
    "theorem-4/stronger",
    "A stronger bound",
    Statement(
        f"EG >= {NEARLY_ALL!s}",
        f"{ALL_NU_AND_B}, 0 < eps < 1",
        every=BOUNDED_BELOW,
        guarantees={"EG": ErrorGuarantee("phi(z)", witnesses=NEARLY_BALANCED)},
    ),
    place="Beyond Theorem 4",
    says="Under the same hypotheses, `EG >= min(1, 2*nu*max(B, 1))`.",
    argument="The guarantee does not depend on `eps`, so let `eps` tend to 0 in (1).",
    coq=in_coq.STRONGER,
)
