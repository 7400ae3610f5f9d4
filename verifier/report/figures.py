"""Drawing the figures that a paper asks for."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from verifier.inputs.formulas import as_rational
from verifier.kernel import InputError, Rejected, excerpt
from verifier.papers.figures import AtomsFigure, CurvesFigure, Figure
from verifier.sweeps import guarantees
from verifier.sweeps.workers import Workers

from .atoms import draw_atoms
from .curves import draw_comparison, draw_curves


class Drawn(NamedTuple):
    caption: str
    file: str
    table: str = ""  # LaTeX, where the figure comes with its numbers
    fault: str = ""  # why there is no file, if there is none


def draw_figures(
    folder: Path, stem: str, figures: Sequence[Figure], workers: Workers
) -> list[Drawn]:
    paths = (folder / f"{stem}+{k + 1}.pdf" for k in range(len(figures)))
    return [_drawn(path, f, workers) for f, path in zip(figures, paths, strict=True)]


def _drawn(path: Path, figure: Figure, workers: Workers) -> Drawn:
    """A bad figure costs only itself, and not the report."""
    try:
        return Drawn(figure.caption, path.name, _draw(path, figure, workers))
    except (InputError, Rejected, ArithmeticError) as error:
        fault = f"The figure {excerpt(figure.caption)} could not be drawn: {error}."
        return Drawn(figure.caption, path.name, fault=fault)


def _draw(path: Path, figure: Figure, workers: Workers) -> str:
    if isinstance(figure, AtomsFigure):
        predictors = {
            name: [as_rational(x, name) for x in v] for name, v in figure.predictors.items()
        }
        draw_atoms(path, figure.distribution._table, figure.distribution._settings, predictors)
    elif isinstance(figure, CurvesFigure):
        draw_curves(path, figure)
    else:
        nus, Bs = (
            [x] if isinstance(x, str) or not isinstance(x, Sequence) else x
            for x in (figure.nu, figure.B)
        )
        table = guarantees.compare(figure.losses, nus, Bs, workers=workers)
        draw_comparison(path, table, figure.bounds)
        return table.latex()
    return ""
