"""Boxes of parameters, for losses whose minimizers have no closed form."""

from contextlib import suppress
from itertools import product
from typing import TypeAlias

from flint import fmpq

from verifier.kernel.fields import Json
from verifier.kernel.instance import Instance
from verifier.kernel.refusals import Rejected
from verifier.kernel.signs import Cell
from verifier.kernel.solution import check_solution
from verifier.numeric.linear import simplest_between, texts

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


def is_bounded(box: Box) -> bool:
    return all(end is not None for ends in box.values() for end in ends)


def box_text(box: Box) -> str:
    return ", ".join(f"{low} <= {name} <= {high}" for name, (low, high) in box.items())


def corners(box: Box) -> list[list[fmpq]]:
    return [list(corner) for corner in product(*box.values())] if is_bounded(box) else []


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


def widened(proof: Json, boxed: Instance, box: Box) -> Json | None:
    """The proof for one point, with the least radius that makes it hold for the whole box."""
    if proof["rule"] != "curvature":
        return None
    rounded = [fmpq((fmpq(x) * 2**60).round(), 2**60) for x in proof["predictor"]]
    base = {key: proof[key] for key in ("rule", "flat", "curved", "multipliers") if key in proof}
    radius = max(high - low for low, high in box.values()) + fmpq(1, 2**50)  # type: ignore[operator]
    while radius < 4:
        wide = {**base, "predictor": texts(rounded), "radius": str(radius), "precision": 96}
        with suppress(Rejected):
            check_solution(boxed, wide, {})
            return wide
        radius *= 2
    return None
