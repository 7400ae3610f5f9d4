"""Equation (6) (Section 3.3): the upper bound for any hypothesis class."""

from verifier import Claim, Statement

from .proposition_2 import ON_THE_SAMPLE, POINT

HINGE_BOUNDS_ERROR = Statement("max(0, 1 - z) >= 1", "z <= 0")
CLEAN_IS_FREE = Statement("max(0, 1 - u) == 0", "u >= 1")

equation = Claim(
    "equation-6",
    "Over any hypothesis class, the hinge has `EG <= (B + 1)*nu`",
    Statement(
        "EG <= (B + 1)*nu", "0 < nu <= 1, B >= 1", guarantees=ON_THE_SAMPLE, counterexample=POINT
    ),
    expected="refuted",
    fault="substance, in the constant only",
    says="""Proposition 2's bound holds for every class whose reference varies by at most `2*B`.
    The formal statement is its special case for linear predictors.""",
    remark="The sample is that of Proposition 2. A bounded variation does not bound the values.",
)

repair = Claim(
    "equation-6/repair",
    "It holds if the reference has `abs(h) <= B`",
    [
        HINGE_BOUNDS_ERROR,
        CLEAN_IS_FREE,
        Statement("max(0, 1 - u) <= B + 1", "B >= 0, -B <= u <= B"),
    ],
    argument="""By (1), a minimizer's error is at most its hinge risk, and that is at most the
    reference's hinge risk. By (2), only the mass with margin `u < 1`, which is at most `nu`, adds
    to that. By (3), each unit of it adds at most `B + 1`.""",
)
