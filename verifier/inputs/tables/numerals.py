"""Decimal commas and grouped digits, which one file must use in one way throughout."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verifier.kernel import InputError, excerpt

_SPACES = (
    " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}'\N{RIGHT SINGLE QUOTATION MARK}"
)
_MAY_BE_GROUPED = re.compile(rf"[,{_SPACES}]\d|\.\d\d\d\.")
_NAMES = {".": "point", ",": "comma"}


class _Convention:
    """The numerals that have a meaning where `mark` marks decimals, and `other` groups digits."""

    def __init__(self, mark: str, other: str):
        grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}{_SPACES}])\d{{3}}((?P=gap)\d{{3}})*"
        self.numeral = re.compile(rf"[+-]?(?=.*\d)({grouped}|\d*)([{mark}]\d+)?([eE][+-]?\d+)?")
        self.table = str.maketrans({mark: ".", **dict.fromkeys(other + _SPACES)})

    def plain(self, cell: str) -> str:
        return cell.translate(self.table) if self.numeral.fullmatch(cell) else cell


_CONVENTIONS = {".": _Convention(".", ","), ",": _Convention(",", ".")}


class Numeral(NamedTuple):
    row: int
    text: str


def has_groups_or_commas(cells: list[str]) -> bool:
    """Most files have only plain numerals, and this test of a row is all that they pay."""
    if not _MAY_BE_GROUPED.search("\n".join(cells)):
        return False
    return any(_MAY_BE_GROUPED.search(cell) and _marks_of(cell) for cell in cells)


def decimal_mark(numerals: Iterable[Numeral]) -> str:
    """The one mark under which all the numerals have a meaning. An ambiguous file is refused."""
    showing, doubtful = dict[str, Numeral](), None
    for numeral in numerals:
        marks = _marks_of(numeral.text)
        if len(marks) == 1:
            showing.setdefault(marks[0], numeral)
        elif marks and not {".", ","}.isdisjoint(numeral.text):
            doubtful = doubtful or numeral
    if len(showing) > 1:
        point, comma = showing["."], showing[","]
        raise InputError(
            f"row {comma.row} has {excerpt(comma.text)} and row {point.row} has "
            f"{excerpt(point.text)}, so a comma may mark decimals or thousands. Write decimal "
            "points throughout"
        )
    if doubtful and not showing:
        mark = _NAMES["," if "," in doubtful.text else "."]
        raise InputError(
            f"row {doubtful.row}: the {mark} in {excerpt(doubtful.text)} may mark decimals or "
            "thousands. Write decimal points, and no thousands separators"
        )
    return next(iter(showing), ".")


def shows_decimal_point(cell: str) -> bool:
    """Whether its point cannot be one between thousands, as in 0.125 or 1.5."""
    return "." in cell and _marks_of(cell) == ["."]


def plain_numerals(cells: list[str], mark: str) -> Iterator[str]:
    """With decimal points and without groups. A cell that is no numeral stays as it is."""
    return map(_CONVENTIONS[mark].plain, cells)


def _marks_of(cell: str) -> list[str]:
    return [mark for mark, x in _CONVENTIONS.items() if x.numeral.fullmatch(cell)]
