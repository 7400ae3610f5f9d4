"""Proposition 1 (Section 3): without a margin, no convex loss guarantees anything."""

from verifier import Claim, Distribution, ErrorGuarantee, Problem, Statement, Witness, formula

from .setting import NAMED_LOSSES, M, nu


def four_points(noise, inner):
    outer, clean = noise / 2, (1 - noise) / 2
    return Distribution([(-1, +1, outer), (1, -1, outer), (inner, +1, clean), (-inner, -1, clean)])


noise = formula("min(nu, 1/2)")
norm = (1 - noise) / noise
balanced = Witness(four_points(noise, noise / (1 - noise)), (norm, 0), balanced=True)

proposition = Claim(
    "proposition-1",
    "Without a margin, `EG == 1` for every convex loss",
    Statement(
        "EG == 1",
        "0 < nu <= 1",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)", nu, norm, witnesses=[balanced])},
    ),
    says="""For any convex loss and any `nu > 0`, some distribution is separable up to an error of
    `nu`, and yet a minimizer of the risk errs on all of it.""",
    remark="""The formal statement is the stronger one, since it bounds the reference's norm and its
    margin error. The witness is the paper's four points at `M == nu/(1 - nu)`, where they balance,
    so that the zero predictor is optimal.""",
)

limit = Claim(
    "proposition-1/limit",
    "Letting `M` tend to 0 gives only the error `1 - nu`",
    Statement(
        "best_error == 1 - nu, worst_error == 1 - nu",
        "0 < nu <= 1/2, 0 < M < nu/(1 - nu)",
        problem=Problem(four_points(nu, M), "hinge"),
    ),
    remark="""The printed argument sends `M` to 0. The minimizer then gets the outer points right,
    so this route stops short of 1.""",
)

named = Claim(
    "proposition-1/named-losses",
    "The four points, solved for each loss that the paper names",
    [
        Statement(
            "worst_error == 1", problem=Problem(four_points(nu, M).at(nu="1/10", M="1/9"), loss)
        )
        for loss in NAMED_LOSSES
    ],
)
