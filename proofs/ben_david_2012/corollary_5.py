"""Corollary 5 (Section 3.1): strongly convex losses."""

from verifier import Claim, ErrorGuarantee, Statement

STRONGLY_CONVEX = ("", "phi((x + y)/2) <= (phi(x) + phi(y))/2 - lambda*(x - y)^2/8")
LIPSCHITZ = ("-1 <= x <= y <= 1", "-L*(y - x) <= phi(y) - phi(x) <= L*(y - x)")

corollary = Claim(
    "corollary-5",
    "A strongly convex loss has a guarantee quadratic in `B`",
    Statement(
        "EG >= min(lambda*nu*(B - 1)^2/(64*L), 1/16)",
        "0 < nu <= 1, B >= 1, lambda > 0, L > 0",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)")},
        premises=[STRONGLY_CONVEX, LIPSCHITZ],
        counterexample={"nu": "1/125000", "B": 1001, "lambda": 1, "L": "2 + 1e-10"},
        phi="max(0, 1e-10 - z) + (z - 1e-10)^2/2",
    ),
    expected="refuted",
    fault="substance",
    says="""Let the loss be strongly convex with modulus `lambda`, and Lipschitz with constant `L`
    between -1 and 1. Then the bound below holds. For a continuous function, the inequality at
    midpoints is the same as strong convexity.""",
    remark="""Replacing `phi(z)` by `phi(k*z)` leaves the guarantee as it is, but changes
    `lambda/L`. At the scale `1e-10` on which its minimizers live, this loss is nearly a hinge.""",
)
