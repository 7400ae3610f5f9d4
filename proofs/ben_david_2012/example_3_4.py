"""Example 3.4 (Section 3.2): the logistic loss."""

from verifier import Claim, ErrorGuarantee, Statement

from .samples import HALF_BALANCED
from .setting import ALL_NU_AND_B

example = Claim(
    "example-3.4",
    "The lower bound for the logistic loss",
    Statement(
        "EG >= min(nu*(log(1 + exp((B - 5)/4)) - 0.32)/2, 1/8)",
        ALL_NU_AND_B,
        guarantees={"EG": ErrorGuarantee("logistic", witnesses=HALF_BALANCED)},
    ),
    place="Example 3.4 (Section 3.2)",
    says="""For `0 <= nu <= 1` and `B >= 0`, the logistic loss has
    `EG >= min(nu*(log(1 + exp((B - 5)/4)) - 0.32)/2, 1/8)`.""",
    remark="""This bound is weaker than the one that Theorem 4's witness gives for every loss, since
    `log(1 + exp(x)) <= max(0, x) + 0.7`. So it does not need equation (4).""",
)
