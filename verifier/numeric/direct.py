"""Float solutions of large piecewise linear problems, without cvxpy."""

import numpy as np

from verifier.kernel.fields import Json
from verifier.kernel.instance import Instance
from verifier.kernel.numbers import ZERO

from .floats import Risk, float_jet, newton
from .linear import pairs, solve_any, texts, transposed
from .program import Shape
from .scaling import Floats, to_float
from .starts import Guess, kink_forces

_ROUNDINGS = (1.0, 0.2, 0.04, 0.008)


def direct_guess(risk: Risk, shape: Shape) -> Guess:
    """Newton on ever less rounded kinks gets close. A small linear program finds the vertex."""
    u = np.zeros(risk.matrix.shape[1])
    if shape.is_curved or risk.ridge.any() or not shape.breaks:
        for rounding in (*_ROUNDINGS, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8):
            u, _ = newton(risk, u, rounding, rounding / 10)
        levels = risk.matrix @ u
        return Guess(u, levels, float_jet(risk.loss, levels, 1e-8)[1] + 0 * levels)
    for rounding in _ROUNDINGS:
        u, _ = newton(risk, u, rounding, rounding / 10)
    return _vertex(risk, shape, u)


def _vertex(risk: Risk, shape: Shape, u: Floats) -> Guess:
    """Rows far from every kink keep their slope. Those that turn out to cross one join the rest."""
    breaks, slopes = (np.array(list(map(to_float, part))) for part in (shape.breaks, shape.slopes))
    levels = risk.matrix @ u
    pieces = np.searchsorted(breaks, levels)
    nearest = np.argsort(np.abs(levels[:, None] - breaks).min(axis=1))
    working, size = np.zeros(len(levels), bool), 50 * len(u)
    while True:
        working[nearest[:size]] = True
        members = np.flatnonzero(working)
        row_slopes = np.where(working, slopes[0], slopes[pieces])
        solved = kink_forces(
            np.repeat(risk.matrix[members], len(breaks), axis=0),
            np.tile(breaks, len(members)),
            np.outer(risk.masses[members], np.diff(slopes)).ravel(),
            (risk.masses * row_slopes) @ risk.matrix,
        )
        if solved is None and size >= len(levels):
            return Guess(u, levels, slopes[pieces])
        if solved is None:
            size *= 3
            continue
        row_slopes[members] += solved[1].reshape(len(members), -1) @ np.diff(slopes)
        found = risk.matrix @ solved[0]
        crossed = ~working & (np.searchsorted(breaks, found) != pieces)
        if not crossed.any():
            return Guess(solved[0], found, row_slopes)
        if crossed.sum() > size:
            size *= 2
        else:
            working |= crossed


def vertex_proof(instance: Instance, shape: Shape, guess: Guess) -> Json | None:
    """The proof that a float vertex suggests, from two small solves and one pass over the rows."""
    slopes, width = np.array(list(map(to_float, shape.slopes))), instance.rows.width
    distances = np.abs(guess.slopes[:, None] - slopes)
    pinned = np.flatnonzero(distances.min(axis=1) > 1e-9).tolist()
    if len(pinned) != width:
        return None
    rows = [instance.rows.row(i) for i in pinned]
    kinks = np.clip(np.searchsorted(slopes, guess.slopes[pinned]) - 1, 0, len(shape.breaks) - 1)
    pieces = distances.argmin(axis=1).tolist()
    forces = [p * shape.slopes[k] for p, k in zip(instance.masses, pieces, strict=True)]
    for i in pinned:
        forces[i] = ZERO
    point = solve_any(rows, [shape.breaks[k] for k in kinks.tolist()], width)
    pulls = solve_any(transposed(rows, width), instance.rows.combine(forces), width)
    if point is None or pulls is None:
        return None
    shares = {i: pull / instance.masses[i] for i, pull in zip(pinned, pulls, strict=True)}
    return {
        "rule": "stationary",
        "predictor": texts(point),
        "pulls": pairs(shares),
        "multipliers": [],
    }
