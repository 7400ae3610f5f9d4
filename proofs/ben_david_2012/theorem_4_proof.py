"""The printed proof of Theorem 4 (Section 6), step by step. The theorem itself is true."""

from verifier import Claim, Distribution, Problem, Statement

from .setting import NONNEGATIVE, THREE_POINTS, beta

RANGE = "B > 1, nu > 0, nu*(B + 1) < 1, nu < beta < nu*(B + 1)/2, 1 - beta > 2*nu"
POINT = {"nu": "1/100", "B": 5, "beta": "1/40"}
# Every predictor is a constant on a single point.
CONSTANTS = Problem(Distribution([(0, -1, beta), (0, +1, 1 - beta)]), "phi(z)")


def false_step(name, title, statement, **texts):
    return Claim(
        f"theorem-4/step/{name}", title, statement, expected="refuted", fault="substance", **texts
    )


constant = false_step(
    "constant",
    "Some constant costs less than 1",
    Statement(
        "optimum < 1",
        RANGE,
        problem=CONSTANTS,
        every="convex loss",
        premises=[NONNEGATIVE],
        counterexample=POINT,
        phi="2 + max(0, 1 - z)",
    ),
    remark="The step needs a calibrated loss with `phi(0) == 1`.",
)

domination = false_step(
    "domination",
    "Every convex loss lies above a scaled hinge",
    Statement("phi(0) >= 1", every="convex loss", premises=[NONNEGATIVE], phi="max(0, 1 - z)/2"),
    says="Some scaled hinge is nowhere above the loss. Each of them has the value 1 at 0.",
)

case_1 = false_step(
    "case-1",
    "Case 1: a constant beats `beta + nu*(1 + B)/2`",
    Statement(
        "optimum < beta + nu*(1 + B)/2",
        RANGE,
        problem=CONSTANTS,
        every="convex loss",
        premises=[("", "phi(x) >= max(0, 1 - x)"), ("x <= 0", "phi(x) == 1 - x")],
        counterexample=POINT,
        phi="max(1 - z, 1/2)",
    ),
    remark="""The step takes the loss to tend to 0. Rescaling its argument changes no constant's
    best cost.""",
)

RESCALED = (
    Problem(THREE_POINTS, "max(0, 1 - k*z)^2")
    .at(nu="1/100", beta="1/40", M="1/5")
    .subject_to("w == 5/k, w0 == 0")
)

case_2 = false_step(
    "case-2",
    "Case 2: for large `k`, each good predictor costs more than 1",
    Statement("optimum > 1", "k >= 1000000", problem=RESCALED),
    says="""Replace the loss by `phi(k*z)`. For large `k`, every predictor that errs on less than
    `beta` then costs more than 1.""",
    remark="How large `k` must be depends on the predictor. By the next claim, no `k` serves all.",
)

every_k = Claim(
    "theorem-4/step/every-k",
    "For every `k`, a good predictor costs `9/25`",
    Statement("optimum == 9/25, worst_error < beta", "k > 0", problem=RESCALED),
)

conclusion = false_step(
    "conclusion",
    "Theorem 3's bound implies that of Theorem 4",
    Statement(
        "min(nu*(B + 1)/2, 1 - 2*nu) >= min(nu*(B + 1)/2, 1/2)",
        "B > 1, nu > 0, nu*(B + 1) < 1",
        counterexample={"B": 2, "nu": "5/16"},
    ),
    remark="It fails for some `nu` whenever `1 < B < 3`.",
)
