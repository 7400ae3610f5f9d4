"""Equation (4) (Section 3.2): the simplified recipe."""

from verifier import Claim, ErrorGuarantee, Statement

from .setting import NONNEGATIVE

DROP = "phi(-2*beta) - phi(2*beta)"

equation = Claim(
    "equation-4",
    "The simplified recipe for lower bounds",
    Statement(
        f"EG >= min(nu*(phi(-(B - 5)*beta/2) - phi(2*beta))/(2*({DROP})), 1/8)",
        "0 < nu <= 1, B >= 1, 0 <= beta <= 1, phi(-2*beta) > phi(2*beta)",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)")},
        premises=[NONNEGATIVE],
        counterexample={"nu": "1/10000", "B": 13, "beta": "1/2"},
        phi="max(0, 1 - 25*z, 26 - 100000*(z + 1))",
    ),
    expected="refuted",
    fault="substance",
    says="""The guarantee is at least the supremum over `beta` of the bound below, and so at least
    its value at each `beta`.""",
    remark="""This loss is a hinge on every margin that a minimizer needs, and steep only further
    out, where the bound reads it. No general repair is known. The four examples that the paper
    draws from this equation are proved below by other means.""",
)

convexity = Claim(
    "equation-4/convexity",
    "The convexity step that leads to it",
    Statement(
        f"(phi(alpha) - phi(2*beta))/(4*({DROP})) >= (2*beta - alpha)/(8*beta)",
        "0 < beta <= 1, 0 <= alpha <= beta, phi(-2*beta) > phi(2*beta)",
        every="convex loss",
        premises=[NONNEGATIVE],
        counterexample={"alpha": "1/2", "beta": "1/2"},
        phi="squared-hinge",
    ),
    expected="refuted",
    fault="substance",
    remark="A convex function lies below its chords, so convexity bounds this ratio from above.",
)
