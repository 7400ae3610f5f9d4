"""For a smooth program, rational slopes that balance exactly, and five values around each level.

A certificate has only a point near the minimizer. Coq gets a dual point made from it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verifier.kernel import (
    ZERO,
    Jet,
    Newton,
    Program,
    ends,
    from_ball,
    jet_of,
    newton_step,
    rational,
    to_ball,
    total,
    working_precision,
)

from .polyhedra import Span

_NEWTON_STEPS = 12
_MOST_BITS = 6_000


class TermBounds(NamedTuple):
    """As in the library. `spare` is None where the row's level is not confined."""

    centre: fmpq
    step: fmpq
    far: fmpq
    bottom: fmpq
    rim: fmpq
    wall: fmpq
    tilt: fmpq
    depth: fmpq
    spare: fmpq | None = None


class Dual(NamedTuple):
    """The rows of `span` are confined. `bits` is the precision that shows all of this."""

    point: Sequence[fmpq]
    basins: dict[int, TermBounds]
    span: Span
    value: fmpq
    gap: fmpq
    bits: int


def dual_near(program: Program, start: Sequence[fmpq], far: fmpq) -> Dual | None:
    """One that confines the levels to within `far`, if the loss is curved at each of them."""
    with working_precision(200):
        bends = _bends(program, start)
        if not all(x > 0 for x in bends.values()):
            return None
        sizes = {i: _size(x * to_ball(program.weights[i])) for i, x in bends.items()}
    steepest = sorted(sizes, key=sizes.__getitem__, reverse=True)
    span = Span(((i, program.rows.row(i)) for i in steepest), program.width)
    if len(span.keys) < program.width:
        return None
    least = min(sizes[i] for i in span.keys)
    step = _size(to_ball(far * least / (256 * total(sizes.values()))))
    grains = {i: _size(x * step * step / 8) for i, x in bends.items()}
    bits = max(x.height_bits() for x in grains.values()) + 60
    if bits > _MOST_BITS:
        return None
    with working_precision(2 * bits):
        point = [_rounded(x, step * far * least) for x in _polished(program, start)]
        return _dual_at(program, point, span, (step, far), grains, bits)


def _jets(program: Program) -> dict[int, Jet]:
    blocks = ((k, block) for k, block in program.blocks if not block.costs_nothing)
    return {
        i: jet
        for k, x in blocks
        for jet in [jet_of(x.function)]
        for i in range(k, k + x.rows.height)
    }


def _bends(program: Program, point: Sequence[fmpq]) -> dict[int, arb]:
    levels = program.rows.times(point)
    return {i: jet(to_ball(levels[i]))[2] for i, jet in _jets(program).items()}


def _polished(program: Program, start: Sequence[fmpq]) -> list[arb]:
    point = list(map(arb, start))
    for _ in range(_NEWTON_STEPS):
        here = Newton([x.mid().fmpq() for x in point], [ZERO] * program.width, ctx.prec)
        point = [
            (x + d).mid() for x, d in zip(point, newton_step(program, here).moves, strict=True)
        ]
    return point


def _dual_at(
    program: Program,
    point: list[fmpq],
    span: Span,
    distances: tuple[fmpq, fmpq],
    grains: dict[int, fmpq],
    bits: int,
) -> Dual | None:
    (step, far), jets, weights = distances, _jets(program), list(map(rational, program.weights))
    levels = list(map(rational, program.rows.times(point)))
    # A constant in a loss, such as log(2), is known to only so many digits.
    if not all(jet(arb(levels[i]))[0].rad() < grains[i] / 4 for i, jet in jets.items()):
        return None
    negative_subgradients = {
        i: _rounded(-jet(arb(levels[i]))[1], grains[i]) for i, jet in jets.items()
    }
    residual = program.rows.combine(
        [p * negative_subgradients.get(i, ZERO) for i, p in enumerate(weights)]
    )
    for i, share in (span.multiples(residual) or {}).items():
        negative_subgradients[i] -= rational(share) / weights[i]
    basins = {
        i: _basin(jet, levels[i], negative_subgradients[i], step, far, grains[i])
        for i, jet in jets.items()
    }
    value = rational(total(weights[i] * basin.depth for i, basin in basins.items()))
    reached = total(weights[i] * basin.rim for i, basin in basins.items())
    gap = 4 * _size(to_ball(reached - value))
    for i in span.keys:
        basins[i] = basins[i]._replace(spare=gap / weights[i])
    fits = (
        x.rim <= x.wall and (x.spare is None or x.depth + x.spare < x.wall) for x in basins.values()
    )
    return Dual(point, basins, span, value, gap, bits) if all(fits) and gap <= 1 else None


def _basin(jet: Jet, z: fmpq, a: fmpq, step: fmpq, far: fmpq, grain: fmpq) -> TermBounds:
    def height(x: fmpq) -> fmpq:
        return _rounded(jet(arb(x))[0] + a * x, grain)

    bottom, rim = height(z) - 2 * grain, max(map(height, (z - step, z, z + step))) + 2 * grain
    wall = min(height(z - far), height(z + far)) - 2 * grain
    return TermBounds(z, step, far, bottom, rim, wall, a, bottom - (rim - bottom) * far / step)


def _size(x: arb) -> fmpq:
    """The power of 2 at or just below a positive number."""
    mantissa, exponent = x.mid().man_exp()
    return fmpq(2) ** int(exponent + mantissa.bit_length() - 1)


def _rounded(x: arb, grain: fmpq) -> fmpq:
    unit = _size(arb(grain))
    return (rational(ends(from_ball(x.mid()))[0]) / unit + fmpq(1, 2)).floor() * unit
