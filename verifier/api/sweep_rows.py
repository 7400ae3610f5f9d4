"""The certified row of each point of a grid."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import NamedTuple

from flint import fmpq

from verifier.kernel.fields import Json
from verifier.kernel.findings import Findings
from verifier.kernel.instance import Instance, coordinates, read_problem
from verifier.kernel.numbers import Enclosure, Number
from verifier.kernel.refusals import InputError, Rejected, Unsettled
from verifier.kernel.rows import Vector
from verifier.kernel.signs import Cell, RationalFunction
from verifier.kernel.solution import check_solution
from verifier.model.display import decimal, exact
from verifier.model.formulas import as_fraction
from verifier.model.quantity import quantity
from verifier.numeric.exact import exact_shape
from verifier.numeric.linear import OutOfBudget
from verifier.numeric.search import Search
from verifier.symbolic.smt import Sample
from verifier.symbolic.splitting import choose_split

from .proposals import symbolic_solution

_SYMBOLIC_ENTRIES = 24  # up to this size, one symbolic check serves a whole cell of the grid
_MOST_CELLS = 200
_DIGITS = 20


class Axis(NamedTuple):
    name: str
    low: str
    high: str
    points: int


@dataclass(frozen=True)
class Plan:
    """A sweep as plain text, which can travel to any worker. The last axis varies fastest."""

    problem: str
    axes: tuple[Axis, ...]

    @property
    def size(self) -> int:
        return prod(axis.points for axis in self.axes)

    def result_names(self) -> list[str]:
        problem = json.loads(self.problem)
        return [
            "optimum",
            "best_error",
            "worst_error",
            *coordinates(len(problem["atoms"][0]) - 2, problem["bias"]),
        ]

    def header(self) -> list[str]:
        axes = [axis.name + suffix for axis in self.axes for suffix in ("", "_decimal")]
        results = [
            f"{name}_{part}"
            for name in self.result_names()
            for part in ("lower", "upper", "decimal")
        ]
        return [*axes, "status", "unique", *results, "note"]

    def is_small(self) -> bool:
        atoms = json.loads(self.problem)["atoms"]
        return len(atoms) * (len(atoms[0]) - 1) <= _SYMBOLIC_ENTRIES


def rows_between(plan: Plan, start: int, stop: int) -> list[list[str]]:
    """The rows depend on the plan and on `start` alone, whatever this process did before."""
    solver, near, rows = _solver(plan), None, []
    for index in range(start, stop):
        point = solver.point(index)
        cells, near = solver.cells_at(point, near)
        rows.append([text for x in point for text in (str(x), _decimal(x))] + cells)
    return rows


@lru_cache(maxsize=1)
def _solver(plan: Plan) -> "_GridSolver":
    return _GridSolver(plan)


class _GridSolver:
    def __init__(self, plan: Plan):
        self.problem: Json = json.loads(plan.problem)
        self.names = [axis.name for axis in plan.axes]
        self.steps = [
            (fmpq(a.low), (fmpq(a.high) - fmpq(a.low)) / max(1, a.points - 1), a.points)
            for a in plan.axes
        ]
        self.width, self.is_small = len(plan.result_names()), plan.is_small()
        self.known: list[tuple[Cell, Findings]] = []

    def point(self, index: int) -> list[fmpq]:
        point = []
        for low, step, count in reversed(self.steps):
            index, k = divmod(index, count)
            point.append(low + step * k)
        return point[::-1]

    def cells_at(self, point: list[fmpq], near: Vector | None) -> tuple[list[str], Vector | None]:
        """The row after its coordinates, and a start for the next point."""
        for k, (cell, found) in enumerate(self.known):
            if cell.contains(point):
                if k:  # the next point is most likely in the same cell
                    self.known.insert(0, self.known.pop(k))
                return self._cells(found, point), None
        try:
            instance = read_problem(self.problem, dict(zip(self.names, point, strict=True)))
            is_exact = exact_shape(instance) is not None
            if is_exact and self.is_small and len(self.known) < _MOST_CELLS:
                with suppress(Rejected, OutOfBudget, InputError):
                    self.known.insert(0, self._cell_around(point))
            found = self._solved(instance, near if is_exact and not self.is_small else None)
        except (InputError, Rejected) as mistake:
            return self._blank("invalid", str(mistake)), None
        except OutOfBudget as reason:
            return self._blank("undecided", str(reason)), None
        return self._cells(found, point), found.minimizer if is_exact else None

    def _solved(self, instance: Instance, near: Vector | None) -> Findings:
        return Search(near=near, digits=_DIGITS, quick=True).certify(instance)[1]

    def _cell_around(self, point: list[fmpq]) -> tuple[Cell, Findings]:
        """The kernel's findings as formulas, and the cell on which it accepted them."""
        sample, cell = Sample(self.names, point), Cell(self.names)
        proof = symbolic_solution(
            read_problem(self.problem, sample.parameters()), sample.parameters(), True
        )
        while True:
            try:
                values = cell.parameters()
                found = check_solution(read_problem(self.problem, values), proof, values)
            except Unsettled as doubt:
                if (fact := choose_split(doubt, cell, sample)) is None:
                    raise
                cell = cell.where(*fact)
                continue
            if isinstance(found.best_error, Enclosure) or isinstance(found.worst_error, Enclosure):
                raise OutOfBudget("the errors are not exact")
            return cell, found

    def _blank(self, status: str, note: str) -> list[str]:
        return [status, *[""] * (1 + 3 * self.width), f"Not solved: {note}"]

    def _cells(self, found: Findings, point: Sequence[fmpq]) -> list[str]:
        """Where there are many minimizers none is listed, since the choice would be arbitrary."""
        minimizer = (
            found.minimizer
            if found.unique is True and found.minimizer
            else [None] * (self.width - 3)
        )
        cells = [found.status, "" if found.unique is None else str(found.unique).lower()]
        for x in (found.optimum, found.best_error, found.worst_error, *minimizer):
            cells += _triple(x.at(point) if isinstance(x, RationalFunction) else x)
        return [*cells, ""]


def _triple(x: Number) -> tuple[str, str, str]:
    if isinstance(x, fmpq):
        return (text := str(x)), text, _decimal(x)
    enclosure = quantity(x, _DIGITS)
    if enclosure is None:
        return "", "", ""
    return (
        exact(enclosure.lower),
        exact(enclosure.upper),
        decimal((enclosure.lower + enclosure.upper) / 2),
    )


def _decimal(x: fmpq) -> str:
    return f"{int(x.p) / int(x.q):.12g}" if x.height_bits() < 1000 else decimal(as_fraction(x))
