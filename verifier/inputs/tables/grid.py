"""Text as a grid of cells: CSV with its separator and header found, or LIBSVM lines."""

import csv
import io
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple

from verifier.kernel import (
    LIMITS,
    WIDE,
    InputError,
    excerpt,
    expect,
    time_left,
    timed,
    within,
    within_table,
)

from .numerals import Numeral, decimal_mark, has_groups_or_commas, plain_numerals

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", " ": "space"}
LIBSVM = "LIBSVM text"
HEAD = 200_000  # characters from which the form of a file is told
_FIELD_LIMIT_LOCK = threading.RLock()
_LIBSVM_LINE = re.compile(r"[^\s,;]+(\s+(\d+|qid):[^\s,;]+)*")


class Line(NamedTuple):
    number: int
    cells: list[str]


class Grid(NamedTuple):
    """`leading` are the rows above the first that holds a value: titles, and perhaps a header."""

    form: str
    leading: list[Line]
    lines: list[Line]
    indices: range = range(0)  # of LIBSVM text
    is_mark_known: bool = False  # whether commas or grouped digits have shown the decimal mark
    separator: str = ""  # of CSV


class WideGrid(NamedTuple):
    """LIBSVM text with too many features to fill in. Each line has its label as its one cell."""

    columns: range
    lines: list[Line]
    features: list[dict[int, str]]


@contextmanager
def long_cells() -> Iterator[None]:
    """The csv module has one limit on a cell's length for the whole process."""
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(LIMITS["formula length"])
        try:
            yield
        finally:
            csv.field_size_limit(before)


def read_grid(text: str, is_value: Callable[[str], bool]) -> Grid | WideGrid:
    text = text.replace("\N{MINUS SIGN}", "-")
    expect(bool(text.strip()), "the file is empty")
    head = [line for _, line in islice(_without_comments(text[:HEAD]), 50)]
    matching = list(filter(_LIBSVM_LINE.fullmatch, head))
    if 2 * len(matching) >= len(head) and any(" " in line or "\t" in line for line in matching):
        _within_rows(text, 0)
        within("cells", text.count(":"))
        return _libsvm([Line(number, line.split()) for number, line in _without_comments(text)])
    separator = max(_SEPARATORS, key=partial(_regularity, text[:HEAD]))
    _within_rows(text, _first_data(_split(text[:HEAD], separator), is_value))
    lines = _split(text, separator)
    _require_closed_quotes(text, separator, lines)
    expect(
        any(len(line.cells) > 1 for line in lines),
        "no comma, semicolon, tab or space separates a feature from a label",
    )
    form = f"CSV, {_SEPARATORS[separator]}-separated"
    is_mark_known = any(has_groups_or_commas(line.cells) for line in timed(lines))
    if is_mark_known:
        rows = (line for line in timed(lines) if sum(map(bool, line.cells)) > 1)
        mark = decimal_mark(Numeral(number, cell) for number, cells in rows for cell in cells)
        form += ", decimal commas" if mark == "," else ", grouped digits"
        lines = [Line(k, list(plain_numerals(cells, mark))) for k, cells in timed(lines)]
    first = _first_data(lines, is_value)
    if first and (titles := lines[first - 1].cells)[0].startswith(
        "# " if separator != " " else "#"
    ):
        titles[:1] = filter(None, [titles[0][1:].strip()])  # numpy marks its header as a comment
    return Grid(
        form, lines[:first], lines[first:], is_mark_known=is_mark_known, separator=separator
    )


def _without_comments(text: str) -> Iterator[tuple[int, str]]:
    bare = (line.partition("#")[0].strip() for line in text.split("\n"))
    return ((number, line) for number, line in enumerate(timed(bare), 1) if line)


def _within_rows(text: str, leading: int) -> None:
    """Counts lines, which takes far less time and memory than cutting them into cells."""
    if text.count("\n") >= LIMITS["rows"]:
        within("rows", sum(1 for _ in re.finditer(r"^[^\w\n#]*\w", text, re.MULTILINE)) - leading)


def _first_data(lines: list[Line], is_value: Callable[[str], bool]) -> int:
    is_data = (not x.cells[0].startswith("#") and any(map(is_value, x.cells)) for x in lines)
    return next((k for k, found in enumerate(is_data) if found), len(lines))


def _split(text: str, separator: str, strict: bool = False) -> list[Line]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    lines, start = [], 1
    try:
        with long_cells():
            for row in reader:
                lines.append(Line(start, list(map(str.strip, row))))
                start = reader.line_num + 1
                time_left()
    except csv.Error as error:
        raise InputError(
            f"row {start}: a quote is left open, or stands in a cell ({error})"
        ) from None
    return [line for line in lines if any(line.cells)]


def _require_closed_quotes(text: str, separator: str, lines: list[Line]) -> None:
    """A stray quote makes one cell of all the rows up to the next quote, or to the end."""
    spanning = [x for x in lines if any("\n" in cell for cell in x.cells)] if '"' in text else []
    if spanning:
        _split(text, separator, strict=True)
    for number, cells in spanning:
        separators = max(cell.count(separator) for cell in cells if "\n" in cell)
        expect(
            separator == " " or separators < len(cells) - 1,
            f"row {number}: a quote here takes in what look like further rows. "
            "Remove it, or put that cell on one line",
        )


def _regularity(text: str, separator: str) -> float:
    """How many rows this separator cuts into the same number of cells, two or more.

    Spaces also occur beside other separators, so they count less.
    """
    lines = _split(text, separator)
    widths = Counter(len(line.cells) for line in lines if len(line.cells) > 1)
    return max(widths.values(), default=0) / (2 if separator == " " else 1)


def _libsvm(lines: list[Line]) -> Grid | WideGrid:
    rows = [_libsvm_features(line) for line in lines]
    indices = {j for row in rows for j in row}
    columns = range(min([1, *indices]), max(indices, default=0) + 1)
    if len(columns) > WIDE:
        within_table(len(rows), len(columns), sum(map(len, rows)))
        return WideGrid(columns, [Line(number, cells[:1]) for number, cells in lines], rows)
    within_table(len(rows), len(columns))
    header = Line(0, [f"x{j}" for j in columns] + ["label"])
    dense = [
        Line(line.number, [row.get(j, "0") for j in columns] + line.cells[:1])
        for line, row in zip(lines, rows, strict=True)
    ]
    return Grid(LIBSVM, [header], dense, columns)


def _libsvm_features(line: Line) -> dict[int, str]:
    features: dict[int, str] = {}
    if ":" in line.cells[0]:
        raise InputError(
            f"row {line.number} has no label: it begins with {excerpt(line.cells[0])}. "
            "In LIBSVM text, each row is a label and then index:value pairs"
        )
    for entry in (entry for entry in line.cells[1:] if not entry.startswith("qid:")):
        match = re.fullmatch(r"([0-9]{1,9}):(.+)", entry)
        if not match or int(match[1]) in features:
            fault = "repeats an index" if match else "is not index:value"
            raise InputError(f"row {line.number}: {excerpt(entry)} {fault}")
        features[int(match[1])] = match[2]
    return features
