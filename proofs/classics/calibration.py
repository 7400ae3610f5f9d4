"""Calibration, for every convex loss at once."""

from verifier import Claim, Statement

from .setting import on_one_point

PLACE = "Bartlett, Jordan and McAuliffe [@bartlett2006]"

calibration = Claim(
    "calibration",
    "A negative derivative at 0 gives the right sign",
    Statement(
        "attained == 0 or w > 0",
        "1/2 < eta <= 1",
        problem=on_one_point("phi"),
        every="calibrated convex loss",
    ),
    place=PLACE,
    says="""If a convex loss has a negative derivative at 0, then for `1/2 < eta <= 1` each
    minimizer is positive.""",
)

no_descent = Claim(
    "calibration-no-descent",
    "A loss that does not fall to the right of 0",
    Statement(
        "risk(-a) <= risk(a)",
        "1/2 <= eta <= 1, a >= 0",
        problem=on_one_point("phi"),
        every="convex loss",
        premises=[("x >= 0", "phi(-x) <= phi(x)")],
    ),
    place=PLACE,
    says="""If `phi(-x) <= phi(x)` for all `x >= 0`, then for `1/2 <= eta <= 1` no positive
    predictor beats its negative.""",
)
