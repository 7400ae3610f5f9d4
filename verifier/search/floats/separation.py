"""A direction that separates as many rows as any can, from a linear program in floats."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog

from verifier.kernel import ZERO, SparseSystem, Vector, asymptote, equation, time_left

from .risk import FloatProgram
from .scaling import Floats


def separating_direction(floats: FloatProgram) -> Vector | None:
    """Exact on the rows that it leaves alone. None if floats see no such direction."""
    program, signed, kinds = floats.program, [], list[tuple[int, int, bool]]()
    for (start, block), part in zip(program.blocks, floats.blocks, strict=True):
        lines = {side: asymptote(block.function, side) for side in (1, -1)}
        limits = {side: line for side, line in lines.items() if line and line.slope == 0}
        sinking = [side for side, line in limits.items() if not line.reached]
        for side in sinking[:1] or [-side for side in lines if side not in limits]:
            signed.append(side * sparse.csr_array(part.matrix))
            kinds += [(start + k, side, bool(sinking)) for k in range(block.rows.height)]
    sinks = np.array([kind[2] for kind in kinds])
    if not sinks.any():
        return None
    rows = sparse.vstack(signed, "csr")
    rows = (
        sparse.diags_array(1 / np.maximum(abs(rows).max(axis=1).toarray().ravel(), 1e-300)) @ rows
    )
    u = _most_separated(rows, sinks)
    levels = np.zeros(1) if u is None else rows @ u
    if u is None or not (levels[sinks] > 0.5).any():
        return None
    still = (
        equation(program.rows, kinds[k][0], ZERO) for k in np.flatnonzero(levels < 1e-6).tolist()
    )
    return SparseSystem(still, program.width).solve(floats.scaled.exact(u))


def _most_separated(rows: sparse.csr_array, sinks: NDArray[np.bool_]) -> Floats | None:
    """Maximizes the sum of min(1, level) over the sinking rows, with no level below 0.

    That is solved through its dual, which has only one constraint for each variable.
    """
    columns = sparse.hstack([rows[sinks].T, rows.T], "csc")
    count = int(sinks.sum())
    bounds = np.column_stack(
        [np.zeros(columns.shape[1]), np.r_[np.ones(count), np.full(rows.shape[0], np.inf)]]
    )
    cost = np.r_[-np.ones(count), np.zeros(rows.shape[0])]
    result = linprog(
        cost,
        A_eq=columns,
        b_eq=np.zeros(rows.shape[1]),
        bounds=bounds,
        options={"time_limit": time_left()},
    )
    return -result.eqlin.marginals if result.success else None
