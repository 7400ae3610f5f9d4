"""Which row of a grid is the header, and which are titles above it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from verifier.kernel import NAME, InputError, expect, plain

from .cells import BOOLEANS, MISSING
from .doubts import ROW_NAMES, titles_row_numbers
from .grid import LIBSVM, Grid, Line

_ROLES = ("label", "mass", "weight")


class Layout(NamedTuple):
    header: Line | None
    titles: int  # rows above it, which are skipped
    lines: Sequence[Line]


def find_header(grid: Grid, named: Collection[str], wanted: bool | None) -> Layout:
    """`named` are the columns that options name. `wanted` overrides the conventions."""
    rows = grid.leading + grid.lines
    if wanted is False and grid.form != LIBSVM:
        titles = next((k for k, line in enumerate(rows) if _is_as_wide(line, rows[-1])), 0)
        return Layout(None, titles, rows[titles:])
    k = _conventional_header(grid, {name.casefold() for name in named if not name.isdigit()})
    if k is None and grid.leading and _lacks_one_title(grid.leading[-1], grid.lines):
        k = len(grid.leading) - 1 if wanted or _has_row_names(grid) else None
    if k is None and wanted:
        k = len(grid.leading)
    if grid.form != LIBSVM and grid.lines:
        _refuse_second_header(grid, k)
    if k is None or k >= len(rows):
        return Layout(None, len(grid.leading), grid.lines)
    header, lines = rows[k], rows[k + 1 :]
    if _lacks_one_title(header, lines):
        header = Line(header.number, ["", *header.cells])
    return Layout(header, k, lines)


def _refuse_second_header(grid: Grid, k: int | None) -> None:
    """A row of units, or of missing values, must not turn the real header into a title."""
    skipped = [x for x in grid.leading[:k] if sum(map(bool, x.cells)) >= len(grid.lines[0].cells)]
    for line in skipped[-1:]:
        is_void = k is not None and k < len(grid.leading) and set(grid.leading[k].cells) <= MISSING
        has_role = any(
            ROW_NAMES.fullmatch(x.casefold()) or titles_row_numbers(x) for x in line.cells
        )
        has_role = has_role or not {*_ROLES, "sample_weight"}.isdisjoint(
            map(str.casefold, line.cells)
        )
        if is_void or has_role or (k is None and line is not grid.leading[-1]):
            following = grid.leading[grid.leading.index(line) + 1 :] + grid.lines
            raise InputError(
                f"row {line.number} looks like the header, but row {following[0].number} below it "
                "holds no numbers. Remove that row if it has units or missing values, and "
                "otherwise remove the title above it"
            )


def _conventional_header(grid: Grid, named: set[str]) -> int | None:
    rows, count = grid.leading + grid.lines, len(grid.leading)
    for k, line in enumerate(rows[: count + 1]):
        filled = {cell.casefold() for cell in line.cells if cell}
        fits = _is_as_wide(line, rows[-1]) or _lacks_one_title(line, rows[k + 1 :])
        if fits and not filled.isdisjoint({*_ROLES, *named}):
            return k
    if grid.leading and grid.lines and _is_as_wide(grid.leading[-1], grid.lines[0]):
        return count - 1
    return count if grid.lines and not named and _has_titles(grid.lines[0]) else None


def _is_as_wide(header: Line, data: Line) -> bool:
    """A title fills fewer cells than the table. One blank may stand above row numbers."""
    filled, needed = (sum(map(bool, line.cells)) for line in (header, data))
    return filled >= max(2, needed - 1) and (
        filled >= needed or len(header.cells) >= len(data.cells)
    )


def _lacks_one_title(header: Line, lines: list[Line]) -> bool:
    """R writes no title above its row names."""
    width = len(header.cells) + 1
    is_short = width > 2 and all(header.cells) and bool(lines)
    return is_short and all(len(cells) == width and cells[-1] for _, cells in lines)


def _has_row_names(grid: Grid) -> bool:
    """Otherwise the short row is a title, above a table without a header."""
    names = [line.cells[0] for line in grid.lines]
    if len(set(names)) < len(names):
        return False
    if names == [str(k + 1) for k in range(len(names))] or all(plain(x) is None for x in names):
        return True
    expect(
        not all(map(str.isdigit, names)),
        f"row {grid.leading[-1].number} may be a title, or a header with no cell above the row "
        "names. Say which, with --no-header or --header",
    )
    return False


def _has_titles(line: Line) -> bool:
    """A first row with some numbers in it, such as id,2020,2021,class."""
    is_word = [bool(NAME.fullmatch(cell)) and cell.lower() not in BOOLEANS for cell in line.cells]
    return sum(is_word) > 1 and is_word[-1]
