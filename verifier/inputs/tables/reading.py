"""A user's file as a table of atoms, with an account of how it was read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from flint import fmpq

from verifier.inputs.labels import Classes, SeveralClasses, label_key, label_signs
from verifier.kernel import (
    WIDE,
    ZERO,
    Expr,
    InputError,
    SparseTable,
    Table,
    evaluate,
    excerpt,
    expect,
    parse,
    parse_cell,
    rational,
    timed,
    within_table,
)

from ..garbage import rarely_collected
from .bulk import LazyColumn, PlainLines, abridged
from .cells import MISSING, is_value, read_cell
from .columns import Choices, Columns
from .doubts import months, row_numbers, thousands
from .grid import LIBSVM, Grid, Line, WideGrid, read_grid
from .headers import Layout, find_header
from .numerals import has_groups_or_commas, shows_decimal_point

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|all):?", re.IGNORECASE)
_WHICH_HEADER = "Say which, with --header or --no-header"


class Reading(NamedTuple):
    table: Table
    titles: list[str]  # of the features; empty without a header
    description: str
    indices: range  # of LIBSVM text
    flips: list[Expr]
    signs: dict[str, int]  # of each label as it is spelt
    label_place: int | None = None  # how many features stand before a label that no option named
    classes: Classes | None = None


@rarely_collected()
def read_table(path: str | PathLike[str], choices: Choices) -> Reading:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        reading = _read_in_bulk(text, choices) or _read_carefully(text, choices)
        classes = reading.classes
        own = classes and classes._replace(refusal=f"{path}: {classes.refusal}")
        return reading._replace(classes=own)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as 'CSV UTF-8'") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_carefully(text: str, choices: Choices) -> Reading:
    grid = read_grid(text, partial(is_value, parameters=choices.parameters))
    if isinstance(grid, WideGrid):
        return _read_wide(grid, choices)
    layout = _layout_of(grid, choices)
    return _Reader(layout, choices, _used_columns(layout)).read(grid)


def _read_in_bulk(text: str, choices: Choices) -> Reading | None:
    with suppress(InputError):
        if short := abridged(text, partial(is_value, parameters=choices.parameters)):
            layout = _layout_of(short.grid, choices)
            if lines := short.lines_from(layout.lines[0]):
                reader = _BulkReader(layout._replace(lines=lines), choices, _used_columns(layout))
                return reader.read(short.grid)
    return None


def _layout_of(grid: Grid, choices: Choices) -> Layout:
    layout = find_header(grid, [choices.label] if choices.label else [], choices.header)
    expect(bool(layout.lines), "there are no rows of numbers")
    return layout


def _used_columns(layout: Layout) -> list[int]:
    rows = [*filter(None, [layout.header]), *layout.lines]
    widest = max(len(x.cells) for x in rows)
    used = [j for j in range(widest) if any(j < len(x.cells) and x.cells[j] for x in rows)]
    for number, cells in rows:
        if len(cells) <= used[-1]:
            raise InputError(
                f"row {number} has {len(cells)} cells, but other rows have {used[-1] + 1}"
            )
    return used


def _read_wide(grid: WideGrid, choices: Choices) -> Reading:
    is_plain = (
        choices._replace(
            parameters=None,
            positive=None,
            header=None,
            drop=(*choices.drop,),
            features=(*choices.features,),
        )
        == Choices()
    )
    expect(is_plain, f"of LIBSVM text with more than {WIDE:,} features, no columns can be chosen")
    cell, first, atoms = (
        cache(partial(read_cell, parameters=choices.parameters)),
        grid.columns[0],
        [],
    )
    for line, features in timed(zip(grid.lines, grid.features, strict=True)):
        try:
            atoms.append({j - first: cell(text) for j, text in features.items()})
        except InputError as error:
            raise InputError(f"row {line.number}: {error}") from None
    labels, count = [line.cells[0] for line in grid.lines], len(atoms)
    signs = label_signs(labels, choices.positive)
    table = SparseTable(
        atoms, len(grid.columns), [signs[y] for y in labels], [parse_cell(f"1/{count}")] * count
    )
    positives = ", ".join(excerpt(label) for label, sign in signs.items() if sign > 0) or "none"
    size = f"{table.dimension} feature(s), from index {first}, with {table.count} entries"
    description = f"{LIBSVM}; {count} rows, {size}; positive: {positives}; uniform masses"
    return Reading(table, [f"x{j}" for j in grid.columns], description, grid.columns, [], signs)


def _counts(cells: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2, ... or, if there are enough of them, 1, 2, 3, ..."""
    start = int(cells[0] == "1" and len(cells) > 2)
    return all(cell == str(k) for k, cell in enumerate(cells, start))


class _Reader:
    def __init__(self, layout: Layout, choices: Choices, used: Sequence[int]):
        self.layout, self.lines, self.choices = layout, layout.lines, choices
        self.classes: Classes | None = None
        self.columns = Columns(layout, used, choices)
        within_table(len(self.lines), len(self.columns.features))
        self.cells: dict[str, Expr] = {}  # equal cells are read, and take memory, once

    def read(self, grid: Grid) -> Reading:
        columns = self.columns
        if self.layout.header is None and self.choices.header is None:
            self._refuse_header_as_atom()
        self._refuse_summary_row()
        self._read_features()
        signs = self._signs()
        self._refuse_atom_as_header(signs)
        table = self._table(list(map(signs.__getitem__, self._column(columns.label))))
        titles = [columns.titles[j] for j in columns.features] if self.layout.header else []
        self._refuse_doubtful_columns(grid)
        description = self._description(grid.form, signs)
        is_guessed = self.choices.label is None and grid.form != LIBSVM
        place = sum(j < columns.label for j in columns.features) if is_guessed else None
        flips = self._flips()
        return Reading(table, titles, description, grid.indices, flips, signs, place, self.classes)

    def _read_features(self) -> None:
        self.points = list(map(self._point, timed(self.lines)))

    def _table(self, labels: list[int]) -> Table:
        return Table(self.points, labels, self._masses())

    def _dotted_features(self) -> Iterator[str]:
        return (cell for cell in self.cells if "." in cell)

    def _point(self, line: Line) -> list[Expr]:
        features = self.columns.features
        try:
            return list(map(self.cells.__getitem__, map(line.cells.__getitem__, features)))
        except KeyError:
            return [self.cells.get(line.cells[j]) or self._cell(line, j) for j in features]

    def _column(self, j: int) -> Sequence[str]:
        return [line.cells[j] for line in self.lines]

    def _refuse_summary_row(self) -> None:
        number, cells = self.lines[-1]
        for j in self.columns.titles:
            is_class = j == self.columns.label and len(set(self._column(j))) <= 2
            is_word = _SUMMARY.fullmatch(cells[j]) and cells[j] not in (
                self.choices.parameters or ()
            )
            if is_word and not is_class and self._column(j).count(cells[j]) == 1:
                raise InputError(
                    f"row {number} has {excerpt(cells[j])}, so it seems to sum up "
                    "the others. Remove it"
                )

    def _refuse_atom_as_header(self, signs: dict[str, int]) -> None:
        header, title = self.layout.header, self.columns.titles[self.columns.label]
        if header and not self.choices.header and label_key(title) in set(map(label_key, signs)):
            for j in self.columns.features:  # this row is data, so name its bad cell
                self._cell(header, j)
            raise InputError(f"row {header.number} may be a header or an atom. {_WHICH_HEADER}")

    def _refuse_header_as_atom(self) -> None:
        """Columns may be titled by numbers, such as 0, 1, ... by pandas, or by wavelengths."""
        (number, cells), j = self.lines[0], self.columns.label
        doubt = f"so it may be a header or an atom. {_WHICH_HEADER}"
        is_numbered = _counts(list(filter(None, cells)))
        expect(not is_numbered, f"row {number} numbers the columns, {doubt}")
        others = set(map(label_key, set(self._column(j)[1:])))
        is_lone = len(others) > 1 and label_key(cells[j]) not in others
        expect(not is_lone, f"only row {number} has the label {excerpt(cells[j])}, {doubt}")

    def _refuse_doubtful_columns(self, grid: Grid) -> None:
        columns = self.columns
        if grid.form == LIBSVM:
            return

        weights = [] if columns.weights is None else self._column(columns.weights)
        dotted = chain(self._dotted_features(), (cell for cell in weights if "." in cell))
        first = list(islice(dotted, 1))
        is_plain = (
            not first or grid.is_mark_known or any(map(shows_decimal_point, chain(first, dotted)))
        )
        for j in timed(() if self.choices.features else columns.features):
            cells, place = self._column(j), columns.place(j)
            if len(columns.features) > 1 and (doubt := row_numbers(columns.titles[j], cells)):
                raise InputError(
                    f"{place} {doubt}. Leave it out with --drop {columns.number(j)}, or list it "
                    "in --features"
                )
            if doubt := months(cells) or (None if is_plain else thousands(cells, grid.form)):
                raise InputError(
                    f"{place} {doubt}. Write plain numbers, or list it in --features to have it "
                    "read as it is typed"
                )
        k = columns.weights
        if k is not None and not is_plain and (doubt := thousands(weights, grid.form)):
            advice = "Write no thousands separators, and give a decimal one more 0 at its end"
            raise InputError(f"{columns.place(k)} {doubt}. {advice}")

    def _signs(self) -> dict[str, int]:
        place, labels = self.columns.place(self.columns.label), self._column(self.columns.label)
        spellings = set(labels)
        # Among two labels, NA may be a word. Among more, it would silently join the negative class.
        for missing in spellings & (MISSING if len(set(map(label_key, spellings))) > 2 else {""}):
            raise InputError(
                f"row {self.lines[labels.index(missing)].number}, {place}: the label is missing"
            )
        for label in sorted(spellings & MISSING - {"-"}) if self.choices.positive is None else ():
            raise InputError(
                f"{place}: {excerpt(label)} may be a class or a missing label. If it is a class, "
                "name the positive one in --positive"
            )
        try:
            return label_signs(spellings, self.choices.positive)
        except SeveralClasses as several:
            self.classes = several.classes(labels, f"{place}: ")
            return dict.fromkeys(several.numbers, 1)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    def _cell(self, line: Line, j: int) -> Expr:
        text = line.cells[j]
        try:
            self.cells[text] = read_cell(text, self.choices.parameters)
        except InputError as error:
            has_values = any(is_value(cell, self.choices.parameters) for cell in self._column(j))
            is_doubtful = j in self.columns.features and not has_values
            advice = (
                ". If this column is no feature, name it in --label or --drop"
                if is_doubtful
                else ""
            )
            where = f"row {line.number}, {self.columns.place(j)}, {excerpt(text)}"
            raise InputError(f"{where}: {error}{advice}") from None
        return self.cells[text]

    def _flips(self) -> list[Expr]:
        if (j := self.columns.noise) is None:
            return []
        cells = [self.cells.get(line.cells[j]) or self._cell(line, j) for line in self.lines]
        for line, cell in zip(self.lines, cells, strict=True):
            if not cell.names() and not 0 <= evaluate(cell, {}) <= 1:
                where = f"row {line.number}, {self.columns.place(j)}, {excerpt(cell.text)}"
                raise InputError(f"{where}: a flip rate is between 0 and 1")
        return cells

    def _masses(self) -> list[Expr]:
        j = self.columns.weights
        if j is None:
            return [parse_cell(str(fmpq(1, len(self.lines))))] * len(self.lines)
        cells = [self.cells.get(line.cells[j]) or self._cell(line, j) for line in self.lines]
        values = {cell: rational(evaluate(cell, {})) for cell in set(cells) if not cell.names()}
        for line, cell in zip(self.lines, cells, strict=True):
            if values.get(cell, ZERO) < 0:
                raise InputError(
                    f"row {line.number}, {self.columns.place(j)}, {excerpt(cell.text)}: "
                    "it is negative"
                )
        if len(values) < len(set(cells)):
            return cells if self.columns.are_masses else _normalised(cells)
        whole = sum(map(values.__getitem__, cells), ZERO)
        if self.columns.are_masses:
            expect(
                whole == 1,
                f"the masses sum to {excerpt(whole)}, not 1. To have {self.columns.place(j)} "
                "normalised as a weight, name it in --weights. If it is a measurement, list the "
                "features in --features",
            )
            return cells
        expect(whole > 0, "every weight is 0")
        shares = {cell: parse_cell(str(value / whole)) for cell, value in values.items()}
        return list(map(shares.__getitem__, cells))

    def _description(self, form: str, signs: dict[str, int]) -> str:
        columns, masses = self.columns, "uniform masses"
        if columns.weights is not None:
            how = "masses as given" if columns.are_masses else "weights normalised"
            masses = f"{how}, from {columns.place(columns.weights)}"
        positives = [excerpt(label) for label, sign in signs.items() if sign > 0]
        classes = len(set(map(label_key, signs)))
        which = f"positive: {', '.join(positives) or 'none'}"
        which += f", against {classes - 1} other labels" if classes > 2 else ""
        if self.classes:
            which = f"classes in order: {', '.join(map(excerpt, self.classes.labels))}"
        parts = [
            form,
            *([f"{self.layout.titles} title row(s) skipped"] if self.layout.titles else []),
            *(["no header"] if self.layout.header is None else []),
            f"{len(self.lines)} rows, {len(columns.features)} feature(s): "
            f"{columns.listing(columns.features)}",
            f"label in {columns.place(columns.label)}, {which}",
            masses,
            *[f"flip rates from {columns.place(j)}" for j in [columns.noise] if j is not None],
            *([f"left out: {columns.listing(columns.left_out)}"] if columns.left_out else []),
        ]
        return "; ".join(parts)


class _BulkReader(_Reader):
    """numpy reads the features. Each other column is cut out once."""

    lines: PlainLines

    def __init__(self, layout: Layout, choices: Choices, used: Sequence[int]):
        super().__init__(layout, choices, used)
        self.others = {j: self.lines.column(j) for j in used if j not in self.columns.features}
        is_grouped = any(has_groups_or_commas([*set(cells)]) for cells in self.others.values())
        expect(not is_grouped and len(self.columns.features) <= WIDE, "this file is not plain")

    def _column(self, j: int) -> Sequence[str]:
        return self.others.get(j) or LazyColumn(self.lines, j)

    def _read_features(self) -> None:
        """The table does that."""

    def _table(self, labels: list[int]) -> Table:
        from verifier.kernel.arrays import DecimalTable  # numpy is slow to load

        return DecimalTable(self.lines.texts, self.columns.features, labels, self._masses())

    def _dotted_features(self) -> Iterator[str]:
        rows = (text.split(",") for text in self.lines.texts if "." in text)
        return (row[j] for row in rows for j in self.columns.features if "." in row[j])


def _normalised(weights: list[Expr]) -> list[Expr]:
    """A sweep's fingerprint is taken of this text, so its brackets stay as they are."""
    whole = " + ".join(weight.text for weight in weights)
    return [parse(f"({weight.text})/({whole})") for weight in weights]
