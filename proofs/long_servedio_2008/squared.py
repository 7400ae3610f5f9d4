"""The squared loss under noise."""

from verifier import Claim, Statement

from .construction import HALF_WRONG, noisy

squared = Claim(
    "squared",
    "For `g <= 1/12`, the squared loss errs on half the mass",
    Statement(HALF_WRONG, "0 < g <= 1/12, 0 < eta < 1/2", problem=noisy("squared")),
    remark="Noise only scales this minimizer, so its rate does not matter.",
)
