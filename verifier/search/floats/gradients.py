"""A tall block's gradient to twice a float's digits, in a tenth of the time that balls take."""

from functools import reduce
from operator import add

import numpy as np
from flint import arb

from verifier.inputs.float_matrices import FloatMatrix
from verifier.inputs.typed_matrices import TypedMatrix
from verifier.kernel import (
    ONE,
    Affine,
    Block,
    Convex,
    Exp,
    Softplus,
    Sum,
    Vector,
    is_uniform,
    to_ball,
)

from .double_double import DoubleDouble, of_balls, of_floats
from .scaling import sparse_floats, to_floats

_CACHED = 8192  # so many rows at a time stay in the processor's cache


def doubled_gradient(block: Block, v: Vector) -> list[arb] | None:
    """For logistic and exponential terms on floats. Only the midpoints mean anything."""
    matrix = block.rows
    if isinstance(matrix, FloatMatrix):
        matrix = TypedMatrix(matrix.floats, matrix, [ONE] * matrix.width, {})
    if not isinstance(matrix, TypedMatrix) or not _is_supported(block.function):
        return None
    if (rows := matrix.binary.ball_products()) is None:
        return None
    scales = [
        arb(scale) * unit for scale, unit in zip(rows.scales.tolist(), matrix.units, strict=True)
    ]
    corrected, rest = (
        list(matrix.corrections),
        sparse_floats(list(matrix.corrections.values()), matrix.width),
    )
    weights = block.weights[:1] if is_uniform(block.weights) else block.weights
    with np.errstate(all="ignore"):
        point = of_balls(*(to_ball(x) * scale for x, scale in zip(v, scales, strict=True)))
        if not (levels := rows.fractions_times([point.high, point.low]).expansion):
            return None
        levels[-1][corrected] += rest @ to_floats(v)
        slopes = [
            _slope(block.function, reduce(add, (of_floats(x[k : k + _CACHED]) for x in levels)))
            for k in range(0, block.rows.height, _CACHED)
        ]
        high, low = np.hstack([(x.high, x.low) for x in slopes])
        forces = DoubleDouble(high, low) * of_balls(*map(to_ball, weights))
    if not np.isfinite(forces.low).all():
        return None
    columns = np.transpose(rows.fractions_combine([forces.high, forces.low]).expansion).tolist()
    sums = zip(columns, scales, (forces.high[corrected] @ rest).tolist(), strict=True)
    return [sum(column, arb(0)) * scale + correction for column, scale, correction in sums]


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
