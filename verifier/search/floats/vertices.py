"""Float solutions of large piecewise programs without constraints, and without cvxpy."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from verifier.kernel import ZERO, Block, Number, Program, Stationary, Vector, moved, total
from verifier.kernel.arrays import PackedMatrix
from verifier.search.linear import solve_any, transposed
from verifier.search.shapes import Shape

from .guesses import Guess, kink_shares
from .kinks import kinks_of
from .risk import FloatProgram, float_jet, newton
from .scaling import Floats, to_float, to_floats

_ROWS_EACH = 200  # for each variable, in the part of a tall table that gives a start
_ROUNDINGS = (1.0, 0.2, 0.04, 0.008)


def direct_guess(floats: FloatProgram, shapes: Sequence[Shape]) -> Guess:
    """Newton on ever less rounded kinks gets close. A small linear program finds the vertex."""
    u = np.zeros(floats.program.width)
    if (stride := len(floats.blocks[0].weights) // (_ROWS_EACH * len(u))) > 3:
        for rounding in _ROUNDINGS[:2]:
            u, _ = newton(floats.thinned(stride), u, rounding, rounding / 10)
        u = u if floats.value(u, 0) < floats.value(0 * u, 0) else 0 * u
    has_vertex = not any(s.is_curved for s in shapes) and any(s.breaks for s in shapes)
    for rounding in _ROUNDINGS if has_vertex else (*_ROUNDINGS, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8):
        if rounding < 1 or not u.any():
            u, _ = newton(floats, u, rounding, rounding / 10)
    if has_vertex:
        return _vertex(floats, shapes, u)
    slopes = [float_jet(f, rows @ u, 1e-8)[1] + 0 * p for f, rows, p in floats.blocks]
    return Guess(u, floats.levels(u), np.concatenate(slopes))


def _vertex(floats: FloatProgram, shapes: Sequence[Shape], u: Floats) -> Guess:
    """The linear program has the nearest kinks. Others that its solution crosses then join them."""
    kinks, matrix = kinks_of(floats), np.vstack(floats.matrices)
    weights = np.concatenate([block.weights for block in floats.blocks])
    heights = [len(block.weights) for block in floats.blocks]
    leftmost = np.repeat([to_float(shape.slopes[0]) for shape in shapes], heights)

    def slopes(shares: Floats) -> Floats:
        """Of each row, when this share of each kink's jump acts."""
        return leftmost + np.bincount(kinks.rows, shares * kinks.jumps, len(matrix))

    offsets = (matrix @ u)[kinks.rows] - kinks.levels
    passed, nearest = offsets > 0, np.argsort(np.abs(offsets))
    working, size = np.zeros(len(offsets), bool), 50 * len(u)
    while True:
        working[nearest[:size]] = True
        rows, shares = kinks.rows[working], (passed & ~working).astype(float)
        gradient, jumps = (weights * slopes(shares)) @ matrix, weights[rows] * kinks.jumps[working]
        solved = kink_shares(matrix[rows], kinks.levels[working], jumps, gradient)
        if solved is None and size >= len(offsets):
            return Guess(u, matrix @ u, slopes(passed.astype(float)))
        if solved is None:
            size *= 3
            continue
        vertex, shares[working] = solved
        crossed = ~working & (((matrix @ vertex)[kinks.rows] > kinks.levels) != passed)
        if not crossed.any():
            return Guess(vertex, matrix @ vertex, slopes(shares))
        if crossed.sum() > size:
            size *= 2
        else:
            working |= crossed


def _gradient(block: Block, slopes: Vector, pieces: NDArray[np.intp]) -> Vector:
    """The block's gradient, if each row has the slope of its piece."""
    if not isinstance(block.rows, PackedMatrix):
        pairs = zip(block.weights, pieces.tolist(), strict=True)
        return block.rows.combine([p * slopes[k] for p, k in pairs])
    gradient: Vector = [ZERO] * block.rows.width
    for k, slope in (pair for pair in enumerate(slopes) if pair[1] != 0):
        gradient = moved(gradient, block.rows.subtotal(block.weights, pieces == k), slope)
    return gradient


def vertex_proof(
    program: Program, shapes: Sequence[Shape], guess: Guess
) -> Stationary[Number] | None:
    """The proof that a float vertex suggests, from two small solves and one pass over the rows."""
    if any(shape.is_curved for shape in shapes):
        return None
    pinned, gradients = dict[int, Number](), list[Callable[[], Vector]]()
    for (start, block), shape in zip(program.blocks, shapes, strict=True):
        slopes, guessed = to_floats(shape.slopes), guess.slopes[start : start + block.rows.height]
        distances = np.abs(guessed[:, None] - slopes)
        pieces = distances.argmin(axis=1)
        for i in np.flatnonzero(distances.min(axis=1) > 1e-9).tolist() if shape.breaks else []:
            k = np.clip(np.searchsorted(slopes, guessed[i]) - 1, 0, len(shape.breaks) - 1)
            pinned[start + i], pieces[i] = shape.breaks[k], len(slopes)
        gradients.append(partial(_gradient, block, [*shape.slopes, ZERO], pieces))
    if len(pinned) != program.width:
        return None
    rows, width = list(map(program.rows.row, pinned)), program.width
    point = solve_any(rows, list(pinned.values()), width)
    whole = list(map(total, zip(*(gradient() for gradient in gradients), strict=True)))
    negative_subgradients = solve_any(transposed(rows, width), whole, width)
    if point is None or negative_subgradients is None:
        return None
    return Stationary(
        point,
        {i: x / program.weights[i] for i, x in zip(pinned, negative_subgradients, strict=True)},
    )
