"""The report's front matter."""

from verifier import Paper

PAPER = Paper(
    "Minimizing the Misclassification Error Rate Using a Surrogate Convex Loss",
    source="""Shai Ben-David, David Loker, Nathan Srebro and Karthik Sridharan, ICML 2012
    (arXiv:1206.6442). This report read a transcription, without the appendices, that could not be
    compared with the printed paper. Some slips may be the transcription's.""",
    summary="""The paper's message survives, and is stronger than stated. With a bias and `B >= 1`,
    the hinge loss has the guarantee `min(1, 2*B*nu)` exactly, and no convex loss that is bounded
    below has a smaller one. So the hinge loss is optimal outright, without the factor 2.

    The refutations have four causes. A free bias lets a margin fall to `1 - 2*B`, so the upper
    bound `(B + 1)*nu` needs the factor `2*B` (Proposition 2 and equation 6). The general recipe
    for lower bounds fails on rescaled losses (Lemma 3.1, equation 4 and Corollary 5), although all
    four examples drawn from it are true. The two remarks on calibration overlook losses that are
    not monotone, and ties at zero. Equation 7 uses the 0-1 error where it needs the margin error.

    Definitions are read literally: the bias is unconstrained, a zero margin is an error, and every
    minimizer counts. A theorem and the steps of its printed proof have separate verdicts. Each
    refuted claim is marked as a likely misprint, a gap, a matter of convention or a fault of
    substance, and stands beside its repair where one is known.""",
    not_checked=[
        "The first inequality of (7) and the rest of Section 5, which cite outside results whose "
        "constants are not stated.",
        "The proofs of Lemma 3.1 and Corollary 5, which are in appendices that the transcription "
        "lacks.",
        "The informal comparisons at the end of Sections 3.2 and 3.3.",
    ],
    order=[
        "proposition-1",
        "large-noise",
        "proposition-2",
        "theorem-3",
        "theorem-3/step",
        "theorem-3/case-1",
        "theorem-3/case-2",
        "theorem-3/end",
        "theorem-3/numeric",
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
