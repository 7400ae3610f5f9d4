"""A tall table that keeps the text of its numerals. pyarrow finds the nearest float to each."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from ..arithmetic.matrices import Matrix
from ..classification.table import within_table
from ..limits import timed, within
from ..refusals import InputError, expect
from ..syntax.parser import parse_cell
from ..syntax.trees import Expr
from .sums import strips_of
from .tables import DenseTable, FloatTable
from .taylor import Floats
from .typed import DECIMAL_DIGITS

_IN_NUMERALS = b"0123456789+-.eE,\n"
_STRIP = 4096  # lines that are parsed at once
_EXPONENT = re.compile(r"[eE][+-]?\d")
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

    def exact_rows(self, bias: bool) -> Matrix:
        """A numeral of few digits is what its float was typed as, and floats are quicker."""
        texts = ("\n".join(self.lines[span]) for span in strips_of(self.size, _STRIP))
        if not all(map(_has_short_numerals, texts)):
            return super().exact_rows(bias)
        return FloatTable(self.floats, self.signs, self.masses, is_typed=True).exact_rows(bias)

    def packed_features(self) -> Mapping[str, object]:
        return {"decimals": "\n".join(self._own_lines())}

    def _own_lines(self) -> list[str]:
        """Without the other columns, which no certificate may show."""
        rows = map(str.split, timed(self.lines), repeat(","))
        return [",".join(map(row.__getitem__, self.columns)) for row in rows]


def _nearest_floats(lines: list[str], columns: Sequence[int]) -> Floats:
    import pyarrow  # it is slow to load
    from pyarrow import csv

    names, floats = [f"f{j}" for j in columns], np.empty((len(lines), len(columns)))
    types = dict.fromkeys(names, "float64")
    options = (
        csv.ReadOptions(use_threads=False, autogenerate_column_names=True),
        csv.ParseOptions(quote_char=False),
        csv.ConvertOptions(column_types=types, null_values=[], include_columns=names),
    )
    for span in strips_of(len(lines), _STRIP):
        text = pyarrow.py_buffer("\n".join([*lines[span], ""]).encode())
        try:
            table = csv.read_csv(text, *options)
        except pyarrow.ArrowInvalid:
            raise InputError("a packed feature is no decimal numeral") from None
        expect(len(table) == len(floats[span]), "atoms differ in their features")
        floats[span] = table.combine_chunks().to_batches()[0].to_tensor()
    return floats


def _has_short_numerals(text: str) -> bool:
    """Whether no cell has an exponent, or more characters than a typed decimal has digits."""
    codes = np.frombuffer(f",{text},".encode().translate(None, b"+-."), np.uint8)
    lengths = np.diff(np.flatnonzero((codes == ord(",")) | (codes == ord("\n")))) - 1
    has_exponent = ("e" in text or "E" in text) and _EXPONENT.search(text)
    return bool(lengths.max() <= DECIMAL_DIGITS) and not has_exponent


def has_short_exponents(text: str) -> bool:
    return not (("e" in text or "E" in text) and _LONG_EXPONENT.search(text))
