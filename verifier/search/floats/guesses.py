"""Starting points for the exact solver, from float solutions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from verifier.kernel import time_left
from verifier.search.linear import from_float
from verifier.search.shapes import Objective, Shape, Start

from .scaling import Floats, Scaled, to_float

_AT_A_KINK = 1e-6


class Guess(NamedTuple):
    """A float solution: scaled coordinates, and each row's level and slope."""

    u: Floats
    levels: Floats
    slopes: Floats

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(part).all() for part in self)


def start_from(guess: Guess, scaled: Scaled, shapes: list[Shape]) -> Start | None:
    if not guess.is_finite:
        return None
    found = []
    for shape, members in _by_shape(shapes):
        for k, at in enumerate(map(to_float, shape.breaks)):
            left, right = map(to_float, shape.kink(k))
            near = members[np.abs(guess.levels[members] - at) <= _AT_A_KINK * (1 + abs(at))]
            for j in near.tolist() if left < right else []:
                slope = guess.slopes[j]
                found.append((-min(slope - left, right - slope) / (right - left), j, k, slope))
    kinks = {j: (k, from_float(slope, 1e-9)) for _, j, k, slope in sorted(found)}
    return Start(scaled.exact(guess.u, 1e-9), kinks)


def with_basic_slopes(guess: Guess, matrix: Floats, weights: Floats, shapes: list[Shape]) -> Guess:
    """The rows at their kinks keep the sum of their slopes, but few stay inside their kinks.

    This is a simplex crossover. Without it, each of very many tied rows would cost exact pivots.
    """
    tied, ranges = list[int](), list[list[float]]()
    for shape, members in _by_shape(shapes):
        for k, at in enumerate(map(to_float, shape.breaks)):
            near = members[np.abs(guess.levels[members] - at) <= _AT_A_KINK * (1 + abs(at))]
            tied += near.tolist()
            ranges += [list(map(to_float, shape.kink(k)))] * len(near)
    if len(tied) <= 2 * matrix.shape[1] or not guess.is_finite:
        return guess
    columns, slopes = matrix[tied].T * weights[tied] / weights[tied].max(), guess.slopes.copy()
    sums = columns @ np.clip(slopes[tied], *np.transpose(ranges))
    options = {"presolve": False, "time_limit": time_left()}
    basic = linprog(
        np.zeros(len(tied)),
        A_eq=columns,
        b_eq=sums,
        bounds=ranges,
        method="highs-ds",
        options=options,
    )
    slopes[tied] = basic.x if basic.success else slopes[tied]
    return guess._replace(slopes=slopes)


def _by_shape(shapes: list[Shape]) -> list[tuple[Shape, NDArray[np.int_]]]:
    groups: dict[int, list[int]] = {}
    for j, shape in enumerate(shapes):
        groups.setdefault(id(shape), []).append(j)
    return [(shapes[members[0]], np.array(members)) for members in groups.values()]


def kink_shares(
    matrix: Floats, kinks: Floats, jumps: Floats, gradient: Floats
) -> tuple[Floats, Floats] | None:
    """Minimize gradient . u + sum_j jumps[j] max(0, matrix[j] . u - kinks[j]), through the dual.

    Returns u, and the share of each jump that acts there. The dual has one row for each coordinate,
    which HiGHS solves far sooner than the primal.
    """
    size = jumps.mean()
    bounds = np.column_stack([np.zeros(len(jumps)), jumps / size])
    options = {"presolve": False, "time_limit": time_left()}
    result = linprog(
        kinks,
        A_eq=matrix.T,
        b_eq=-gradient / size,
        bounds=bounds,
        method="highs-ds",
        options=options,
    )
    return (result.eqlin.marginals, result.x / bounds[:, 1]) if result.success else None


def start_for_violations(program: Objective) -> Start | None:
    """For an objective made by `violations`."""
    count = len(program.shapes)
    scaled = Scaled(program.rows)
    bounds = np.array([to_float(shape.breaks[0]) for shape in program.shapes])
    solved = kink_shares(scaled.matrix, bounds, np.ones(count), -scaled.matrix.sum(axis=0))
    if solved is None:
        return None
    u, shares = solved
    return start_from(Guess(u, scaled.matrix @ u, shares - 1), scaled, program.shapes)
