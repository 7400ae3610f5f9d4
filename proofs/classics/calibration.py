"""Bartlett, Jordan and McAuliffe (2006): calibration, and the psi-transform."""

from verifier import Claim, Distribution, Problem, Statement

from .setting import on_one_point

PLACE = "Bartlett, Jordan and McAuliffe 2006"
TILTED = Distribution([(1, +1, "(1 + t)/2"), (1, -1, "(1 - t)/2")])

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

kink = Claim(
    "calibration-kink",
    "A loss with a kink at 0",
    Statement("w == 0", "1/2 < eta < 2/3", problem=on_one_point("max(0, 1 - z, 1 - 2*z)")),
    place=PLACE,
    says="For `1/2 < eta < 2/3`, the loss `max(0, 1 - z, 1 - 2*z)` has its only minimizer at 0.",
)


def transform(loss, psi):
    return Claim(
        f"transform-{loss}",
        f"The transform of the {loss} loss",
        Statement(
            f"risk(0) - optimum == {psi}", "0 <= t < 1", problem=Problem(TILTED, loss, bias=False)
        ),
        place=PLACE,
        says=f"""With the masses `(1 + t)/2` and `(1 - t)/2`, for `0 <= t < 1`, the least
        {loss} risk is below `phi(0)` by `{psi}`.""",
    )


transforms = [
    transform("hinge", "t"),
    transform("squared", "t^2"),
    transform("exponential", "1 - sqrt(1 - t^2)"),
    transform("logistic", "(1 + t)*log(1 + t)/2 + (1 - t)*log(1 - t)/2"),
]
