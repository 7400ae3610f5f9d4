"""Sparse rows in cones, as JSON."""

from dataclasses import fields
from functools import partial

from ..arithmetic.matrices import SparseMatrix
from ..cones.table import CONES
from ..limits import timed
from ..programs.program import Constraints
from ..refusals import require
from .strict import Json, keyed, listed, pairs_of, read_rational, sparse, texts_of, typed


def read_matrix(value: object, width: int) -> Constraints:
    name = typed(typed(value, dict).get("cone"), str)
    require(name in CONES, "{} is no cone", name)
    parameters = [parameter.name for parameter in fields(CONES[name])]
    matrix = keyed(value, " ".join(["cone size rows bounds", *parameters]))
    cone = CONES[name](*(read_rational(matrix[key]) for key in parameters))
    rows = listed(matrix["rows"], partial(sparse, read=read_rational))
    require(all(0 <= j < width for row in rows for j in row), "a column is past the variables")
    bounds = listed(matrix["bounds"], read_rational)
    require(bool(bounds), "a matrix has no rows")
    return Constraints(cone, SparseMatrix(rows, width), bounds, typed(matrix["size"], int))


def write_matrix(part: Constraints) -> Json:
    return {
        "cone": part.cone.name,
        **{key: str(x) for key, x in vars(part.cone).items()},
        "size": part.size,
        "rows": [pairs_of(part.rows.entries(i)) for i in timed(range(part.rows.height))],
        "bounds": texts_of(part.bounds),
    }
