"""Products with a tall matrix of floats, made without an object for each entry.

Numbers are cut into limbs of 16 bits. Products of limbs and their sums are integers below 2^53, so
numpy computes them exactly. A vector comes and goes as an expansion: a few arrays with that sum.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import add, sub
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from verifier.kernel import time_left

Floats: TypeAlias = NDArray[np.float64]
Expansion: TypeAlias = list[Floats]
_LIMB = 16  # bits
_BASE = 2**_LIMB
_STRIP = 2048  # rows that stay in the processor's cache
_WIDEST = 2**10  # with ten floats of 31 limbs to a number, a row's sum stays below 2^53
_MOST_FLOATS = 10
_TINIEST = 1e-250  # no larger number loses a bit when it is scaled
_DEEPEST = 60  # limbs, from 2^53 to the last bit of that number
_FARTHEST = 400  # within 2 to this power, either way, the last float of a product is normal


class Product(NamedTuple):
    """Each entry of the true product is within `error` of the expansion's."""

    expansion: Expansion
    error: float


class LimbMatrix(NamedTuple):
    """Column j of the floats is scales[j] times a column of fractions."""

    floats: Floats
    scales: Floats
    is_nonzero: NDArray[np.bool_]

    def fractions_times(self, v: Expansion) -> Product:
        if not np.any(v):
            return Product([], 0.0)
        exponent, parts = _exponent(v), []
        limbs = _on_a_grid(v, exponent)
        for span in strips_of(len(self.floats)):
            layers = [limbs @ layer.T for layer in _limbs(self.floats[span] / self.scales)]
            sums = np.zeros((len(limbs) + max(1, len(layers)), len(self.floats[span])))
            for k, layer in enumerate(layers, 1):
                sums[k : k + len(limbs)] += layer
            parts.append(_product(sums.astype(np.int64), exponent, v))
        return Product(list(np.hstack([part.expansion for part in parts])), parts[0].error)

    def fractions_combine(self, weights: Expansion) -> Product:
        exponent, places = _exponent(weights), _DEEPEST + 1 + 3 * len(weights)
        sums = np.zeros((places, len(self.scales)), object)  # so many rows could overflow a word
        for span in strips_of(len(self.floats)):
            limbs = _on_a_grid([floats[span] for floats in weights], exponent)
            for k, layer in enumerate(_limbs(self.floats[span] / self.scales), 1):
                sums[k : k + len(limbs)] += (limbs @ layer).astype(np.int64).astype(object)
        return _product(sums, exponent, weights)

    def times(self, v: Sequence[arb]) -> list[arb] | None:
        near = _expanded([x * scale for x, scale in zip(v, self.scales.tolist(), strict=True)])
        if near is None:
            return None
        has_terms = self.is_nonzero @ near.is_live
        return _balls(self.fractions_times(near.expansion), near.error, has_terms)

    def combine(self, weights: Sequence[arb]) -> list[arb] | None:
        if (near := _expanded(weights)) is None:
            return None
        has_terms = near.is_live @ self.is_nonzero
        balls = _balls(self.fractions_combine(near.expansion), near.error, has_terms)
        return [x * scale for x, scale in zip(balls, self.scales.tolist(), strict=True)]


def in_limbs(floats: Floats) -> LimbMatrix | None:
    """Unless the floats are too many across, too large or too small."""
    sizes, is_nonzero = column_sizes(floats), floats != 0
    is_tiny = is_nonzero & (floats < _TINIEST) & (floats > -_TINIEST)
    if len(sizes) > _WIDEST or sizes.max() >= 2**53 or is_tiny.any():
        return None
    return LimbMatrix(floats, np.ldexp(1.0, np.frexp(sizes)[1]), is_nonzero)


def column_sizes(floats: Floats) -> Floats:
    """The greatest absolute value in each column, without a copy of them all."""
    strips = (np.abs(floats[span].T, order="C") for span in strips_of(len(floats)))
    return reduce(np.maximum, (strip.max(axis=1) for strip in strips), np.zeros(floats.shape[1]))


def strips_of(height: int) -> Iterator[slice]:
    """The rows, a few at a time, with a look at the deadline before each."""
    return (slice(k, k + _STRIP) for k in range(0, height, _STRIP) if time_left())


def _limbs(fractions: Floats) -> Iterator[Floats]:
    """Of numbers between -1 and 1, from the most significant, until nothing is left."""
    rest = fractions * _BASE
    while rest.any():
        yield (limb := np.trunc(rest))
        rest -= limb
        rest *= _BASE


def _exponent(expansion: Expansion) -> int:
    """2 to this power exceeds every float."""
    return int(np.frexp(max(np.abs(floats).max() for floats in expansion))[1])


def _on_a_grid(expansion: Expansion, exponent: int) -> Floats:
    """A row of limbs for each place. What lies below the last place is dropped."""
    grid = np.zeros((1 + 3 * len(expansion), len(expansion[0])))
    for floats in expansion:
        for k, limb in enumerate(islice(_limbs(np.ldexp(floats, -exponent)), len(grid))):
            grid[k] += limb
    return grid


def _product(sums: NDArray[np.int64], exponent: int, factor: Expansion) -> Product:
    """The sum at place k counts 2^(exponent - 16 (k + 1)). After the first, three make a float.

    No fraction exceeds 1, so each float of the factor costs less than a unit of the last place.
    """
    for k in reversed(range(1, len(sums))):
        sums[k - 1] += sums[k] >> _LIMB
        sums[k] &= _BASE - 1
    last = 3 * len(factor)
    triples = ((sums[k - 2] * _BASE + sums[k - 1]) * _BASE + sums[k] for k in range(3, last + 1, 3))
    expansion = [
        np.ldexp(integers.astype(float), exponent - _LIMB * (3 * k + 1))
        for k, integers in enumerate((sums[0], *triples))
    ]
    dropped = 1 + sum(map(np.count_nonzero, factor))
    return Product(expansion, float(np.ldexp(float(dropped), exponent - _LIMB * (last + 1))))


class _Expanded(NamedTuple):
    expansion: Expansion
    error: arb  # of all the entries together
    is_live: NDArray[np.bool_]  # unless an entry is exactly 0


def _expanded(balls: Sequence[arb]) -> _Expanded | None:
    """To about the working precision, unless that or the numbers are beyond floats."""
    if not 0 < (count := (ctx.prec + 28) // 53) <= _MOST_FLOATS:
        return None
    expansion, error = list(np.zeros((count, len(balls)))), arb(0)
    for span in strips_of(len(balls)):
        rest = balls[span]
        for floats in expansion:
            floats[span] = nearest = list(map(float, rest))
            rest = list(map(sub, rest, nearest))
        error = sum(map(abs, rest), error)
    if not error.is_finite() or abs(_exponent(expansion)) > _FARTHEST:
        return None
    return _Expanded(expansion, error, ~np.fromiter(map(arb.is_zero, balls), bool))


def _balls(product: Product, error: arb, has_terms: NDArray[np.bool_]) -> list[arb]:
    """They are wider than need be, so as to hold those that FLINT makes from a saved table."""
    balls = [arb(0, (2 * error + 8 * product.error).upper())] * len(has_terms)
    for span in strips_of(len(balls)):
        for floats in reversed(product.expansion):
            balls[span] = map(add, balls[span], floats[span].tolist())
    for i in np.flatnonzero(~has_terms).tolist():
        balls[i] = arb(0)
    return balls
