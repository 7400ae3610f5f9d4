"""The report's front matter."""

from verifier import Paper

PAPER = Paper(
    "Random Classification Noise Defeats All Convex Potential Boosters",
    source="""Philip M. Long and Rocco A. Servedio, ICML 2008. The atoms come from a third party's
    rendering of their construction, and were not compared with the printed paper.""",
    summary="""Three points, all labelled +1, are separable through the origin. Once labels are
    flipped at random, the minimizer of a convex potential misclassifies half of their mass. This
    report proves that over a range for the hinge and squared losses, and certifies it at one point
    for the logistic and exponential losses.""",
    not_checked=["The theorem for every convex potential, and all that concerns boosting itself."],
    order=["separable", "hinge", "squared", "logistic", "exponential"],
)
