"""Label noise: what it does to convex potentials, and to the unhinged loss."""

from verifier import Claim, Distribution, Problem, Statement

BY_SYMMETRY = Distribution([((11, 10), +1, "1/4"), ((11, -10), +1, "1/4"), ((-1, 2), +1, "1/2")])
THREE_POINTS = Distribution(
    [((1, 0), +1, "1/4"), (("g", "-g"), +1, "1/2"), (("g", "5*g"), +1, "1/4")]
)
ON_A_CIRCLE = Distribution(
    [((1, 0), +1, "1/4"), (("g", "sqrt(1 - g^2)"), +1, "1/4"), (("g", "-2*g"), +1, "1/2")]
)
LARGEST_MARGIN = "(4*sqrt(31) - 11)/125"


def with_21_features(loss, optimum):
    return Claim(
        f"noise-{loss}",
        f"The {loss} loss on 21 features",
        Statement(
            f"abs(optimum - {optimum}) < 1e-18, best_error == 1/2",
            problem=Problem(BY_SYMMETRY, loss, bias=False, noise="1/10"),
        ),
        place="Long and Servedio [@long2008]",
        says=f"""Symmetry leaves two weights. With a tenth of the labels flipped, the least {loss}
        risk is `{optimum}`, and the minimizer errs on half the mass.""",
    )


def unhinged(distribution, noise=0):
    return Problem(distribution, "unhinged", bias=False, ball=1, noise=noise)


potentials = [
    with_21_features("logistic", "0.531415211546327537"),
    with_21_features("exponential", "0.827536095724704762"),
]

robust = Claim(
    "unhinged-robust",
    "Noise does not move the unhinged minimizer",
    Statement(
        "C.w1 == N.w1, C.w2 == N.w2",
        "0 < g < 1/6, 0 <= eta < 1/2",
        problems={"C": unhinged(THREE_POINTS), "N": unhinged(THREE_POINTS, "eta")},
    ),
    place="van Rooyen, Menon and Williamson [@rooyen2015]",
    says="""On Long and Servedio's three points, for `0 < g < 1/6` and in the unit ball, flipping
    labels at any rate `eta < 1/2` leaves the minimizer of `1 - z` where it is.""",
)

inaccurate = Claim(
    "unhinged-inaccurate",
    "The unhinged minimizer can err on half the mass",
    Statement(
        f"(g <= {LARGEST_MARGIN}, best_error == 1/2) or (g > {LARGEST_MARGIN}, worst_error == 0)",
        "0 < g < 1/4",
        problem=unhinged(ON_A_CIRCLE),
    ),
    place="Long and Servedio [@long2022]",
    says=f"""On three points that are separable with a margin `0 < g < 1/4`, it errs on half the
    mass just when `g <= {LARGEST_MARGIN}`.""",
)
