"""Functions that cvxpy replaces by an approximation as soon as they are called.

Only the approximation is in the expression tree. Its first constants tell it from a user's own.
"""

import math

import cvxpy as cp

from verifier.kernel import InputError


def refuse_approximation(atom: cp.Expression) -> None:
    name = "loggamma" if _is_loggamma(atom) else "log_normcdf" if _is_log_normcdf(atom) else None
    if name:
        raise InputError(
            f"cvxpy replaces {name} by an approximation, so no answer would be about the function "
            "itself. It is not covered"
        )


def _is_loggamma(atom: cp.Expression) -> bool:
    """It is a maximum of ten terms, of which the first is 2.18382 - 3.62887 x."""
    if type(atom).__name__ != "maximum" or len(atom.args) != 10:
        return False
    numbers = {x.value.item() for x in atom.args[0].constants() if x.size == 1 and x.ndim == 0}
    return numbers >= {2.18382, 3.62887}


def _is_log_normcdf(atom: cp.Expression) -> bool:
    """It scales seven hinges by a diagonal matrix, whose first entry is the root of 0.02301291."""
    if type(atom).__name__ != "MulExpression" or not isinstance(atom.args[0], cp.Constant):
        return False
    matrix = atom.args[0]
    return matrix.shape == (7, 7) and matrix.value.diagonal()[0] == math.sqrt(0.02301291)
