"""A measure on (u, z) as a sample in the plane, with its reference predictor and its minimizer."""

from typing import NamedTuple

from flint import fmpq

from verifier.kernel.numbers import ONE, ZERO

from .measures import Atom


class Placed(NamedTuple):
    atoms: list[list[str]]
    reference: list[fmpq]
    minimizer: list[fmpq]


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
    for labelled in _labellings(measure, K) if bias else [[(a, 1, m) for a, m in measure.items()]]:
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


def _labellings(measure: dict[Atom, fmpq], K: fmpq) -> list[list[tuple[Atom, int, fmpq]]]:
    """Labels under which the pulls cancel along the bias: one atom is split, or else all are."""
    fixed = [(a, 1 if a.kind == "K" else -1, mass) for a, mass in measure.items() if a.kind != "1"]
    free = {atom: mass for atom, mass in measure.items() if atom.kind == "1"}
    share = (K - 1) / (2 * K)
    owed = share * sum((atom.pull * mass for atom, mass in free.items()), ZERO)
    choices = [
        {a: owed / a.pull} for a, mass in free.items() if a.pull and 0 <= owed / a.pull <= mass
    ]
    return [
        fixed
        + [
            part
            for a, m in free.items()
            for part in ((a, -1, negative.get(a, ZERO)), (a, 1, m - negative.get(a, ZERO)))
        ]
        for negative in [*choices, {atom: share * mass for atom, mass in free.items()}]
    ]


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
    atoms = [
        [str(p.x1), str(eps * h), f"{p.label:+}", str(p.mass)]
        for p, h in zip(points, heights, strict=True)
    ]
    return Placed(atoms, reference[: 2 + bias], [line[0], 1 / eps, line[1]][: 2 + bias])
