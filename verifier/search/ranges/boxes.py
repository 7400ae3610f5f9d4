"""Boxes of parameters, for losses whose minimizers have no closed form."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TypeAlias

from flint import fmpq

from verifier.inputs.trees import tree_of
from verifier.kernel import (
    ZERO,
    Cell,
    Curvature,
    Expr,
    Feasible,
    Gap,
    Newton,
    Program,
    Proof,
    Rejected,
    Stationary,
    check_solution,
    evaluate,
    newton_step,
    rational,
    require,
    working_precision,
)
from verifier.search.linear import simplest_between

from ..cells.smt import Fact
from ..shapes import may_have_kinks

Box: TypeAlias = dict[str, tuple[fmpq | None, fmpq | None]]
_INFLATIONS = 7


def bounding_box(cell: Cell) -> Box:
    """The bounds that the cell's facts on single parameters give."""
    box: Box = {}
    for k, name in enumerate(cell.names):
        lows, highs = [], []
        for polynomial, signs in cell.facts.values():
            if sum(polynomial.degrees()) == polynomial.degrees()[k] == 1:
                root = -polynomial(*[fmpq(0)] * len(cell.names)) / polynomial.leading_coefficient()
                if -1 not in signs:
                    lows.append(root)
                if 1 not in signs:
                    highs.append(root)
        box[name] = max(lows, default=None), min(highs, default=None)
    return box


def bounded(box: Box) -> dict[str, tuple[fmpq, fmpq]] | None:
    closed = {
        n: (low, high) for n, (low, high) in box.items() if low is not None and high is not None
    }
    return closed if len(closed) == len(box) else None


def corners(box: Box) -> list[list[fmpq]]:
    closed = bounded(box)
    return [list(corner) for corner in product(*closed.values())] if closed else []


def middle(low: fmpq | None, high: fmpq | None) -> fmpq:
    """A simple number well inside. Towards an infinite end, the steps double."""
    if low is None:
        return fmpq(0) if high is None else high - abs(high) - 1
    if high is None:
        return low + abs(low) + 1
    return simplest_between((5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8)


def halving(cell: Cell, box: Box, whole: Box) -> Fact | None:
    """A cut across the side that is longest, compared with the whole range."""

    def share(name: str) -> fmpq:
        (low, high), (start, end) = box[name], whole[name]
        if low is None or high is None:
            return fmpq(2)
        is_scale = low * high > 0  # such a parameter may matter by its ratio, as a margin does
        extent = 1 + abs(low) if start is None or end is None else end - start
        return (high - low) / (
            (min(extent, 2 * max(abs(low), abs(high))) if is_scale else extent) or 1
        )

    name = max(box, key=share)
    if share(name) < fmpq(1, 2**40):
        return None
    return cell.ring.gens()[cell.names.index(name)] - middle(*box[name]), frozenset({0, 1})


def on_a_box(
    proof: Proof[Expr], boxed: Program, width: fmpq, needs_only_a_point: bool
) -> Proof[Expr]:
    """From the proof at the box's centre. An upper bound on the optimum needs only its point."""
    if needs_only_a_point and isinstance(proof, Curvature | Gap | Stationary):
        point = (x if isinstance(x, fmpq) else rational(evaluate(x, {})) for x in proof.point)
        return Feasible([tree_of(fmpq(round(x * 2**30), 2**30)) for x in point])
    if isinstance(proof, Curvature) and not (proof.flat or proof.kinks or boxed.constraints):
        with suppress(
            *([Rejected] if any(may_have_kinks(b.function) for _, b in boxed.blocks) else [])
        ):
            return _inflated(proof.point, boxed)
    wide = _widened(proof, boxed, width) if isinstance(proof, Curvature | Gap) else None
    if wide is None:
        raise Rejected("the box is too wide")
    return wide


def _inflated(centre: Sequence[fmpq], boxed: Program) -> Newton:
    """Each radius is a little more than Newton's step within the radii before."""
    proof = Newton([fmpq(round(x * 2**40), 2**40) for x in centre], [ZERO] * len(centre), 64)
    for _ in range(_INFLATIONS):
        with working_precision(proof.precision):
            moves = [abs(move) for move in newton_step(boxed, proof).moves]
        if all(move < radius for move, radius in zip(moves, proof.radii, strict=True)):
            return proof
        require(all(move < 10**9 for move in moves), "the box is too wide")
        proof = replace(
            proof, radii=[fmpq(int(1.2 * float(move.upper()) * 2**40) + 1, 2**40) for move in moves]
        )
    raise Rejected("the box is too wide")


def _widened(proof: Curvature | Gap, boxed: Program, width: fmpq) -> Curvature | Gap | None:
    """The proof for one point, with the least radius that makes it hold for a box of that width."""
    rounded = [fmpq(round(x * 2**60), 2**60) for x in proof.point]
    radius = width + fmpq(1, 2**50)
    while radius < 4:
        wide: Curvature | Gap
        if isinstance(proof, Gap):
            wide = replace(
                proof,
                radius=radius,
                reach=radius / 16,
                step=radius / 4 if proof.negative_subgradients else proof.step,
            )
        else:
            wide = replace(proof, point=rounded, radius=radius, precision=96, kinks={}, zero=())
        with suppress(Rejected):
            check_solution(boxed, wide)
            return wide
        radius *= 2
    return None
