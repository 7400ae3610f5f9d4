"""A simplex step for a program whose rows are dependent in floats, but not exactly.

The tableau of a basis is computed in many digits. There, a row that nearly cancels is a row of tiny
numbers, which are known well, and which scaling brings into a float solver's view.
"""

import numpy as np
from flint import arb, arb_mat
from scipy import sparse

from verifier.kernel import time_left, working_precision

from ..floats.scaling import Floats
from .integers import FloatView, IntegerProgram
from .lifting import IllConditioned, Words
from .with_highs import Place, SimplexRun, simplex

_MOST_CELLS = 1_000_000
_PRECISION = 320
_DEAREST, _FARTHEST = 1e6, 1e9  # times the violation, for a price and for a bound


def is_affordable(lp: IntegerProgram) -> bool:
    return lp.height * lp.width <= _MOST_CELLS


def run_on_the_tableau(lp: IntegerProgram, basis: Words, view: FloatView) -> SimplexRun:
    """Its variables are the levels that can leave their bounds, and its rows the basic ones.

    It looks for a feasible point if the basis has none, and otherwise for a better one.
    """
    (prices, lower, upper), (primal, dual) = view, view.violations
    can_move = (basis != Place.BASIC) & (lower < upper)
    if primal:
        prices = view.pressing_prices
    else:  # a far dearer level stays where it is, and its rates would hide the others
        can_move &= np.abs(prices) <= _DEAREST * dual
    basic, moving = np.flatnonzero(basis == Place.BASIC), np.flatnonzero(can_move)
    rates = _rates(lp, basis, moving)[basic]
    of_rows = _sizes(rates, axis=1)
    of_columns = _sizes(rates / of_rows[:, None], axis=0)
    rates = rates / of_rows[:, None] / of_columns
    levels, scales = np.r_[moving, basic], np.r_[of_columns, 1 / of_rows]
    scaled = FloatView(prices[levels] / scales, lower[levels] * scales, upper[levels] * scales)
    primal, dual = scaled.violations
    lower, upper = scaled.magnified_bounds(primal, _FARTHEST)
    costs = scaled.prices[: len(moving)]
    costs = costs / (dual or np.abs(costs).max(initial=0) or 1)
    run = simplex(costs, sparse.csc_array(rates), lower, upper, basis[levels])
    if run.basis is None:
        return run
    ended = basis.copy()
    ended[levels] = run.basis
    return run._replace(basis=ended)


def _sizes(rates: Floats, axis: int) -> Floats:
    largest = np.abs(rates).max(axis=axis, initial=0)
    return np.where(largest > 0, largest, 1)


def _rates(lp: IntegerProgram, basis: Words, moving: Words) -> Floats:
    """How fast each level changes with each of the moving ones."""
    width, count = lp.width, len(moving)
    basic, tight = (
        np.flatnonzero(basis[:width] == Place.BASIC),
        np.flatnonzero(basis[width:] != Place.BASIC),
    )
    # Column k of `whole` is what level k adds to each row's equation.
    whole = np.zeros((lp.height, width + lp.height), object)
    whole[lp.matrix.rows, lp.matrix.columns] = lp.matrix.values
    whole[np.arange(lp.height), width + np.arange(lp.height)] = -lp.units[width:]

    def part(rows: Words, columns: Words) -> arb_mat:
        time_left()
        return arb_mat(len(rows), len(columns), whole[np.ix_(rows, columns)].ravel().tolist())

    loose, rates = np.flatnonzero(basis[width:] == Place.BASIC), np.zeros((len(basis), count))
    with working_precision(_PRECISION):
        of_variables = -part(tight, basic).solve(part(tight, moving), nonstop=True)
        of_rows = part(loose, moving) + part(loose, basic) * of_variables
        rates[basic] = _floats(of_variables)
        rates[width + loose] = _floats(of_rows) / lp.units[width + loose].astype(float)[:, None]
    if not np.isfinite(rates).all():
        raise IllConditioned
    return rates


def _floats(balls: arb_mat) -> Floats:
    zero = arb(0)
    entries = [0.0 if x.is_finite() and x.contains(zero) else float(x) for x in balls.entries()]
    return np.array(entries).reshape(balls.nrows(), balls.ncols())
