"""Clarabel, called directly and with tight tolerances, for a float solution to refine."""

from collections.abc import Iterator, Sequence

import clarabel
import numpy as np
from scipy import sparse

from verifier.kernel import EQUAL_TO_ZERO, time_left

from ..cones.table import geometry_of
from .conic_form import ConicForm, Rows
from .guesses import Guess
from .risk import FloatProgram
from .runs import SolverRun
from .scaling import Floats, to_floats

NAME = "CLARABEL"
_TOLERANCE = 1e-12
# As cvxpy names them, so that a run reads the same whichever way the solver was called.
_STATUSES = {
    "Solved": "optimal",
    "AlmostSolved": "optimal_inaccurate",
    "MaxIterations": "user_limit",
    "MaxTime": "user_limit",
    "PrimalInfeasible": "infeasible",
    "AlmostPrimalInfeasible": "infeasible_inaccurate",
    "DualInfeasible": "unbounded",
    "AlmostDualInfeasible": "unbounded_inaccurate",
}


def clarabel_run(floats: FloatProgram) -> tuple[SolverRun, Guess | None]:
    program, form = floats.program, ConicForm(floats)
    for rows in form.rows:
        rows.matrix.resize(rows.matrix.shape[0], form.width)
    matrix = sparse.vstack([rows.matrix for rows in form.rows], "csc")
    constants = np.concatenate([rows.constants for rows in form.rows])
    costs, squares = form.costs, form.squares
    if not all(np.isfinite(x).all() for x in (matrix.data, constants, costs, squares)):
        return SolverRun(NAME, "failed: overflow"), None
    hessian = sparse.csc_array(sparse.diags_array(2 * squares))
    hessian.eliminate_zeros()
    cones = [cone for rows in form.rows for cone in _cones(rows)]
    status, solution = solved(hessian, costs, -matrix, constants, cones)
    u, value = np.array(solution.x[: program.width]), solution.obj_val + form.offset
    if not status.startswith(("optimal", "user")) or not np.isfinite([*u, value]).all():
        return SolverRun(NAME, status), None
    slopes = -np.array(solution.z[: program.rows.height]) / to_floats(program.weights)
    gap = solution.obj_val - solution.obj_val_dual
    return floats.run_at(u, SolverRun(NAME, status, value, gap)), Guess(u, floats.levels(u), slopes)


def solved(
    hessian: sparse.csc_array,
    costs: Floats,
    matrix: sparse.csc_array,
    right: Floats,
    cones: Sequence[object],
) -> tuple[str, "clarabel.DefaultSolution"]:
    """The status, and what Clarabel returns, where right - matrix . x must lie in the cones."""
    solution = clarabel.DefaultSolver(hessian, costs, matrix, right, cones, _settings()).solve()
    return _STATUSES.get(str(solution.status), f"failed: {solution.status}"), solution


def _cones(rows: Rows) -> Iterator[object]:
    height = len(rows.constants)
    if rows.cone.is_curved:
        yield from [geometry_of(rows.cone).in_clarabel(rows.size)] * (height // rows.size)
    elif rows.cone == EQUAL_TO_ZERO:
        yield clarabel.ZeroConeT(height)
    else:
        yield clarabel.NonnegativeConeT(height)


def _settings() -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit = False, time_left()
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    return settings
