"""The plot of closed forms as curves, with the float solvers' answers as points on them."""

from collections.abc import Sequence
from pathlib import Path

from flint import fmpq
from matplotlib.axes import Axes

from verifier.inputs.formulas import as_rational
from verifier.papers.comparing import SOLVERS
from verifier.papers.summary import Listed

from .canvas import COLOURS, blank_figure, label
from .curves import plotted_value

_MARKERS = dict(zip(SOLVERS, "o+", strict=True))
_COLUMNS = 4


def draw_agreement(path: Path, listed: Sequence[Listed]) -> None:
    """Each comparison has the cost above, and the entries of the minimizer below."""
    bands, columns = -(-len(listed) // _COLUMNS), min(len(listed), _COLUMNS)
    with blank_figure(path, 7.4, 2.7 * bands) as figure:
        grid = figure.add_gridspec(2 * bands, columns)
        for k, item in enumerate(listed):
            top, bottom = (
                figure.add_subplot(grid[2 * (k // columns) + j, k % columns]) for j in (0, 1)
            )
            _panels(item, top, bottom)
            if k % columns == 0:
                top.set_ylabel("cost")
                bottom.set_ylabel("minimizer")
        handles = {
            text: h
            for axes in figure.axes
            for h, text in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=len(handles))


def _panels(item: Listed, top: Axes, bottom: Axes) -> None:
    assert item.comparison.along is not None
    name, rows, (optimum, minimizer, _) = (
        item.comparison.along[0],
        item.compared.plotted,
        item.compared.symbolic,
    )
    xs, (low, high) = (
        [float(row.point[name]) for row in rows],
        (as_rational(x, name) for x in item.comparison.along[1:]),
    )
    line = [low + (high - low) * fmpq(k, 60) for k in range(61)]
    coordinates = item.comparison.problem._formal().coordinates
    curves = [
        (top, optimum, "cost"),
        *((bottom, x, text) for x, text in zip(minimizer, coordinates, strict=False)),
    ]
    for k, (axes, tree, text) in enumerate(curves):
        if tree:
            ys = [plotted_value(tree, {**item.point, name: x}) for x in line]
            axes.plot(
                list(map(float, line)),
                ys,
                color=COLOURS[k % len(COLOURS)],
                label=f"{text}, closed form",
            )
    for k, (solver, marker) in enumerate(_MARKERS.items()):
        answered = [(x, row.runs[k]) for x, row in zip(xs, rows, strict=True) if row.runs[k].point]
        costs = [(x, run.value) for x, run in answered]
        entries = [(x, float(entry)) for x, run in answered for entry in run.point or ()]
        for axes, points in (top, costs), (bottom, entries):
            if points:
                axes.plot(
                    *zip(*points, strict=True),
                    marker,
                    color="black",
                    fillstyle="none",
                    markersize=5,
                    markeredgewidth=0.6,
                    label=solver,
                )
    top.set_title(label(f"{item.title}\n{item.loss}".replace("`", "")), fontsize=8)
    bottom.set_xlabel(label(name))
    for axes in (top, bottom):
        axes.tick_params(labelsize=7)
        axes.locator_params(nbins=3)
        axes.set_xlim(float(low), float(high))
        least, most = axes.get_ylim()
        if most - least < 0.01:  # a constant: the solvers' last digits would fill the panel
            axes.set_ylim(least - 0.5, most + 0.5)
