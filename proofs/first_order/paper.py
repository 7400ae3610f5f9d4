"""The report's front matter."""

from verifier import Paper

PAPER = Paper(
    "Worst-case rates of three first-order methods",
    source="""The rates are as they are commonly quoted, and were not compared with the printed
    papers.""",
    notation="""A method takes `N` steps from a start within the distance 1 of a solution. Its worst
    case over a class of functions or operators is the optimum of a semidefinite program, whose
    variables are the function values `f` and the Gram matrix `G` of the start and of the gradients
    or images. The constraints say that some member of the class has those values.""",
    summary="""Each rate is the exact optimum of its program. For gradient descent and the proximal
    point method, that is proved for a whole range of step sizes `h`.""",
    not_checked=[
        """That the constraints describe each class exactly. That is the interpolation theorem of
        Taylor, Hendrickx and Glineur, and for nonexpansive operators that of Kirszbraun.""",
        "The rates for every number of steps. Only those listed are checked.",
    ],
    order=["gradient-descent", "proximal-point", "halpern"],
)
