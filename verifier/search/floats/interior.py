"""An interior-point method for programs without constraints, made for tables of any shape.

Each kink adds jump * max(0, z - level). A share s of the jump acts, and z - level = above - below.
The method follows the path on which above (1 - s) = below s, with Mehrotra's corrector.
"""

from functools import partial

import numpy as np

from verifier.kernel import time_left

from ..shapes import shape_of
from .guesses import Guess
from .kinks import Kinks, jumps_of, kinks_of
from .risk import FloatProgram, float_jet
from .scaling import Floats, to_floats
from .systems import Penalized, Solver

_MOST_STEPS = 80
_TO_THE_BOUNDARY = 0.995


class _Split:
    """Each block as its kinks, whose jumps are weighted, and a rest with a continuous slope."""

    def __init__(self, floats: FloatProgram):
        self.blocks = [
            (start, block.function, part.weights, shape_of(block.function))
            for (start, block), part in zip(floats.program.blocks, floats.blocks, strict=True)
        ]
        kinks = kinks_of(floats)
        self.kinks = kinks._replace(jumps=kinks.jumps * _weights(floats)[kinks.rows])

    def rest(self, levels: Floats) -> tuple[Floats, Floats]:
        """Each row's weighted slope and curvature."""
        slopes, curvatures = np.zeros(len(levels)), np.zeros(len(levels))
        for start, function, weights, shape in self.blocks:
            z = levels[span := slice(start, start + len(weights))]
            if shape is None:
                _, slope, curvature = float_jet(function, z)
            else:
                piece = np.searchsorted(to_floats(shape.breaks), z)
                curvature = to_floats(shape.curvatures)[piece]
                continuous = to_floats(shape.slopes) - np.cumsum([0, *jumps_of(shape)])
                slope = continuous[piece] + curvature * z
            slopes[span], curvatures[span] = weights * slope, weights * curvature
        return slopes, curvatures


def interior_guess(floats: FloatProgram) -> Guess | None:
    """None if the steps do not settle."""
    split, matrix = _Split(floats), Penalized(floats)
    (rows, stops, jumps), height = split.kinks, floats.program.rows.height
    u, best = np.zeros(matrix.width), None
    # The rows of this array are the share, 1 - share, above and below.
    state = np.array(
        [*[np.full(len(rows), 0.5)] * 2, np.maximum(-stops, 0) + 1, np.maximum(stops, 0) + 1]
    )
    for _ in range(_MOST_STEPS):
        time_left()
        levels = matrix.levels(u)
        slopes, curvatures = split.rest(levels)
        duals = slopes + np.bincount(rows, jumps * state[0], height)
        gap, softness = _mean_gap(state), state[2] / state[1] + state[3] / state[0]
        imbalance = np.abs(matrix.combine(duals)).max() / (np.abs(duals).sum() or 1)
        if not np.isfinite(gap + imbalance):
            break
        if best is None or gap + imbalance < best[0]:
            best = gap + imbalance, Guess(u, levels, duals / _weights(floats))
        if gap < 1e-12 and (imbalance < 1e-13 or gap + imbalance > best[0]):
            break
        solve = matrix.solver(curvatures + np.bincount(rows, jumps / softness, height))

        direction = partial(_direction, matrix, solve, split.kinks, state, duals, levels)
        step, change = direction(np.zeros((2, len(rows))))
        if len(rows):
            centring = gap * (_mean_gap(state + _longest(state, change) * change) / gap) ** 3
            step, change = direction(centring - change[2:] * change[1::-1])
            length = min(1.0, _TO_THE_BOUNDARY * _longest(state, change, 2))
        else:
            length = _descending(floats, u, step)
        u, state = u + length * step, state + length * change
    return best[1] if best and best[0] < 1e-6 else None


def _direction(
    matrix: Penalized,
    solve: Solver,
    kinks: Kinks,
    state: Floats,
    duals: Floats,
    levels: Floats,
    targets: Floats,
) -> tuple[Floats, Floats]:
    """Newton's step towards these values of above (1 - s) and below s."""
    (rows, stops, jumps), softness = kinks, state[2] / state[1] + state[3] / state[0]
    offsets = levels[rows] - stops - targets[0] / state[1] + targets[1] / state[0]
    step = solve(-matrix.combine(duals + np.bincount(rows, jumps * offsets / softness, len(duals))))
    share = (matrix.levels(step)[rows] + offsets) / softness
    above = (targets[0] + state[2] * share) / state[1] - state[2]
    below = (targets[1] - state[3] * share) / state[0] - state[3]
    return step, np.array([share, -share, above, below])


def _weights(floats: FloatProgram) -> Floats:
    return np.concatenate([block.weights for block in floats.blocks])


def _mean_gap(state: Floats) -> float:
    return float((state[2] @ state[1] + state[3] @ state[0]) / max(1, 2 * state.shape[1]))


def _longest(state: Floats, change: Floats, most: float = 1) -> float:
    return float(1 / max(1 / most, (-change / state).max()))


def _descending(floats: FloatProgram, u: Floats, step: Floats) -> float:
    value = floats.value(u, 0)
    lengths = (0.5**k for k in range(40))
    return next(
        (t for t in lengths if floats.value(u + t * step, 0) <= value + 1e-14 * abs(value)), 0.0
    )
