"""The strategy for a piecewise quadratic objective under linear constraints."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from verifier.kernel import (
    Gap,
    Minorant,
    Rejected,
    Solved,
    Stationary,
    TooLarge,
    TooLong,
    check_solution,
    minorant_of,
)

from ..budget import OutOfBudget
from ..context import FLOAT_FAILURES, Context
from ..floats.runs import SolverRun
from ..floats.scaling import Floats
from . import with_highs
from .floors import floor_of
from .quadratic import Conditions
from .rays import contradiction_or_ray
from .standard_form import Optimum, Reduction
from .vertices import NO_OPTIMUM, NoOptimum, Simplex, Vertex

# About the length of an exact solution, past which an enclosure is tried first.
_LINEAR_BITS, _QUADRATIC_BITS = 100_000, 20_000


def from_a_basis(search: Context, enclosed: Callable[[Context], Solved | None]) -> Solved:
    assert search.shapes is not None
    reduction = Reduction(search.program, search.shapes)
    form = reduction.form
    solver = _Quadratic(search, reduction) if form.hessian else _Linear(search, reduction)
    try:
        vertex = solver.vertex(has_optimum=False)
    except NoOptimum:
        if proof := contradiction_or_ray(reduction, search.progress):
            return check_solution(search.program, proof)
        vertex = solver.vertex(has_optimum=True)
    search.progress("solving exactly")
    most_bits = _QUADRATIC_BITS if form.hessian else _LINEAR_BITS
    try:
        optimum = solver.optimum(vertex, math.inf if search.insists_on_exact else most_bits)
    except TooLong:
        with suppress(Rejected, OutOfBudget, TooLarge, *FLOAT_FAILURES):
            enclose = partial(_by_a_minorant, vertex) if search.program.hessian else enclosed
            if solved := enclose(search):
                return solved
        optimum = solver.optimum(vertex, math.inf)
    return search.theorem_of(reduction.stationary(optimum))


class _Linear:
    def __init__(self, search: Context, reduction: Reduction):
        self.simplex = Simplex(reduction.form, search.progress)
        self.run = run = self.simplex.in_floats()
        value = run.value if run.status == "optimal" else None
        _record(search, reduction, SolverRun(with_highs.NAME, run.status, value), run.point)

    def vertex(self, has_optimum: bool) -> Vertex:
        self.simplex.impossible = NO_OPTIMUM if has_optimum else ()
        return self.simplex.refined(self.run)

    def optimum(self, vertex: Vertex, most_bits: float) -> Optimum:
        return vertex.optimum(most_bits)


class _Quadratic(Conditions):
    def __init__(self, search: Context, reduction: Reduction):
        super().__init__(reduction.form, search.progress)
        _record(search, reduction, self.run, self.float_point)


def _by_a_minorant(vertex: Vertex, search: Context) -> Solved | None:
    program = search.program
    assert program.hessian is not None
    search.progress("enclosing the optimum, which is too long to give exactly")
    centre, floor = vertex.levels(range(program.width), None), floor_of(program.hessian)
    rest = search.solved(minorant_of(program, centre, floor)[0], covers_all_minimizers=False).proof
    if not isinstance(rest, Stationary | Gap):
        return None
    solved = check_solution(program, Minorant(centre, floor, rest))
    return solved if search.is_tight(solved) else None


def _record(search: Context, reduction: Reduction, run: SolverRun, point: Floats) -> None:
    if run.value is not None:
        value = run.value + float(reduction.offset)
        run = replace(run, value=-value if search.program.is_negated else value)
        search.float_point = point[: search.program.width]
    if not search.uses_cvxpy:
        search.runs.append(run)
