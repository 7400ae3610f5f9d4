"""The certified row of each point of a grid."""

import importlib.metadata
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, lru_cache
from math import prod
from typing import NamedTuple

from flint import fmpq

from verifier.api.quantity import rounded_outwards
from verifier.kernel import (
    Cell,
    Enclosure,
    Findings,
    FirstOrder,
    Infimum,
    InputError,
    Model,
    Number,
    OutOfTime,
    PointProof,
    Posed,
    Program,
    RationalFunction,
    Rejected,
    Status,
    Unsettled,
    Vector,
    check_solution,
    expect,
    proof_at,
    read_problem,
    require_meaning,
    time_limited,
)
from verifier.printing.numbers import as_fraction, decimal, exact, fraction_ends, pinned_decimal
from verifier.search.budget import OutOfBudget
from verifier.search.cells.smt import Sample
from verifier.search.cells.splitting import choose_split
from verifier.search.plan import Search
from verifier.search.ranges.proposals import stored, symbolic_solution
from verifier.search.shapes import shapes_of

_SYMBOLIC_ENTRIES = 24  # up to this size, one symbolic check serves a whole cell of the grid
_SYMBOLIC_VARIABLES = 6
_MOST_CELLS = 200
_CELL_SECONDS = 1  # past this, a cell costs more than the points that it would save
_DIGITS = 20
OTHER_VERSION = "a worker runs another version of this package. Install the same one everywhere"


@cache
def _version() -> str:
    return importlib.metadata.version("surrogate-verifier")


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
    version: str = field(default_factory=_version)

    def __getstate__(self) -> dict[str, object]:
        return asdict(self) | {"axes": self.axes}

    @cached_property
    def formal(self) -> Posed:
        return read_problem(json.loads(self.problem))

    @property
    def size(self) -> int:
        return prod(axis.points for axis in self.axes)

    def result_names(self) -> list[str]:
        return [*self.formal.results, *self.formal.coordinates]

    def header(self) -> list[str]:
        axes = [axis.name + suffix for axis in self.axes for suffix in ("", "_decimal")]
        results = [
            f"{name}_{part}"
            for name in self.result_names()
            for part in ("lower", "upper", "decimal")
        ]
        return [*axes, "status", "unique", *results, "note"]

    @property
    def is_small(self) -> bool:
        if isinstance(self.formal, Model):
            return len(self.formal.variables) <= _SYMBOLIC_VARIABLES and len(self.problem) < 2000
        return self.formal.table.size * (self.formal.table.dimension + 1) <= _SYMBOLIC_ENTRIES


def rows_between(plan: Plan, start: int, stop: int) -> list[list[str]]:
    """The rows depend on the plan and on `start` alone, whatever this process did before."""
    expect(plan.version == _version(), OTHER_VERSION)
    solver, near, rows = _solver(plan, threading.get_ident()), None, []
    for index in range(start, stop):
        point = solver.point(index)
        cells, near = solver.cells_at(point, near)
        rows.append([text for x in point for text in (str(x), _decimal(x))] + cells)
    return rows


@lru_cache(maxsize=4)
def _solver(plan: Plan, thread: int) -> "_GridSolver":
    """One for each thread, since a solver keeps the cells that it has found."""
    return _GridSolver(plan)


class _GridSolver:
    def __init__(self, plan: Plan):
        self.problem = plan.formal
        self.names = [axis.name for axis in plan.axes]
        self.steps = [
            (fmpq(a.low), (fmpq(a.high) - fmpq(a.low)) / max(1, a.points - 1), a.points)
            for a in plan.axes
        ]
        self.width, self.is_small = len(plan.result_names()), plan.is_small
        self.cells_left = _MOST_CELLS if self.is_small else 0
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
            program = self.problem.lowered(dict(zip(self.names, point, strict=True)))
            is_exact = shapes_of(program) is not None and program.is_polyhedral
            if is_exact and self.cells_left:
                self._add_cell_around(point)
            found = self._solved(program, near if is_exact and not self.is_small else None)
        except (InputError, Rejected) as mistake:
            return self._blank("invalid", str(mistake)), None
        except OutOfBudget as reason:
            return self._blank("undecided", str(reason)), None
        return self._cells(
            found, point
        ), found.minimizer if is_exact and not program.auxiliary else None

    def _solved(self, program: Program, near: Vector | None) -> Findings:
        search = Search(program, near=near, digits=_DIGITS, quick=True)
        found = search.certify().about(program).findings
        require_meaning(self.problem, found)
        return found

    def _add_cell_around(self, point: list[fmpq]) -> None:
        try:
            with suppress(Rejected, OutOfBudget, InputError), time_limited(_CELL_SECONDS):
                self.known.insert(0, self._cell_around(point))
                self.cells_left -= 1
        except OutOfTime:
            self.cells_left = 0

    def _cell_around(self, point: list[fmpq]) -> tuple[Cell, Findings]:
        """The kernel's findings as formulas, and the cell on which it accepted them."""
        sample, cell = Sample(self.names, point), Cell(self.names)
        proof = stored(
            PointProof(symbolic_solution(self.problem.lowered(sample.parameters()), {}, True))
        )
        while True:
            try:
                values = cell.parameters()
                solution = proof_at(proof, values).solution
                assert solution is not None
                assert not isinstance(solution, FirstOrder | Infimum)
                found = check_solution(self.problem.lowered(values), solution).findings
            except Unsettled as doubt:
                if (fact := choose_split(doubt, cell, sample)) is None:
                    raise
                cell = cell.where(*fact)
                continue
            require_meaning(self.problem, found)
            if isinstance(found.best_error, Enclosure) or isinstance(found.worst_error, Enclosure):
                raise OutOfBudget("the errors are not exact")
            return cell, found

    def _blank(self, status: str, note: str) -> list[str]:
        return [status, *[""] * (1 + 3 * self.width), f"Not solved: {note}"]

    def _cells(self, found: Findings, point: Sequence[fmpq]) -> list[str]:
        """Where there are many minimizers none is listed, since the choice would be arbitrary."""
        minimizer: Sequence[Number | None] = (
            found.minimizer
            if found.unique is True and found.minimizer
            else [None] * len(self.problem.coordinates)
        )
        status = Status.UNDECIDED if found.status == Status.FINITE else found.status
        cells = [status, "" if found.unique is None else str(found.unique).lower()]
        for x in (*(getattr(found, name) for name in self.problem.results), *minimizer):
            cells += _triple(x.at(point) if isinstance(x, RationalFunction) else x)
        return [*cells, ""]


def _triple(x: Number | None) -> tuple[str, str, str]:
    """The decimal stays blank where the enclosure is too wide to pin one down."""
    if x is None:
        return "", "", ""
    if isinstance(x, fmpq):
        return (text := str(x)), text, _decimal(x)
    lower, upper = fraction_ends(rounded_outwards(x, _DIGITS))
    return exact(lower), exact(upper), pinned_decimal(lower, upper) or ""


def _decimal(x: fmpq) -> str:
    return f"{int(x.p) / int(x.q):.12g}" if x.height_bits() < 1000 else decimal(as_fraction(x))
