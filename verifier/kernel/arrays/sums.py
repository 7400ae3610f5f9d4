"""A block's sums over its rows in floats, with bounds on all rounding: the lemma `rounding`.

A float sum of k products is off by at most gamma(k) times the sum of their sizes, in any order and
any rounding mode. Each true entry and each weight may be one rounding away from its float. A bound
is itself a float sum of terms that are not negative, so `_ROOM` covers its own rounding.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from flint import arb, arb_mat, fmpq
from numpy.typing import NDArray

from ..arithmetic.numbers import Number, Vector, between, is_uniform, rational, total
from ..limits import time_left
from ..programs.program import Block
from ..programs.proofs import Ellipsoid
from ..programs.rounded import Terms
from ..refusals import require
from .taylor import LARGEST, Floats, TaylorTable, gamma

_STRIP, _GROUP = 2048, 32  # rows in one product, and losses in one float sum
_ROOM = 1 + 2.0**-20
_TINY = 2.0**-400  # exceeds all that underflow can lose, where no factor exceeds LARGEST


def strips_of(height: int, size: int = _STRIP) -> Iterator[slice]:
    """As many rows at a time as stay in the processor's cache, while there is time left."""
    return (slice(k, k + size) for k in range(0, height, size) if time_left())


@dataclass(frozen=True)
class RoundedRows:
    """Row i is signs[i] times points[i], with a last entry of 1 if there is a bias."""

    points: Floats
    signs: NDArray[np.int8]
    bias: bool

    def strips(self) -> Iterator[tuple[slice, Floats]]:
        """Without their signs. Each strip is overwritten by the next."""
        height, count = self.points.shape
        buffer = np.empty((min(height, _STRIP), count + self.bias))
        for span in strips_of(height, _STRIP):
            strip = buffer[: len(self.signs[span])]
            strip[:, :count], strip[:, count:] = self.points[span], 1
            yield span, strip


def float_terms(block: Block, rows: RoundedRows, proof: Ellipsoid) -> Terms:
    with np.errstate(all="ignore"):
        margins, shifts, moves = margins_of(rows, proof.point, proof.radii)
        weights, table = _weights(block.weights), TaylorTable(block.function, margins)
        width, drift = len(proof.point), gamma(_STRIP + 4)
        values, value_error = list[float](), 0.0
        gradients, gradient_error, gram = list[Floats](), np.zeros(width), np.zeros((width, width))
        for span, strip in rows.strips():
            jets, p = table.at(margins[span], shifts[span], moves[span]), weights[span]
            values += np.add.reduceat(p * jets.values, range(0, len(p), _GROUP)).tolist()
            value_error += float(p @ (jets.value_errors + gamma(_GROUP + 4) * np.abs(jets.values)))
            gradients.append((p * jets.slopes * rows.signs[span]) @ strip)
            gradient_error += (p * (jets.slope_errors + drift * np.abs(jets.slopes))) @ np.abs(
                strip
            )
            # A little less than the root, and never so little that underflow may have raised it.
            squares = p * jets.curvatures
            strip *= (np.sqrt(squares) * (squares > _TINY) / _ROOM)[:, None]
            gram += strip.T @ strip
    columns = zip(np.transpose(gradients).tolist(), gradient_error.tolist(), strict=True)
    return Terms(
        _around(math.fsum(values), value_error),
        [_around(math.fsum(column), error) for column, error in columns],
        _gram_balls(gram, gamma(_STRIP + len(gradients) + 4)),
        partial(_error, block.weights, margins, shifts, moves),
        frozenset({"rounding"}),
    )


def nearest_floats(numbers: Sequence[fmpq]) -> Floats:
    """Python rounds a quotient of integers correctly."""
    require(all(abs(x) < int(LARGEST) for x in numbers), "a number is too large for floats")
    return np.array([int(x.p) / int(x.q) for x in numbers])


def margins_of(
    rows: RoundedRows, exact: Sequence[fmpq], radii: Sequence[fmpq]
) -> tuple[Floats, Floats, Floats]:
    """Their floats, how far the true ones may be from those, and how far the radii move them."""
    margins, sizes = np.empty(len(rows.signs)), np.empty((len(rows.signs), 2))
    point = nearest_floats(exact)
    both = np.column_stack([np.abs(point) * gamma(len(point) + 3), nearest_floats(radii)])
    for span, strip in rows.strips():
        margins[span] = strip @ point
        np.abs(strip, out=strip)
        require(strip.max() < LARGEST, "an entry is too large for floats")
        sizes[span] = strip @ both
    sizes *= _ROOM
    sizes += _TINY
    return margins * rows.signs, sizes[:, 0], sizes[:, 1]


def _weights(weights: Vector) -> Floats:
    floats = nearest_floats(list(map(rational, weights[:1] if is_uniform(weights) else weights)))
    require(floats.min() > 1 / LARGEST and floats.max() <= 1, "a weight is out of range for floats")
    return np.broadcast_to(floats, len(weights))


def _around(x: float, error: float) -> arb:
    """The last rounding is that of `fsum`."""
    return arb(x, (error + abs(x) * gamma(1)) * _ROOM + _TINY)


def _gram_balls(gram: Floats, drift: float) -> arb_mat:
    """By Cauchy and Schwarz, the diagonal bounds the sizes of the products in each entry."""
    norms = np.sqrt(gram.diagonal() + _TINY)
    errors = np.outer(norms, norms) * drift * _ROOM + _TINY
    return arb_mat(
        len(gram), len(gram), list(map(arb, gram.ravel().tolist(), errors.ravel().tolist()))
    )


def _error(weights: Vector, margins: Floats, shifts: Floats, moves: Floats, share: arb) -> Number:
    doubts = (shifts + moves * (float(share.upper()) + _TINY)) * _ROOM

    certain, possible = margins <= -doubts, margins <= doubts
    least = mass_of(weights, certain)
    return between(least, least if (certain == possible).all() else mass_of(weights, possible))


def mass_of(weights: Vector, chosen: NDArray[np.bool_]) -> Number:
    if is_uniform(weights):
        return weights[0] * int(np.count_nonzero(chosen))
    return total(compress(weights, chosen.tolist()))
