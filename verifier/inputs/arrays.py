"""Tables from numpy arrays and data frames, converted exactly and without text."""

import math
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

from verifier.kernel import (
    WIDE,
    ZERO,
    Expr,
    InputError,
    Table,
    excerpt,
    expect,
    is_uniform,
    parse_cell,
    within_table,
)
from verifier.kernel.arrays import FloatTable, Nonzeros, SparseFloatTable

from .floats import is_reading_typed, rationals_of
from .formulas import Formula, as_rational, as_tree
from .labels import Classes, SeveralClasses, label_signs
from .tables.cells import read_cell

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_EXACT_IN_A_FLOAT = 2**53


def _mass_cells(masses: list[fmpq]) -> list[Expr]:
    if is_uniform(masses):
        return [parse_cell(str(masses[0]))] * len(masses)
    return [Expr("number", (), str(mass), mass) for mass in masses]


def table_from_arrays(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, positive: object
) -> tuple[Table, dict[str, int] | Classes]:
    """The table, and the sign of each label as it is spelt. With several classes, all are +1."""
    for name, given in ("X", X), ("y", y), ("sample_weight", sample_weight):
        if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
            raise InputError(f"{name}{np.argwhere(given.mask)[0].tolist()} is masked")
    wide = _wide_features(X)
    table, labels = _features(X) if wide is None else wide, np.asarray(y)
    if labels.dtype.kind in "US":  # numpy would have turned a NaN among words into a word
        labels = np.array(y, dtype=object)
    expect(labels.size == max(labels.shape, default=0), f"y has shape {labels.shape}, not (rows,)")
    signs, classes = _signs(np.ravel(labels), positive)
    count = table.shape[0]
    expect(len(signs) == count, f"X has {count} rows, but y has {len(signs)} labels")
    masses = _masses(sample_weight, count)
    if wide is not None:
        columns, counts = wide.indices.astype(np.int64), np.diff(wide.indptr).astype(np.int64)
        nonzeros = Nonzeros(wide.data, columns, counts, wide.shape[1])
        return SparseFloatTable(nonzeros, signs, _mass_cells(masses), is_reading_typed()), classes
    if table.dtype == np.float64:
        floats = table.astype(np.float64, copy=False)
        return FloatTable(floats, signs, _mass_cells(masses), is_reading_typed()), classes
    points = [[_cell(x, f"X[{i}, {j}]") for j, x in enumerate(row)] for i, row in enumerate(table)]
    return Table(points, signs.tolist(), _mass_cells(masses)), classes


def _cell(x: object, place: str) -> Expr:
    """Text is read as a file's cell is, so that a date or a range is not taken for arithmetic."""
    try:
        value = Formula(read_cell(x.strip(), ())) if isinstance(x, str) else x
    except InputError as error:
        raise InputError(f"{place} is {excerpt(x)}: {error}") from None
    return parse_cell(str(as_rational(value, place)))


def flip_rates(rates: ArrayLike, count: int) -> list[Expr]:
    given = _entries(rates)
    expect(len(given) == count, f"X has {count} rows, but there are {len(given)} flip rates")
    return [as_tree(rate, parse_cell) for rate in given]


def _entries(numbers: ArrayLike) -> NDArray[np.object_]:
    """Each as it was given, except that finite floats are read all at once."""
    given = np.ravel(np.array(numbers, dtype=object))
    places = np.flatnonzero([type(x) is float and math.isfinite(x) for x in given])
    given[places] = np.fromiter(rationals_of(given[places].astype(float)), object, len(places))
    return given


def column_titles(X: ArrayLike) -> list[str]:
    """Those of a data frame."""
    titles = list(getattr(X, "columns", ()))
    return titles if all(isinstance(title, str) for title in titles) else []


def _wide_features(X: ArrayLike) -> "csr_array | None":
    """A wide array of numbers that floats hold exactly, by its nonzeros."""
    shape, kind = list(getattr(X, "shape", ())), getattr(X, "dtype", np.dtype(object))
    if len(shape) != 2 or shape[1] <= WIDE or kind.kind not in "biuf" or kind.itemsize > 8:
        return None
    from scipy import sparse  # scipy is slow to load

    within_table(shape[0], shape[1], getattr(X, "nnz", None))
    if isinstance(X, np.ndarray):  # scipy takes neither half floats nor another byte order
        X = X.astype(np.float64 if kind.kind == "f" else kind.newbyteorder("="), copy=False)
    exact = sparse.csr_array(X, copy=True)
    exact.sum_duplicates()
    exact.eliminate_zeros()
    floats = exact.astype(np.float64)
    expect(bool(np.isfinite(floats.data).all()), "X holds a number that is not finite")
    is_exact = kind.kind == "f" or np.abs(floats.data).max(initial=0) < _EXACT_IN_A_FLOAT
    return floats if is_exact else None


def _features(X: ArrayLike) -> NDArray[np.generic]:
    """Floats where that conversion is exact, and Python's own objects otherwise."""
    if len(shape := getattr(X, "shape", ())) == 2:  # before a sparse matrix is filled in
        within_table(*shape)
    source = X.toarray() if hasattr(X, "toarray") else X
    try:
        table = np.array(source)
    except ValueError:
        raise InputError("the rows of X differ in length") from None
    table = table.reshape(-1, 1) if table.ndim == 1 else table
    expect(table.ndim == 2 and table.size > 0, f"X has shape {table.shape}, not (rows, features)")
    within_table(*table.shape)
    _require_finite(table, "X")
    columns = X.get_columns() if hasattr(X, "get_columns") else []  # polars finds a common type
    if all(
        part.dtype.kind in "biuf" and part.itemsize <= 8
        for part in (table, *map(np.asarray, columns))
    ):
        floats = table.astype(np.float64, copy=False)
        if max(floats.max(), -floats.min()) < _EXACT_IN_A_FLOAT:
            return floats
    # Read again, since a common float type may have rounded large integers and decimals.
    if columns:
        return np.array([column.to_list() for column in columns], dtype=object).T
    objects = source.astype(object) if hasattr(source, "astype") else source
    return np.array(objects, dtype=object).reshape(table.shape)


def _is_missing(x: object) -> bool:
    return not isinstance(x, str) and str(x).lower() in (
        "nan",
        "inf",
        "-inf",
        "none",
        "<na>",
        "nat",
    )


def _require_finite(array: NDArray[np.generic], name: str) -> None:
    if array.dtype.kind == "O":
        missing = np.vectorize(_is_missing, [bool])(array)
    else:
        missing = ~np.isfinite(array) if array.dtype.kind == "f" else np.zeros(1, bool)
    if missing.any():
        position = tuple(np.argwhere(missing)[0].tolist())
        raise InputError(f"{name}{list(position)} is {array[position]}, not a finite number")


def _signs(
    labels: NDArray[np.generic], positive: object
) -> tuple[NDArray[np.int_], dict[str, int] | Classes]:
    _require_finite(labels, "y")
    comparable = labels if labels.dtype.kind in "biuf" else labels.astype(str)
    distinct = np.unique(comparable)
    spellings = distinct.astype(str).tolist()
    which = np.searchsorted(distinct, comparable)
    try:
        signs = label_signs(spellings, None if positive is None else str(positive))
    except SeveralClasses as several:
        return np.ones_like(which), several.classes(map(spellings.__getitem__, which.tolist()))
    return np.array([signs[spelling] for spelling in spellings])[which], signs


def _masses(sample_weight: ArrayLike | None, count: int) -> list[fmpq]:
    if sample_weight is None:
        return [fmpq(1, count)] * count
    given = _entries(sample_weight)
    expect(len(given) == count, f"X has {count} rows, but there are {len(given)} sample weights")
    _require_finite(given, "sample_weight")
    weights = [as_rational(weight, f"sample_weight[{i}]") for i, weight in enumerate(given)]
    for i, weight in enumerate(weights):
        if weight < 0:
            raise InputError(f"sample_weight[{i}] is negative: {excerpt(given[i])}")
    whole = sum(weights, ZERO)
    expect(whole > 0, "every sample weight is 0")
    return [weight / whole for weight in weights]
