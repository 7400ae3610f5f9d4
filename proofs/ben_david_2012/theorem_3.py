"""Theorem 3 (Section 3.1), over its whole range and on the paper's own three points."""

from fractions import Fraction

from verifier import (
    AtomsFigure,
    Claim,
    CurvesFigure,
    Distribution,
    ErrorGuarantee,
    Problem,
    Statement,
    Witness,
)

from .setting import GAMMA_HINGE, HYPOTHESES, NAMED_LOSSES, THREE_POINTS, B, M, gamma, nu

BOUND = "min(nu*(B + 1)/2, 1 - 2*nu)"
largest = nu * (B + 1) / 2
at_the_threshold = Witness(
    Distribution([(-1, +1, nu), (-1 / B, -1, largest), (1 / B, +1, 1 - largest - nu)]),
    (B, 0),
    when="B > 1",
    minimizer=(0, gamma),
)
one_point = Witness(
    Distribution([(0, -1, nu), (0, +1, 1 - nu)]),
    (0, 1),
    when="B <= 1, nu <= 1/2",
    minimizer=(0, gamma),
)

theorem = Claim(
    "theorem-3",
    f"Every scaled hinge has `EG >= {BOUND}`",
    Statement(
        f"EG >= {BOUND}",
        "gamma > 0, nu >= 0, B >= 0, nu*(B + 1) < 1",
        guarantees={"EG": ErrorGuarantee(GAMMA_HINGE, witnesses=[at_the_threshold, one_point])},
    ),
    says=f"""Scale the hinge loss by any `gamma > 0`. If `nu*(B + 1) < 1`, its guarantee is at least
    `{BOUND}`.""",
    remark="""For `B > 1` the witness is the paper's distribution, with `beta` at the supremum of
    its range. The constant predictor still ties for the minimum there, so no limit is needed. For
    `B <= 1` the paper's range of `beta` is empty. The bound is then at most `nu`, which one point
    with both labels gives.""",
)

example = {"nu": Fraction(1, 10), "M": Fraction(1, 3)}
minimizer = Claim(
    "theorem-3/minimizer",
    "On the three points, the constant is the only minimizer",
    Statement(
        "optimum == 2*beta, w == 0, w0 == gamma, best_error == beta, worst_error == beta",
        "gamma > 0, 0 < M < 1, 0 < nu < M/(1 + M), 0 < beta < nu*(1 + M)/(2*M)",
        problem=Problem(THREE_POINTS, GAMMA_HINGE),
    ),
    says="Of all predictors, the constant has the least risk, `2*beta`, and it errs on `beta`.",
    remark="""One dual covers every competing predictor, those that the printed cases leave out
    included. It gives the three atoms the weighted pulls `2*M*beta/(1 + M)`, `beta` and
    `beta*(1 - M)/(1 + M)`, each divided by `gamma`. The paper's conditions `nu < beta` and
    `1 - beta > 2*nu` are not needed.""",
    figures=[
        AtomsFigure(
            """The three points at `nu == 1/10`, `beta == 3/20` and `M == 1/3`, with their masses.
            Each line is the graph of a competing predictor, for `gamma == 1`.""",
            THREE_POINTS.at(beta="3/20", **example),
            {
                "constant (optimal)": (0, 1),
                "best of Case 1": ("3/2", "1/2"),
                "best of Case 2": ("-3/2", "-1/2"),
                "reference": (3, 0),
            },
        ),
        CurvesFigure(
            """The costs at `nu == 1/10` and `M == 1/3`. Those of the constant, Case 1 and the
            reference cross at the threshold `beta == 1/5`. Case 2 costs more than 1 throughout.""",
            "beta",
            ("1/10", "3/10"),
            {
                "constant": "2*beta",
                "Case 1": "1/5 + beta",
                "reference": "2/5",
                "certified optimum": Problem(THREE_POINTS, "hinge").at(**example),
            },
        ),
    ],
)

admissible = Claim(
    "theorem-3/margin-error",
    "The three points have margin error at most `nu`",
    Statement(
        "EG >= beta",
        f"gamma > 0, {HYPOTHESES}",
        guarantees={
            "EG": ErrorGuarantee(
                GAMMA_HINGE,
                nu,
                1 / M,
                witnesses=[Witness(THREE_POINTS, (1 / M, 0), minimizer=(0, gamma))],
            )
        },
    ),
    says="""The predictor `x/M` has norm `B` and margin 1 on all but the mass `nu`. So the
    distribution is admissible, and the guarantee is at least `beta`.""",
)

named = Claim(
    "theorem-3/named-losses",
    "The three points, solved for each loss that the paper names",
    [
        Statement(
            "best_error >= beta",
            problem=Problem(THREE_POINTS, loss).at(nu="1/100", beta="1/40", M="1/5"),
        )
        for loss in NAMED_LOSSES
    ],
)
