"""A measure on (u, z) as a sample in the plane, with its reference predictor and its minimizer."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from verifier.inputs.trees import tree_of
from verifier.kernel import ONE, ZERO, Table

from .measures import Atom


class Placed(NamedTuple):
    table: Table
    reference: list[fmpq]
    minimizer: list[fmpq]


class _Labelled(NamedTuple):
    atom: Atom
    label: int
    mass: fmpq


class _Point(NamedTuple):
    x1: fmpq
    label: int
    mass: fmpq
    score: fmpq  # the minimizer's value here


def place(measure: dict[Atom, fmpq], B: fmpq, K: fmpq, bias: bool) -> Placed | None:
    """x1 gives each atom its reference margin, and x2 its margin under the minimizer.

    An atom on the unit circle has no room for x2. That can only happen where K is as large as B
    allows, and then the minimizer's part along x1 must serve all such atoms. None if it cannot.
    """
    slope, offset = (ZERO, ONE) if bias and K == 1 else (B, (K - 1) / 2 if bias else ZERO)
    for labelled in _labellings(measure, K, bias):
        points = [
            _Point(
                (y * atom.reference_margin(K) - offset) / slope if slope else ZERO,
                y,
                mass,
                y * atom.z,
            )
            for atom, y, mass in labelled
            if mass
        ]
        if line := _line_through([p for p in points if abs(p.x1) == 1], bias):
            return _lifted(points, line, [slope, ZERO, offset], bias)
    return None


def _labellings(measure: dict[Atom, fmpq], K: fmpq, bias: bool) -> Iterator[list[_Labelled]]:
    """Ways to label the atoms so that their slopes cancel along the bias, the simplest first.

    The reference margins K and -K force the labels +1 and -1. Of the total of psi at the margin 1,
    the share (K - 1)/(2 K) must then get the label -1.
    """
    if not bias:
        yield [_Labelled(atom, 1, mass) for atom, mass in measure.items()]
        return
    free = {atom: mass for atom, mass in measure.items() if atom.kind == "1"}
    share = (K - 1) / (2 * K)
    negative_psi = share * sum((atom.psi * mass for atom, mass in free.items()), ZERO)
    for atom, mass in free.items():  # one atom may carry all of it
        if atom.psi and 0 <= negative_psi / atom.psi <= mass:
            yield _labelled(measure, {atom: negative_psi / atom.psi})
    yield _labelled(measure, {atom: share * mass for atom, mass in free.items()})


def _labelled(measure: dict[Atom, fmpq], negative: dict[Atom, fmpq]) -> list[_Labelled]:
    """`negative` is the mass that gets the label -1, of the atoms at the reference margin 1."""
    atoms = []
    for atom, mass in measure.items():
        share = mass if atom.kind == "-K" else negative.get(atom, ZERO)
        atoms += [_Labelled(atom, -1, share), _Labelled(atom, 1, mass - share)]
    return atoms


def _line_through(rim: list[_Point], bias: bool) -> tuple[fmpq, fmpq] | None:
    scores = {point.x1: point.score for point in rim}
    if bias:
        left, right = scores.get(-ONE, ZERO), scores.get(ONE, ZERO)
        slope, offset = (right - left) / 2, (right + left) / 2
    else:
        slope, offset = rim[0].score / rim[0].x1 if rim else ZERO, ZERO
    return (slope, offset) if all(slope * p.x1 + offset == p.score for p in rim) else None


def _lifted(
    points: list[_Point], line: tuple[fmpq, fmpq], reference: list[fmpq], bias: bool
) -> Placed:
    heights = [point.score - line[0] * point.x1 - line[1] for point in points]
    eps = ONE
    while any(p.x1**2 + (eps * h) ** 2 > 1 for p, h in zip(points, heights, strict=True)):
        eps /= 10
    lifted = [[tree_of(p.x1), tree_of(eps * h)] for p, h in zip(points, heights, strict=True)]
    table = Table(lifted, [p.label for p in points], [tree_of(p.mass) for p in points])
    return Placed(table, reference[: 2 + bias], [line[0], 1 / eps, line[1]][: 2 + bias])
