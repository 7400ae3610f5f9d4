"""A tall block's gradient to twice a float's digits, in a tenth of the time that balls take."""

from functools import reduce
from operator import add

import numpy as np
from flint import arb

from verifier.inputs.float_matrices import FloatMatrix
from verifier.kernel import Affine, Block, Convex, Exp, Softplus, Sum, Vector, is_uniform, to_ball

from .double_double import DoubleDouble, of_balls, of_floats

_CACHED = 8192  # so many rows at a time stay in the processor's cache


def doubled_gradient(block: Block, v: Vector) -> list[arb] | None:
    """For logistic and exponential terms on floats. Only the midpoints mean anything."""
    rows = block.rows.ball_products() if isinstance(block.rows, FloatMatrix) else None
    if rows is None or not _is_supported(block.function):
        return None
    scales = rows.scales.tolist()
    weights = block.weights[:1] if is_uniform(block.weights) else block.weights
    with np.errstate(all="ignore"):
        point = of_balls(*(to_ball(x) * scale for x, scale in zip(v, scales, strict=True)))
        if not (levels := rows.fractions_times([point.high, point.low]).expansion):
            return None
        slopes = [
            _slope(block.function, reduce(add, (of_floats(x[k : k + _CACHED]) for x in levels)))
            for k in range(0, block.rows.height, _CACHED)
        ]
        high, low = np.hstack([(x.high, x.low) for x in slopes])
        forces = DoubleDouble(high, low) * of_balls(*map(to_ball, weights))
    if not np.isfinite(forces.low).all():
        return None
    columns = np.transpose(rows.fractions_combine([forces.high, forces.low]).expansion).tolist()
    return [sum(column, arb(0)) * scale for column, scale in zip(columns, scales, strict=True)]


def _is_supported(loss: Convex) -> bool:
    if isinstance(loss, Sum):
        return all(_is_supported(term) for _, term in loss.terms)
    return isinstance(loss, Exp | Softplus) and isinstance(loss.inner, Affine)


def _slope(loss: Convex, z: DoubleDouble) -> DoubleDouble:
    if isinstance(loss, Sum):
        return reduce(add, (of_balls(to_ball(c)) * _slope(term, z) for c, term in loss.terms))
    assert isinstance(loss, Exp | Softplus)
    assert isinstance(loss.inner, Affine)
    rate, height = (of_balls(to_ball(x)) for x in loss.inner)
    growth = (rate * z + height).exp()
    return rate * (growth if isinstance(loss, Exp) else growth / (growth + of_floats(1.0)))
