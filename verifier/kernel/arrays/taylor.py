"""A loss and its slope at many margins at once, from Taylor polynomials that Arb encloses.

The margins are cut into cells of equal width. Only float sums and products touch them.
"""

import math
from typing import NamedTuple, TypeAlias, assert_never

import numpy as np
from flint import arb, arb_poly, arb_series, ctx
from numpy.typing import NDArray

from ..arithmetic.balls import to_ball
from ..functions.convex import Affine, Convex, Exp, Huber, Max, Power, Softplus, Sum
from ..functions.jets import jet_of
from ..limits import timed
from ..refusals import require

Floats: TypeAlias = NDArray[np.float64]
REACH = 2.0**-10  # how far a margin may be from its float while its cell's bounds hold
LARGEST = 2.0**100  # of any float that is multiplied
_CELLS, _TERMS = 8, 12  # cells for each unit of margin, and the length of a polynomial
_FARTHEST = 512  # no cell is further from 0
_FEWEST = 16  # margins in a cell, below which balls for each of them are quicker
_BOUNDS = 5


class Jets(NamedTuple):
    """At the true margins, the value and the slope are within these errors of the floats.

    The second derivative is at least `curvature` wherever a margin may move to.
    """

    values: Floats
    slopes: Floats
    value_errors: Floats
    slope_errors: Floats
    curvatures: Floats


def gamma(k: int) -> float:
    """k roundings, in any mode, change a product by less than this share of it."""
    return k * 2.0**-52 * (1 + 2.0**-20)


class TaylorTable:
    """It has a column for each cell that many of the margins fall in."""

    def __init__(self, loss: Convex, margins: Floats):
        self.jet, cells = jet_of(loss), _nearest(margins).astype(np.intp)
        self.first = int(cells.min())
        counts = np.bincount(cells - self.first)
        self.table, self.has_cell = np.zeros((2 * _TERMS + _BOUNDS, len(counts))), counts < 0
        for k in timed(np.flatnonzero(counts >= _FEWEST).tolist()):
            if column := _cell(loss, arb(k + self.first) / _CELLS):
                self.table[:, k], self.has_cell[k] = column, True

    def at(self, margins: Floats, shifts: Floats, moves: Floats) -> Jets:
        """Each true margin is within its shift, and may move as far as `moves` from there."""
        nearest = _nearest(margins)
        cells, t = nearest.astype(np.intp) - self.first, margins - nearest / _CELLS  # it is exact
        value_error, slope_error, steepest, most_curved, least_curved = (
            row.take(cells) for row in self.table[-_BOUNDS:]
        )
        is_tabled = self.has_cell.take(cells) & (np.abs(t) <= 0.5 / _CELLS) & (shifts < REACH)
        jets = Jets(
            _horner(self.table[:_TERMS], cells, t),
            _horner(self.table[_TERMS : 2 * _TERMS - 1], cells, t),
            value_error + steepest * shifts,
            slope_error + most_curved * shifts,
            least_curved * (is_tabled & (shifts + moves < REACH / 2)),
        )
        for i in np.flatnonzero(~is_tabled).tolist():
            value, slope, _ = self.jet(z := arb(margins[i].item(), shifts[i].item()))
            require(abs(value) + abs(slope) < LARGEST, "the loss is too large for floats")
            jets.values[i], jets.slopes[i] = near, rate = float(value), float(slope)
            jets.value_errors[i], jets.slope_errors[i] = _above(value - near), _above(slope - rate)
            second = self.jet(z + arb(0, moves[i].item()))[2]
            jets.curvatures[i] = _below(second) if 0 < second < LARGEST else 0
        return jets


def _nearest(margins: Floats) -> Floats:
    return np.rint(np.clip(margins, -_FARTHEST, _FARTHEST) * _CELLS)


def _horner(coefficients: Floats, cells: NDArray[np.intp], t: Floats) -> Floats:
    total = coefficients[-1].take(cells)
    for row in coefficients[-2::-1]:
        total *= t
        total += row.take(cells)
    return total


def _cell(loss: Convex, middle: arb) -> list[float] | None:
    """The polynomials of the value and of the slope, and then the bounds that `at` reads."""
    half = arb(0.5 / _CELLS)
    wide = arb(0, half + REACH)
    near, throughout = _series(loss, middle), _series(loss, middle + wide)
    if near is None or throughout is None:
        return None
    # The last coefficient holds Lagrange's remainder, for the two derivatives as well.
    value = arb_poly([*near[:-1], throughout[-1]])
    slope, column, errors = value.derivative(), list[float](), list[float]()
    for polynomial in value, slope:
        exact = [polynomial[j] for j in range(_TERMS)]
        floats = list(map(float, exact))
        # In Horner's rule, the term of degree j is rounded 2j + 1 times.
        misses = [abs(c - floats[j]) + abs(c) * gamma(2 * j + 2) for j, c in enumerate(exact)]
        column += floats
        errors.append(_above(arb_poly(misses)(half)))
    second = slope.derivative()(wide)
    column += [*errors, _above(slope(wide)), _above(second), _below(second)]
    return column if all(abs(x) < LARGEST for x in column) else None


def _above(x: arb) -> float:
    """Of its absolute value."""
    return math.nextafter(float(x.abs_upper()), math.inf)


def _below(x: arb) -> float:
    """Of a number that is not negative."""
    return max(0.0, math.nextafter(float(x.lower()), -math.inf))


def _series(loss: Convex, z: arb) -> list[arb] | None:
    """Taylor's coefficients at each point of the ball, unless a kink may lie in it."""
    ctx.cap = max(ctx.cap, _TERMS)
    try:
        series = _composed(loss, arb_series([z, 1], prec=_TERMS))
    except _Kink:
        return None
    require(series.prec == _TERMS, "a Taylor series was cut short")
    return [series[j] for j in range(_TERMS)]


class _Kink(Exception):
    pass


def _composed(loss: Convex, z: arb_series) -> arb_series:
    match loss:
        case Affine(slope, intercept):
            return to_ball(slope) * z + to_ball(intercept)
        case Sum(terms):
            return sum((to_ball(weight) * _composed(term, z) for weight, term in terms), 0 * z)
        case Max(terms):
            parts = [_composed(term, z) for term in terms]
            for part in parts:
                if all(other is part or part[0] > other[0] for other in parts):
                    return part
            raise _Kink
        case Exp(inner):
            return _composed(inner, z).exp()
        case Softplus(inner):
            u = _composed(inner, z)  # a growing exponential would widen the balls
            return u + (1 + (-u).exp()).log() if u[0] > 0 else (1 + u.exp()).log()
        case Power(inner, exponent):
            u = _composed(inner, z)
            return math.prod([u] * (exponent - 1), start=u)
        case Huber(inner, knee):
            u, k = _composed(inner, z), to_ball(knee)
            if not (u[0] < k or u[0] > k):
                raise _Kink
            return u * u if u[0] < k else k * (2 * u - k)
    assert_never(loss)
