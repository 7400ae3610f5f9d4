"""A diagonal matrix below a quadratic form, for the rule that encloses a long optimum."""

import numpy as np
from flint import fmpq
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import ArpackError, eigsh

from verifier.kernel import SparseMatrix, rational, timed

from ..floats.scaling import to_sparse

_DENSE = 1000  # order up to which all eigenvalues are computed
_SINGULAR = 1e-11


def floor_of(hessian: SparseMatrix) -> dict[int, fmpq]:
    """Of each definite block, a share of its diagonal: at most half of what floats allow."""
    matrix, floor = to_sparse(hessian), dict[int, fmpq]()
    blocks = connected_components(matrix, directed=False)[1]
    order = np.argsort(blocks, kind="stable")
    for members in timed(np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1)):
        least = _least_eigenvalue(matrix[members][:, members]) if len(members) > 1 else 2.0
        for j in members.tolist() if least > _SINGULAR else ():
            if j in (row := hessian.entries(j)):
                floor[j] = rational(row[j]) * fmpq(2) ** int(np.floor(np.log2(least)) - 1)
    return floor


def _least_eigenvalue(block: sparse.csr_array) -> float:
    """Once its diagonal is scaled to 1."""
    scale = sparse.diags_array(1 / np.sqrt(block.diagonal()))
    scaled = sparse.csc_array(scale @ block @ scale)
    if block.shape[0] <= _DENSE:
        return np.linalg.eigvalsh(scaled.toarray())[0]
    try:
        return eigsh(scaled, 1, sigma=-_SINGULAR, tol=1e-2, v0=np.ones(block.shape[0]))[0][0]
    except (ArpackError, RuntimeError):
        return 0.0
