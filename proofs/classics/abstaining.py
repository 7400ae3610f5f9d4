"""Bartlett and Wegkamp (2008): classification with a reject option that costs d."""

from verifier import Claim, Statement

from .setting import on_one_point

LOSS = "max(0, 1 - z, 1 - (1 - d)*z/d)"
CASES = "(eta < d, w == -1) or (d < eta < 1 - d, w == 0) or (eta > 1 - d, w == 1)"

abstain = Claim(
    "abstain",
    "The generalized hinge abstains just when it should",
    Statement(
        CASES, "0 < d < 1/2, 0 < eta < 1, eta != d, eta != 1 - d", problem=on_one_point(LOSS)
    ),
    place="Bartlett and Wegkamp [@bartlett2008]",
    says=f"""For `0 < d < 1/2` and `0 < eta < 1`, the minimizer of `{LOSS}` is -1 for `eta < d`, 0
    for `d < eta < 1 - d`, and 1 for `eta > 1 - d`.""",
)
