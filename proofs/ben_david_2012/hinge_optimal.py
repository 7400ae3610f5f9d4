"""The paper's main message (after Theorem 4): no convex loss beats the hinge."""

from verifier import (
    AtomsFigure,
    Claim,
    ErrorGuarantee,
    GuaranteeFigure,
    Problem,
    Statement,
    guarantee,
)

from .samples import HALF_BALANCED, HINGE_DUALS, NEARLY_BALANCED
from .setting import ALL_NU_AND_B, BOUNDED_BELOW, NAMED_LOSSES

hinge = ErrorGuarantee("hinge", duals=HINGE_DUALS)

worst = guarantee("squared-hinge", "1/100", 5)
minimizer = Problem(worst.witness, "squared-hinge").solve(route="direct").minimizer

within_two = Claim(
    "hinge-optimal",
    "The hinge loss is optimal up to a factor of 2",
    Statement(
        "H <= 2*EG",
        ALL_NU_AND_B,
        every=BOUNDED_BELOW,
        guarantees={"H": hinge, "EG": ErrorGuarantee("phi(z)", witnesses=HALF_BALANCED)},
    ),
    says="The guarantee of the hinge loss is at most twice that of any other convex loss.",
    figures=[
        GuaranteeFigure(
            """The certified guarantees at `nu == 1/1000`, with the paper's bounds in grey.
            Proposition 2 is meant as an upper bound for the hinge loss, and the others as lower
            bounds. The table gives the same guarantees.""",
            NAMED_LOSSES,
            "1/1000",
            [2, 3, 5, 7, 10, 14, 20, 30, 50],
            {
                "Proposition 2": "(B + 1)*nu",
                "Theorem 4": "min(nu*(B + 1)/2, 1/2)",
                "Example 3.2 (squared hinge)": "min(nu*(B - 1)^2/128, 1/8)",
                "Example 3.3 (exponential)": "min(nu*(exp(B) - 1)/(2*(exp(2) - 1)), 1/8)",
                "Example 3.4 (logistic)": "min(nu*(log(1 + exp((B - 5)/4)) - 0.32)/2, 1/8)",
            },
        ),
        AtomsFigure(
            f"""A worst-case sample for the squared hinge at `nu == 1/100` and `B == 5`. Arrows
            point to the positive side. The minimizer errs on `{worst.lower}` of the mass.""",
            worst.witness,
            {
                "reference": (*worst.reference.w, worst.reference.w0),
                "minimizer": [x.exact for x in (*minimizer.w, minimizer.w0)],
            },
        ),
    ],
)

exactly = Claim(
    "hinge-optimal/exactly",
    "It is optimal outright",
    Statement(
        "(1 - eps)*H <= EG",
        f"{ALL_NU_AND_B}, 0 < eps < 1",
        every=BOUNDED_BELOW,
        guarantees={"H": hinge, "EG": ErrorGuarantee("phi(z)", witnesses=NEARLY_BALANCED)},
    ),
    remark="Neither guarantee depends on `eps`, so `H <= EG`.",
)
