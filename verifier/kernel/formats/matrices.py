"""Sparse rows in cones, and quadratic forms, as JSON."""

from dataclasses import fields
from functools import partial

from flint import fmpq

from ..arithmetic.matrices import SparseMatrix
from ..cones.table import CONES
from ..limits import timed
from ..models.affine import CONSTANT, Linear
from ..models.forms import QuadraticForm
from ..programs.program import Constraints
from ..refusals import require
from .strict import Json, keyed, listed, pairs_of, read_rational, sparse, texts_of, typed


def read_affine(value: object, width: int) -> Linear:
    return Linear(_read_row(value, width, CONSTANT))


def _read_row(value: object, width: int, first: int = 0) -> dict[int, fmpq]:
    row = sparse(value, read_rational)
    require(all(first <= j < width for j in row), "a column is past the variables")
    require(all(row.values()), "a sparse row lists a 0")
    return row


def read_form(value: object, width: int) -> QuadraticForm:
    """Only the lower triangle of its matrix is stored."""
    form = keyed(value, "matrix arguments")
    arguments = listed(form["arguments"], partial(read_affine, width=width))
    rows = listed(form["matrix"], partial(_read_row, width=len(arguments)))
    require(all(j <= i for i, row in enumerate(rows) for j in row), "an entry is past the diagonal")
    for i, row in enumerate(timed(rows)):
        for j, x in row.items():
            rows[j][i] = x
    return QuadraticForm(rows, arguments)


def write_form(form: QuadraticForm) -> Json:
    lower = ({j: x for j, x in row.items() if j <= i} for i, row in enumerate(timed(form.matrix)))
    return {"matrix": list(map(pairs_of, lower)), "arguments": list(map(pairs_of, form.arguments))}


def read_matrix(value: object, width: int) -> Constraints:
    name = typed(typed(value, dict).get("cone"), str)
    require(name in CONES, "{} is no cone", name)
    parameters = [parameter.name for parameter in fields(CONES[name])]
    matrix = keyed(value, " ".join(["cone size rows bounds", *parameters]))
    cone = CONES[name](*(read_rational(matrix[key]) for key in parameters))
    rows = listed(matrix["rows"], partial(_read_row, width=width))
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
