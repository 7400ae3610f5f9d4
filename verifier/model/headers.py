"""Which row of a grid is the header, and which are titles above it."""

from verifier.kernel.formula import NAME

from .grid import Grid, Line

_ROLES = ("label", "mass", "weight")


def find_header(grid: Grid, label: str | None) -> tuple[Line | None, int, list[Line]]:
    """The header if there is one, the number of title rows above it, and the data."""
    rows = grid.leading + grid.lines
    roles = {*_ROLES, *([label.casefold()] if label and not label.isdigit() else [])}
    for k, line in enumerate(rows[: len(grid.leading) + 1]):
        filled = [cell.casefold() for cell in line.cells if cell]
        if len(filled) > 1 and not roles.isdisjoint(filled) and _fits(line, rows[-1]):
            return line, k, rows[k + 1 :]
    if grid.leading and grid.lines and _fits(grid.leading[-1], grid.lines[0]):
        return grid.leading[-1], len(grid.leading) - 1, grid.lines
    if grid.lines and _is_header(grid.lines[0], label):
        return grid.lines[0], len(grid.leading), grid.lines[1:]
    return None, len(grid.leading), grid.lines


def _fits(header: Line, data: Line) -> bool:
    """A title fills fewer cells than the table. One blank may stand above row numbers."""
    filled, needed = (sum(map(bool, line.cells)) for line in (header, data))
    return filled >= max(2, needed - 1) and (
        filled >= needed or len(header.cells) >= len(data.cells)
    )


def _is_header(line: Line, label: str | None) -> bool:
    """A first row with some numbers in it, such as id,2020,2021,class."""
    words = [j for j, cell in enumerate(line.cells) if NAME.fullmatch(cell)]
    return label is None and len(words) > 1 and words[-1] == len(line.cells) - 1
