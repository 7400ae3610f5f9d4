"""Equation (6) (Section 3.3): the upper bound for any hypothesis class."""

from verifier import Claim, Distribution, Problem, Statement, parameters

from . import in_coq
from .setting import nu

(h,) = parameters("h")
HINGE_BOUNDS_ERROR = Statement("max(0, 1 - z) >= 1", "z <= 0")
CLEAN_IS_FREE = Statement("max(0, 1 - u) == 0", "u >= 1")
NOISY_IS_BOUNDED = Statement("max(0, 1 - u) <= B + 1", "B >= 0, -B <= u <= B")

# One point with both labels, and the class of the two constants h and -1/2.
ONE_POINT = Problem(Distribution([(0, +1, 1 - nu), (0, -1, nu)]), "hinge")
RANGE = "0 < nu < 1/2, h >= 1"
right, wrong = (ONE_POINT.risk(0, constant, given=RANGE) for constant in (h, "-1/2"))

equation = Claim(
    "equation-6",
    "The upper bound for any hypothesis class",
    Statement(
        "1 - nu <= (B + 1)*nu",
        f"{RANGE}, B >= 1, {wrong} < {right}",
        counterexample={"nu": "1/100", "B": 5, "h": 200},
    ),
    expected="refuted",
    place="Equation (6) (Section 3.3)",
    weight="substance",
    says="""Let a class hold a reference that varies by at most `2*B`, with `B >= 1`, and has margin
    error `nu`. Then a minimizer of the hinge risk in that class errs on at most `(B + 1)*nu`.
    The formal statement is a special case: one point, with the label -1 on a mass `nu < 1/2`, and a
    class of two constants. The reference `h >= 1` does not vary at all. Where `-1/2` has the lower
    risk, the minimizer errs on `1 - nu`.""",
    derivation=[("The risk of `h`", right), ("The risk of `-1/2`", wrong)],
    instead="""A bound on the reference's variation does not bound its values, and the supremum
    over classes is 1. The equation holds if the reference itself is bounded by `B`.""",
)

supremum = Claim(
    "equation-6/supremum",
    "The supremum over classes",
    Statement(f"{wrong} < {right.at(h=2 / nu)}, 2/nu >= 1", "0 < nu < 1/2"),
    place="In place of equation (6)",
    says="For every positive bound on the margin error, and every `B >= 0`, the supremum is 1.",
    argument="""Take `h == 2/nu` above. By (1) the minimizer errs on `1 - nu`, and `nu` may be as
    small as one likes.""",
    coq=in_coq.TWO_CONSTANTS,
)

repair = Claim(
    "equation-6/repair",
    "The repair",
    [HINGE_BOUNDS_ERROR, CLEAN_IS_FREE, NOISY_IS_BOUNDED],
    place="In place of equation (6)",
    says="""If the reference has `abs(h) <= B` everywhere and margin error at most `nu`, a minimizer
    of the hinge risk errs on at most `(B + 1)*nu`.""",
    argument="""By (1), a minimizer's error is at most its hinge risk, and that is at most the
    reference's hinge risk. By (2), only the mass with margin `u < 1`, which is at most `nu`, adds
    to that. By (3), each unit of it adds at most `B + 1`.""",
    coq=in_coq.ANY_CLASS,
)
