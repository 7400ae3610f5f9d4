"""The report's front matter."""

from verifier import Paper

PAPER = Paper(
    "Random Classification Noise Defeats All Convex Potential Boosters",
    source="""Philip M. Long and Rocco A. Servedio, ICML 2008. The atoms come from a third party's
    rendering of their construction, and were not compared with the printed paper.""",
    notation="""The construction has three points, all labelled +1: the mass `1/4` at (1, 0), `1/2`
    at (`g`, `-g`) and `1/4` at (`g`, `5*g`). The small number `g` is the margin with which the
    first axis separates them, and `eta` is the rate at which labels are flipped.""",
    summary="""Once labels are flipped, the minimizer of a convex loss can err on half the mass.
    That is proved over a range for the hinge and squared losses, and at one point for the logistic
    and exponential losses. For the hinge loss, the noise must be large enough for `g`.""",
    not_checked=["The theorem for every convex potential, and all that concerns boosting itself."],
    order=["separable", "hinge", "squared", "logistic", "exponential"],
)
