"""Figures without pyplot's global state, saved the same way each time."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from verifier.kernel.refusals import expect
from verifier.model.display import inert
from verifier.model.files import write_atomically

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31"]
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
# Labels hold users' text, so a dollar sign must not start mathematics.
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_GREEK = {"nu": "\u03bd", "beta": "\u03b2", "gamma": "\u03b3", "eta": "\u03b7", "lambda": "\u03bb"}


def figure_format(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    expect(kind in _METADATA, f"{path}: a figure's name must end in .pdf, .png or .svg")
    return kind


@contextmanager
def drawing(path: Path, width: float = 6.2, height: float = 3.0) -> Iterator[Any]:
    """Axes to draw on. The file is written when the block ends."""
    kind = figure_format(path)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(width, height), layout="constrained", dpi=150)
        yield figure.add_subplot()
        data = io.BytesIO()
        figure.savefig(data, format=kind, metadata=_METADATA[kind])
    write_atomically(path, data.getvalue())


def label(text: object) -> str:
    return _GREEK.get(str(text), inert(text))


def legend(axes: Any) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5))
