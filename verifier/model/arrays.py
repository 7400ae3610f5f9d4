"""Distributions from numpy arrays and data frames, converted exactly and without text."""

from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat
from numpy.typing import NDArray

from verifier.kernel.instance import within_table
from verifier.kernel.refusals import InputError, excerpt, expect
from verifier.kernel.rows import IntegerRows, Rows, Vector

from .distribution import Distribution
from .formulas import as_rational, as_text
from .labels import label_signs

_WORD = 61  # FLINT keeps integers of this many bits inline
_EXACT_IN_A_FLOAT = 2**53


class FloatRows(IntegerRows):
    """Rows that are exactly these floats, which the search may use as they are."""

    def __init__(self, floats: NDArray[np.float64]):
        self.floats = floats
        super().__init__(*_integers(floats))


class _FloatDistribution(Distribution):
    _names = frozenset[str]()

    def __init__(self, X: NDArray[np.float64], signs: NDArray[np.int_], masses: Vector):
        self._X, self._signs, self._masses, self._settings = X, signs, masses, {}

    @property
    def dimension(self) -> int:
        return self._X.shape[1]

    def __len__(self) -> int:
        return len(self._X)

    @cached_property
    def _cells(self) -> list[list[str]]:  # type: ignore[override]
        rows = zip(self._X.tolist(), self._signs.tolist(), self._masses, strict=True)
        return [[*map(as_text, x), f"{y:+}", str(mass)] for x, y, mass in rows]

    def _rows(self, bias: bool) -> tuple[Rows, Vector]:
        live = np.flatnonzero(list(map(bool, self._masses)))
        points = np.hstack([self._X[live], np.ones((len(live), int(bias)))])
        return FloatRows(points * self._signs[live, None]), [mass for mass in self._masses if mass]


def from_arrays(X: Any, y: Any, sample_weight: Any, positive: Any) -> Distribution:
    for name, given in ("X", X), ("y", y), ("sample_weight", sample_weight):
        if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
            raise InputError(f"{name}{np.argwhere(given.mask)[0].tolist()} is masked")
    table = _table(X)
    signs = _signs(np.ravel(np.asarray(y)), positive)
    expect(len(signs) == len(table), f"X has {len(table)} rows, but y has {len(signs)} labels")
    masses = _masses(sample_weight, len(table))
    if table.dtype != np.float64:
        cells = [
            [as_rational(x, f"X[{i}, {j}]") for j, x in enumerate(row)]
            for i, row in enumerate(table)
        ]
        return Distribution(zip(cells, signs.tolist(), masses, strict=True))
    return _FloatDistribution(table, signs, masses)


def _table(X: Any) -> NDArray[Any]:
    """Floats where that conversion is exact, and Python's own objects otherwise."""
    X = X.toarray() if hasattr(X, "toarray") else X
    try:
        table = np.array(X)
    except ValueError:
        raise InputError("the rows of X differ in length") from None
    table = table.reshape(-1, 1) if table.ndim == 1 else table
    expect(table.ndim == 2 and table.size > 0, f"X has shape {table.shape}, not (rows, features)")
    within_table(*table.shape)
    _require_finite(table, "X")
    if table.dtype.kind in "biuf" and table.itemsize <= 8:
        floats = table.astype(np.float64)
        if np.abs(floats).max() < _EXACT_IN_A_FLOAT:
            return floats
    # Read again, since a common float type may have rounded large integers.
    objects = X.astype(object) if hasattr(X, "astype") else X
    return np.array(objects, dtype=object).reshape(table.shape)


def _require_finite(array: NDArray[Any], name: str) -> None:
    if array.dtype.kind == "O":
        missing = np.vectorize(lambda x: str(x) in ("nan", "inf", "-inf", "None", "<NA>"), [bool])(
            array
        )
    else:
        missing = ~np.isfinite(array) if array.dtype.kind == "f" else np.zeros(1, bool)
    if missing.any():
        position = tuple(np.argwhere(missing)[0].tolist())
        raise InputError(f"{name}{list(position)} is {array[position]}, not a finite number")


def _signs(labels: NDArray[Any], positive: Any) -> NDArray[np.int_]:
    _require_finite(labels, "y")
    spellings, which = np.unique(labels.astype(str), return_inverse=True)
    signs = label_signs(spellings.tolist(), None if positive is None else str(positive))
    return np.array([signs[spelling] for spelling in spellings.tolist()])[which]


def _masses(sample_weight: Any, count: int) -> Vector:
    if sample_weight is None:
        return [fmpq(1, count)] * count
    given = np.ravel(np.array(sample_weight, dtype=object))
    expect(len(given) == count, f"X has {count} rows, but there are {len(given)} sample weights")
    _require_finite(given, "sample_weight")
    weights = [as_rational(weight, f"sample_weight[{i}]") for i, weight in enumerate(given)]
    for i, weight in enumerate(weights):
        if weight < 0:
            raise InputError(f"sample_weight[{i}] is negative: {excerpt(given[i])}")
    total = sum(weights)
    expect(total > 0, "every sample weight is 0")
    return [weight / total for weight in weights]


def _integers(floats: NDArray[np.float64]) -> tuple[fmpz_mat, fmpz]:
    """Numerators over one power of two. Most entries travel as machine words, which is quick."""
    fractions, exponents = np.frexp(floats)
    mantissas = np.ldexp(fractions, 53).astype(np.int64)
    spare = np.frexp((mantissas & -mantissas).astype(np.float64))[1] - 1
    lowest_bits = np.where(mantissas == 0, 1024, exponents - 53 + spare)
    shift = max(0, -int(lowest_bits.min()))
    coarse = min(shift, _WORD - int(exponents.max()))
    fine = lowest_bits < -coarse
    words = np.ldexp(np.where(fine, 0, floats), coarse).astype(np.int64)
    numerators = fmpz_mat(*floats.shape, words.ravel().tolist())
    if shift > coarse:
        numerators *= fmpz(2) ** (shift - coarse)
    for (i, j), x in zip(np.argwhere(fine).tolist(), floats[fine].tolist(), strict=True):
        top, bottom = x.as_integer_ratio()
        numerators[i, j] = (top << shift) // bottom
    return numerators, fmpz(2) ** shift
