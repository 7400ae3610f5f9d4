"""The rows of a long, plain CSV file, which are cut into cells only where someone looks.

Its first rows decide the form, the header and the columns, as they do for any file. Whatever is not
plain, or is refused, goes to the careful reader, which then has the last word.
"""

import string
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple, overload

from verifier.kernel import LIMITS, TALL

from .grid import HEAD, Grid, Line, read_grid

_PLAIN = (string.ascii_letters + string.digits + "+-._/\n").encode()


class PlainLines(Sequence[Line]):
    """Commas separate the cells, and each text has as many."""

    def __init__(self, texts: list[str], first: int):
        self.texts, self.first = texts, first

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, k: int) -> Line: ...

    @overload
    def __getitem__(self, k: slice) -> list[Line]: ...

    def __getitem__(self, k: int | slice) -> Line | list[Line]:
        if isinstance(k, slice):
            return [self[i] for i in range(len(self))[k]]
        return Line(self.first + range(len(self))[k], self.texts[k].split(","))

    def column(self, j: int) -> list[str]:
        if j == self.texts[0].count(","):
            return [text.rpartition(",")[2] for text in self.texts]
        return [text.split(",", j + 1)[j] for text in self.texts]


class LazyColumn(Sequence[str]):
    """Most tests of a column end at one of its first cells."""

    def __init__(self, lines: Sequence[Line], j: int):
        self.lines, self.j = lines, j

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[str]:
        return (line.cells[self.j] for line in self.lines)

    @overload
    def __getitem__(self, k: int) -> str: ...

    @overload
    def __getitem__(self, k: slice) -> list[str]: ...

    def __getitem__(self, k: int | slice) -> str | list[str]:
        return list(self)[k] if isinstance(k, slice) else self.lines[k].cells[self.j]


class Abridged(NamedTuple):
    """`grid` has the first rows of the text, and its last one."""

    text: str
    grid: Grid

    def lines_from(self, first: Line) -> PlainLines | None:
        """All from this one on, if they are plain and have as many cells."""
        separator, width = self.grid.separator, len(first.cells)
        texts = self.text.split("\n")[first.number - 1 :]
        while not texts[-1]:
            texts.pop()
        is_one_short = any(len(line.cells) == width - 1 for line in self.grid.leading)
        if is_one_short or not all(first.cells) or not _are_plain(texts, separator):
            return None
        texts = texts if separator == "," else [text.replace(separator, ",") for text in texts]
        is_regular = set(map(str.count, texts, repeat(","))) == {width - 1}
        return PlainLines(texts, first.number) if is_regular and len(texts) >= TALL else None


def _are_plain(texts: list[str], separator: str) -> bool:
    from verifier.kernel.arrays import has_short_exponents, strips_of  # numpy is slow to load

    for span in strips_of(len(texts)):
        body = "\n".join(["", *texts[span], ""])
        has_gaps = separator == " " and any(gap in body for gap in ("  ", " \n", "\n "))
        is_plain = body.isascii() and not body.encode().translate(None, _PLAIN + separator.encode())
        if has_gaps or not is_plain or not has_short_exponents(body):
            return False
    return True


def abridged(text: str, is_value: Callable[[str], bool]) -> Abridged | None:
    if not TALL - 1 <= text.count("\n") < LIMITS["rows"]:
        return None
    end = text.find("\n", HEAD) + 1 or len(text)
    last = text[max(end, len(text) - HEAD) :].rstrip("\n").rpartition("\n")[2]
    grid = read_grid(text[:end] + last, is_value)
    is_csv = isinstance(grid, Grid) and bool(grid.separator) and not grid.is_mark_known
    return Abridged(text, grid) if isinstance(grid, Grid) and is_csv else None
