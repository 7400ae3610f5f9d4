"""Tables that keep no object for each cell, and build their exact numbers only when asked."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property, partial
from itertools import repeat

import numpy as np
from flint import arb, arb_mat, fmpq
from numpy.typing import ArrayLike, NDArray

from ..arithmetic.matrices import Matrix
from ..arithmetic.numbers import ZERO, Number, Vector, is_uniform
from ..classification.table import TALL, WIDE, Table, validate_masses, within_table
from ..functions.pieces import Pieces
from ..limits import timed, within
from ..programs.program import Block
from ..programs.proofs import Ellipsoid
from ..programs.rounded import RoundedMatrix, Screen, Terms
from ..refusals import InputError, Rejected, expect
from ..syntax.evaluation import Values, exact_value
from ..syntax.parser import parse_cell
from ..syntax.trees import Expr
from .float_matrices import FloatMatrix
from .sums import RoundedRows, float_terms, margins_of, mass_of, nearest_floats
from .taylor import Floats, gamma
from .typed import meant_numbers
from .typed_matrices import TypedMatrix, meant_matrix

_IN_NUMERALS = b"0123456789+-.eE,\n"
_LONG_EXPONENT = re.compile(r"[eE][+-]?\d{4}")


class PackedMatrix(RoundedMatrix):
    """It passes every exact question on to a matrix that it builds at the first one."""

    def __init__(self, rounded: RoundedRows, build: Callable[[], Matrix]):
        self.rounded, self._build = rounded, build
        self.height, self.width = len(rounded.signs), rounded.points.shape[1] + rounded.bias

    @cached_property
    def exact(self) -> Matrix:
        return self._build()

    def terms(self, block: Block, proof: Ellipsoid) -> Terms:
        return float_terms(block, self.rounded, proof)

    def screen(
        self, block: Block, pieces: Pieces, point: Sequence[fmpq], listed: Sequence[int]
    ) -> Screen | None:
        breaks = [x for x in pieces.breaks if isinstance(x, fmpq)]
        try:
            margins, shifts, _ = margins_of(self.rounded, point, [ZERO] * self.width)
            levels = nearest_floats(breaks)
        except Rejected:  # the numbers are beyond floats
            return None
        which = np.searchsorted(levels, margins)
        is_near = np.array([len(polynomial) > 2 for polynomial in pieces.polynomials])[which]
        is_near[list(listed)] = True
        for level in (*levels.tolist(), 0.0):
            is_near |= np.abs(margins - level) <= 2 * (shifts + gamma(1) * abs(level))
        if len(breaks) < len(pieces.breaks) or 2 * is_near.sum() > self.height:
            return None
        groups = ((which == k) & ~is_near for k in range(len(pieces.polynomials)))
        sums = [
            (mass_of(block.weights, x), self.subtotal(block.weights, x)) for x in groups if x.any()
        ]
        error = mass_of(block.weights, (margins < 0) & ~is_near)
        return Screen(np.flatnonzero(is_near).tolist(), sums, error)

    def subtotal(self, weights: Vector, chosen: NDArray[np.bool_]) -> Vector:
        """The exact weighted sum of these rows."""
        if is_uniform(weights) and isinstance(self.exact, FloatMatrix | TypedMatrix):
            return [weights[0] * x for x in self.exact.subtotal(chosen)]
        return self.combine(
            [p if x else ZERO for p, x in zip(weights, chosen.tolist(), strict=True)]
        )

    def select(self, indices: Sequence[int]) -> Matrix:
        if len(indices) < TALL:
            return self.exact.select(indices)
        rows, chosen = self.rounded, list(indices)
        selected = RoundedRows(rows.points[chosen], rows.signs[chosen], rows.bias)
        return PackedMatrix(selected, lambda: self.exact.select(chosen))

    def row(self, i: int) -> Vector:
        return self.exact.row(i)

    def scaled_times(self, vector: Vector) -> tuple[Vector, Number]:
        return self.exact.scaled_times(vector)

    def combine(self, weights: Vector) -> list[Number]:
        return self.exact.combine(weights)

    def balls(self) -> tuple[arb_mat, arb]:
        return self.exact.balls()


class PackedTable(Table):
    """Each feature is a rational, and `floats` has the nearest float to it."""

    _uses_floats = True

    def __init__(self, floats: Floats, signs: ArrayLike, masses: Sequence[Expr]):
        self.floats, self.signs, self.masses = floats, np.asarray(signs, np.int8), masses
        self.size, self.dimension = floats.shape
        within_table(self.size, self.dimension)
        expect(floats.size > 0, "a distribution needs at least one atom")
        expect(len(self.signs) == len(masses) == self.size, "each atom needs a label and a mass")
        expect(bool((np.abs(self.signs) == 1).all()), "a label is neither +1 nor -1")
        is_finite = np.isfinite([floats.min(), floats.max()]).all()
        expect(bool(is_finite), "a feature is no finite float")

    def features(self) -> list[Expr]:
        """Row by row."""
        raise NotImplementedError

    def exact_rows(self, bias: bool) -> Matrix:
        even = [parse_cell(f"1/{self.size}")] * self.size
        return Table(self.points, self.labels, even).rows(bias, {})[0]

    def packed_features(self) -> Mapping[str, object]:
        raise NotImplementedError

    @cached_property
    def points(self) -> Sequence[Sequence[Expr]]:  # type: ignore[override]
        cells, count = self.features(), self.dimension
        return [cells[k : k + count] for k in timed(range(0, len(cells), count))]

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
        other._uses_floats = False
        return other

    def unpacked(self) -> Table:
        return Table(self.points, self.labels, self.masses)

    def packed(self) -> Mapping[str, object] | None:
        if self.size < TALL or self.dimension > WIDE:
            return None
        labels = np.where(self.signs > 0, b"+", b"-").tobytes().decode()
        masses = self.masses[:1] if len(self._distinct_masses) == 1 else self.masses
        texts = [mass.text for mass in masses]
        return {"labels": labels, "masses": texts, **self.packed_features()}

    def rows(self, bias: bool, values: Values, boxed: bool = False) -> tuple[Matrix, Vector]:
        if self.names() or self.dimension > WIDE:
            return super().rows(bias, values, boxed)
        value = {cell: exact_value(cell, values) for cell in self._distinct_masses}
        if len(value) == 1:
            validate_masses([self.size * value[self.masses[0]]])
            masses = [value[self.masses[0]]] * self.size
        else:
            validate_masses(masses := list(map(value.__getitem__, self.masses)))
        build = partial(self.exact_rows, bias)
        rounded = RoundedRows(self.floats, self.signs, bias)
        rows = PackedMatrix(rounded, build) if self.size >= TALL and self._uses_floats else build()
        if all(x != 0 for x in value.values()):
            return rows, masses
        live = [i for i, mass in enumerate(masses) if mass != 0]
        return rows.select(live), [masses[i] for i in live]

    @cached_property
    def _distinct_masses(self) -> set[Expr]:
        return set(self.masses[:1] if is_uniform(self.masses) else self.masses)


class FloatTable(PackedTable):
    """With `is_typed`, a float that looks typed is that number. Any other is its binary value."""

    def __init__(self, floats: Floats, signs: ArrayLike, masses: Sequence[Expr], is_typed: bool):
        super().__init__(floats, signs, masses)
        self.is_typed = is_typed

    @staticmethod
    def decoded(text: str, height: int) -> Floats:
        try:
            return np.frombuffer(b64decode(text, validate=True), "<f8").reshape(height, -1)
        except ValueError:
            raise InputError("the packed floats do not fill a row for each label") from None

    def features(self) -> list[Expr]:
        numbers = meant_numbers(self.floats.ravel(), self.is_typed)
        distinct = {id(x): x for x in numbers}  # a rational hashes slowly
        cells = {key: Expr("number", (), str(x), x) for key, x in timed(distinct.items())}
        return list(map(cells.__getitem__, map(id, numbers)))

    def exact_rows(self, bias: bool) -> Matrix:
        signed = np.hstack([self.floats, np.ones((self.size, int(bias)))])
        signed *= self.signs[:, None]
        return meant_matrix(signed, self.is_typed)

    def packed_features(self) -> Mapping[str, object]:
        text = b64encode(self.floats.astype("<f8", copy=False).tobytes()).decode()
        return {"floats": text, "typed": self.is_typed}


class DecimalTable(PackedTable):
    """Its features are the numerals in these columns of some lines, which commas separate."""

    def __init__(
        self, lines: list[str], columns: Sequence[int], signs: ArrayLike, masses: Sequence[Expr]
    ):
        expect(bool(lines), "a distribution needs at least one atom")
        within_table(len(lines), len(columns))
        within("digits", max(map(len, lines)))
        self.lines, self.columns = lines, columns
        try:
            floats = np.loadtxt(lines, delimiter=",", comments=None, usecols=columns, ndmin=2)
        except ValueError:
            raise InputError("a packed feature is no decimal numeral") from None
        super().__init__(floats, signs, masses)

    @staticmethod
    def from_text(text: str, signs: ArrayLike, masses: Sequence[Expr]) -> "DecimalTable":
        is_plain = not text.encode().translate(None, _IN_NUMERALS) and has_short_exponents(text)
        expect(is_plain, "a packed feature is no decimal numeral")
        lines = text.split("\n")
        commas = set(map(str.count, lines, repeat(",")))
        expect(len(commas) == 1 and all(lines), "atoms differ in their features")
        return DecimalTable(lines, range(commas.pop() + 1), signs, masses)

    def features(self) -> list[Expr]:
        return list(map(cache(parse_cell), timed(",".join(self._own_lines()).split(","))))

    def packed_features(self) -> Mapping[str, object]:
        return {"decimals": "\n".join(self._own_lines())}

    def _own_lines(self) -> list[str]:
        """Without the other columns, which no certificate may show."""
        rows = map(str.split, timed(self.lines), repeat(","))
        return [",".join(map(row.__getitem__, self.columns)) for row in rows]


def has_short_exponents(text: str) -> bool:
    return not (("e" in text or "E" in text) and _LONG_EXPONENT.search(text))


def signs_from(labels: str) -> NDArray[np.int8]:
    codes = np.frombuffer(labels.encode(), np.uint8)
    return (codes == ord("+")).astype(np.int8) - (codes == ord("-"))
