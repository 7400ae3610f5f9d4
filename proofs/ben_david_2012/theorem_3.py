"""Theorem 3 (Section 3.1), over its whole range and on the paper's own three points."""

from verifier import (
    AtomsFigure,
    Claim,
    Comparison,
    CurvesFigure,
    Distribution,
    ErrorGuarantee,
    Problem,
    Statement,
    Witness,
)

from . import theorem_3_derivation as derived
from .points import EXAMPLE, constant_ties, theorem_3_range
from .setting import EVERY_GAMMA, GAMMA_HINGE, NAMED_LOSSES, THREE_POINTS, B, M, nu

BOUND = "min(nu*(B + 1)/2, 1 - 2*nu)"
(best_w,), best_w0 = derived.overall.minimizer.w, derived.overall.minimizer.w0

largest = nu * (B + 1) / 2
at_the_threshold = Witness(
    Distribution([(-1, +1, nu), (-1 / B, -1, largest), (1 / B, +1, 1 - largest - nu)]),
    (B, 0),
    when="B > 1",
    minimizer=(best_w, best_w0),
)
one_point = Witness(
    Distribution([(0, -1, nu), (0, +1, 1 - nu)]),
    (0, 1),
    when="B <= 1, nu <= 1/2",
    minimizer=(best_w, best_w0),
)

theorem = Claim(
    "theorem-3",
    "A lower bound for every scaled hinge",
    Statement(
        f"EG >= {BOUND}",
        "gamma > 0, nu >= 0, B >= 0, nu*(B + 1) < 1",
        guarantees={"EG": ErrorGuarantee(GAMMA_HINGE, witnesses=[at_the_threshold, one_point])},
    ),
    place="Theorem 3 (Section 3.1)",
    says=f"""For `gamma > 0`, `nu >= 0` and `B >= 0` with `nu*(B + 1) < 1`, the loss `{GAMMA_HINGE}`
    has `EG >= {BOUND}`. The steps below follow its proof in Section 6, and each assumes that
    proof's hypotheses: `0 < M < 1`, `0 < nu < M/(1 + M)`, `nu < beta < nu*(1 + M)/(2*M)` and
    `1 - beta > 2*nu`. Like that proof, the derivations take `gamma == M`.""",
    remark="""For `B > 1` the witness is the paper's distribution, with `beta` at the supremum of
    its range. The constant predictor still ties for the minimum there, so no limit is needed.""",
    comparisons=[Comparison(derived.GLOBAL, given=EVERY_GAMMA, **theorem_3_range(constant_ties))],
)


def at_the_example(predictor):
    return [x.at(**EXAMPLE, gamma=1) for x in predictor]


admissible = Claim(
    "theorem-3/margin-error",
    "The three points",
    Statement(
        "EG >= beta",
        EVERY_GAMMA,
        guarantees={
            "EG": ErrorGuarantee(
                GAMMA_HINGE,
                nu,
                1 / M,
                witnesses=[Witness(THREE_POINTS, (1 / M, 0), minimizer=(best_w, best_w0))],
            )
        },
    ),
    place="The distribution (Section 6)",
    says="""The reference `x/M` has norm `B`, and margin 1 on all but the mass `nu`. For every
    `gamma > 0` a minimizer errs on `beta`, so `EG >= beta`.""",
    figures=[
        AtomsFigure(
            """The three points at `nu == 1/10`, `beta == 3/20` and `M == 1/3`, with their masses.
            Each line is the graph of a competing predictor, for `gamma == 1`.""",
            THREE_POINTS.at(**EXAMPLE),
            {
                "constant (optimal)": at_the_example([best_w, best_w0]),
                "best of Case 1": at_the_example(derived.minimizer_1),
                "best of Case 2": at_the_example(derived.minimizer_2),
                "reference": at_the_example([1 / M, 0 * M]),
            },
        )
    ],
)

ALONG_BETA = {name: EXAMPLE[name] for name in ("nu", "M")}

minimizer = Claim(
    "theorem-3/minimizer",
    "One dual covers every case",
    Statement(
        f"optimum == {derived.overall.optimum}, w == {best_w}, w0 == {best_w0}, "
        "best_error == beta, worst_error == beta",
        "gamma > 0, 0 < M < 1, 0 < nu < M/(1 + M), 0 < beta < nu*(1 + M)/(2*M)",
        problem=derived.GLOBAL,
    ),
    place="The proof's aim (Section 6)",
    says="""For every `gamma > 0`, the constant is the only minimizer of the risk, and it errs on
    `beta`. This needs only `0 < M < 1`, `0 < nu < M/(1 + M)` and `0 < beta < nu*(1 + M)/(2*M)`.""",
    derivation=[
        ("The least risk", derived.overall.optimum),
        *(
            (f"The dual weight at `{x}`", weight)
            for x, weight in zip(("-1", "-M", "M"), derived.overall.weights, strict=True)
        ),
    ],
    figures=[
        CurvesFigure(
            """The derived costs at `nu == 1/10` and `M == 1/3`. They cross at the
            threshold for `beta`, past which the constant is no longer optimal.""",
            "beta",
            ("1/10", "3/10"),
            {
                "constant": derived.constant_cost.at(**ALONG_BETA),
                "Case 1": derived.cost_1.value.at(**ALONG_BETA),
                "reference": derived.reference_cost.at(**ALONG_BETA),
                "certified optimum": Problem(THREE_POINTS, "hinge").at(**ALONG_BETA),
            },
        ),
    ],
)

named = Claim(
    "theorem-3/named-losses",
    "The three points under other losses",
    [
        Statement(
            "best_error >= beta",
            problem=Problem(THREE_POINTS, loss).at(nu="1/100", beta="1/40", M="1/5"),
        )
        for loss in NAMED_LOSSES
    ],
    place="The distribution (Section 6)",
    says="""At `nu == 1/100`, `beta == 1/40` and `M == 1/5`, every minimizer of each loss that the
    paper names errs on at least `beta`.""",
)
