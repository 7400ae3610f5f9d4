"""The hinge loss under noise."""

from verifier import Claim, Statement

from .construction import HALF_WRONG, PLACE, comparison, noisy

RANGE = "0 < g < 1/6, 0 < eta < 1/2"

hinge = Claim(
    "hinge",
    "The hinge loss under noise",
    Statement(HALF_WRONG, f"{RANGE}, 12*g*(1 - 2*eta) < 5*eta", problem=noisy("hinge")),
    place=PLACE,
    says="""For `0 < g < 1/6` and `0 < eta < 1/2` with `12*g*(1 - 2*eta) < 5*eta`, every minimizer
    of the noisy hinge risk errs on half the mass.""",
    comparisons=[comparison("hinge")],
)

threshold = Claim(
    "hinge/threshold",
    "The hinge loss under less noise",
    Statement("worst_error == 0", f"{RANGE}, 12*g*(1 - 2*eta) > 5*eta", problem=noisy("hinge")),
    place=PLACE,
    says="For `0 < g < 1/6` and `0 < eta < 1/2` with `12*g*(1 - 2*eta) > 5*eta`, none errs at all.",
)
