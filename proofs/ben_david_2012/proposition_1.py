"""Proposition 1 (Section 3): without a margin, no convex loss guarantees anything."""

from verifier import (
    Claim,
    Comparison,
    Distribution,
    ErrorGuarantee,
    Problem,
    Statement,
    Witness,
    formula,
)

from .setting import NAMED_LOSSES, M, nu


def four_points(noise, inner):
    outer, clean = noise / 2, (1 - noise) / 2
    return Distribution([(-1, +1, outer), (1, -1, outer), (inner, +1, clean), (-inner, -1, clean)])


noise = formula("min(nu, 1/2)")
norm = (1 - noise) / noise
balanced = Witness(four_points(noise, noise / (1 - noise)), (norm, 0), balanced=True)

proposition = Claim(
    "proposition-1",
    "No guarantee without a margin",
    Statement(
        "EG == 1",
        "0 < nu <= 1",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)", nu, norm, witnesses=[balanced])},
    ),
    place="Proposition 1 (Section 3)",
    says="""For every convex loss and `0 < nu <= 1`, there is a distribution on which some predictor
    errs on at most `nu`, and yet a minimizer of the risk errs on everything.""",
    comparisons=[
        Comparison(
            Problem(four_points(nu, nu / (1 - nu)), "logistic"),
            {"nu": "1/10"},
            given="0 < nu <= 1/2",
            over=[{"nu": f"{k}/40"} for k in range(1, 21)],
            extremes=[{"nu": x} for x in ("1e-6", "1e-9", "1e-21", "1/2 - 1e-21")],
            along=("nu", 0, "1/2"),
        )
    ],
    remark="""The witness is the paper's four points at `M == nu/(1 - nu)`, where they balance. The
    formal statement is a little stronger, since it bounds the reference's margin error.""",
)

limit = Claim(
    "proposition-1/limit",
    "The printed limit",
    Statement(
        "best_error == 1 - nu, worst_error == 1 - nu",
        "0 < nu <= 1/2, 0 < M < nu/(1 - nu)",
        problem=Problem(four_points(nu, M), "hinge"),
    ),
    place="Proof of Proposition 1 (Section 3)",
    says="""The printed argument sends `M` to 0, which stops short of 1. For `0 < nu <= 1/2` and
    `0 < M < nu/(1 - nu)`, every minimizer of the hinge risk errs on exactly `1 - nu`.""",
)

named = Claim(
    "proposition-1/named-losses",
    "The four points under each loss",
    [
        Statement(
            "worst_error == 1", problem=Problem(four_points(nu, M).at(nu="1/10", M="1/9"), loss)
        )
        for loss in NAMED_LOSSES
    ],
    place="The distribution (Section 3)",
    says="""At `nu == 1/10` and `M == 1/9`, each loss that the paper names has a minimizer that errs
    on everything.""",
)
