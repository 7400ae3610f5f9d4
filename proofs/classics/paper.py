"""The report's front matter."""

from verifier import Paper

PAPER = Paper(
    "Classic results on surrogate losses",
    source="""The statements are as they are commonly quoted, and were not compared with the printed
    papers. No predictor here has a bias.""",
    notation="""Several results are about one point whose label is +1 with probability `eta`. The
    predictor is then one number `w`, and its risk is `eta*phi(w) + (1 - eta)*phi(-w)`.""",
    summary="""Calibration is proved for every convex loss at once. The closed forms, and the
    results on noise, on three classes and on abstaining, are proved over their whole ranges.""",
    not_checked=[
        "The step from one point to a bound on the excess error for every distribution.",
        "That every loss with a kink at 0 fails to be calibrated. One such loss is checked.",
    ],
    order=[
        "calibration",
        "calibration-no-descent",
        "calibration-kink",
        *(f"transform-{loss}" for loss in ("hinge", "squared", "exponential", "logistic")),
        *(f"minimizer-{loss}" for loss in ("hinge", "modified-huber", "logistic", "exponential")),
        "noise-logistic",
        "noise-exponential",
        "unhinged-robust",
        "unhinged-inaccurate",
    ],
)
