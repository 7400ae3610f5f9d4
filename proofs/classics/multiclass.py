"""Three classes with the probabilities p, q and 1 - p - q, and the scores a, b and c."""

from verifier import Claim, Program, Statement

PLACE = "Liu 2007"
IN_ORDER = "0 < 1 - p - q < q < p"
EXAMPLE = {"p": "0.4", "q": "0.35"}


def risk(loss):
    """In `loss`, {0} is the true class's score, and {1} and {2} are the others."""
    first, second, third = (loss.format(*order) for order in ("abc", "bac", "cab"))
    objective = f"p*({first}) + q*({second}) + (1 - p - q)*({third})"
    return Program("a b c", minimize=objective, subject_to="a + b + c == 0")


CRAMMER_SINGER = risk("max(0, 1 - {0} + {1}, 1 - {0} + {2})")
WESTON_WATKINS = risk("max(0, 1 - {0} + {1}) + max(0, 1 - {0} + {2})")
LEE_LIN_WAHBA = risk("max(0, 1 + {1}) + max(0, 1 + {2})")

crammer_singer = Claim(
    "multiclass-crammer-singer",
    "Crammer and Singer's loss ties all classes",
    Statement("optimum == 1, a == b, b == c", f"{IN_ORDER} < 1/2", problem=CRAMMER_SINGER),
    place=PLACE,
    says=f"For `{IN_ORDER} < 1/2`, the three scores of its minimizer are equal.",
)

weston_watkins = Claim(
    "multiclass-weston-watkins",
    "Weston and Watkins's loss ties two",
    [
        Statement("a == b", f"{IN_ORDER} < 1/2, q > 1/3", problem=WESTON_WATKINS),
        Statement("optimum == 7/4", problem=WESTON_WATKINS.at(**EXAMPLE)),
    ],
    place=PLACE,
    says=f"""For `{IN_ORDER} < 1/2` and `q > 1/3`, the two likeliest classes get the same score.
    At `p == 0.4` and `q == 0.35` the least risk is `7/4`.""",
)

lee_lin_wahba = Claim(
    "multiclass-lee-lin-wahba",
    "Lee, Lin and Wahba's loss is consistent",
    Statement("a > b, a > c, optimum == 3*(1 - p)", IN_ORDER, problem=LEE_LIN_WAHBA),
    place="Lee, Lin and Wahba 2004",
    says=f"""For `{IN_ORDER}`, the likeliest class gets the highest score, and the least risk is
    `3*(1 - p)`.""",
)
