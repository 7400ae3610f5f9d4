"""Section 3.1, before Proposition 2: with enough margin error, nothing is guaranteed."""

from verifier import Claim, ErrorGuarantee, Statement

from .samples import SATURATED

any_loss = {"EG": ErrorGuarantee("phi(z)", witnesses=SATURATED)}

remark = Claim(
    "large-noise",
    "`EG == 1` for every convex loss once `nu >= 1/(B + 1)`",
    Statement("EG == 1", "B >= 1, 1/(B + 1) <= nu <= 1", every="convex loss", guarantees=any_loss),
    says="If the margin error is at least `1/(B + 1)`, then every convex loss has the guarantee 1.",
)

sooner = Claim(
    "large-noise/sooner",
    "That happens already at `nu == 1/(2*B)`",
    Statement("EG == 1", "B >= 1, 1/(2*B) <= nu <= 1", every="convex loss", guarantees=any_loss),
)
