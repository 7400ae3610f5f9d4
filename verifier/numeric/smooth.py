"""Proofs by curvature, at a precision that rises until every margin's sign is settled."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from flint import arb, ctx, fmpq

from verifier.kernel.fields import Json
from verifier.kernel.findings import Findings
from verifier.kernel.instance import Instance
from verifier.kernel.limits import LIMITS
from verifier.kernel.numbers import Enclosure
from verifier.kernel.refusals import Rejected
from verifier.kernel.rows import Vector, moved, null_space

from .faces import balance, face_near
from .floats import Risk, float_jet
from .linear import OutOfBudget, pairs, rational, texts
from .polishing import BallRisk, midpoint, polish
from .scaling import Floats, Scaled

Checked: TypeAlias = tuple[Json, Findings]
Checker: TypeAlias = Callable[[Json], Findings]
_DOUBLINGS = 5
_FLOAT_ERROR = fmpq(1, 10**4)
_CURVED_ROWS_EACH = 30  # for each column; more rows would only cost time


def flat_directions(instance: Instance) -> list[Vector]:
    """A basis of the directions that change no margin, penalty or constraint."""
    count, width = len(instance.masses), instance.rows.width
    held = [row for row, _ in instance.constraints] + instance.penalised_axes()
    chosen = list(range(0, count, max(1, count // (4 * width))))
    while True:
        basis = null_space(held + [instance.rows.row(i) for i in chosen], width)
        moving = (next((i for i, x in enumerate(instance.rows.times(d)) if x), None) for d in basis)
        more = {i for i in moving if i is not None}
        if not more:
            return basis
        chosen += more


def after_one_step(
    instance: Instance, scaled: Scaled, risk: Risk, u: Floats, digits: int, check: Checker
) -> Checked | None:
    """For many rows: correct a float minimizer with exact gradients and the float Hessian."""
    radius, flat = _radius(scaled, digits), flat_directions(instance)
    inverse = np.linalg.pinv(risk.derivatives(u)[1], hermitian=True)
    weights = risk.masses * float_jet(risk.loss, risk.matrix @ u)[2]
    shuffled = np.random.default_rng(0).random(len(weights)) * weights
    curved = sorted(np.argsort(-shuffled)[: _CURVED_ROWS_EACH * len(u)].tolist())
    v, precision = scaled.exact(u), 4 * digits + 48
    with ctx.workprec(precision):
        balls = BallRisk(instance)
        for attempt in range(digits // 8 + 1):
            gradient = scaled.scaled_row(list(map(midpoint, balls.gradient(v, {}))))
            size = max(map(abs, gradient)) or fmpq(1)
            step = inverse @ [float(g / size) for g in gradient]
            v = moved(v, scaled.unscaled([size * rational(x) for x in step.tolist()]), -1)
            if 13 * (attempt + 2) > digits + 5:
                proof = _proof(v, radius, precision, flat, curved)
                with suppress(Rejected):
                    found = check(proof)
                    return None if isinstance(found.worst_error, Enclosure) else (proof, found)
    return None


def with_rising_precision(
    instance: Instance, scaled: Scaled, v: Vector, digits: int, check: Checker, is_exact: bool
) -> Checked:
    """A start that `is_exact` is at a kink only if it is within the digits asked for."""
    best, reason = None, "no precision was tried"
    for proof in _attempts(instance, scaled, v, digits, is_exact):
        try:
            best = proof, check(proof)
        except Rejected as rejection:
            reason = str(rejection)
            continue
        if not isinstance(best[1].worst_error, Enclosure):
            break
    if best is None:
        raise OutOfBudget(reason)
    return best


def _attempts(
    instance: Instance, scaled: Scaled, v: Vector, digits: int, is_exact: bool
) -> Iterator[Json]:
    flat, everyone = flat_directions(instance), list(range(len(instance.masses)))
    spread = max(scale.height_bits() for scale in scaled.scales + scaled.centre)
    for doubling in range(_DOUBLINGS):
        radius = _radius(scaled, digits << doubling)
        precision = 5 * radius.height_bits() + 4 * spread + 64
        if precision > LIMITS["precision"]:
            return
        with ctx.workprec(precision):
            risk = BallRisk(instance)
            face = face_near(risk, v, radius if is_exact else _FLOAT_ERROR)
            v = polish(risk, v, face, flat)
            pulls, multipliers = balance(risk, v, face)
            rounding = arb(radius) * max(map(abs, scaled.scales + scaled.centre)) * 4 * len(v)
            unsettled = [i for i, z in enumerate(risk.margins(v)) if abs(z) < rounding]
        proof = _proof(v, radius, precision, flat, everyone)
        if pulls or multipliers:
            proof |= {"kinks": pairs(dict(pulls)), "multipliers": texts(multipliers)}
        if unsettled:
            yield {**proof, "zero": unsettled}
        yield proof


def _radius(scaled: Scaled, digits: int) -> fmpq:
    """Small enough that the predictor and every margin have this many digits."""
    size = max(1, *map(abs, scaled.scales + scaled.centre))
    return fmpq(1, 10 ** (digits + 1)) / 10 ** (len(str(fmpq(size).ceil())) - 1)


def _proof(v: Vector, radius: fmpq, precision: int, flat: list[Vector], curved: list[int]) -> Json:
    return {
        "rule": "curvature",
        "predictor": texts(v),
        "radius": str(radius),
        "precision": precision,
        "flat": list(map(texts, flat)),
        "curved": curved,
    }
