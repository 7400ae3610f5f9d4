"""The paper's main message (after Theorem 4): no convex loss beats the hinge."""

from verifier import Claim, ErrorGuarantee, Statement

from . import in_coq
from .samples import HALF_BALANCED, HINGE_DUALS, NEARLY_BALANCED
from .setting import ALL_NU_AND_B, BOUNDED_BELOW

hinge = ErrorGuarantee("hinge", duals=HINGE_DUALS)

within_two = Claim(
    "hinge-optimal",
    "The hinge is optimal within a factor of 2, among convex losses bounded below",
    Statement(
        "H <= 2*EG",
        ALL_NU_AND_B,
        every=BOUNDED_BELOW,
        guarantees={"H": hinge, "EG": ErrorGuarantee("phi(z)", witnesses=HALF_BALANCED)},
    ),
    place="The main message (Section 3.1)",
    says="""For `0 <= nu <= 1` and `B >= 0`, the guarantee `H` of the hinge loss is at most twice
    that of any convex loss that is bounded below.""",
)

exactly = Claim(
    "hinge-optimal/exactly",
    "The hinge is optimal outright",
    Statement(
        "(1 - eps)*H <= EG",
        f"{ALL_NU_AND_B}, 0 < eps < 1",
        every=BOUNDED_BELOW,
        guarantees={"H": hinge, "EG": ErrorGuarantee("phi(z)", witnesses=NEARLY_BALANCED)},
    ),
    place="Beyond the main message",
    says="Under the same hypotheses, `H <= EG`.",
    argument="Neither guarantee depends on `eps`, so let `eps` tend to 0 in (1).",
    coq=in_coq.HINGE_IS_OPTIMAL,
)
