"""Seeded tables with what makes solvers stall."""

import numpy as np

LOSSES = ("hinge", "logistic", "squared-hinge")


def _repeated(random, X):
    X[:, -1] = X[:, 0]
    X[:, 1] = 2 * X[:, 0] if X.shape[1] > 3 else X[:, 1]
    return X


def _collinear(random, X):
    X = np.round(4 * X)
    X[:, -1] = X[:, 0] - X[:, 1]
    return X


def _one_hot(random, X):
    count = max(2, X.shape[1] // 2)
    X[:, :count] = np.eye(count)[random.integers(count, size=len(X))]
    return X


def _tied(random, X):
    return random.integers(0, 3, X.shape).astype(float)


def _badly_scaled(random, X):
    return X * 10.0 ** random.integers(-8, 9, X.shape[1])


def _plain(random, X):
    return X


KINDS = (_repeated, _collinear, _one_hot, _tied, _badly_scaled, _plain)


def awkward(seed, most_rows=1000):
    """X, y, a loss and a ridge. A fifth are wide, and some are nearly separable."""
    random = np.random.default_rng(seed)
    rows, columns = (
        int(np.exp(random.uniform(np.log(10), np.log(most_rows)))),
        int(random.integers(3, 30)),
    )
    if seed % 5 == 0:
        rows = min(rows, 40)
        columns = rows * int(random.integers(2, 5))
    X = KINDS[seed % len(KINDS)](random, random.standard_normal((rows, columns)))
    scores = (
        (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-300) @ random.standard_normal(columns)
    )
    noise = random.choice([0.01, 0.3, 10]) * (scores.std() or 1)
    y = np.where(scores + noise * random.logistic(size=rows) > random.choice([0, 2]) * noise, 1, -1)
    return X, y, LOSSES[int(random.integers(3))], float(random.choice([0, 2.0**-6]))
