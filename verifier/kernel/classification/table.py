"""Labelled points with masses. Their coordinates and masses may be formulas in parameters."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import cast

from flint import fmpq, fmpz, fmpz_mat

from verifier.kernel.arithmetic.matrices import Matrix, matrix_of
from verifier.kernel.arithmetic.numbers import ONE, Vector, total
from verifier.kernel.limits import timed, within, within_total
from verifier.kernel.refusals import expect
from verifier.kernel.syntax.evaluation import Values, evaluate, exact_value
from verifier.kernel.syntax.trees import Expr

from ..arithmetic.matrices import IntegerMatrix, SparseMatrix, common_denominator

_MANY = 100  # rows, from which one denominator is quicker
TALL = 10_000  # a table with this many rows may be packed, and checked in floats
WIDE = 1_000  # a table with more features than this is kept, and saved, by its nonzeros


class Table:
    """Atom i is (points[i], labels[i], masses[i]). Equal cells should be one object."""

    def __init__(
        self, points: Sequence[Sequence[Expr]], labels: Sequence[int], masses: Sequence[Expr]
    ):
        expect(bool(points), "a distribution needs at least one atom")
        self.size, self.dimension = len(points), len(points[0])
        expect(set(map(len, points)) == {self.dimension or 1}, "atoms differ in their features")
        expect(set(labels) <= {1, -1}, "a label is neither +1 nor -1")
        within_table(self.size, self.dimension)
        self.points, self.labels, self.masses = points, labels, masses

    @cached_property
    def count(self) -> int:
        """Of the cells that it stores."""
        return self.size * (self.dimension + 2)

    @cached_property
    def cells(self) -> list[Expr]:
        """Each distinct cell, once."""
        return list(dict.fromkeys(chain(*self.points, self.masses)))

    @cached_property
    def roots(self) -> set[Expr]:
        """The features that hold a square root, and so may be irrational."""
        formulas = (cell for cell in self.cells if cell.op != "number")
        rooted = {cell for cell in formulas if any(node.op == "sqrt" for node in cell.walk())}
        return rooted and rooted - set(self.masses)

    def live(self, values: Values) -> list[int]:
        """The atoms whose mass is not 0."""
        masses = {cell: evaluate(cell, values) for cell in set(self.masses)}
        return [i for i, cell in enumerate(self.masses) if masses[cell] != 0]

    def names(self) -> set[str]:
        return {name for cell in self.cells if cell.op != "number" for name in cell.names()}

    def packed(self) -> Mapping[str, object] | None:
        """Its JSON, if it has a shorter form than a text for each cell."""
        return None

    def without_floats(self) -> "Table":
        """The same atoms, on which no rule uses the lemma `rounding`."""
        return self

    def unpacked(self) -> "Table":
        return self

    def nonzeros(self) -> Iterator[Mapping[int, Expr]]:
        """Each atom's features, without those that are written as the number 0."""
        for point in timed(self.points):
            yield {j: x for j, x in enumerate(point) if x.op != "number" or x.value}

    def rows(self, bias: bool, values: Values, boxed: bool = False) -> tuple[Matrix, Vector]:
        """The rows y (x, 1) and the masses, of the atoms whose mass is not 0.

        On a box of parameters, cells are enclosures, and the masses were validated before.
        """
        value = {}
        for cell in timed(self.cells):
            value[cell] = (evaluate if boxed or cell in self.roots else exact_value)(cell, values)
            within_total(self.count, value[cell])
        masses = list(map(value.__getitem__, self.masses))
        if not boxed:
            validate_masses(masses)
        signed = {1: value, -1: {cell: -x for cell, x in value.items()}}
        if self.dimension > WIDE:
            listed = (
                atom
                for atom in zip(self.nonzeros(), self.labels, masses, strict=True)
                if atom[2] != 0
            )
            entries = [
                {
                    **{j: signed[y][cell] for j, cell in x.items()},
                    **({self.dimension: y * ONE} if bias else {}),
                }
                for x, y, _ in listed
            ]
            return SparseMatrix(entries, self.dimension + bias), [p for p in masses if p != 0]
        if self.size > _MANY and all(isinstance(x, fmpq) for x in value.values()) and all(masses):
            return self._in_integers(bias, cast(dict[Expr, fmpq], value)), masses
        intercepts = {1: ([ONE] if bias else []), -1: ([-ONE] if bias else [])}
        atoms = timed(zip(self.points, self.labels, masses, strict=True))
        rows = [[*map(signed[y].__getitem__, x), *intercepts[y]] for x, y, p in atoms if p != 0]
        return matrix_of(rows, self.dimension + bias), [p for p in masses if p != 0]

    def _in_integers(self, bias: bool, value: Mapping[Expr, fmpq]) -> Matrix:
        """Each distinct cell is scaled once, and no row is a list of its own."""
        features = {cell: value[cell] for cell in set(chain(*self.points))}
        denominator = common_denominator(features.values(), self.size * (self.dimension + bias))
        whole = {cell: x.p * (denominator // x.q) for cell, x in features.items()}
        signed = {1: whole, -1: {cell: -x for cell, x in whole.items()}}
        intercepts, entries = {y: ([y * denominator] if bias else []) for y in signed}, list[fmpz]()
        for x, y in timed(zip(self.points, self.labels, strict=True)):
            entries += map(signed[y].__getitem__, x)
            entries += intercepts[y]
        return IntegerMatrix(fmpz_mat(self.size, self.dimension + bias, entries), denominator)


class SparseTable(Table):
    """A wide table, whose atoms list only the features that are not 0."""

    def __init__(
        self,
        listed: Sequence[Mapping[int, Expr]],
        dimension: int,
        labels: Sequence[int],
        masses: Sequence[Expr],
    ):
        expect(bool(listed), "a distribution needs at least one atom")
        expect(dimension > WIDE, f"only a table of more than {WIDE:,} features is sparse")
        expect(set(labels) <= {1, -1}, "a label is neither +1 nor -1")
        self.size, self.dimension, self.count = len(listed), dimension, sum(map(len, listed))
        within_table(self.size, dimension, self.count)
        expect(all(0 <= j < dimension for j in chain(*listed)), "a feature is past the dimension")
        self.listed, self.labels, self.masses = listed, labels, masses

    @cached_property
    def points(self) -> Sequence[Sequence[Expr]]:  # type: ignore[override]
        within("cells", self.size * self.dimension)
        zero = Expr("number", (), "0")
        return [[atom.get(j, zero) for j in range(self.dimension)] for atom in timed(self.listed)]

    @cached_property
    def cells(self) -> list[Expr]:
        return list(dict.fromkeys(chain(*(atom.values() for atom in self.listed), self.masses)))

    def nonzeros(self) -> Iterator[Mapping[int, Expr]]:
        for atom in timed(self.listed):
            yield {j: x for j, x in sorted(atom.items()) if x.op != "number" or x.value}


def within_table(rows: int, columns: int, nonzeros: int | None = None) -> None:
    """`nonzeros` is for a table that stores no others."""
    within("rows", rows)
    within("columns", columns)
    within(
        "cells" if nonzeros is None and columns <= WIDE else "nonzeros",
        rows * columns if nonzeros is None else nonzeros,
    )


def validate_masses(masses: Vector) -> None:
    negative = next((i for i, mass in enumerate(masses) if mass < 0), None)
    expect(negative is None, f"the mass of atom {(negative or 0) + 1} is negative")
    expect((mass := total(masses)) == 1, "the masses sum to {}, not 1", mass)
