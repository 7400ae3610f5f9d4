"""Figures without pyplot's global state, saved the same way each time."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verifier.kernel import expect
from verifier.printing.files import write_atomically
from verifier.printing.text import inert

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31"]
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_LOCK = threading.RLock()  # matplotlib has one style for the whole process
_GREEK = {"nu": "\u03bd", "beta": "\u03b2", "gamma": "\u03b3", "eta": "\u03b7", "lambda": "\u03bb"}


def figure_format(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    expect(kind in _METADATA, f"{path}: a figure's name must end in .pdf, .png or .svg")
    return kind


@contextmanager
def drawing(path: Path, width: float = 6.2, height: float = 2.6) -> Iterator[Axes]:
    """Axes to draw on. The file is written when the block ends."""
    with blank_figure(path, width, height) as figure:
        yield figure.add_subplot()


@contextmanager
def blank_figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    kind = figure_format(path)
    with _LOCK, matplotlib.rc_context(), warnings.catch_warnings(action="ignore"):
        matplotlib.rc("text", parse_math=False, usetex=False)  # a user's $ starts no mathematics
        matplotlib.rc("font", size=9)
        matplotlib.rc("pdf", fonttype=42)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("legend", frameon=False)
        yield (figure := Figure(figsize=(width, height), layout="constrained", dpi=150))
        data = io.BytesIO()
        figure.savefig(data, format=kind, metadata=_METADATA[kind])
    write_atomically(path, data.getvalue())


def label(text: object) -> str:
    return re.sub(r"[a-z]+", lambda word: _GREEK.get(word[0], word[0]), inert(text))


def legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5))
