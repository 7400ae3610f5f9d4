"""Proofs by curvature, at a precision that rises until the sign of every margin is settled."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from verifier.kernel import (
    LIMITS,
    ONE,
    ZERO,
    Coordinates,
    Curvature,
    Enclosure,
    Program,
    Rejected,
    Solved,
    Vector,
    check_solution,
    moved,
    null_space,
    working_precision,
)
from verifier.search.budget import OutOfBudget
from verifier.search.floats.risk import FloatProgram, float_jet, with_fixed
from verifier.search.floats.scaling import Floats, Scaled
from verifier.search.linear import from_float, rationals

from .faces import balance, face_near
from .polishing import BallProgram, midpoint, polish

_DOUBLINGS = 5
_FLOAT_ERROR = fmpq(1, 10**4)
_FEW_COLUMNS = 40
_ONE_IN = 200  # rows at least, or the curvature that is shown would fall as a table grows
_CURVED_ROWS_EACH = 30  # for each column; more rows would only cost time


def flat_directions(program: Program) -> list[Vector]:
    """A basis of the directions that move no row."""
    rows, width = program.rows, program.width
    chosen = [
        start + i
        for start, part in zip(rows.starts, rows.parts, strict=True)
        for i in range(0, part.height, max(1, part.height // (4 * width)))
    ]
    while True:
        basis = null_space(list(map(rows.row, chosen)), width)
        moving = (next((i for i, x in enumerate(rows.times(d)) if x), None) for d in basis)
        more = {i for i in moving if i is not None}
        if not more:
            return basis
        chosen += more


def corrected_once(floats: FloatProgram, u: Floats, digits: int) -> Solved | None:
    """For many rows: correct a float minimizer with exact gradients and the float Hessian."""
    program, scaled = floats.program, floats.scaled
    radius, flat = _radius(scaled, digits), list(map(rationals, flat_directions(program)))
    inverse = np.linalg.pinv(floats.derivatives(u)[1], hermitian=True)
    # The rule measures all variables alike, so scales that differ much cost digits.
    spread = max(0, 2 * len(str((max(scaled.scales) / min(scaled.scales)).ceil())) - 4)
    v, precision, curved = scaled.exact(u), 4 * (digits + spread) + 48, _most_curved(floats, u)
    with working_precision(precision):
        balls = BallProgram(program)
        for attempt in range((digits + spread) // 8 + 1):
            slopes = balls.gradient(v)
            gradient = rationals(scaled.scaled_row(list(map(midpoint, slopes))))
            for j in program.fixed.values():
                gradient[j] = ZERO
            size = max(map(abs, gradient)) or ONE
            step = inverse @ [float(g / size) for g in gradient]
            correction = scaled.unscaled([size * from_float(x) for x in step.tolist()])
            v = with_fixed(program, moved(v, correction, -1))
            if 13 * (attempt + 2) > digits + spread + 5:  # each step gains about 13 digits
                with suppress(Rejected):
                    unused = [ZERO] * len(program.bounds)
                    proof = Curvature(v, radius, precision, flat, curved, multipliers=unused)
                    solved = check_solution(program, proof)
                    return None if isinstance(solved.findings.worst_error, Enclosure) else solved
                precision += 53  # the balls of a tall table can be a whole float wider
    return None


def _most_curved(floats: FloatProgram, u: Floats) -> list[int]:
    """The rows whose curvature is to bound the Hessian from below.

    They are a sample of a table's atoms, or of each block of a model, that favours curved rows.
    """
    curvatures = np.zeros(floats.program.rows.height)
    for (start, _), (f, rows, p) in zip(floats.program.blocks, floats.blocks, strict=True):
        curvatures[start : start + len(p)] = p * float_jet(f, rows @ u)[2]
    program, chosen = floats.program, list[int]()
    penalized = (b.rows.height for _, b in program.blocks if isinstance(b.rows, Coordinates))
    count = _CURVED_ROWS_EACH * (
        len(u) if len(u) < _FEW_COLUMNS else max(1, (len(u) - max(penalized, default=0)) // 5)
    )
    groups: list[Sequence[int]] = [program.events]
    if not program.events:
        count = max(count, _CURVED_ROWS_EACH * len(u))
        groups = [range(start, start + block.rows.height) for start, block in program.blocks]
    for group in groups:
        own = np.array(group, dtype=int)
        shuffled = np.random.default_rng(0).random(len(own)) * curvatures[own]
        chosen += own[np.argsort(-shuffled)[: max(count, len(own) // _ONE_IN)]].tolist()
    return sorted(chosen)


def with_rising_precision(
    program: Program, scaled: Scaled, v: Vector, digits: int, is_exact: bool
) -> Solved:
    """A start that `is_exact` is at a kink only if it is within the digits asked for."""
    best, reason = None, "no precision was tried"
    for proof in _attempts(program, scaled, v, digits, is_exact):
        try:
            best = check_solution(program, proof)
        except Rejected as rejection:
            reason = str(rejection)
            continue
        if not isinstance(best.findings.worst_error, Enclosure):
            break
    if best is None:
        raise OutOfBudget(reason)
    return best


def _attempts(
    program: Program, scaled: Scaled, v: Vector, digits: int, is_exact: bool
) -> Iterator[Curvature]:
    flat, sizes = flat_directions(program), scaled.scales + scaled.centre
    for doubling in range(_DOUBLINGS):
        radius = _radius(scaled, digits << doubling)
        precision = 5 * radius.height_bits() + 4 * max(x.height_bits() for x in sizes) + 64
        if precision > LIMITS["precision"]:
            return
        with working_precision(precision):
            risk = BallProgram(program)
            face = face_near(risk, v, radius if is_exact else _FLOAT_ERROR)
            v = polish(risk, v, face, flat)
            negative_subgradients, multipliers = balance(risk, v, face)
        directions = list(map(rationals, flat))
        proof = Curvature(
            rationals(v),
            radius,
            precision,
            directions,
            program.events,
            negative_subgradients,
            multipliers,
        )
        rounding, levels = radius * max(map(abs, sizes)) * 4 * len(v), program.rows.times(v)
        if unsettled := [i for i in program.events if -rounding < levels[i] < rounding]:
            yield replace(proof, zero=unsettled)
        yield proof


def _radius(scaled: Scaled, digits: int) -> fmpq:
    """Small enough that the predictor and every margin have this many digits."""
    size = max(ONE, *map(abs, scaled.scales + scaled.centre))
    return fmpq(1, 10 ** (digits + 1)) / 10 ** (len(str(size.ceil())) - 1)
