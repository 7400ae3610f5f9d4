"""A picture of a distribution in one or two dimensions, with predictors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from verifier.kernel import (
    ZERO,
    Curve,
    Escape,
    Infeasible,
    Number,
    Proof,
    Table,
    Unbounded,
    Values,
    Vector,
    expect,
)
from verifier.search.floats.scaling import Floats, to_floats

from .canvas import COLOURS, drawing, label, legend
from .solutions import further_minimizers

_LABELLED_ATOMS = 12
_DASHES: Sequence[Literal["solid", "dashed", "dashdot", "dotted"]] = (
    "solid",
    "dashed",
    "dashdot",
    "dotted",
)
_WIDE_RANGE = 50  # heights that differ by this factor get a logarithmic scale
_LABEL_PLACES = [(0, 12), (0, -13), (22, 7), (-22, 7), (22, -9), (-22, -9), (0, 23), (0, -24)]


def minimizers_in(proof: Proof[Number]) -> dict[str, Vector]:
    if isinstance(proof, Unbounded | Curve | Escape | Infeasible):
        return {}
    names = ("minimizer", "second minimizer", "third minimizer")
    return dict(zip(names, [proof.point, *further_minimizers(proof)], strict=False))


def draw_atoms(path: Path, table: Table, values: Values, predictors: Mapping[str, Vector]) -> None:
    """On a line, each predictor is drawn as its graph. In the plane, as its boundary, with rings
    around the errors of the first."""
    expect(table.dimension <= 2, f"only one or two features can be drawn, not {table.dimension}")
    rows, exact_masses = table.rows(True, values)
    signed, masses = np.array(list(map(to_floats, rows.rows()))), to_floats(exact_masses)
    labels = signed[:, -1]
    points = signed[:, :2] * labels[:, None] * [1, table.dimension - 1]
    with drawing(path) as axes:
        sizes = _scatter(axes, points, labels, masses)
        _scale(axes, points[:, 1])
        for k, (name, predictor) in enumerate(predictors.items()):
            v = [*predictor, ZERO][: rows.width]
            (line,) = axes.plot(
                [],
                [],
                color=COLOURS[(k + 2) % len(COLOURS)],
                linestyle=_DASHES[k % 4],
                label=label(name),
            )
            (_graph if table.dimension == 1 else _boundary)(axes, points, to_floats(v), line)
            if table.dimension == 2 and k == 0 and any(errs := [z <= 0 for z in rows.times(v)]):
                ring = 2 * sizes[errs] + 20
                axes.scatter(
                    points[errs, 0],
                    points[errs, 1],
                    ring,
                    facecolors="none",
                    edgecolors="black",
                    linewidths=0.7,
                )
                axes.plot(
                    [],
                    [],
                    "o",
                    color="black",
                    fillstyle="none",
                    label=label(f"errors of the {name}"),
                )
        axes.set_xlabel("x" if table.dimension == 1 else "x\u2081")
        axes.set_ylabel("w x + w\u2080" if table.dimension == 1 else "x\u2082")
        legend(axes)
        if len(points) <= _LABELLED_ATOMS:
            _write_masses(axes, points, masses)


def _scatter(axes: Axes, points: Floats, labels: Floats, masses: Floats) -> Floats:
    few = len(points) <= _LABELLED_ATOMS
    sizes = (25 if few else 3) + (120 if few else 15) * np.sqrt(masses / masses.max())
    for sign, marker, colour in (1, "o", COLOURS[0]), (-1, "s", COLOURS[1]):
        if (own := labels == sign).any():
            axes.scatter(
                points[own, 0],
                points[own, 1],
                sizes[own],
                colour,
                marker=marker,
                alpha=0.6,
                zorder=3,
                linewidths=0,
            )
            axes.plot([], [], marker, color=colour, alpha=0.6, label=f"label {sign:+}")
    return sizes


def _scale(axes: Axes, heights: Floats) -> None:
    sizes = np.abs(heights[heights != 0])
    if 0 < len(sizes) <= _LABELLED_ATOMS and sizes.max() > _WIDE_RANGE * sizes.min():
        axes.set_yscale("symlog", linthresh=sizes.min())
        axes.yaxis.set_major_formatter("{x:g}")
    axes.margins(0.15)
    axes.autoscale_view()


def _write_masses(axes: Axes, points: Floats, masses: Floats) -> None:
    """Each at the first place where it covers no atom and no other mass."""
    if figure := axes.get_figure(root=True):
        figure.draw_without_rendering()
    taken = [Bbox([xy - 8, xy + 8]) for xy in axes.transData.transform(points)]
    for (x, y), mass in zip(points, masses, strict=True):
        text = axes.annotate(
            f"{mass:.3g}",
            (x, y),
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=7,
            zorder=4,
        )
        text.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0.5, "alpha": 0.8})
        for place in _LABEL_PLACES:
            text.xyann = place
            if not text.get_window_extent().count_overlaps(taken):
                break
        taken.append(text.get_window_extent())


def _graph(axes: Axes, points: Floats, v: Floats, line: Line2D) -> None:
    x = np.array([points[:, 0].min(), points[:, 0].max()])
    x = x + np.array([-1, 1]) * (0.1 * np.ptp(x) or 1)
    axes.axhline(0, color="0.8", linewidth=0.6, zorder=0)
    axes.plot(x, v[0] * x + v[1], color=line.get_color(), linestyle=line.get_linestyle())


def _boundary(axes: Axes, points: Floats, v: Floats, line: Line2D) -> None:
    """The zero line, with an arrow to the side that is predicted positive."""
    if not v[:2].any():
        line.set(linestyle="none", label=f"{line.get_label()}: constant {v[2]:g}")
        return
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    to_data = (axes.transScale + axes.transLimits).inverted()
    xs, ys = to_data.transform(np.linspace([0, 0], [1, 1], 400)).T
    crossings = [(x, -(v[0] * x + v[2]) / v[1]) for x in xs if v[1]] + [
        (-(v[1] * y + v[2]) / v[0], y) for y in ys if v[0]
    ]
    path = np.array(sorted(crossings, key=lambda p: p[0] * v[1] - p[1] * v[0]))
    path = path[
        (xs[0] <= path[:, 0])
        & (path[:, 0] <= xs[-1])
        & (ys[0] <= path[:, 1])
        & (path[:, 1] <= ys[-1])
    ]
    line.set_data(path[:, 0], path[:, 1])
    if len(path):
        foot = to_data.inverted().transform(path[len(path) // 4])
        steps = foot + 0.07 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        tip = max(to_data.transform(steps), key=lambda p: p @ v[:2])
        axes.annotate(
            "",
            tip,
            path[len(path) // 4],
            arrowprops={"arrowstyle": "->", "color": line.get_color()},
        )
    axes.set(**limits)
