"""Section 4: calibration and the class of all measurable functions."""

from verifier import Claim, Distribution, Problem, Statement

from .setting import CALIBRATED, nu

# On two points, every function is linear. The least 0-1 error is nu.
TIE = Distribution([(0, +1, nu), (0, -1, nu), (1, +1, 1 - 2 * nu)])

equivalence = Claim(
    "calibration-measurable",
    "All measurable functions",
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
    place="Calibration, second remark (Section 4)",
    weight="convention",
    says="""If a convex loss is calibrated, which is to have a negative derivative at 0, and every
    measurable function is allowed, then a minimizer errs on no more than the best predictor does.
    The formal statement is the special case of two points, on which every function is linear and
    the least error is `nu`, with `0 < nu < 1/2`.""",
    instead="""A point with both labels may be predicted 0, which the paper counts as an error for
    each label. The usual statement of calibration breaks that tie, and is not in question.""",
)
