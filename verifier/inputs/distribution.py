"""A finite distribution of labelled points, whose cells may be formulas in parameters."""

import copy
import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import count, islice
from os import PathLike
from typing import TYPE_CHECKING, Self

from flint import fmpq

from verifier.inputs.tables.columns import Choices
from verifier.inputs.tables.reading import read_table
from verifier.kernel import (
    WIDE,
    Expr,
    InputError,
    Rejected,
    SparseTable,
    Table,
    excerpt,
    expect,
    parse_cell,
    plain,
    require_unreserved,
)
from verifier.printing import latex

from .formulas import Value, as_rational, as_tree
from .labels import Classes, is_binary_code, label_key

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .floats import Reading

_SHOWN_ATOMS = 12
_FLOAT_ADVICE = ". A computed float is its binary value: write a mass as text, such as '1 - 0.7'"


class Distribution:
    """Atoms (x, label, mass), with x a value or a sequence of them, and the label +1 or -1."""

    description: str | None = None  # how a file was read
    _titles: Sequence[str] = ()  # of the features, where the source has any
    _indices = range(0)  # of LIBSVM text, from its first index to its last
    _names_positive = False  # whether the user said which label is positive
    _label_place: int | None = None  # how many features stand before it in a file
    _settings: Mapping[str, fmpq] = {}
    _flips: Sequence[Expr] = ()
    _signs: Mapping[str, int] = {}  # of each label, as its source spells it
    _classes: Classes | None = None  # where it has more than two labels

    def __init__(self, atoms: Iterable[Sequence[object]]):
        atoms = list(atoms)
        expect(bool(atoms), "a distribution needs at least one atom")
        self._atoms = Table(*zip(*map(_atom, atoms, count(1)), strict=True))
        if not self.parameters:
            try:
                self._atoms.rows(True, {})
            except (InputError, Rejected) as error:
                has_floats = any(isinstance(mass, float) for *_, mass in atoms)
                raise InputError(f"{error}{_FLOAT_ADVICE if has_floats else ''}") from None

    @staticmethod
    def from_arrays(
        X: "ArrayLike",
        y: "ArrayLike",
        sample_weight: "ArrayLike | None" = None,
        *,
        positive: object = None,
        noise_column: "ArrayLike | None" = None,
        floats: "Reading" = "typed",
    ) -> "Distribution":
        """One atom a row, with weights that are normalised.

        A float is the short number that it stands for, if any, unless floats="binary".
        """
        from .arrays import column_titles, flip_rates, table_from_arrays  # numpy is slow to load
        from .floats import reading_floats

        with reading_floats(floats):
            table, signs = table_from_arrays(X, y, sample_weight, positive)
            flips = [] if noise_column is None else flip_rates(noise_column, table.size)
        distribution = Distribution._of(table)
        distribution._titles = column_titles(X)
        if isinstance(signs, Classes):
            distribution._classes = signs
        else:
            distribution._signs = signs
        distribution._names_positive, distribution._flips = positive is not None, flips
        return distribution

    @staticmethod
    def from_file(
        path: str | PathLike[str],
        *,
        parameters: Collection[str] | None = None,
        label: str | int | None = None,
        positive: str | int | None = None,
        drop: Collection[str | int] = (),
        features: Collection[str | int] | None = None,
        weights: str | int | None = None,
        header: bool | None = None,
        noise_column: str | int | None = None,
    ) -> "Distribution":
        """A CSV table or LIBSVM text. If `parameters` is given, cells may use no other names."""
        label, positive, weights, noise = (
            None if x is None else str(x) for x in (label, positive, weights, noise_column)
        )
        dropped, chosen = (
            [names] if isinstance(names, str) else list(map(str, names or ()))
            for names in (drop, features)
        )
        expect(features is None or bool(chosen), "the list of features is empty")
        names = parameters.replace(",", " ").split() if isinstance(parameters, str) else parameters
        reading = read_table(
            path, Choices(names, label, positive, dropped, chosen, weights, header, noise)
        )
        distribution = Distribution._of(reading.table)
        distribution.description, distribution._titles = reading.description, reading.titles
        distribution._indices, distribution._flips = reading.indices, reading.flips
        distribution._label_place, distribution._classes = reading.label_place, reading.classes
        distribution._signs, distribution._names_positive = reading.signs, positive is not None
        return distribution

    @property
    def parameters(self) -> frozenset[str]:
        """The names that have no value yet."""
        return frozenset(
            self._atoms.names().union(*map(Expr.names, set(self._flips))) - set(self._settings)
        )

    @property
    def dimension(self) -> int:
        return self._atoms.dimension

    def at(self, **values: Value) -> Self:
        """The same distribution with some parameters set."""
        return self._with(settings_for(values, self.parameters))

    def __len__(self) -> int:
        return self._atoms.size

    def __repr__(self) -> str:
        names = f", parameters {', '.join(sorted(self.parameters))}" if self.parameters else ""
        values = "".join(f", {name} = {x}" for name, x in self._settings.items())
        return f"<Distribution of {len(self)} atoms in dimension {self.dimension}{names}{values}>"

    def _repr_latex_(self) -> str:
        cells = list(islice(latex.atom_rows(self._atoms), _SHOWN_ATOMS))
        for row, k in zip(cells, self._classes.of_atoms if self._classes else (), strict=False):
            row[-2] = str(k + 1)
        rows = [" & ".join(row) for row in cells]
        lines = r" \\ ".join(rows + ([r"\vdots"] if len(self) > _SHOWN_ATOMS else []))
        header = " & ".join([f"x_{{{j + 1}}}" for j in range(self.dimension)] + ["y", "p"])
        columns = "r" * (self.dimension + 2)
        values = "".join(rf",\ {latex.name(n)} = {x}" for n, x in self._settings.items())
        return rf"$\begin{{array}}{{{columns}}} {header} \\ \hline {lines} \end{{array}}{values}$"

    @property
    def _table(self) -> Table:
        """Of two classes."""
        if self._classes:
            raise InputError(self._classes.refusal)
        return self._atoms

    @cached_property
    def _by_classes(self) -> tuple[Table, Classes]:
        """With every label +1. Of two classes, the negative one comes first."""
        if self._classes:
            return self._atoms, self._classes
        table, ones = self._atoms, [1] * self._atoms.size
        classes = Classes(["-1", "+1"], [int(y > 0) for y in table.labels], "")
        if isinstance(table, SparseTable):
            return SparseTable(table.listed, table.dimension, ones, table.masses), classes
        return Table(table.points, ones, table.masses), classes

    @staticmethod
    def _of(table: Table) -> "Distribution":
        distribution = Distribution.__new__(Distribution)
        distribution._atoms = table
        return distribution

    def _as_test(self, test: "Distribution") -> Table:
        """Its table, once its features, labels and parameters mean what they do here."""
        test = test._padded(self._titles)
        expect(
            test.dimension == self.dimension,
            f"the test table has {test.dimension} feature(s), but the first has {self.dimension}",
        )
        ours, theirs = ([title.casefold() for title in d._titles] for d in (self, test))
        expect(
            not ours or not theirs or ours == theirs,
            f"the test table's features are {excerpt(', '.join(test._titles))}, and not "
            f"{excerpt(', '.join(self._titles))}. List them for both tables in --features",
        )
        signs = {label_key(label): sign for label, sign in self._signs.items()}
        for label, sign in test._signs.items():
            mistake = "the label {} is positive in only one of the tables. Name it in --positive"
            expect(signs.get(label_key(label), sign) == sign, mistake, label)
        places = {d._label_place for d in (self, test)} - {None}
        expect(
            len(places) < 2 or bool(ours and theirs),
            "the label is not in the same column of both tables, and one has no header. Give it "
            "one, or name the column in --label",
        )
        are_named = all(d._names_positive or not d._signs for d in (self, test))
        is_clear = are_named or all(is_binary_code(d._signs) for d in (self, test))
        for label in () if is_clear else test._signs:
            expect(
                label_key(label) in signs,
                "the test table has the label {}, which the first table lacks. Spell the labels "
                "alike in both, or name each table's positive one",
                label,
            )
        for name, value in test._settings.items():
            expect(
                self._settings.get(name) == value, f"set {name} on the Problem, and not on its test"
            )
        return test._table

    def _padded(self, titles: Sequence[str]) -> "Distribution":
        """LIBSVM text with a 0 for each of these features that lies beyond its own indices."""
        if not self._indices or not set(self._titles) < set(titles):
            return self
        for title in set(titles) - set(self._titles):
            if not re.fullmatch(r"x\d+", title) or int(title[1:]) in self._indices:
                return self
        other, places = copy.copy(self), {title: j for j, title in enumerate(titles)}
        columns, table = [places[title] for title in self._titles], self._atoms
        atoms = [{columns[j]: x for j, x in atom.items()} for atom in table.nonzeros()]
        other._titles = titles
        if len(titles) > WIDE:
            other._atoms = SparseTable(atoms, len(titles), table.labels, table.masses)
        else:
            zero = parse_cell("0")
            points = [[atom.get(j, zero) for j in range(len(titles))] for atom in atoms]
            other._atoms = Table(points, table.labels, table.masses)
        return other

    def _with(self, values: Mapping[str, fmpq]) -> Self:
        other = copy.copy(self)
        other._settings = {**self._settings, **values}
        return other


def settings_for(values: Mapping[str, Value], free: Collection[str]) -> dict[str, fmpq]:
    for name in values:
        known = f"the free ones are {', '.join(sorted(free))}" if free else "there are none"
        expect(name in free, f"{excerpt(name)} is not a parameter without a value: {known}")
    require_unreserved(values)
    return {name: as_rational(value, name) for name, value in values.items()}


def _atom(atom: Sequence[object], position: int) -> tuple[list[Expr], int, Expr]:
    try:
        x, label, mass = atom
    except (TypeError, ValueError):
        raise InputError(f"atom {position} is not a triple (x, label, mass)") from None
    sign = plain(as_tree(label).text)
    expect(sign in (1, -1), f"the label of atom {position} is {excerpt(label)}, not +1 or -1")
    expect(not isinstance(x, Mapping | Set), f"the features of atom {position} have no order")
    features = x if isinstance(x, Iterable) and not isinstance(x, str) else [x]
    cells = [as_tree(value, parse_cell) for value in (*features, mass)]
    return cells[:-1], 1 if sign == 1 else -1, cells[-1]
