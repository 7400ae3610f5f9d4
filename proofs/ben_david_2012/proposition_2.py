"""Proposition 2 (Section 3.1): the upper bound for the hinge loss, and its exact guarantee."""

from verifier import Claim, Distribution, Dual, ErrorGuarantee, Problem, Statement, Witness

from .samples import HEIGHT, HINGE_DUALS, HINGE_WITNESSES
from .setting import ALL_NU_AND_B, B, nu

SAMPLE = Distribution(
    [
        (("0.99", "0.001"), -1, "0.01"),
        (("-0.99", "0.001"), -1, "0.0385"),
        (("-0.59", "-0.001"), +1, "0.048"),
        (("-0.99", "-0.1"), -1, "0.001"),
        (("-0.59", "0.1"), +1, "0.001"),
        (("0.5", "0.1"), +1, "0.001"),
        (("0", "0.5"), +1, "0.9005"),
    ]
)
ON_THE_SAMPLE = {"EG": ErrorGuarantee("hinge", witnesses=[Witness(SAMPLE, (5, 0, "79/20"))])}
POINT = {"nu": "1/100", "B": 5}

proposition = Claim(
    "proposition-2",
    "The hinge loss has `EG < (B + 1)*nu`",
    Statement(
        "EG < (B + 1)*nu", "0 < nu <= 1, B >= 1", guarantees=ON_THE_SAMPLE, counterexample=POINT
    ),
    expected="refuted",
    fault="substance, in the constant only",
    says="A minimizer of the hinge risk errs on less than `(B + 1)*nu`.",
    remark="""The argument takes the reference's margins to lie between `-B` and `B`. With a free
    bias they go down to `1 - 2*B`. No margin of this minimizer is zero, so the convention on ties
    plays no part.""",
)

every_minimizer = Claim(
    "proposition-2/sample",
    "On that sample, every minimizer errs on `193/2000`",
    Statement("best_error == 193/2000, worst_error == 193/2000", problem=Problem(SAMPLE, "hinge")),
)

repair = Claim(
    "proposition-2/repair",
    "The hinge loss has exactly `EG == min(1, 2*B*nu)`",
    Statement(
        "EG == min(1, 2*nu*max(B, 1))",
        ALL_NU_AND_B,
        guarantees={"EG": ErrorGuarantee("hinge", witnesses=HINGE_WITNESSES, duals=HINGE_DUALS)},
    ),
    remark="With a bias, a norm bound below 1 acts as 1, since the reference can be a constant.",
)


def without_bias(noisy, **options):
    atoms = [
        ((-1, 0), +1, noisy),
        ((1 / B, 0), +1, B * noisy),
        ((1 / B, HEIGHT), +1, 1 - (B + 1) * noisy),
    ]
    return Witness(Distribution(atoms), (B, 0), minimizer=(0, 1 / HEIGHT), **options)


NO_BIAS_SATURATED = without_bias(1 / (B + 1), when="(B + 1)*nu >= 1", balanced=True)

no_bias = Claim(
    "proposition-2/no-bias",
    "Without a bias, the paper's constant is exact",
    Statement(
        "EG == min(1, (B + 1)*nu)",
        "0 <= nu <= 1, B > 1",
        guarantees={
            "EG": ErrorGuarantee(
                "hinge",
                bias=False,
                witnesses=[NO_BIAS_SATURATED, without_bias(nu)],
                duals=[Dual(a=0, kappa=B + 1, t=1, mu=1)],
            )
        },
    ),
)
