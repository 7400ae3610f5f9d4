"""Example 3.1 (Section 3.2): the hinge loss."""

from verifier import Claim, ErrorGuarantee, Statement

from .samples import HALF_BALANCED
from .setting import ALL_NU_AND_B

example = Claim(
    "example-3.1",
    "The lower bound for the hinge loss",
    Statement(
        "EG >= min(nu*(B + 1)/2, 1/2)",
        ALL_NU_AND_B,
        guarantees={"EG": ErrorGuarantee("hinge", witnesses=HALF_BALANCED)},
    ),
    place="Example 3.1 (Section 3.2)",
    says="For `0 <= nu <= 1` and `B >= 0`, the hinge loss has `EG >= min(nu*(B + 1)/2, 1/2)`.",
)
