"""Boxes of parameters, for losses whose minimizers have no closed form."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TypeAlias

from flint import fmpq

from verifier.kernel import Cell, Curvature, Gap, Program, Rejected, check_solution
from verifier.search.linear import simplest_between

from .smt import Fact

Box: TypeAlias = dict[str, tuple[fmpq | None, fmpq | None]]


def bounding_box(cell: Cell) -> Box:
    """The bounds that the cell's facts on single parameters give."""
    box: Box = {}
    for k, name in enumerate(cell.names):
        lows, highs = [], []
        for polynomial, signs in cell.facts.values():
            if sum(polynomial.degrees()) == polynomial.degrees()[k] == 1:
                root = -polynomial(*[fmpq(0)] * len(cell.names)) / polynomial.leading_coefficient()
                lows += [root] * (-1 not in signs)
                highs += [root] * (1 not in signs)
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
        return (high - low) / ((1 + abs(low) if start is None or end is None else end - start) or 1)

    name = max(box, key=share)
    if share(name) < fmpq(1, 2**40):
        return None
    return cell.ring.gens()[cell.names.index(name)] - middle(*box[name]), frozenset({0, 1})


def widened(proof: Curvature | Gap, boxed: Program, width: fmpq) -> Curvature | Gap | None:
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
                step=radius / 4 if proof.pulls else proof.step,
            )
        else:
            wide = replace(proof, point=rounded, radius=radius, precision=96, kinks={}, zero=())
        with suppress(Rejected):
            check_solution(boxed, wide)
            return wide
        radius *= 2
    return None
