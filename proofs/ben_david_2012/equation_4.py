"""Equation (4) (Section 3.2): the simplified recipe."""

from verifier import Claim, ErrorGuarantee, Statement

from .setting import NONNEGATIVE

DROP = "phi(-2*beta) - phi(2*beta)"
BOUND = f"min(nu*(phi(-(B - 5)*beta/2) - phi(2*beta))/(2*({DROP})), 1/8)"

equation = Claim(
    "equation-4",
    "The simplified recipe for lower bounds",
    Statement(
        f"EG >= {BOUND}",
        "0 < nu <= 1, B >= 1, 0 <= beta <= 1, phi(-2*beta) > phi(2*beta)",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)")},
        premises=[NONNEGATIVE],
        counterexample={"nu": "1/10000", "B": 13, "beta": "1/2"},
        phi="max(0, 1 - 25*z, 26 - 100000*(z + 1))",
    ),
    expected="refuted",
    place="Equation (4) (Section 3.2)",
    weight="substance",
    says="""Let the loss be convex and nonnegative, `0 < nu <= 1`, `B >= 1` and `0 <= beta <= 1`,
    with `phi(-2*beta) > phi(2*beta)`. Then `EG` is at least the bound below.""",
    printed=[("The bound", BOUND)],
    instead="""It fails for a loss that is a hinge on every margin that a minimizer needs, and steep
    only further out, where the bound reads it.""",
    remark="""No general repair is known. The three examples that the paper draws from this equation
    are proved below by other means.""",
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
    place="Before equation (4) (Section 3.2)",
    weight="substance",
    says="""For such a loss, with `beta > 0` and `0 <= alpha <= beta`, convexity bounds a ratio of
    differences from below by `(2*beta - alpha)/(8*beta)`.""",
    instead="A convex function lies below its chords, so the inequality points the other way.",
)
