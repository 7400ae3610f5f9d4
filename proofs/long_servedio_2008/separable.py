"""Without noise, nothing goes wrong."""

from verifier import Claim, Problem, Statement

from .construction import ATOMS, PLACE

separable = Claim(
    "separable",
    "The hinge loss without noise",
    Statement(
        "optimum == 0, worst_error == 0", "0 < g < 1/6", problem=Problem(ATOMS, "hinge", bias=False)
    ),
    place=PLACE,
    says="For `0 < g < 1/6` and no noise, the least hinge risk is 0, and no minimizer errs.",
)
