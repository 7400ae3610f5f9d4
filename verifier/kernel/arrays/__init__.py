"""Tall tables in arrays. This is the one part of the kernel that uses numpy.

It has a front door of its own, so that checking any other certificate need not load numpy.
"""

from .float_matrices import FloatMatrix
from .packed import DecimalTable, FloatTable, PackedMatrix, has_short_exponents, signs_from
from .sums import strips_of
from .typed import meant_numbers, typed_among
from .typed_matrices import TypedMatrix, meant_matrix
