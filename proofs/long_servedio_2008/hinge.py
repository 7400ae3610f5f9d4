"""The hinge loss under noise."""

from verifier import Claim, Statement

from .construction import HALF_WRONG, noisy

RANGE = "0 < g < 1/6, 0 < eta < 1/2"

hinge = Claim(
    "hinge",
    "With enough noise for `g`, the hinge loss errs on half the mass",
    Statement(HALF_WRONG, f"{RANGE}, 12*g*(1 - 2*eta) < 5*eta", problem=noisy("hinge")),
)

threshold = Claim(
    "hinge/threshold",
    "With less noise, it makes no error",
    Statement("worst_error == 0", f"{RANGE}, 12*g*(1 - 2*eta) > 5*eta", problem=noisy("hinge")),
)
