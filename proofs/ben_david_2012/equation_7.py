"""Equation (7) (Section 5): its second inequality."""

from verifier import Claim, Distribution, Problem, Statement, parameters

from .equation_6 import CLEAN_IS_FREE

(eps,) = parameters("eps")
CLOSE_PAIR = Distribution([(eps, +1, "1/2"), (-eps, -1, "1/2")])

equation = Claim(
    "equation-7",
    "The least hinge risk in the ball is at most `(B + 1)*nu`",
    Statement(
        "optimum <= (B + 1)*nu",
        "0 < eps <= 1, B >= 1, nu == 0",
        problem=Problem(CLOSE_PAIR, "hinge", bias=False).subject_to("-B <= w <= B"),
        counterexample={"eps": "1/100", "B": 5, "nu": 0},
    ),
    expected="refuted",
    fault="likely misprint, in the definition of the error",
    says="""Let `nu` be the least 0-1 error among predictors of norm at most `B`. Then their least
    hinge risk is at most `(B + 1)*nu`. The formal statement is the special case of two points
    that every positive slope separates, so that `nu == 0`.""",
    remark="""A small 0-1 error says nothing about margins. Elsewhere in the paper, `nu` is the
    margin error.""",
)

repair = Claim(
    "equation-7/repair",
    "It holds with the margin error for `nu`, and `2*B` for `B + 1`",
    [CLEAN_IS_FREE, Statement("max(0, 1 - u) <= 2*B", "B >= 1, u >= 1 - 2*B")],
    assumes=["reduction"],
    argument="""Let `B >= 1`. The first step of the reduction gives a predictor of norm at most `B`
    whose margins `u` are at least 1 outside a mass `nu`, and at least `1 - 2*B` everywhere. By (1)
    and (2), its hinge risk is at most `2*B*nu`.""",
)
