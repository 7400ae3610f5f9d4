"""The report's front matter."""

from verifier import Paper

PAPER = Paper(
    "Classic results on surrogate losses",
    source="""The statements are as they are commonly quoted, and were not compared with the printed
    papers. No predictor here has a bias.""",
    notation="""Several results are about one point whose label is +1 with probability `eta`. The
    predictor is then one number `w`, and its risk is `eta*phi(w) + (1 - eta)*phi(-w)`.""",
    summary="""Calibration is proved for every convex loss at once. Each regret bound is proved for
    all class probabilities and all scores, and so for every distribution. The two that are refuted
    show losses that are not calibrated.""",
    not_checked=[
        "That every loss with a kink at 0 fails to be calibrated. One such loss is checked.",
    ],
    order=[
        "calibration",
        "calibration-no-descent",
        *(f"regret-{loss}" for loss in ("hinge", "squared", "exponential", "logistic", "sigmoid")),
        *(f"regret-{id}" for id in ("ramp", "bounded", "abstaining", "softmax", "lee-lin-wahba")),
        "pinsker",
        "proper",
        *(f"minimizer-{loss}" for loss in ("hinge", "modified-huber", "logistic", "exponential")),
        "noise-logistic",
        "noise-exponential",
        "unhinged-robust",
        "unhinged-inaccurate",
    ],
    references={
        "awasthi2022": """Awasthi, Mao, Mohri and Zhong.
        H-consistency bounds for surrogate loss minimizers. 2022.""",
        "bartlett2006": """Bartlett, Jordan and McAuliffe.
        Convexity, classification, and risk bounds. 2006.""",
        "bartlett2008": """Bartlett and Wegkamp.
        Classification with a reject option using a hinge loss. 2008.""",
        "lee2004": "Lee, Lin and Wahba. Multicategory support vector machines. 2004.",
        "liu2007": """Liu.
        Fisher consistency of multicategory support vector machines. 2007.""",
        "long2008": """Long and Servedio.
        Random classification noise defeats all convex potential boosters. 2008.""",
        "long2022": "Long and Servedio. The perils of being unhinged. 2022.",
        "rooyen2015": """van Rooyen, Menon and Williamson.
        Learning with symmetric label noise. 2015.""",
        "zhang2004": """Zhang.
        Statistical behavior and consistency of classification methods based on convex risk
        minimization. 2004.""",
        "zhang2004b": """Zhang.
        Statistical analysis of some multi-category large margin classification methods. 2004.""",
    },
)
