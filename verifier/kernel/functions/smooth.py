"""The exact value and slope of a function made of exp and softplus, where its argument is a log."""

from contextlib import suppress
from typing import NamedTuple

from flint import arb

from ..arithmetic.balls import working_precision
from ..arithmetic.numbers import ZERO, Number, dot
from ..refusals import Rejected
from ..syntax.evaluation import exponential, logarithm
from .convex import Affine, Convex, Exp, Softplus, Sum
from .jets import jet_of
from .pieces import NoExactForm, derivative, exact_pieces, value_at


class Tangent(NamedTuple):
    value: Number
    slope: Number
    is_strictly_convex: bool


def tangent(function: Convex, z: Number) -> Tangent:
    match function:
        case Affine(slope, intercept):
            return Tangent(slope * z + intercept, slope, False)
        case Sum(terms):
            weights = [weight for weight, _ in terms if weight != 0]
            parts = [tangent(term, z) for weight, term in terms if weight != 0]
            value, slope = (
                dot(weights, numbers)
                for numbers in ([t.value for t in parts], [t.slope for t in parts])
            )
            return Tangent(value, slope, any(part.is_strictly_convex for part in parts))
        case Exp(Affine(slope, intercept)):
            growth = exponential(slope * z + intercept)
            return Tangent(growth, slope * growth, slope != 0)
        case Softplus(Affine(slope, intercept)):
            growth = exponential(slope * z + intercept) + 0 * z  # on the cell, if z is
            return Tangent(logarithm(1 + growth), slope * growth / (1 + growth), slope != 0)
    raise NoExactForm


def is_calibrated(loss: Convex) -> bool:
    """Whether it is shown to have a derivative at 0, which is negative."""
    if pieces := exact_pieces(loss):
        left, right = (
            value_at(derivative(pieces.polynomials[k]), ZERO) for k in pieces.around(ZERO)
        )
        return left == right and left < 0
    with working_precision(128), suppress(Rejected):
        _, slope, second = jet_of(loss)(arb(0))
        return slope < 0 and second.is_finite()
    return False
