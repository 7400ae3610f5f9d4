"""Text as a grid of cells: CSV with its separator and header found, or LIBSVM lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from verifier.kernel.instance import within_table
from verifier.kernel.limits import LIMITS
from verifier.kernel.refusals import InputError, excerpt, expect

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma"}
_LIBSVM_LINE = re.compile(r"[^\s,;]+(\s+\d+:[^\s,;]+)+")
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINT_DECIMAL = re.compile(r"[+-]?\d*\.\d+([eE][+-]?\d+)?")


class Line(NamedTuple):
    number: int
    cells: list[str]


class Grid(NamedTuple):
    """`leading` are the rows above the first that holds a value: titles, and perhaps a header."""

    form: str
    leading: list[Line]
    lines: list[Line]


def read_grid(text: str, is_value: Callable[[str], bool]) -> Grid:
    text = text.replace("\N{MINUS SIGN}", "-")
    bare = [(k + 1, line.partition("#")[0].strip()) for k, line in enumerate(text.split("\n"))]
    if any(_LIBSVM_LINE.fullmatch(line) for _, line in bare[:50]):
        return _libsvm([Line(number, line.split()) for number, line in bare if line])
    expect(bool(text.strip()), "the file is empty")
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(text[:200_000], candidate))
    lines = _split(text, separator)
    expect(
        any(len(line.cells) > 1 for line in lines),
        "no comma, semicolon or tab separates a feature from a label",
    )
    form = f"CSV, {_SEPARATORS[separator]}-separated"
    if _has_decimal_commas(lines):
        form += ", decimal commas"
        lines = [Line(number, list(map(_with_point, cells))) for number, cells in lines]
    first = next((k for k, line in enumerate(lines) if _is_data(line, is_value)), len(lines))
    return Grid(form, lines[:first], lines[first:])


def _is_data(line: Line, is_value: Callable[[str], bool]) -> bool:
    return not line.cells[0].startswith("#") and any(map(is_value, line.cells))


def _split(text: str, separator: str) -> list[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["formula length"]))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [Line(reader.line_num, list(map(str.strip, row))) for row in reader]
    except csv.Error as error:
        raise InputError(f"row {reader.line_num}: {error}") from None
    return [line for line in lines if any(line.cells)]


def _regularity(text: str, separator: str) -> int:
    """How many rows this separator cuts into the same number of cells, two or more."""
    widths = Counter(len(line.cells) for line in _split(text, separator) if len(line.cells) > 1)
    return max(widths.values(), default=0)


def _has_decimal_commas(lines: list[Line]) -> bool:
    commas = [
        (n, c) for n, cells in lines for c in cells if "," in c and _COMMA_DECIMAL.fullmatch(c)
    ]
    if not commas:
        return False
    mixed = any(_POINT_DECIMAL.fullmatch(cell) for _, cells in lines for cell in cells)
    if mixed or all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        raise InputError(
            f"row {commas[0][0]}: the comma in {excerpt(commas[0][1])} may mark decimals or "
            "thousands. Write decimal points, and no thousands separators"
        )
    return True


def _with_point(cell: str) -> str:
    return cell.replace(",", ".") if _COMMA_DECIMAL.fullmatch(cell) else cell


def _libsvm(lines: list[Line]) -> Grid:
    rows = [_libsvm_features(line) for line in lines]
    indices = {j for row in rows for j in row}
    columns = range(min(min(indices), 1), max(indices) + 1)
    within_table(len(rows), len(columns))
    header = Line(0, [f"x{j}" for j in columns] + ["label"])
    dense = [
        Line(line.number, [row.get(j, "0") for j in columns] + line.cells[:1])
        for line, row in zip(lines, rows, strict=True)
    ]
    return Grid("LIBSVM text", [header], dense)


def _libsvm_features(line: Line) -> dict[int, str]:
    features: dict[int, str] = {}
    for entry in line.cells[1:]:
        match = re.fullmatch(r"([0-9]{1,9}):(.+)", entry)
        if not match or int(match[1]) in features:
            fault = "repeats an index" if match else "is not index:value"
            raise InputError(f"row {line.number}: {excerpt(entry)} {fault}")
        features[int(match[1])] = match[2]
    return features
