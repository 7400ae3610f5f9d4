"""A block's sums over its rows in floats, with bounds on all rounding: the lemma `rounding`.

A float sum of k products is off by at most gamma(k) times the sum of their sizes, in any order and
any rounding mode. Each true entry and each weight may be one rounding away from its float. A bound
is itself a float sum of terms that are not negative, so `ROOM` covers its own rounding.
"""

import math
from collections.abc import Callable, Iterator, Sequence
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
from .taylor import LARGEST, Floats, Jets, TaylorTable, gamma

_STRIP, _GROUP = 2048, 32  # rows in one product, and losses in one float sum
ROOM = 1 + 2.0**-20
TINY = 2.0**-400  # exceeds all that underflow can lose, where no factor exceeds LARGEST


ROUNDING = frozenset({"rounding"})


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


class Sums:
    """Weighted sums over strips of rows. There may be several gradients, and several Grams."""

    def __init__(self, width: int, gradients: int = 1, grams: int = 1):
        self._values, self._value_error = list[float](), 0.0
        self._gradients, self._gradient_error = list[Floats](), np.zeros((width, gradients))
        self._grams = np.zeros((grams, width, width))

    def add(self, strip: Floats, p: Floats, jets: Jets) -> None:
        """The slopes have a column for each gradient, and the curvatures one for each Gram."""
        self._values += np.add.reduceat(p * jets.values, range(0, len(p), _GROUP)).tolist()
        self._value_error += float(p @ (jets.value_errors + gamma(_GROUP + 4) * abs(jets.values)))
        slopes, errors, curvatures = (
            x.reshape(len(p), -1) for x in (jets.slopes, jets.slope_errors, jets.curvatures)
        )
        self._gradients.append(strip.T @ (p[:, None] * slopes))
        errors = errors + gamma(_STRIP + 4) * abs(slopes)
        self._gradient_error += abs(strip).T @ (p[:, None] * errors)
        for gram, squares in zip(self._grams, p * curvatures.T, strict=True):
            # A little less than the root, and never so little that underflow may have raised it.
            scaled = strip * (np.sqrt(squares) * (squares > TINY) / ROOM)[:, None]
            gram += scaled.T @ scaled

    def terms(self, error: Callable[[arb], Number] | None) -> Terms:
        columns = np.reshape(self._gradients, (len(self._gradients), -1)).T.tolist()
        gradient = map(around, map(math.fsum, columns), self._gradient_error.ravel().tolist())
        value = around(math.fsum(self._values), self._value_error)
        return Terms(value, list(gradient), error, ROUNDING)

    def grams(self) -> list[arb_mat]:
        return [_gram_balls(x, gamma(_STRIP + len(self._gradients) + 4)) for x in self._grams]


def float_terms(block: Block, rows: RoundedRows, proof: Ellipsoid) -> tuple[Terms, arb_mat]:
    with np.errstate(all="ignore"):
        margins, shifts, moves = margins_of(rows, proof.point, proof.radii)
        weights, table = float_weights(block.weights), TaylorTable(block.function, margins)
        sums = Sums(len(proof.point))
        for span, strip in rows.strips():
            jets = table.at(margins[span], shifts[span], moves[span])
            sums.add(strip, weights[span], jets._replace(slopes=jets.slopes * rows.signs[span]))
    error = partial(error_in_floats, block.weights, margins, shifts, moves)
    return sums.terms(error if block.counts_errors else None), sums.grams()[0]


def nearest_floats(numbers: Sequence[fmpq]) -> Floats:
    """Python rounds a quotient of integers correctly."""
    try:
        floats = np.array([int(x.p) / int(x.q) for x in numbers])
    except OverflowError:
        floats = np.array([math.inf])
    require(abs(floats).max(initial=0) < LARGEST, "a number is too large for floats")
    return floats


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
    sizes *= ROOM
    sizes += TINY
    return margins * rows.signs, sizes[:, 0], sizes[:, 1]


def float_weights(weights: Vector) -> Floats:
    floats = nearest_floats(list(map(rational, weights[:1] if is_uniform(weights) else weights)))
    require(floats.min() > 1 / LARGEST and floats.max() <= 1, "a weight is out of range for floats")
    return np.broadcast_to(floats, len(weights))


def around(x: float, error: float) -> arb:
    """The last rounding is that of `fsum`."""
    return arb(x, (error + abs(x) * gamma(1)) * ROOM + TINY)


def _gram_balls(gram: Floats, drift: float) -> arb_mat:
    """By Cauchy and Schwarz, the diagonal bounds the sizes of the products in each entry."""
    norms = np.sqrt(gram.diagonal() + TINY)
    errors = np.outer(norms, norms) * drift * ROOM + TINY
    return arb_mat(
        len(gram), len(gram), list(map(arb, gram.ravel().tolist(), errors.ravel().tolist()))
    )


def error_in_floats(
    weights: Vector, margins: Floats, shifts: Floats, moves: Floats, share: arb
) -> Number:
    doubts = (shifts + moves * (float(share.upper()) + TINY)) * ROOM

    certain, possible = margins <= -doubts, margins <= doubts
    least = mass_of(weights, certain)
    return between(least, least if (certain == possible).all() else mass_of(weights, possible))


def mass_of(weights: Vector, chosen: NDArray[np.bool_]) -> Number:
    if is_uniform(weights):
        return weights[0] * int(np.count_nonzero(chosen))
    return total(compress(weights, chosen.tolist()))
