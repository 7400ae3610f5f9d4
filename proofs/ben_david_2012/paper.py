"""The report's front matter."""

from verifier import GuaranteeFigure, Paper

from .setting import NAMED_LOSSES

THEOREM_3 = """margin-error step/constant step/margin-loss step/risk-1 step/risk-1-printed
step/angle-1 case-1 step/right-crossings step/predictor-2 step/outside step/exceeds step/angle-2
case-2 end/exhaustive minimizer end/largest-beta end/supremum named-losses"""

PAPER = Paper(
    "Minimizing the Misclassification Error Rate Using a Surrogate Convex Loss",
    source="""Shai Ben-David, David Loker, Nathan Srebro and Karthik Sridharan, ICML 2012
    (arXiv:1206.6442). This report read a transcription, without the appendices, that could not be
    compared with the printed paper. Some slips may be the transcription's.""",
    notation="The bias `w0` is free, and `M == 1/B`.",
    summary="""The paper's message holds, and more strongly than stated: the hinge loss has exactly
    `EG == min(1, 2*B*nu)` for `B >= 1`, and no convex loss that is bounded below does better.
    Theorem 3 is true, with the costs printed for its Cases 1 and 2, and so is Theorem 4, though by
    another proof. Proposition 2 needs `2*B` in place of `B + 1`, and its extension (6) needs a
    bounded reference. The recipe for lower bounds (Lemma 3.1, (4) and Corollary 5) is false as
    stated, although the three examples drawn from it are true. Calibration alone does not
    rule out errors on separable data.""",
    not_checked=[
        "The first inequality of (7) and the rest of Section 5, which cite outside results whose "
        "constants are not stated.",
        "The proofs of Lemma 3.1 and Corollary 5, which are in appendices that the transcription "
        "lacks.",
        "The informal comparisons at the end of Sections 3.2 and 3.3.",
    ],
    main="theorem-3",
    figures=[
        GuaranteeFigure(
            """The certified guarantee of each loss at `nu == 1/1000`. The paper's bounds are in
            grey: Proposition 2 is meant to lie above the hinge loss, and the others below their
            losses.""",
            NAMED_LOSSES,
            "1/1000",
            [2, 3, 5, 10, 20, 50],
            {
                "Proposition 2": "(B + 1)*nu",
                "Theorem 4": "min(nu*(B + 1)/2, 1/2)",
                "Example 3.2 (squared hinge)": "min(nu*(B - 1)^2/128, 1/8)",
                "Example 3.3 (exponential)": "min(nu*(exp(B) - 1)/(2*(exp(2) - 1)), 1/8)",
                "Example 3.4 (logistic)": "min(nu*(log(1 + exp((B - 5)/4)) - 0.32)/2, 1/8)",
            },
        )
    ],
    order=[
        "proposition-1",
        "large-noise",
        "proposition-2",
        "theorem-3",
        *(f"theorem-3/{step}" for step in THEOREM_3.split()),
        "theorem-4",
        "theorem-4/step",
        "hinge-optimal",
        "lemma-3.1",
        "equation-4",
        "corollary-5",
        "example-3.1",
        "example-3.2",
        "example-3.3",
        "example-3.4",
        "equation-6",
        "calibration-separable",
        "calibration-measurable",
        "equation-7",
    ],
)
