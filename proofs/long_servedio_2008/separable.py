"""Without noise, nothing goes wrong."""

from verifier import Claim, Problem, Statement

from .construction import ATOMS

separable = Claim(
    "separable",
    "Without noise, the hinge loss makes no error",
    Statement(
        "optimum == 0, worst_error == 0", "0 < g < 1/6", problem=Problem(ATOMS, "hinge", bias=False)
    ),
)
