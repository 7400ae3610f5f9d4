"""Section 3.1, before Proposition 2: with enough margin error, nothing is guaranteed."""

from verifier import Claim, ErrorGuarantee, Statement

from .samples import SATURATED

any_loss = {"EG": ErrorGuarantee("phi(z)", witnesses=SATURATED)}

remark = Claim(
    "large-noise",
    "No guarantee under much margin error",
    Statement("EG == 1", "B >= 1, 1/(B + 1) <= nu <= 1", every="convex loss", guarantees=any_loss),
    place="Before Proposition 2 (Section 3.1)",
    says="For `B >= 1` and `1/(B + 1) <= nu <= 1`, every convex loss has `EG == 1`.",
)

sooner = Claim(
    "large-noise/sooner",
    "It sets in sooner",
    Statement("EG == 1", "B >= 1, 1/(2*B) <= nu <= 1", every="convex loss", guarantees=any_loss),
    place="Beyond that remark",
    says="For `B >= 1`, the same holds for `1/(2*B) <= nu <= 1`.",
)
