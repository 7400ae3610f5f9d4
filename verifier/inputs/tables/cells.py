"""What one cell of a file holds: a number, a formula in parameters, or neither."""

import re
from collections.abc import Collection
from fractions import Fraction

from flint import fmpq

from verifier.kernel import (
    NAME,
    Expr,
    InputError,
    decimal_value,
    evaluate,
    expect,
    parse,
    parse_cell,
    plain,
    scores_in,
)

BOOLEANS = {"true": "1", "false": "0"}
MISSING = frozenset(
    ["", "?", "-", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL"]
)
_NO_NUMBERS = MISSING | {"None", "inf", "-inf", "Inf", "-Inf"}
_DATE = re.compile(r"\d{1,4}([-/])\d{1,2}\1\d{1,4}")
_RANGE = re.compile(r"(\d+(?:\.\d+)?)\s*-\s*(\d+(?:\.\d+)?)")


def is_value(cell: str, parameters: Collection[str] | None) -> bool:
    """A bare name might be a column's title, so it does not count."""
    try:
        if plain(cell) is not None or cell.lower() in BOOLEANS:
            return True
        names = parse(cell).names()
    except InputError:
        return cell.lstrip("+-.")[:1].isdigit() and "e" in cell.lower() and " " not in cell
    return not NAME.fullmatch(cell) and bool(names) and names <= set(parameters or ())


def read_cell(text: str, parameters: Collection[str] | None) -> Expr:
    """With `parameters` None, any name is one."""
    if (number := plain(text)) is not None:
        return Expr("number", (), text, number)
    if text not in (parameters or ()):
        expect(
            text not in _NO_NUMBERS,
            "a missing value" if text else "the cell is empty: a missing value",
        )
        if text.lower() in BOOLEANS:
            return parse_cell(BOOLEANS[text.lower()])
    expect(not _DATE.fullmatch(text), "this looks like a date, not a number")
    if span := _RANGE.fullmatch(text):
        is_difference = "." in text and Fraction(span[1]) >= Fraction(span[2])
        expect(is_difference, "this looks like a range or a month. Write one number")
    in_brackets = text[0] + text[-1] == "()" and decimal_value(text[1:-1].strip()) is not None
    expect(not in_brackets, "brackets may mean a minus sign: write the sign, or drop them")
    tree = parse(text)
    expect(
        all(map(NAME.fullmatch, tree.names())) and not scores_in(tree), "not a number or a formula"
    )
    unknown = sorted(tree.names() - set(tree.names() if parameters is None else parameters))
    expect(not unknown, f"not a number, and no --set, --given or --grid names {', '.join(unknown)}")
    is_root = any(node.op == "sqrt" for node in tree.walk())
    expect(
        bool(tree.names()) or isinstance(evaluate(tree, {}), fmpq) or is_root,
        "not a rational number",
    )
    return tree
