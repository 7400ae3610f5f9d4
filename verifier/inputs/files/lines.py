"""The numbered lines of a text file, which may be compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

from verifier.kernel import LIMITS, InputError, within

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
        raise InputError(f"{path.name} is damaged or cut off, and cannot be unpacked") from None
    within("problem file size", len(text))
    return text.split("\n")
