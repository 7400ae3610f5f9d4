"""The lines of a problem file, which may be compressed, and the numbers on them."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, NoReturn

from flint import fmpq

from verifier.kernel import LIMITS, InputError, decimal_value, excerpt, within

_OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def lines_of(path: Path) -> list[str]:
    """Its suffix says how it is compressed. It is UTF-8, with or without a byte order mark."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="backslashreplace") as file:
            text = file.read(LIMITS["problem file size"] + 1)
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError("it is damaged or cut off, and cannot be unpacked") from None
    within("problem file size", len(text))
    return text.split("\n")


class Damaged(InputError):
    def __init__(self, line: int, mistake: object):
        super().__init__(f"line {line}: {mistake}")
        self.line = line


def number_of(text: str) -> fmpq:
    """The rational that a decimal spells. Fortran writes its exponent with a D."""
    number = decimal_value(text.lower().replace("d", "e"))
    if number is None:
        raise InputError(f"{excerpt(text)} is not a number")
    return number


def index_of(text: str, allowed: range) -> int:
    digits = text.lstrip("+-")
    is_allowed = (
        digits.isascii() and digits.isdigit() and len(text) < 20 and len(text) - len(digits) < 2
    )
    if not is_allowed or int(text) not in allowed:
        ends = f"from {allowed.start:,} to {allowed.stop - 1:,}"
        raise InputError(f"{excerpt(text)} is not a whole number {ends}")
    return int(text)


def refuse_integers(column: str) -> NoReturn:
    raise InputError(
        f"the column {excerpt(column)} is integer, which is not covered. To certify the "
        "relaxation instead, pass --relax (relax=True in Python)"
    )
