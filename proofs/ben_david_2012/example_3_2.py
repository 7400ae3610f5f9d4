"""Example 3.2 (Section 3.2): the squared hinge, and its exact guarantee."""

from verifier import Claim, Distribution, Dual, ErrorGuarantee, Statement, Witness

from .proposition_2 import NO_BIAS_SATURATED
from .samples import HEIGHT, HINGE_WITNESSES, INNER, SATURATED
from .setting import ALL_NU_AND_B, B, nu


class WorstCase:
    """Where the reference's margins reach 1 - 2 b: b = B with a bias, and (B + 1)/2 without.

    The minimizer has margin -s on the noisy mass, 0 on the mass `tied`, and c on the mass `right`.
    """

    def __init__(self, b):
        denominator = 1 + nu * b * (b - 2)
        q = nu * b * (b - 1) / denominator
        self.c, self.s = 1 / (1 + q), (b - 1 - b * q) / (1 + q)
        self.error = nu * (1 + b**2 - 2 * b * nu) / denominator
        self.right = (1 - nu) * (1 - 2 * b * nu) / denominator
        self.tied = self.error - nu
        self.dual = Dual(
            a=q**2,
            kappa=1 - q**2 + (b - (b - 1) * q) ** 2,
            t=(1 - q**2) / 2,
            mu=(1 + q) ** 2 / 2,
            when=f"B > 1, 0 < {2 * b * nu} < 1",
        )

    def off_the_axis(self, x1, negative):
        """The clean positive atoms, where the minimizer's part along the axis has the value s/B."""
        return [
            ((x1, -HEIGHT * self.s / B**2), +1, self.tied - negative),
            ((x1, HEIGHT * (self.c - self.s / B) / B), +1, self.right),
        ]


biased, unbiased = WorstCase(B), WorstCase((B + 1) / 2)
negative = (B - 1) * nu * (1 + biased.s)
WITNESSES = [
    *SATURATED,
    Witness(
        Distribution(
            [((1, 0), -1, nu), ((-1, 0), -1, negative), *biased.off_the_axis(INNER, negative)]
        ),
        (B, 0, B - 1),
        when="B > 1, nu > 0",
        minimizer=(biased.s / 2, B / HEIGHT, biased.s / 2),
    ),
    HINGE_WITNESSES[-1],
]
UNBIASED_WITNESS = Witness(
    Distribution([((-1, 0), +1, nu), *unbiased.off_the_axis(1 / B, 0)]),
    (B, 0),
    when="nu > 0",
    minimizer=(unbiased.s, B / HEIGHT),
)
NO_SPREAD = Dual(a=0, kappa=2, t="1/2", mu="1/2", when="nu*max(0, B - 1) == 0")

EXACT = "EG == nu*(1 + B^2 - 2*B*nu)/(1 + B^2*nu - 2*B*nu)"

closed_form = Claim(
    "example-3.2/closed-form",
    "The exact guarantee of the squared hinge",
    [
        Statement(
            claim,
            given,
            guarantees={
                "EG": ErrorGuarantee(
                    "squared-hinge", witnesses=WITNESSES, duals=[biased.dual, NO_SPREAD]
                )
            },
        )
        for given, claim in (
            ("B > 1, 0 <= nu < 1/(2*B)", EXACT),
            ("0 <= B <= 1, 0 <= nu < 1/2", "EG == 2*nu"),
            (f"{ALL_NU_AND_B}, 2*nu*max(B, 1) >= 1", "EG == 1"),
        )
    ],
    place="Beyond Example 3.2",
    says=f"""For `B > 1` and `0 <= nu < 1/(2*B)`, the squared hinge has `{EXACT}`. For
    `0 <= B <= 1` and `0 <= nu < 1/2` it has `EG == 2*nu`. Elsewhere `EG == 1`.""",
)

no_bias = Claim(
    "example-3.2/no-bias",
    "The same without a bias",
    Statement(
        "EG == nu*(4 + (B + 1)^2 - 4*(B + 1)*nu)/(4 + nu*(B + 1)*(B - 3))",
        "B > 1, 0 <= nu <= 1/(B + 1)",
        guarantees={
            "EG": ErrorGuarantee(
                "squared-hinge",
                bias=False,
                witnesses=[NO_BIAS_SATURATED, UNBIASED_WITNESS],
                duals=[unbiased.dual, NO_SPREAD],
            )
        },
    ),
    place="Beyond Example 3.2",
    says="""Without a bias, for `B > 1` and `0 <= nu <= 1/(B + 1)`, the first formula holds with
    `(B + 1)/2` in place of `B`.""",
)

example = Claim(
    "example-3.2",
    "The lower bound for the squared hinge",
    Statement(
        "EG >= min(nu*(B - 1)^2/128, 1/8)",
        ALL_NU_AND_B,
        guarantees={"EG": ErrorGuarantee("squared-hinge", witnesses=WITNESSES)},
    ),
    place="Example 3.2 (Section 3.2)",
    says="""For `0 <= nu <= 1` and `B >= 0`, the squared hinge has
    `EG >= min(nu*(B - 1)^2/128, 1/8)`.""",
    remark="""The paper derives this from equation (4), which is false. These witnesses
    give it instead. For large `B` and small `nu`, the truth is about 128 times the bound.""",
)
