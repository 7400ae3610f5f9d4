"""How far the float solvers are from the closed form, over a set of points."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier.search.floats.runs import SolverRun

from .comparing import SOLVERS, Row


class Spread(NamedTuple):
    """The largest distances and gap of one solver. None where it gave nothing to measure."""

    solver: str
    value: float | None
    minimizer: float | None
    gap: float | None
    unanswered: int
    flips: int  # 0-1 errors that no minimizer has, where the certified one has a zero margin
    other_errors: int  # such errors elsewhere


def spreads(rows: Sequence[Row]) -> list[Spread]:
    return [_spread(name, [(row, row.runs[k]) for row in rows]) for k, name in enumerate(SOLVERS)]


def _spread(solver: str, runs: list[tuple[Row, SolverRun]]) -> Spread:
    differing = [row.has_zero_margin for row, run in runs if row.has_other_error(run)]
    return Spread(
        solver,
        _largest(row.value_distance(run) for row, run in runs),
        _largest(row.point_distance(run) for row, run in runs),
        _largest(run.gap for _, run in runs),
        sum(run.value is None for _, run in runs),
        differing.count(True),
        differing.count(False),
    )


def _largest(sizes: Iterable[float | None]) -> float | None:
    return max((abs(x) for x in sizes if x is not None), default=None)
