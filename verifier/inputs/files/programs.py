"""A problem file of any format as a model. The file's suffix gives the format."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from verifier.kernel import InputError, Model

from ..models.shapes import Arrays
from .cbf import cbf_program
from .lines import lines_of
from .mps_programs import mps_program
from .sdpa import sdpa_program

_READERS: dict[str, Callable[[Sequence[str], bool], tuple[Model, Arrays]]] = {
    ".dat-s": sdpa_program,
    ".sdpa": sdpa_program,
    ".cbf": cbf_program,
}


def read_file(path: str | PathLike[str], relax: bool) -> tuple[Model, Arrays]:
    """A file with no suffix of another format is MPS."""
    suffixes = (suffix.lower() for suffix in Path(path).suffixes[-2:])
    read = next((_READERS[suffix] for suffix in suffixes if suffix in _READERS), mps_program)
    try:
        return read(lines_of(Path(path)), relax)
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from None
