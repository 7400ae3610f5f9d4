"""Corollary 5 (Section 3.1): strongly convex losses."""

from verifier import Claim, ErrorGuarantee, Statement

STRONGLY_CONVEX = ("", "phi((x + y)/2) <= (phi(x) + phi(y))/2 - lambda*(x - y)^2/8")
LIPSCHITZ = ("-1 <= x <= y <= 1", "-L*(y - x) <= phi(y) - phi(x) <= L*(y - x)")

corollary = Claim(
    "corollary-5",
    "A lower bound for strongly convex losses",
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
    place="Corollary 5 (Section 3.1)",
    weight="substance",
    says="""Let the loss be strongly convex with modulus `lambda > 0`, and Lipschitz with constant
    `L > 0` between -1 and 1. For `0 < nu <= 1` and `B >= 1`, it has
    `EG >= min(lambda*nu*(B - 1)^2/(64*L), 1/16)`.""",
    instead="""No bound can depend on `lambda/L` in this way, since replacing `phi(z)` by `phi(k*z)`
    changes that ratio and leaves `EG` as it is.""",
    remark="""At the scale `1e-10` on which its minimizers live, this loss is nearly a hinge. The
    formal statement asks for strong convexity at midpoints, which for a continuous function is the
    same.""",
)
