"""Newton's method in floats, with a backtracking line search. Each caller solves for its steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from verifier.kernel import time_left

from ..budget import OutOfBudget
from .scaling import Floats

_MOST_HALVINGS = 60
_ARMIJO = 1e-4  # the share of the predicted decrease that a step must achieve
_ROUNDING = 1e-13  # of the value, by which it may seem to rise


class Step(NamedTuple):
    """Newton's move from a point, and the gradient there.

    With `is_last` the method has converged, and the move is taken without a line search. A move
    that is not finite ends the method without convergence.
    """

    move: Floats
    gradient: Floats
    is_last: bool


class Trial(NamedTuple):
    """The value at a point. The step from there is computed only if the point is accepted."""

    value: float
    step: Callable[[], Step]


class Outcome(NamedTuple):
    point: Floats
    has_converged: bool

    def minimizer(self) -> Floats:
        if not self.has_converged:
            raise OutOfBudget("Newton's method did not converge")
        return self.point


def damped_newton(tried: Callable[[Floats], Trial], point: Floats, most_steps: int = 40) -> Outcome:
    with np.errstate(all="ignore"):
        here = tried(point)
        for _ in range(most_steps):
            move, gradient, is_last = here.step()
            if not np.isfinite(move).all():
                break
            if is_last:
                return Outcome(point + move, True)
            for _ in range(_MOST_HALVINGS):
                time_left()
                there = tried(point + move)
                allowed = _ARMIJO * gradient @ move + _ROUNDING * abs(here.value)
                if there.value <= here.value + allowed:
                    break
                move = move / 2
            else:
                break
            point, here = point + move, there
    return Outcome(point, False)
