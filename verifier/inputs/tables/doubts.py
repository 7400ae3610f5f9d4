"""Columns of numbers that may mean something else: row numbers, months, or thousands.

Each is refused, since a wrong guess would be certified. A column that `--features` names is taken
as typed, and never comes here.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from verifier.kernel import excerpt

ROW_NAMES = re.compile(r"unnamed: \d+(\.\d+)?|index|rownames|row\.names|id")  # these are left out
_COUNTED_ROWS = 8  # from here on, a column that counts the rows is unlikely to be a measurement
_NUMBERING_TITLE = re.compile(
    r"(.*[ _.-])?(id|no\.?|nr\.?|row|idx|index)|#|(id|row)[ _.-]?(no|nr|num|number)", re.IGNORECASE
)
_CAMEL_CASE_ID = re.compile(r".*[a-z](Id|ID)")
_WHOLE = re.compile(r"[+-]?\d{1,18}(\.0*)?")
_DECIMAL = re.compile(r"[+-]?\d*\.?\d{1,18}")
_MONTH, _YEAR = r"(0?[1-9]|1[012])", r"(19|20)\d\d"
_SHORT_MONTH = re.compile(rf"{_MONTH}/[1-9]\d")
_MONTHS = [
    re.compile(form)
    for form in (
        rf"{_MONTH}[/.]{_YEAR}",
        rf"{_YEAR}/{_MONTH}",
        rf"{_YEAR}\.(0[1-9]|1[012])",
        r"1[012]/\d\d",
    )
]
_PADDED_DATE = re.compile(r"0[1-9]/\d{1,4}|\d{1,4}/0[1-9]")  # no fraction is typed like this
_DOTTED_THOUSANDS = re.compile(r"[+-]?(\d{1,3}|[1-9]\d{0,2}\.\d{3})")


def titles_row_numbers(title: str) -> bool:
    return bool(_NUMBERING_TITLE.fullmatch(title) or _CAMEL_CASE_ID.fullmatch(title))


def is_measurement(cells: Sequence[str]) -> bool:
    """Whether a column that is titled like row names holds decimals, as a refractive index does."""
    return all(map(_DECIMAL.fullmatch, cells)) and not all(map(_WHOLE.fullmatch, cells))


def row_numbers(title: str, cells: Sequence[str]) -> str | None:
    """Why a column seems to number the rows. On rows sorted by label, it would separate them."""
    if len(cells) >= _COUNTED_ROWS:
        numbers = (int(x.partition(".")[0]) if _WHOLE.fullmatch(x) else math.nan for x in cells)
        steps = (b - a for a, b in pairwise(numbers))
        if (first := next(steps)) in (1, -1) and all(step == first for step in steps):
            return f"counts from {cells[0]} to {cells[-1]}, so it may only number the rows"
    is_suspect = titles_row_numbers(title) and all(map(_WHOLE.fullmatch, cells))
    if is_suspect and len(set(cells)) == len(cells) > 2:
        return (
            "has another whole number in each row, and its title suggests that they name the rows"
        )
    return None


def months(cells: Sequence[str]) -> str | None:
    """Why a column seems to hold dates, which would be read as fractions or as decimals."""
    padded = next(filter(_PADDED_DATE.fullmatch, cells), None) if "/" in cells[0] else None
    if padded or any(all(map(form.fullmatch, cells)) for form in _MONTHS) or _run_of_years(cells):
        return f"may hold months or dates, such as {excerpt(padded or cells[0])}"
    return None


def _run_of_years(cells: Sequence[str]) -> bool:
    """As in 9/19, 12/19, 1/20. The denominators of fractions seldom follow one another."""
    if len(cells) < 3 or not all(map(_SHORT_MONTH.fullmatch, cells)):
        return False
    years = {int(cell[-2:]) for cell in cells}
    return 1 < len(years) == max(years) - min(years) + 1 and len(years) < len(set(cells))


def thousands(cells: Sequence[str], form: str) -> str | None:
    """Why its points seem to stand between thousands, in a file that shows no decimal point.

    An example is 1.200 among 800 and 950. Semicolons come from where that is the custom. Elsewhere
    it takes some whole numbers beside them. Between commas it also takes a last 0, which a writer
    of 800 would drop from a decimal.
    """
    if not all(map(_DOTTED_THOUSANDS.fullmatch, cells)):
        return None
    dotted = [cell for cell in cells if "." in cell]
    if "semicolon" not in form and len(dotted) == len(cells):
        return None
    if "comma" in form:
        dotted = [cell for cell in dotted if cell.endswith("0")]
    if not dotted:
        return None
    return f"has {excerpt(dotted[0])}, whose point may mark decimals or thousands"
