"""Theorem 4 (Section 3.1): a lower bound for every convex loss."""

from verifier import Claim, ErrorGuarantee, Statement

from .samples import HALF_BALANCED, NEARLY_ALL, NEARLY_BALANCED
from .setting import ALL_NU_AND_B, BOUNDED_BELOW

BOUND = "min(nu*(B + 1)/2, 1/2)"

theorem = Claim(
    "theorem-4",
    f"Every convex loss has `EG >= {BOUND}`",
    Statement(
        f"EG >= {BOUND}",
        ALL_NU_AND_B,
        every=BOUNDED_BELOW,
        guarantees={"EG": ErrorGuarantee("phi(z)", witnesses=HALF_BALANCED)},
    ),
    says=f"No convex loss has a guarantee below `{BOUND}`.",
    remark="""The loss must be bounded below: for `phi(z) == -z` a minimizer rarely exists. This
    proof is not the printed one, several of whose steps fail. It balances some of the mass on an
    axis, where by Jensen's inequality the value 0 is optimal whatever the loss.""",
)

stronger = Claim(
    "theorem-4/stronger",
    "Indeed `EG >= min(1, 2*B*nu)`",
    Statement(
        f"EG >= {NEARLY_ALL}",
        f"{ALL_NU_AND_B}, 0 < eps < 1",
        every=BOUNDED_BELOW,
        guarantees={"EG": ErrorGuarantee("phi(z)", witnesses=NEARLY_BALANCED)},
    ),
    remark="The guarantee does not depend on `eps`, so the bound also holds without that factor.",
)
