"""Section 4: calibration and the class of all measurable functions."""

from verifier import Claim, Distribution, Problem, Statement

from .setting import CALIBRATED, nu

# On two points, every function is linear. The least 0-1 error is nu.
TIE = Distribution([(0, +1, nu), (0, -1, nu), (1, +1, 1 - 2 * nu)])

equivalence = Claim(
    "calibration-measurable",
    "Over all functions, `EG == nu` just for the calibrated losses",
    Statement(
        "worst_error <= nu",
        "0 < nu < 1/2, k > 0, C >= 0",
        problem=Problem(TIE, "phi(z)"),
        every="convex loss",
        premises=[CALIBRATED],
        counterexample={"nu": "1/10", "k": 2, "C": 1},
        phi="squared",
    ),
    expected="refuted",
    fault="convention",
    says="""If the loss is calibrated and every measurable function is allowed, a minimizer errs on
    no more than the best predictor does. The formal statement is the special case of two points,
    on which every function is linear and the least error is `nu`.""",
    remark="""The point with both labels is predicted 0, which the paper counts as an error for
    each of them. The usual statement of calibration breaks such a tie, and is not in question.""",
)
