"""The printed proof of Theorem 3 (Section 6), step by step.

The formulas written out here are the paper's. They are only compared with what is derived.
"""

from verifier import Claim, Statement

from . import theorem_3_derivation as derived
from .setting import HYPOTHESES, M
from .theorem_3_derivation import c, d, s

EVERY_GAMMA = f"gamma > 0, {HYPOTHESES}"
LARGEST = "min(nu*(B + 1)/2, 1 - 2*nu)"

constant = Claim(
    "theorem-3/step/constant",
    "The constant predictor costs `2*beta` and errs on `beta`",
    Statement(
        f"optimum == {derived.constant_cost} == 2*beta, worst_error == beta",
        HYPOTHESES,
        problem=derived.risk_of(0, M),
    ),
    derivation=[("The risk of the constant `M`", derived.constant_cost)],
)

constant_margin = Claim(
    "theorem-3/step/margin-loss",
    "The constant's margin loss is `beta`",
    Statement("M >= 1", HYPOTHESES),
    expected="refuted",
    fault="likely misprint",
    says="""The constant `M` has margin loss `beta`. That needs its margin `M` on the positive
    points to be at least 1.""",
    remark="The 0-1 error is meant, and it is `beta`.",
)

risk_1 = Claim(
    "theorem-3/step/risk-1",
    "The risk in Case 1",
    Statement(
        f"optimum == {derived.risk_1} == nu*(1 + s*(1 - c)/M) + beta*(1 - s*(M - c)/M)",
        derived.RANGE_1,
        problem=derived.risk_of(s, s * c),
    ),
    says="""Write `s` for the sine of the angle `theta`. The predictor `s*(x + c)` crosses zero at
    `-c`, and keeps the points at `M` outside the margin.""",
    derivation=[("Its risk", derived.risk_1)],
)

risk_1_as_printed = Claim(
    "theorem-3/step/risk-1-printed",
    "The risk in Case 1, with its parenthesis as printed",
    Statement(
        f"{derived.risk_1} == nu*(1 + s*(1 - c)/M + beta*(1 - s*(M - c)/M))", derived.RANGE_1
    ),
    expected="refuted",
    fault="likely misprint",
    remark="""A parenthesis closes too late. The formula also has the sine of `t + c` where that
    of `theta` is meant. The next line of the paper uses the right formula.""",
)

angle_1 = Claim(
    "theorem-3/step/angle-1",
    "In Case 1 the smallest angle is best",
    Statement(
        f"{derived.angle_1.derivative} > 0, {derived.angle_1.at} == M/(M + c), "
        f"{derived.angle_1.value} == (nu*(1 + M) + 2*c*beta)/(M + c)",
        derived.CROSSING_1,
    ),
    derivation=[
        ("The derivative in `s`", derived.angle_1.derivative),
        ("So the best `s` is", derived.angle_1.at),
        ("The risk there", derived.angle_1.value),
    ],
)

right_crossings = Claim(
    "theorem-3/step/right-crossings",
    "Crossings between 0 and `M` are no better",
    Statement(
        f"optimum >= {derived.cost_1.value}",
        EVERY_GAMMA,
        problem=derived.GLOBAL.subject_to("w0 <= 0, w*M + w0 >= 0"),
    ),
)

predictor_2 = Claim(
    "theorem-3/step/predictor-2",
    "The predictor of Case 2 crosses zero at `-c`",
    Statement("-s*(-c) + s*c == 0", "0 < s <= 1, 0 < c < 1"),
    expected="refuted",
    fault="likely misprint",
    says="The predictor with slope `-s` and bias `s*c` vanishes at `-c`.",
    remark="It vanishes at `c`. The bias should be `-s*c`, as the paper's later formulas assume.",
)

outside = Claim(
    "theorem-3/step/outside",
    "Case 2 with every point outside the margin",
    [
        Statement(
            f"optimum == {derived.risk_outside} >= (1 - beta - nu)*2*c/(c - M)",
            derived.RANGE_OUTSIDE,
            problem=derived.risk_of(-s, -s * c),
        ),
        Statement(
            f"{derived.angle_outside.value} >= {derived.cost_outside.value}, "
            f"{derived.cost_outside.value} == 2*(1 - beta - nu)*(1 + M)/(1 - M)",
            derived.CROSSING_OUTSIDE,
        ),
    ],
    derivation=[
        ("The risk of `-s*(x + c)`", derived.risk_outside),
        ("At the least `s`", derived.angle_outside.value),
        ("Its derivative in `c`", derived.cost_outside.derivative),
        ("At the largest `c`", derived.cost_outside.value),
    ],
)

exceeds_as_printed = Claim(
    "theorem-3/step/exceeds-printed",
    "That cost exceeds `2*beta` if `nu < M/(1 + M)`",
    Statement(
        f"{derived.cost_outside.value} > 2*beta",
        "0 < M < 1, 0 < nu < M/(1 + M), 0 < beta < 1 - nu",
        counterexample={"M": "1/2", "nu": "1/4", "beta": "5/8"},
    ),
    expected="refuted",
    fault="a harmless gap",
    remark="It also needs `beta <= 1/2`, which the proof's other hypotheses give.",
)

exceeds = Claim(
    "theorem-3/step/exceeds",
    "It does if also `beta <= 1/2`, as the hypotheses imply",
    [
        Statement(
            f"{derived.cost_outside.value} > 2*beta", "0 < M < 1, 0 < nu < M/(1 + M), beta <= 1/2"
        ),
        Statement("beta < 1/2", HYPOTHESES),
    ],
)

angle_2 = Claim(
    "theorem-3/step/angle-2",
    "Case 2 with the points at `-M` inside the margin",
    [
        Statement(
            f"optimum == {derived.risk_2}, "
            "optimum == beta*(1 - s*d/M) + (1 - beta - nu)*(1 + s*(d + 2*M)/M)",
            derived.RANGE_2,
            problem=derived.risk_of(-s, -s * (d + M)),
        ),
        Statement(
            f"{derived.angle_2.derivative} > 0, "
            f"{derived.angle_2.value} == ((1 - nu)*(1 + M) - 2*beta*(d + M))/(1 - d - M)",
            derived.CROSSING_2,
        ),
    ],
    says="Here `d == c - M` is the paper's c'.",
    derivation=[
        ("The risk", derived.risk_2),
        ("The derivative in `s`", derived.angle_2.derivative),
        ("So the best `s` is", derived.angle_2.at),
        ("The risk there", derived.angle_2.value),
    ],
)

case_1 = Claim(
    "theorem-3/case-1",
    "Case 1 costs `nu*(1 + M)/(2*M) + beta` at best",
    [
        Statement(f"{derived.cost_1.derivative} < 0", derived.CROSSING_1),
        Statement(
            f"optimum == {derived.cost_1.value} == nu*(1 + M)/(2*M) + beta > 2*beta, "
            "worst_error == nu + beta",
            EVERY_GAMMA,
            problem=derived.CASE_1,
        ),
    ],
    says="""Among predictors that cross zero between `-M` and 0, the risk is least at `c == M`,
    and even there it exceeds the constant's.""",
    derivation=[
        ("The risk at the best angle", derived.angle_1.value),
        ("Its derivative in `c`", derived.cost_1.derivative),
        ("So the best `c` is", derived.cost_1.at),
        ("The cost", derived.cost_1.value),
    ],
    remark="""For predictors that err on less than `beta` this is an infimum. At `c == M` the
    points at `-M` have margin 0, and count as errors.""",
)

case_2 = Claim(
    "theorem-3/case-2",
    "Case 2 costs more than `2*beta`",
    [
        Statement(f"{derived.cost_2.derivative} > 0", derived.CROSSING_2),
        Statement(
            f"optimum == {derived.cost_2.value} == ((1 - nu)*(1 + M) - 2*beta*M)/(1 - M) > 2*beta",
            EVERY_GAMMA,
            problem=derived.CASE_2,
        ),
    ],
    says="""Among falling predictors that cross zero between `-(1 + M)/2` and `-M`, the risk is
    least at `d == 0`, and even there it exceeds the constant's.""",
    derivation=[
        ("The risk at the best angle", derived.angle_2.value),
        ("Its derivative in `d`", derived.cost_2.derivative),
        ("So the best `d` is", derived.cost_2.at),
        ("The cost", derived.cost_2.value),
    ],
)

exhaustive = Claim(
    "theorem-3/end/exhaustive",
    "The printed cases cover every competing predictor",
    Statement("s*(M + c) >= M", "0 < M < 1, 0 <= c < M, 0 < s <= 1"),
    expected="refuted",
    fault="a harmless gap",
    says="""Each predictor that errs on less than `beta` is in one of the cases. In particular one
    that rises through `-c` has the points at `M` outside its margin.""",
    remark="""Also left out or not argued: slopes above 1, the points at -1 inside the margin in
    Case 2, and crossings to the left of `-(1 + M)/2`. The claim theorem-3/minimizer covers them
    all.""",
)

largest = Claim(
    "theorem-3/end/largest-beta",
    "There is an admissible `beta` to take",
    Statement(f"nu < {LARGEST}", "nu > 0, B > 0, nu*(B + 1) < 1"),
    expected="refuted",
    fault="a harmless gap",
    says=f"The proof takes the largest `beta` with `nu < beta < {LARGEST}`.",
    remark="""That range is open, so its end is a supremum, and it is empty if `B <= 1` or
    `nu >= 1/3`. The claim theorem-3 covers those edges.""",
)

supremum = Claim(
    "theorem-3/end/supremum",
    "Elsewhere, admissible values of `beta` approach the bound",
    Statement(
        "t < beta, nu < beta < nu*(B + 1)/2, 1 - beta > 2*nu",
        f"B > 1, 0 < nu < 1/3, t < {LARGEST}, beta == (max(t, nu) + {LARGEST})/2",
    ),
)
