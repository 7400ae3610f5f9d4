"""HiGHS's simplex method, called directly for a basis."""

from enum import IntEnum
from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse

from verifier.kernel import time_left

from ..budget import by_the_deadline
from ..floats.scaling import Floats
from .lifting import Words

NAME = "HIGHS"
_STATUSES = {
    "kOptimal": "optimal",
    "kModelEmpty": "optimal",
    "kInfeasible": "infeasible",
    "kUnbounded": "unbounded",
    "kUnboundedOrInfeasible": "infeasible_or_unbounded",
}


class Place(IntEnum):
    """Where a basis has a variable or a row. The numbers are HiGHS's."""

    LOWER, BASIC, UPPER, ZERO = range(4)


class SimplexRun(NamedTuple):
    """`basis` has the place of each level, if HiGHS ended with one."""

    status: str
    value: float
    point: Floats
    basis: Words | None

    @property
    def has_failed(self) -> bool:
        return self.status.startswith("failed")


def _run(highs: highspy.Highs, basis: "highspy.HighsBasis | None") -> None:
    """HiGHS fixes its threads at the first run, and would fail a user's run that asks for more."""
    highs.setOptionValue("threads", 1)
    highs.resetGlobalScheduler(True)
    try:
        if basis:
            highs.setBasis(basis)
        highs.run()
    finally:
        highs.resetGlobalScheduler(True)


def simplex(
    costs: Floats,
    matrix: sparse.csc_array,
    lower: Floats,
    upper: Floats,
    start: Words | None = None,
) -> SimplexRun:
    """The bounds are those of the variables, and then those of the rows."""
    (height, width), highs = matrix.shape, highspy.Highs()
    options = {"output_flag": False, "time_limit": time_left(), "small_matrix_value": 1e-12}
    options |= {"infinite_bound": np.inf, "infinite_cost": np.inf, "large_matrix_value": np.inf}
    for name, value in options.items():
        highs.setOptionValue(name, value)
    bounds = lower[:width], upper[:width], lower[width:], upper[width:]
    entries, kinds = (matrix.indptr, matrix.indices, matrix.data), np.zeros(width, np.int32)
    highs.passModel(width, height, matrix.nnz, 1, 1, 0, costs, *bounds, *entries, kinds)
    basis = None
    if start is not None:
        basis, places = highspy.HighsBasis(), list(map(highspy.HighsBasisStatus, range(4)))
        listed = list(map(places.__getitem__, start.tolist()))
        basis.col_status, basis.row_status = listed[:width], listed[width:]
        basis.alien = True  # so that a singular one is mended
    by_the_deadline(lambda: _run(highs, basis))
    time_left()
    name = highs.getModelStatus().name
    status, basis = _STATUSES.get(name, f"failed: {name[1:]}"), highs.getBasis()
    ended = np.array(list(map(int, basis.col_status + basis.row_status))) if basis.valid else None
    point = np.array(highs.getSolution().col_value)
    return SimplexRun(status, highs.getObjectiveValue(), point, ended)
