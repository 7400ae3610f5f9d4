"""Proposition 2 (Section 3.1): the upper bound for the hinge loss, and its exact guarantee."""

from verifier import (
    AtomsFigure,
    Claim,
    Comparison,
    Distribution,
    Dual,
    ErrorGuarantee,
    Problem,
    Statement,
    Witness,
)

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
REFERENCE = (5, 0, "79/20")
HINGE_RISK = Problem(SAMPLE, "hinge")
best = HINGE_RISK.derive().minimizer
ON_THE_SAMPLE = {"EG": ErrorGuarantee("hinge", witnesses=[Witness(SAMPLE, REFERENCE)])}
POINT = {"nu": "1/100", "B": 5}

proposition = Claim(
    "proposition-2",
    "The upper bound for the hinge loss",
    Statement(
        "EG < (B + 1)*nu", "0 < nu <= 1, B >= 1", guarantees=ON_THE_SAMPLE, counterexample=POINT
    ),
    expected="refuted",
    place="Proposition 2 (Section 3.1)",
    weight="substance",
    says="For `0 < nu <= 1` and `B >= 1`, the hinge loss has `EG < (B + 1)*nu`.",
    instead="""With a bias, the hinge loss has exactly `EG == min(1, 2*B*nu)`. Without one, the
    paper's constant `B + 1` is right.""",
    remark="""The argument takes the reference's margins to lie between `-B` and `B`. With a free
    bias they go down to `1 - 2*B`. No margin of this minimizer is zero, so the convention on ties
    plays no part.""",
    figures=[
        AtomsFigure(
            """The counterexample to Proposition 2, with its masses. The vertical scale is
            logarithmic, so that the offsets of `0.001` show. Each arrow
            points to the side that is predicted positive.""",
            SAMPLE,
            {"minimizer": (*best.w, best.w0), "reference": REFERENCE},
        )
    ],
    comparisons=[Comparison(HINGE_RISK, title="Proposition 2's counterexample")],
)

every_minimizer = Claim(
    "proposition-2/sample",
    "Every minimizer on that sample",
    Statement("best_error == 193/2000, worst_error == 193/2000", problem=HINGE_RISK),
    place="Against Proposition 2",
    says="On that sample, every minimizer of the hinge risk errs on `193/2000`.",
)

repair = Claim(
    "proposition-2/repair",
    "The repair",
    Statement(
        "EG == min(1, 2*nu*max(B, 1))",
        ALL_NU_AND_B,
        guarantees={"EG": ErrorGuarantee("hinge", witnesses=HINGE_WITNESSES, duals=HINGE_DUALS)},
    ),
    place="In place of Proposition 2",
    says="""For `0 <= nu <= 1` and `B >= 0`, the hinge loss has `EG == min(1, 2*nu*max(B, 1))`. A
    norm bound below 1 acts as 1, since the reference can be a constant.""",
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
    "The repair without a bias",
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
    place="In place of Proposition 2",
    says="""Without a bias, for `0 <= nu <= 1` and `B > 1`, the hinge loss has
    `EG == min(1, (B + 1)*nu)`.""",
)
