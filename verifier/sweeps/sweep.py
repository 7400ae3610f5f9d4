"""Certifying a problem at every point of an exact grid."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from flint import fmpq

from verifier.api.optimization import Optimization
from verifier.inputs.formulas import Value, as_rational
from verifier.kernel import FormalProblem, Posed, expect, write_problem

from .rows import Axis, Plan, rows_between
from .table import open_table
from .workers import Workers


@dataclass(frozen=True)
class Sweep:
    """`resumed` rows were in the table already. `statuses` counts all its rows."""

    path: Path
    rows: int
    resumed: int
    statuses: dict[str, int]


def sweep(
    problem: Optimization,
    grid: Mapping[str, tuple[Value, Value, int]],
    out: str | PathLike[str],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Sweep:
    """One CSV row for each point. `grid` maps a parameter to (low, high, points), ends included."""
    plan = _plan(problem, grid)
    batch = 250 if plan.is_small else 4
    with Workers(jobs, scheduler) as workers, open_table(Path(out), plan) as table:
        resumed = table.rows
        progress(resumed, plan.size)
        starts = (
            range(resumed - resumed % batch, plan.size, batch) if resumed < plan.size else range(0)
        )
        tasks = ((plan, start, min(start + batch, plan.size)) for start in starts)
        for start, rows in zip(starts, workers.in_order(rows_between, tasks), strict=True):
            table.append(rows[table.rows - start :])
            progress(table.rows, plan.size)
        return Sweep(Path(out), table.rows, resumed, dict(table.statuses))


def _plan(problem: Optimization, grid: Mapping[str, tuple[Value, Value, int]]) -> Plan:
    expect(bool(grid), "a sweep needs a grid")
    for name in sorted(problem.parameters ^ set(grid)):
        expect(
            name not in grid, f"the grid names {name}, which is no free parameter of the problem"
        )
        expect(name in grid, f"no value or grid is given for {name}")
    axes = []
    for name, span in grid.items():
        expect(
            isinstance(span, tuple | list) and len(span) == 3,
            "the grid of {} is not (low, high, points)",
            name,
        )
        low, high, points = span
        ends = [as_rational(end, f"an end of the grid of {name}") for end in (low, high)]
        expect(int(points) == points >= 1, f"the grid of {name} needs a whole number of points")
        expect(
            points > 1 or ends[0] == ends[1],
            f"one point cannot hold both ends of the grid of {name}",
        )
        axes.append(Axis(name, str(ends[0]), str(ends[1]), int(points)))
    plan = Plan(
        json.dumps(write_problem(_unpacked(problem._formal())), sort_keys=True), tuple(axes)
    )
    lowest = {axis.name: fmpq(axis.low) for axis in axes}
    for axis in axes:
        for value in _telling_values(axis):
            problem._require_allowed(lowest | {axis.name: value})
    header = [*plan.header(), "sweep"]
    expect(
        len(set(header)) == len(header), "a parameter has the name of one of the table's columns"
    )
    return plan


def _telling_values(axis: Axis) -> list[fmpq]:
    """If its ends and its second value meet a parameter's attributes, all its values do."""
    low, high = fmpq(axis.low), fmpq(axis.high)
    return [low, low + (high - low) / (axis.points - 1), high] if axis.points > 1 else [low]


def _unpacked(problem: Posed) -> Posed:
    """A table's fingerprint is taken of its cells, however they are kept."""
    if isinstance(problem, FormalProblem):
        test = problem.test and problem.test.unpacked()
        return replace(problem, table=problem.table.unpacked(), test=test)
    return problem
