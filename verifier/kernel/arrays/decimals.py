"""A tall table that keeps the text of its numerals. pyarrow finds the nearest float to each."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from ..classification.table import within_table
from ..limits import timed, within
from ..refusals import InputError, expect
from ..syntax.parser import parse_cell
from ..syntax.trees import Expr
from .tables import DenseTable
from .taylor import Floats

_IN_NUMERALS = b"0123456789+-.eE,\n"
_LONG_EXPONENT = re.compile(r"[eE][+-]?\d{4}")


class DecimalTable(DenseTable):
    """Its features are the numerals in these columns of some lines, which commas separate."""

    def __init__(
        self, lines: list[str], columns: Sequence[int], signs: ArrayLike, masses: Sequence[Expr]
    ):
        expect(bool(lines), "a distribution needs at least one atom")
        within_table(len(lines), len(columns))
        within("digits", max(map(len, lines)))
        self.lines, self.columns = lines, columns
        super().__init__(_nearest_floats(lines, columns), signs, masses)

    @staticmethod
    def from_text(text: str, signs: ArrayLike, masses: Sequence[Expr]) -> "DecimalTable":
        is_plain = not text.encode(errors="replace").translate(
            None, _IN_NUMERALS
        ) and has_short_exponents(text)
        expect(is_plain, "a packed feature is no decimal numeral")
        lines = text.split("\n")
        commas = set(map(str.count, lines, repeat(",")))
        expect(len(commas) == 1 and all(lines), "atoms differ in their features")
        return DecimalTable(lines, range(commas.pop() + 1), signs, masses)

    def features(self) -> list[Expr]:
        return list(map(cache(parse_cell), timed(",".join(self._own_lines()).split(","))))

    def packed_features(self) -> Mapping[str, object]:
        return {"decimals": "\n".join(self._own_lines())}

    def _own_lines(self) -> list[str]:
        """Without the other columns, which no certificate may show."""
        rows = map(str.split, timed(self.lines), repeat(","))
        return [",".join(map(row.__getitem__, self.columns)) for row in rows]


def _nearest_floats(lines: list[str], columns: Sequence[int]) -> Floats:
    import pyarrow  # it is slow to load
    from pyarrow import csv

    names, floats, start = [f"f{j}" for j in columns], np.empty((len(lines), len(columns))), 0
    try:
        for batch in csv.open_csv(
            pyarrow.py_buffer("\n".join([*lines, ""]).encode()),
            csv.ReadOptions(use_threads=False, autogenerate_column_names=True),
            csv.ParseOptions(quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, "float64"), null_values=[], include_columns=names
            ),
        ):
            floats[start : (start := start + len(batch))] = batch.to_tensor()
    except pyarrow.ArrowInvalid:
        raise InputError("a packed feature is no decimal numeral") from None
    expect(start == len(lines), "atoms differ in their features")
    return floats


def has_short_exponents(text: str) -> bool:
    return not (("e" in text or "E" in text) and _LONG_EXPONENT.search(text))
