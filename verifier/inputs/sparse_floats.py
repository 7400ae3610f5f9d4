"""A sparse matrix that keeps its floats, which the search may use as they are."""

from itertools import pairwise
from typing import TYPE_CHECKING

from verifier.kernel import SparseMatrix, timed

from .floats import rationals_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SparseFloatMatrix(SparseMatrix):
    """A sparse matrix of what these floats mean."""

    def __init__(self, floats: "csr_array"):
        entries, places = rationals_of(floats.data), floats.indices.tolist()
        spans = timed(pairwise(floats.indptr.tolist()))
        super().__init__(
            [dict(zip(places[a:b], entries[a:b], strict=True)) for a, b in spans], floats.shape[1]
        )
        self.floats = floats
