"""Tall tables in arrays. This is the one part of the kernel that uses numpy.

It has a front door of its own, so that checking any other certificate need not load numpy.
"""

from .decimals import DecimalTable, has_short_exponents
from .float_matrices import FloatMatrix
from .packed import PackedMatrix
from .sparse import Nonzeros, SparseFloatMatrix, SparseFloatTable
from .sums import strips_of
from .tables import FloatTable, decoded_floats, decoded_indices, signs_from
from .typed import meant_numbers, typed_among
from .typed_matrices import TypedMatrix, meant_matrix
