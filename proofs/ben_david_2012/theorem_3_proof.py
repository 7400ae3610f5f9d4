"""The printed proof of Theorem 3 (Section 6), step by step.

The formulas written out here are the paper's. They are only compared with what is derived.
"""

from verifier import Claim, Comparison, Statement

from . import theorem_3_derivation as derived
from .points import case_2_turns, constant_ties, theorem_3_range
from .setting import EVERY_GAMMA, HYPOTHESES, M
from .theorem_3_derivation import c, s

PRINTED = {
    "constant": "2*beta",
    "risk 1": "nu*(1 + s*(1 - c)/M) + beta*(1 - s*(M - c)/M)",
    "slope 1": "M/(M + c)",
    "angle 1": "(nu*(1 + M) + 2*c*beta)/(M + c)",
    "cost 1": "nu*(1 + M)/(2*M) + beta",
    "outside": "(1 - beta - nu)*2*c/(c - M)",
    "cost outside": "2*(1 - beta - nu)*(1 + M)/(1 - M)",
    "risk 2": "beta*(1 - s*d/M) + (1 - beta - nu)*(1 + s*(d + 2*M)/M)",
    "slope 2": "M/(1 - d - M)",
    "angle 2": "((1 - nu)*(1 + M) - 2*beta*(d + M))/(1 - d - M)",
    "cost 2": "((1 - nu)*(1 + M) - 2*beta*M)/(1 - M)",
    "largest": "min(nu*(B + 1)/2, 1 - 2*nu)",
}
START, CASE_1, CASE_2, END = (
    f"{part} (Section 6)" for part in ("The start", "Case 1", "Case 2", "Remaining cases")
)

constant = Claim(
    "theorem-3/step/constant",
    "The cost of the constant",
    Statement(
        f"optimum == {derived.constant_cost} == {PRINTED['constant']}, worst_error == beta",
        HYPOTHESES,
        problem=derived.risk_of(0, M),
    ),
    place=START,
    says=f"""The constant predictor `M` errs on `beta`. Sympy gives it the cost
    `{derived.constant_cost!s}`, as printed.""",
)

constant_margin = Claim(
    "theorem-3/step/margin-loss",
    "Its margin loss",
    Statement("M/M >= 1, -M/M < 1", HYPOTHESES),
    place=START,
    says="""The proof measures margins in units of `M`. The constant's margin is then below 1 only
    on the points at `-M`, so its margin loss is `beta`.""",
)

risk_1 = Claim(
    "theorem-3/step/risk-1",
    "The risk in Case 1",
    Statement(
        f"optimum == {derived.risk_1} == {PRINTED['risk 1']}",
        derived.RANGE_1,
        problem=derived.risk_of(*derived.RISING),
    ),
    place=CASE_1,
    says="""Write `s` for the sine of the angle `theta`. Let `s*(x + c)` cross zero at `-c`, with
    `0 <= c <= M` and `s <= 1`, and keep the points at `M` outside the margin. Its risk is the
    printed one, once a parenthesis is mended.""",
    derivation=[("Its risk", derived.risk_1)],
    printed=[("", PRINTED["risk 1"])],
)

risk_1_as_printed = Claim(
    "theorem-3/step/risk-1-printed",
    "The parenthesis in the risk of Case 1",
    Statement(
        f"{derived.risk_1} == nu*(1 + s*(1 - c)/M + beta*(1 - s*(M - c)/M))", derived.RANGE_1
    ),
    expected="refuted",
    place=CASE_1,
    weight="misprint",
    says="""Under the hypotheses of Case 1, the risk is
    `nu*(1 + s*(1 - c)/M + beta*(1 - s*(M - c)/M))`.""",
    instead="""In the risk, a parenthesis closes too late, and the sine of `t + c` stands for that
    of `theta`. The next line uses the right formula.""",
)

angle_1 = Claim(
    "theorem-3/step/angle-1",
    "The best angle in Case 1",
    Statement(
        f"{derived.angle_1.derivative} > 0, {derived.angle_1.at} == {PRINTED['slope 1']}, "
        f"{derived.angle_1.value} == {PRINTED['angle 1']}",
        derived.CROSSING_1,
    ),
    place=CASE_1,
    says="For `0 <= c <= M` that risk rises with `s`, so the least slope allowed is the best.",
    derivation=[
        ("The derivative in `s`, which is positive", derived.angle_1.derivative),
        ("The best `s`", derived.angle_1.at),
        ("The risk there", derived.angle_1.value),
    ],
    printed=[("", PRINTED["angle 1"])],
)


def case(number, problem, cost, minimizer, crossing, sign, threshold, **texts):
    """The least cost of a case: as derived, as printed, and as a constrained program."""
    w, w0 = minimizer
    printed = PRINTED[f"cost {number}"]
    variable = "c" if number == 1 else "d"
    return Claim(
        f"theorem-3/case-{number}",
        f"The least cost in Case {number}",
        [
            Statement(f"{cost.derivative} {sign} 0", crossing),
            Statement(
                f"optimum == {cost.value} == {printed} > 2*beta, w == {w}, w0 == {w0}",
                EVERY_GAMMA,
                problem=problem,
            ),
        ],
        place=f"Case {number} (Section 6)",
        derivation=[
            (
                f"The derivative in `{variable}`, which is "
                + ("positive" if cost.increasing else "negative"),
                cost.derivative,
            ),
            (f"The best `{variable}`", cost.at),
            ("The cost", cost.value),
        ],
        printed=[("", printed)],
        comparisons=[
            Comparison(
                problem,
                title=f"Theorem 3, Case {number}",
                optimum=cost.value,
                minimizer=minimizer,
                given=EVERY_GAMMA,
                **theorem_3_range(threshold),
            )
        ],
        **texts,
    )


case_1 = case(
    1,
    derived.CASE_1,
    derived.cost_1,
    derived.minimizer_1,
    derived.CROSSING_1,
    "<",
    constant_ties,
    says="""Take the predictors that cross zero between `-M` and 0, rising, and keep the points at
    `M` outside the margin. For every `gamma > 0` their least cost is as printed, and exceeds
    `2*beta`.""",
    remark="""For predictors that err on less than `beta` this is an infimum. At `c == M` the
    points at `-M` have margin 0, and count as errors.""",
)

right_crossings = Claim(
    "theorem-3/step/right-crossings",
    "Crossings to the right of 0",
    Statement(
        f"optimum >= {derived.cost_1.value}",
        EVERY_GAMMA,
        problem=derived.GLOBAL.subject_to("w0 <= 0, w*M + w0 >= 0"),
    ),
    place=CASE_1,
    says="""For every `gamma > 0`, a rising predictor that crosses zero between 0 and `M` costs at
    least as much as the best of Case 1.""",
)

predictor_2 = Claim(
    "theorem-3/step/predictor-2",
    "The sign of the bias in Case 2",
    Statement("-s*(-c) + s*c == 0", "0 < s <= 1, 0 < c < 1"),
    expected="refuted",
    place=CASE_2,
    weight="misprint",
    says="For `0 < s <= 1` and `0 < c < 1`, the predictor `-s*x + s*c` vanishes at `-c`.",
    instead="The bias should be `-s*c`, as the later formulas assume. It is printed as `s*c`.",
)

outside = Claim(
    "theorem-3/step/outside",
    "Case 2, with every point outside the margin",
    [
        Statement(
            f"optimum == {derived.risk_outside} >= {PRINTED['outside']}",
            derived.RANGE_OUTSIDE,
            problem=derived.risk_of(-s, -s * c),
        ),
        Statement(
            f"{derived.angle_outside.value} >= {derived.cost_outside.value}, "
            f"{derived.cost_outside.value} == {PRINTED['cost outside']}",
            derived.CROSSING_OUTSIDE,
        ),
    ],
    place=CASE_2,
    says="""Let `-s*(x + c)` cross zero at `-c`, with `M < c <= (1 + M)/2`, and keep the points at
    `-M` outside the margin. Its risk is least at the least slope and the largest `c`.""",
    derivation=[
        ("Its risk", derived.risk_outside),
        (f"At the least slope, `s == {derived.angle_outside.at!s}`", derived.angle_outside.value),
        ("At the largest `c`", derived.cost_outside.value),
    ],
    printed=[("", PRINTED["cost outside"])],
)

exceeds = Claim(
    "theorem-3/step/exceeds",
    "That cost against the constant's",
    Statement(f"beta < 1/2, {derived.cost_outside.value} > 2*beta", HYPOTHESES),
    place=CASE_2,
    says="It exceeds `2*beta`. This uses `beta < 1/2`, which the proof's hypotheses give.",
)

angle_2 = Claim(
    "theorem-3/step/angle-2",
    "Case 2, with the points at `-M` inside the margin",
    [
        Statement(
            f"optimum == {derived.risk_2} == {PRINTED['risk 2']}",
            derived.RANGE_2,
            problem=derived.risk_of(*derived.FALLING),
        ),
        Statement(
            f"{derived.angle_2.derivative} > 0, {derived.angle_2.at} == {PRINTED['slope 2']}, "
            f"{derived.angle_2.value} == {PRINTED['angle 2']}",
            derived.CROSSING_2,
        ),
    ],
    place=CASE_2,
    says="""Write `d == c - M` for the paper's c', with `0 <= d < (1 - M)/2`, and keep the points at
    -1 outside the margin. The risk again rises with `s`.""",
    derivation=[
        ("The risk", derived.risk_2),
        ("The derivative in `s`, which is positive", derived.angle_2.derivative),
        ("The best `s`", derived.angle_2.at),
        ("The risk there", derived.angle_2.value),
    ],
    printed=[("", PRINTED["angle 2"])],
)

case_2 = case(
    2,
    derived.CASE_2,
    derived.cost_2,
    derived.minimizer_2,
    derived.CROSSING_2,
    ">",
    case_2_turns,
    says="""Take the predictors that cross zero between `-(1 + M)/2` and `-M`, falling, and keep the
    points at -1 outside the margin. For every `gamma > 0` their least cost is as printed, and
    exceeds `2*beta`.""",
    remark="""The paper leaves the condition on the points at -1 tacit. Without it, predictors near
    0 cost less than this formula, though still more than `2*beta`.""",
)

exhaustive = Claim(
    "theorem-3/end/exhaustive",
    "The sub-cases that are skipped",
    Statement("optimum > 2*beta", EVERY_GAMMA, problem=derived.GLOBAL.subject_to("w*M - w0 >= 0")),
    place=END,
    says="""The printed cases skip, or do not argue, slopes above 1, the points at `M` (Case 1) or
    at -1 (Case 2) inside the margin, and crossings left of `-(1 + M)/2`. That is harmless. To err
    on less than `beta`, a predictor must get the points at `-M` right, and for every `gamma > 0`
    each one that does costs more than `2*beta`.""",
)

largest = Claim(
    "theorem-3/end/largest-beta",
    "The largest `beta`",
    Statement(
        f"nu < {PRINTED['largest']}",
        "nu > 0, B > 1, nu*(B + 1) < 1",
        counterexample={"B": "3/2", "nu": "7/20"},
    ),
    expected="refuted",
    place=END,
    weight="convention",
    says=f"""For `nu > 0` and `B > 1` with `nu*(B + 1) < 1`, there is a `beta` to take, with
    `nu < beta < {PRINTED["largest"]}`.""",
    instead="""That range is empty for `nu >= 1/3`. The bound is then at most `nu`, so the proof
    may tacitly leave that edge out.""",
)

supremum = Claim(
    "theorem-3/end/supremum",
    "Elsewhere the bound is a supremum",
    Statement(
        "t < beta, nu < beta < nu*(B + 1)/2, 1 - beta > 2*nu",
        f"B > 1, 0 < nu < 1/3, t < {PRINTED['largest']}, "
        f"beta == (max(t, nu) + {PRINTED['largest']})/2",
    ),
    place=END,
    says="For `B > 1` and `0 < nu < 1/3`, some admissible `beta` exceeds each `t` below the bound.",
)
