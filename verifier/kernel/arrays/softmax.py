"""The softmax loss's sums over a tall table, in floats.

Any float L near the log of the sum of exp(f_k) is taken off the scores. The exponentials then sum
to some S near 1, and no logarithm or division is needed: if |S - 1| <= d <= 1/8, then both
|log S| and |1/S - 1| are at most 2d.
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ..arithmetic.numbers import ONE, ZERO, Vector
from ..functions.convex import Affine, Exp
from ..programs.proofs import Ellipsoid
from ..programs.rounded import Grams, Terms
from ..refusals import require
from .sums import ROOM, RoundedRows, Sums, error_in_floats, float_weights, margins_of
from .taylor import REACH, Floats, Jets, TaylorTable, gamma

_FARTHEST_FROM_ONE = 1 / 8
_LEAST_SHARE = 3 / 4  # 1/S exceeds this wherever the scores move by less than REACH


def softmax_terms(
    rows: RoundedRows, classes: Sequence[int], masses: Vector, proof: Ellipsoid
) -> tuple[Terms, Grams]:
    width = rows.points.shape[1] + rows.bias
    count, weights = len(proof.point) // width, float_weights(masses)
    pairs = list(combinations(range(count), 2))
    with np.errstate(all="ignore"):
        own = (margins_of(rows, proof.point[k::count], proof.radii[k::count]) for k in range(count))
        scores, shifts, moves = (np.column_stack(x) for x in zip(*own, strict=True))
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        shifts, moves = (shifts + gamma(2) * abs(scores)) * ROOM, moves.max(axis=1)
        is_own = np.asarray(classes)[:, None] == np.arange(count)
        table, sums = (
            TaylorTable(Exp(Affine(ONE, ZERO)), scores.ravel()),
            Sums(width, count, len(pairs)),
        )
        for span, strip in rows.strips():
            jets = _jets(table, scores[span], shifts[span], moves[span], is_own[span], pairs)
            sums.add(strip, weights[span], jets)
        margins = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
        doubts = 2 * shifts.max(axis=1) + gamma(2) * abs(margins)
    error = partial(error_in_floats, masses, margins, doubts, 2 * moves)
    return sums.terms(error), dict(zip(pairs, sums.grams(), strict=True))


def _jets(
    table: TaylorTable,
    scores: Floats,
    shifts: Floats,
    moves: Floats,
    is_own: np.typing.NDArray[np.bool_],
    pairs: Sequence[tuple[int, int]],
) -> Jets:
    count = scores.shape[1]
    jets = table.at(scores.ravel(), shifts.ravel(), np.repeat(moves, count))
    shares, errors, least = (
        x.reshape(scores.shape) for x in (jets.values, jets.value_errors, jets.curvatures)
    )
    sizes = abs(shares) + errors
    misses = abs(shares.sum(axis=1) - 1) + (errors + gamma(count) * sizes).sum(axis=1)
    require(bool((misses * ROOM < _FARTHEST_FROM_ONE).all()), "a score is too large for floats")
    slopes = shares - is_own
    slope_errors = errors + 2 * misses[:, None] * sizes + gamma(2) * abs(slopes)
    least = least * (_LEAST_SHARE * (moves < REACH))[:, None]
    first, second = np.transpose(pairs)
    curvatures = least[:, first] * least[:, second]
    return Jets(-scores[is_own], slopes, shifts[is_own] + 2 * misses, slope_errors, curvatures)
