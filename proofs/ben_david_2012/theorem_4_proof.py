"""The printed proof of Theorem 4 (Section 6), step by step. The theorem itself is true."""

from verifier import Claim, Distribution, Problem, Statement

from .setting import NONNEGATIVE, THREE_POINTS, beta

RANGE = "B > 1, nu > 0, nu*(B + 1) < 1, nu < beta < nu*(B + 1)/2, 1 - beta > 2*nu"
POINT = {"nu": "1/100", "B": 5, "beta": "1/40"}
# Every predictor is a constant on a single point.
CONSTANTS = Problem(Distribution([(0, -1, beta), (0, +1, 1 - beta)]), "phi(z)")


PLACE = "Proof of Theorem 4 (Section 6)"


def false_step(name, title, statement, weight, **texts):
    id = f"theorem-4/step/{name}"
    return Claim(id, title, statement, expected="refuted", place=PLACE, weight=weight, **texts)


constant = false_step(
    "constant",
    "A cheap constant",
    Statement(
        "optimum < 1",
        RANGE,
        problem=CONSTANTS,
        every="convex loss",
        premises=[NONNEGATIVE],
        counterexample=POINT,
        phi="2 + max(0, 1 - z)",
    ),
    "convention",
    says="For every nonnegative convex loss, some constant predictor costs less than 1.",
    instead="The step needs a calibrated loss with `phi(0) == 1`.",
)

domination = false_step(
    "domination",
    "A scaled hinge below the loss",
    Statement("phi(0) >= 1", every="convex loss", premises=[NONNEGATIVE], phi="max(0, 1 - z)/2"),
    "convention",
    says="Every nonnegative convex loss lies above some scaled hinge, and so has `phi(0) >= 1`.",
    instead="The loss must first be multiplied by a constant.",
)

case_1 = false_step(
    "case-1",
    "Its Case 1",
    Statement(
        "optimum < beta + nu*(1 + B)/2",
        RANGE,
        problem=CONSTANTS,
        every="convex loss",
        premises=[("", "phi(x) >= max(0, 1 - x)"), ("x <= 0", "phi(x) == 1 - x")],
        counterexample=POINT,
        phi="max(1 - z, 1/2)",
    ),
    "convention",
    says="""If a convex loss lies above the hinge, and equals it for `z <= 0`, then some constant
    predictor costs less than `beta + nu*(1 + B)/2`.""",
    instead="The step takes the loss to tend to 0, so its infimum must first be subtracted.",
)

RESCALED = (
    Problem(THREE_POINTS, "max(0, 1 - k*z)^2")
    .at(nu="1/100", beta="1/40", M="1/5")
    .subject_to("w == 5/k, w0 == 0")
)

case_2 = false_step(
    "case-2",
    "Its Case 2",
    Statement("optimum > 1", "k >= 1000000", problem=RESCALED),
    "substance",
    says="""Replace the loss by `phi(k*z)`. For large `k`, every predictor that errs on less than
    `beta` then costs more than 1. Here that is tried with the squared hinge, `k >= 1e6` and the
    predictor `5*x/k`, at `nu == 1/100`, `beta == 1/40` and `M == 1/5`.""",
    instead="How large `k` must be depends on the predictor.",
)

every_k = Claim(
    "theorem-4/step/every-k",
    "No `k` serves every predictor",
    Statement("optimum == 9/25, worst_error < beta", "k > 0", problem=RESCALED),
    place=PLACE,
    says="For every `k > 0`, that predictor costs `9/25` and errs on less than `beta`.",
)

conclusion = false_step(
    "conclusion",
    "The last step",
    Statement(
        "min(nu*(B + 1)/2, 1 - 2*nu) >= min(nu*(B + 1)/2, 1/2)",
        "B > 1, nu > 0, nu*(B + 1) < 1",
        counterexample={"B": 2, "nu": "5/16"},
    ),
    "substance",
    says="For `B > 1`, `nu > 0` and `nu*(B + 1) < 1`, Theorem 3's bound implies Theorem 4's.",
    instead="It does not for `B == 2`, where `1 - 2*nu` may be the least of the terms.",
)
