"""Tables of awkward shapes, each with its loss and its ridge."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class Shaped(NamedTuple):
    X: np.ndarray | sparse.csr_array
    y: np.ndarray
    ridge: float


def _labelled(
    random: np.random.Generator, X: np.ndarray | sparse.csr_array, noise: float
) -> np.ndarray:
    scores = X @ random.standard_normal(X.shape[1])
    return np.where(scores / scores.std() + noise * random.logistic(size=len(scores)) > 0, 1, -1)


def dense(rows: int = 2500, columns: int = 200) -> Shaped:
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns))
    return Shaped(X, _labelled(random, X, 0.5), 2.0**-7)


def wide() -> Shaped:
    return dense(60, 1000)


def text() -> Shaped:
    """100 entries in a row."""
    random, shape = np.random.default_rng(0), (2000, 50_000)
    places = np.repeat(np.arange(shape[0]), 100), random.integers(shape[1], size=100 * shape[0])
    X = sparse.csr_array((random.uniform(0, 1, len(places[0])), places), shape=shape)
    return Shaped(X, _labelled(random, X, 0.5), 2.0**-11)


def rare() -> Shaped:
    """The features do not predict the rare class."""
    random = np.random.default_rng(0)
    return Shaped(
        random.standard_normal((5000, 15)), np.where(random.random(5000) < 0.05, 1, -1), 2.0**-7
    )


def quasi_separated() -> Shaped:
    """Five features occur only in a few positive rows. Scales run from 1e-4 to 1e4."""
    random = np.random.default_rng(0)
    X = random.standard_normal((2000, 60))
    y = _labelled(random, X[:, 5:], 0.5)
    X[:, :5] = np.abs(X[:, :5]) * ((y > 0)[:, None] & (random.random((2000, 5)) < 0.02))
    return Shaped(X * 10 ** random.uniform(-4, 4, 60), y, 0)


SHAPES = {shape.__name__: shape for shape in (dense, wide, text, rare, quasi_separated)}
