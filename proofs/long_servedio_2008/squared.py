"""The squared loss under noise."""

from verifier import Claim, Statement

from .construction import HALF_WRONG, PLACE, comparison, noisy

squared = Claim(
    "squared",
    "The squared loss under noise",
    Statement(HALF_WRONG, "0 < g <= 1/12, 0 < eta < 1/2", problem=noisy("squared")),
    place=PLACE,
    says="For `0 < g <= 1/12` and `0 < eta < 1/2`, least squares errs on half the mass.",
    comparisons=[comparison("squared")],
    remark="Noise only scales this minimizer, so its rate does not matter.",
)
