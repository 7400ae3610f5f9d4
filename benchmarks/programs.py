"""cvxpy models of several kinds, each with about as many variables as are asked for."""

import cvxpy as cp
import numpy as np
from scipy import sparse

ENTRIES_IN_A_ROW = 10


def _matrix(random: np.random.Generator, rows: int, columns: int) -> sparse.csr_array:
    density = min(1, ENTRIES_IN_A_ROW / columns)
    return sparse.random_array(
        (rows, columns), density=density, format="csr", rng=random, data_sampler=random.normal
    )


def linear(size: int) -> cp.Problem:
    """A packing problem with half as many constraints as variables."""
    random, x = np.random.default_rng(0), cp.Variable(size)
    limits = abs(_matrix(random, size // 2, size)) @ x <= random.uniform(1, 2, size // 2)
    return cp.Problem(cp.Maximize(random.uniform(0, 1, size) @ x), [limits, x >= 0, x <= 1])


def quadratic(size: int) -> cp.Problem:
    """The lasso, with twice as many rows as variables."""
    random, x = np.random.default_rng(0), cp.Variable(size)
    misfit = _matrix(random, 2 * size, size) @ x - random.normal(size=2 * size)
    return cp.Problem(cp.Minimize(cp.sum_squares(misfit) / 2 + 6 * cp.norm1(x)))


def second_order(size: int) -> cp.Problem:
    """A group lasso with groups of five, under a bound on the misfit's norm."""
    random, x = np.random.default_rng(0), cp.Variable(size)
    target = random.normal(size=size // 2)
    misfit = cp.norm(_matrix(random, size // 2, size) @ x - target) <= np.linalg.norm(target) / 2
    groups = cp.norm(cp.reshape(x, (5, size // 5), order="F"), axis=0)
    return cp.Problem(cp.Minimize(cp.sum(groups)), [misfit])


def softmax(size: int) -> cp.Problem:
    """Five classes and a ridge, with as many rows as variables."""
    random, W = np.random.default_rng(0), cp.Variable((size // 5, 5))
    scores, labels = _matrix(random, size, size // 5) @ W, np.eye(5)[random.integers(5, size=size)]
    loss = cp.sum(cp.log_sum_exp(scores, axis=1)) - cp.sum(cp.multiply(labels, scores))
    return cp.Problem(cp.Minimize(loss + cp.sum_squares(W) / 2))


def transport(size: int) -> cp.Problem:
    """As many sources as sinks, with whole supplies and computed costs."""
    random, side = np.random.default_rng(0), round(size**0.5)
    plan, supplies = cp.Variable((side, side), nonneg=True), random.integers(1, 100, side)
    margins = [
        cp.sum(plan, axis=1) == supplies,
        cp.sum(plan, axis=0) == random.permutation(supplies),
    ]
    return cp.Problem(cp.Minimize(cp.sum(cp.multiply(random.random((side, side)), plan))), margins)


def portfolio(size: int) -> cp.Problem:
    """Long only, with a dense covariance from twice as many days as assets."""
    random, w = np.random.default_rng(0), cp.Variable(size)
    returns = random.normal(size=(2 * size, size)) + random.normal(size=(2 * size, 1))
    risk = cp.quad_form(w, cp.psd_wrap(np.cov(returns.T)))
    return cp.Problem(cp.Minimize(risk - returns.mean(axis=0) @ w), [cp.sum(w) == 1, w >= 0])


KINDS = {
    kind.__name__: kind for kind in (linear, quadratic, second_order, softmax, transport, portfolio)
}
