"""Three classes with the probabilities p, q and 1 - p - q, and the scores a, b and c."""

from verifier import Claim, Program, Statement

PLACE = "Liu [@liu2007]"
IN_ORDER = "0 < 1 - p - q < q < p"
EXAMPLE = {"p": "0.4", "q": "0.35"}


def risk(loss):
    """In `loss`, {0} is the true class's score, and {1} and {2} are the others."""
    first, second, third = (loss.format(*order) for order in ("abc", "bac", "cab"))
    objective = f"p*({first}) + q*({second}) + (1 - p - q)*({third})"
    return Program("a b c", minimize=objective, subject_to="a + b + c == 0")


WESTON_WATKINS = risk("max(0, 1 - {0} + {1}) + max(0, 1 - {0} + {2})")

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
