"""Regret bounds, which carry over from one point to every distribution."""

from verifier import Claim, Regret, Statement

CONVEXITY = "Bartlett, Jordan and McAuliffe [@bartlett2006]"


def bound(id, title, regret, psi, place, given=""):
    where = f"For `{given}`, the" if given else "The"
    return Claim(
        f"regret-{id}",
        title,
        Statement(f"surrogate >= {psi}", given, regret=regret),
        place=place,
        says=f"{where} regrets have `surrogate >= {psi}`.",
    )


margin_losses = [
    bound("hinge", "The hinge loss", Regret("hinge"), "target", CONVEXITY),
    bound("squared", "The squared loss", Regret("squared"), "target^2", CONVEXITY),
    bound(
        "exponential",
        "The exponential loss",
        Regret("exponential"),
        "1 - sqrt(1 - target^2)",
        CONVEXITY,
    ),
    bound("logistic", "The logistic loss", Regret("logistic"), "target^2/2", "Zhang [@zhang2004]"),
    bound("sigmoid", "The sigmoid loss", Regret("sigmoid"), "target/2", CONVEXITY),
    bound("ramp", "The ramp loss", Regret("ramp"), "target", "Awasthi and others [@awasthi2022]"),
    bound(
        "bounded",
        "The hinge loss with scores within `B`",
        Regret("hinge", bound="B"),
        "min(B, 1)*target",
        "Awasthi and others [@awasthi2022]",
        "B > 0",
    ),
]

ABSTAINING = Regret(
    "max(0, 1 - z, 1 - (1 - d)*z/d)",
    target=[[0, 1], [1, 0], ["d", "d"]],
    link=["z >= 1/2", "z <= -1/2", "-1/2 <= z <= 1/2"],
)
abstaining = bound(
    "abstaining",
    "Abstaining at the cost `d`",
    ABSTAINING,
    "target/(2*d)",
    "Bartlett and Wegkamp [@bartlett2008]",
    "0 < d < 1/2",
)

several_classes = [
    bound(
        "softmax",
        "Softmax on three classes",
        Regret("softmax", 3),
        "target^2/2",
        "Zhang [@zhang2004b]",
    ),
    bound(
        "lee-lin-wahba",
        "Lee, Lin and Wahba's loss on three classes",
        Regret("lee-lin-wahba", 3),
        "target",
        "Lee, Lin and Wahba [@lee2004]",
    ),
]


def not_calibrated(id, title, regret, place):
    return Claim(
        f"regret-{id}",
        title,
        Statement("surrogate >= target^2/100", regret=regret),
        expected="refuted",
        weight="substance",
        place=place,
        says="The regrets have `surrogate >= target^2/100`.",
        instead="The surrogate's regret can be 0 where the target's is not.",
    )


inconsistent = [
    not_calibrated("kink", "A loss with a kink at 0", Regret("max(0, 1 - z, 1 - 2*z)"), CONVEXITY),
    not_calibrated(
        "crammer-singer", "Crammer and Singer's loss", Regret("crammer-singer", 3), "Liu [@liu2007]"
    ),
]
