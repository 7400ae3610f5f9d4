"""Equation (7) (Section 5): its second inequality."""

from verifier import Claim, Distribution, Problem, Statement, parameters

from . import in_coq
from .equation_6 import CLEAN_IS_FREE, NOISY_IS_BOUNDED

(eps,) = parameters("eps")
CLOSE_PAIR = Distribution([(eps, +1, "1/2"), (-eps, -1, "1/2")])

equation = Claim(
    "equation-7",
    "The least hinge risk in a ball",
    Statement(
        "optimum <= (B + 1)*nu",
        "0 < eps <= 1, B >= 1, nu == 0",
        problem=Problem(CLOSE_PAIR, "hinge", bias=False).subject_to("-B <= w <= B"),
        counterexample={"eps": "1/100", "B": 5, "nu": 0},
    ),
    expected="refuted",
    place="Equation (7) (Section 5)",
    weight="misprint",
    says="""Let `nu` be the least 0-1 error among predictors without a bias and of norm at most `B`,
    with `B >= 1`. Then their least hinge risk is at most `(B + 1)*nu`. The formal statement is the
    special case of the points `eps` and `-eps`, with `0 < eps <= 1`, which have `nu == 0`.""",
    instead="""The letter `nu` is defined there as the least 0-1 error. It must be the least margin
    error, as elsewhere in the paper.""",
)

repair = Claim(
    "equation-7/repair",
    "The repair",
    [CLEAN_IS_FREE, NOISY_IS_BOUNDED],
    place="In place of equation (7)",
    says="""If a predictor without a bias has norm at most `B` and margin error `nu`, its hinge risk
    on the unit ball is at most `(B + 1)*nu`.""",
    argument="""Its margins `u` lie between `-B` and `B`, and are at least 1 outside a mass `nu`.
    Apply (1) and (2).""",
    coq=in_coq.RISK_IN_THE_BALL,
)
