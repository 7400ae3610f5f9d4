"""Tables that keep no object for each cell, and build their exact numbers only when asked."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arithmetic.matrices import Matrix
from ..arithmetic.numbers import Vector, is_uniform
from ..classification.table import TALL, WIDE, Table, validate_masses, within_table
from ..limits import timed
from ..refusals import InputError, expect
from ..syntax.evaluation import Values, exact_value
from ..syntax.parser import parse_cell
from ..syntax.trees import Expr
from .packed import PackedMatrix
from .sums import RoundedRows
from .taylor import Floats
from .typed import meant_numbers
from .typed_matrices import meant_matrix


class ArrayTable(Table):
    """Each feature is a rational, and `floats` has the nearest float to it."""

    uses_floats = True

    def __init__(self, floats: Floats, signs: ArrayLike, masses: Sequence[Expr]):
        self.floats, self.signs, self.masses = floats, np.asarray(signs, np.int8), masses
        expect(self.size > 0 and self.dimension > 0, "a distribution needs at least one atom")
        expect(len(self.signs) == len(masses) == self.size, "each atom needs a label and a mass")
        expect(bool((np.abs(self.signs) == 1).all()), "a label is neither +1 nor -1")
        is_finite = np.isfinite([floats.min(initial=0), floats.max(initial=0)]).all()
        expect(bool(is_finite), "a feature is no finite float")

    def packed_features(self) -> Mapping[str, object] | None:
        """None if the table is too small to be worth it."""
        raise NotImplementedError

    @cached_property
    def labels(self) -> Sequence[int]:  # type: ignore[override]
        return list(map(int, self.signs.tolist()))

    @cached_property
    def roots(self) -> set[Expr]:
        return set()

    def names(self) -> set[str]:
        return {name for cell in self._distinct_masses for name in cell.names()}

    def without_floats(self) -> Table:
        other = copy(self)
        other.uses_floats = False
        return other

    def packed(self) -> Mapping[str, object] | None:
        if not (features := self.packed_features()):
            return None
        labels = np.where(self.signs > 0, b"+", b"-").tobytes().decode()
        masses = self.masses[:1] if len(self._distinct_masses) == 1 else self.masses
        return {"labels": labels, "masses": [mass.text for mass in masses], **features}

    def mass_values(self, values: Values) -> Vector:
        value = {cell: exact_value(cell, values) for cell in self._distinct_masses}
        if len(value) == 1:
            validate_masses([self.size * value[self.masses[0]]])
            return [value[self.masses[0]]] * self.size
        validate_masses(masses := list(map(value.__getitem__, self.masses)))
        return masses

    @cached_property
    def _distinct_masses(self) -> set[Expr]:
        return set(self.masses[:1] if is_uniform(self.masses) else self.masses)


class DenseTable(ArrayTable):
    """`floats` has a row for each atom."""

    def __init__(self, floats: Floats, signs: ArrayLike, masses: Sequence[Expr]):
        self.size, self.dimension = floats.shape
        within_table(self.size, self.dimension)
        super().__init__(floats, signs, masses)

    def features(self) -> list[Expr]:
        """Row by row."""
        raise NotImplementedError

    def exact_rows(self, bias: bool) -> Matrix:
        even = [parse_cell(f"1/{self.size}")] * self.size
        return Table(self.points, self.labels, even).rows(bias, {})[0]

    @cached_property
    def points(self) -> Sequence[Sequence[Expr]]:  # type: ignore[override]
        cells, count = self.features(), self.dimension
        return [cells[k : k + count] for k in timed(range(0, len(cells), count))]

    def unpacked(self) -> Table:
        return Table(self.points, self.labels, self.masses)

    def packed(self) -> Mapping[str, object] | None:
        return super().packed() if self.size >= TALL and self.dimension <= WIDE else None

    def rows(self, bias: bool, values: Values, boxed: bool = False) -> tuple[Matrix, Vector]:
        if self.names() or self.dimension > WIDE:
            return super().rows(bias, values, boxed)
        masses, build = self.mass_values(values), partial(self.exact_rows, bias)
        rounded = RoundedRows(self.floats, self.signs, bias)
        rows = PackedMatrix(rounded, build) if self.size >= TALL and self.uses_floats else build()
        if is_uniform(masses) or all(masses):
            return rows, masses
        live = [i for i, mass in enumerate(masses) if mass != 0]
        return rows.select(live), [masses[i] for i in live]


class FloatTable(DenseTable):
    """With `is_typed`, a float that looks typed is that number. Any other is its binary value."""

    def __init__(self, floats: Floats, signs: ArrayLike, masses: Sequence[Expr], is_typed: bool):
        super().__init__(floats, signs, masses)
        expect(max(floats.max(), -floats.min()) < 2**53, "a packed float is 2^53 or more")
        self.is_typed = is_typed

    def features(self) -> list[Expr]:
        return cells_of(self.floats.ravel(), self.is_typed)

    def exact_rows(self, bias: bool) -> Matrix:
        signed = np.hstack([self.floats, np.ones((self.size, int(bias)))])
        signed *= self.signs[:, None]
        return meant_matrix(signed, self.is_typed)

    def packed_features(self) -> Mapping[str, object]:
        return {"floats": encoded(self.floats, "<f8"), "typed": self.is_typed}


def cells_of(floats: Floats, is_typed: bool) -> list[Expr]:
    numbers = meant_numbers(floats, is_typed)
    distinct = {id(x): x for x in numbers}  # a rational hashes slowly
    cells = {key: Expr("number", (), str(x), x) for key, x in timed(distinct.items())}
    return list(map(cells.__getitem__, map(id, numbers)))


def encoded(array: NDArray[np.generic], kind: str) -> str:
    return b64encode(array.astype(kind, copy=False).tobytes()).decode()


def decoded_floats(text: str, *shape: int) -> Floats:
    try:
        return np.frombuffer(b64decode(text, validate=True), "<f8").reshape(*shape, -1)
    except ValueError:
        raise InputError("the packed floats do not fill a row for each label") from None


def decoded_indices(text: str) -> NDArray[np.int64]:
    try:
        return np.frombuffer(b64decode(text, validate=True), "<u4").astype(np.int64)
    except ValueError:
        raise InputError("the packed indices are damaged") from None


def signs_from(labels: str) -> NDArray[np.int8]:
    codes = np.frombuffer(labels.encode(errors="replace"), np.uint8)
    return (codes == ord("+")).astype(np.int8) - (codes == ord("-"))
