"""A problem's solution as formulas in its parameters."""

from dataclasses import dataclass

from verifier.inputs.formulas import Formula

from .predictor import Predictor


@dataclass(frozen=True)
class ClosedForm:
    """It holds as far as the same kinks and constraints stay active, which a Statement can prove.

    `weights` has the dual weight of each atom whose mass is not 0: that mass times minus the slope
    of the loss. It is empty unless all atoms have one loss, which is piecewise quadratic.
    """

    optimum: Formula
    minimizer: Predictor[Formula]
    weights: tuple[Formula, ...]
