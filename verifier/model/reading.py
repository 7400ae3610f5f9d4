"""A user's file as atoms: which columns are the features, the label and the mass."""

import re
from collections.abc import Collection
from itertools import zip_longest
from os import PathLike
from pathlib import Path

from flint import fmpq

from verifier.kernel.evaluation import plain, read
from verifier.kernel.formula import NAME, decimal, parse
from verifier.kernel.instance import validate_masses, within_table
from verifier.kernel.refusals import InputError, excerpt, expect

from .grid import Grid, Line, read_grid
from .headers import find_header
from .labels import label_key, label_signs

_DATE = re.compile(r"\d{1,4}([-/])\d{1,2}\1\d{1,4}")
_ORDINARY = re.compile(r"-?[0-9]{1,40}(\.[0-9]{0,40})?(e[+-]?[0-9]{1,3})?")


def read_table(
    path: str | PathLike[str],
    parameters: Collection[str] | None,
    label: str | None,
    positive: str | None,
    drop: Collection[str],
) -> tuple[list[list[str]], str]:
    """Rows of features, label and mass, and a sentence on how the file was read."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        grid = read_grid(text, lambda cell: _is_value(cell, parameters))
        return _Table(grid, parameters, label, drop).atoms(positive)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as 'CSV UTF-8'") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _is_value(cell: str, parameters: Collection[str] | None) -> bool:
    """A number or a formula. A bare name might be a column's title, so it does not count."""
    try:
        if plain(cell) is not None:
            return True
        names = parse(cell).names()
    except InputError:
        return cell.lstrip("+-.")[:1].isdigit() and "e" in cell.lower() and " " not in cell
    return not NAME.fullmatch(cell) and bool(names) and names <= set(parameters or ())


class _Table:
    def __init__(
        self,
        grid: Grid,
        parameters: Collection[str] | None,
        label: str | None,
        drop: Collection[str],
    ):
        self.form, self.parameters = grid.form, parameters
        self.accepted: dict[str, str] = {}  # equal cells are checked, and take memory, once
        self.header, self.titles, self.lines = find_header(grid, label)
        expect(bool(self.lines), "there are no rows of numbers")
        rows = [*self.lines, *filter(None, [self.header])]
        columns = zip_longest(*(line.cells for line in rows))
        used = [j for j, column in enumerate(columns) if any(column)]
        within_table(len(self.lines), len(used) - 2)
        self._require_width(used[-1] + 1)
        self.names = {j: self.header.cells[j] if self.header else str(j + 1) for j in used}
        for column in [self._column(name) for name in drop]:
            self.names.pop(column, None)
        self.mass, self.weight, named = (self._titled(role) for role in ("mass", "weight", "label"))
        expect(
            None in (self.mass, self.weight), "there is both a mass and a weight column: drop one"
        )
        others = [j for j in self.names if j not in (self.mass, self.weight)]
        expect(len(others) > 1, "a table needs a feature column and a label column")
        self.label = self._column(label) if label else others[-1] if named is None else named
        self.features = [j for j in others if j != self.label]
        for j in self.features:
            expect(
                bool(self.names[j]),
                f"column {j + 1} has no title. Give it one or, for row numbers, --drop {j + 1}",
            )

    def atoms(self, positive: str | None) -> tuple[list[list[str]], str]:
        labels = [self._label(line) for line in self.lines]
        features = list(map(self._features, self.lines))
        try:
            signs = label_signs(labels, positive)
        except InputError as error:
            raise InputError(f"{self._where(self.label)}: {error}") from None
        self._require_true_header(signs)
        rows = zip(features, labels, self._masses(), strict=True)
        return [[*x, f"{signs[y]:+}", mass] for x, y, mass in rows], self._description(signs)

    def _require_width(self, width: int) -> None:
        for line in [*filter(None, [self.header]), *self.lines]:
            expect(
                len(line.cells) >= width,
                f"row {line.number} has {len(line.cells)} cells, but other rows have {width}",
            )

    def _require_true_header(self, signs: dict[str, int]) -> None:
        if self.header and label_key(self.names[self.label]) in set(map(label_key, signs)):
            for j in self.features:  # this row is data, so name its bad cell
                self._cell(self.header, j)
            raise InputError(f"row {self.header.number} may be a header or an atom: add a header")

    def _titled(self, title: str) -> int | None:
        found = [j for j, name in self.names.items() if name.casefold() == title.casefold()]
        expect(len(found) < 2, f"{len(found)} columns are titled {excerpt(title)}")
        return found[0] if found else None

    def _column(self, name: str) -> int:
        """By its title or, failing that, its number from 1."""
        found = self._titled(name.strip())
        if found is None:
            found = next((j for j in self.names if str(j + 1) == name), None)
        if found is None:
            titles = ", ".join(map(excerpt, list(self.names.values())[:20]))
            raise InputError(f"there is no column {excerpt(name)} among {titles}")
        return found

    def _where(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({excerpt(self.names[j])})" if self.header else "")

    def _label(self, line: Line) -> str:
        if not line.cells[self.label]:
            raise InputError(f"row {line.number}, {self._where(self.label)}: the label is missing")
        return line.cells[self.label]

    def _features(self, line: Line) -> list[str]:
        return [self.accepted.get(line.cells[j]) or self._accept(line, j) for j in self.features]

    def _accept(self, line: Line, j: int) -> str:
        text = line.cells[j]
        self.accepted[text] = text if _ORDINARY.fullmatch(text) else self._cell(line, j)
        return text

    def _cell(self, line: Line, j: int, least: int | None = None) -> str:
        text = line.cells[j]
        try:
            value = plain(text)
            value = self._formula(text) if value is None else value
            expect(least is None or value is None or value >= least, "it is negative")
        except InputError as error:
            where = f"row {line.number}, {self._where(j)}, {excerpt(text)}"
            wordy = not any(_is_value(other.cells[j], self.parameters) for other in self.lines)
            advice = ". If this column is no feature, name it in --label or --drop" * (
                wordy and j in self.features
            )
            raise InputError(f"{where}: {error}{advice}") from None
        return text

    def _formula(self, text: str) -> fmpq | None:
        """Its value, if it has no parameters."""
        expect(bool(text), "the cell is empty")
        expect(not _DATE.fullmatch(text), "this looks like a date, not a number")
        bracketed = text[0] + text[-1] == "()" and decimal(text[1:-1].strip()) is not None
        expect(not bracketed, "brackets may mean a minus sign: write the sign, or drop them")
        names = parse(text).names()
        unknown = names - set(names if self.parameters is None else self.parameters)
        expect(
            not unknown,
            f"not a number, and no --set, --given or --grid names {', '.join(sorted(unknown))}",
        )
        value = None if names else read(text, {})
        expect(value is None or isinstance(value, fmpq), "not a rational number")
        return value

    def _masses(self) -> list[str]:
        column = self.weight if self.mass is None else self.mass
        if column is None:
            return [str(fmpq(1, len(self.lines)))] * len(self.lines)
        cells = [self._cell(line, column, least=0) for line in self.lines]
        if any(plain(cell) is None and parse(cell).names() for cell in cells):
            total = " + ".join(cells)
            return cells if self.weight is None else [f"({cell})/({total})" for cell in cells]
        values = [read(cell, {}) for cell in cells]
        if self.weight is not None:
            weight = sum(values)
            expect(weight > 0, "every weight is 0")
            return [str(value / weight) for value in values]
        try:
            validate_masses(values)
        except InputError as error:
            raise InputError(
                f"{error}. Title the mass column 'weight' to have it normalised"
            ) from None
        return cells

    def _description(self, signs: dict[str, int]) -> str:
        positives = [excerpt(label) for label, sign in signs.items() if sign > 0]
        masses = "uniform masses"
        if self.mass is not None or self.weight is not None:
            masses = "masses as given" if self.weight is None else "weights normalised"
        parts = [
            self.form,
            *[f"{self.titles} title row(s) skipped"] * bool(self.titles),
            *["no header"] * (self.header is None),
            f"{len(self.lines)} rows, {len(self.features)} feature(s)",
            f"label in {self._where(self.label)}, positive: {', '.join(positives) or 'none'}",
            masses,
        ]
        return "; ".join(parts)
