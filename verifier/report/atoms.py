"""A picture of a distribution in one or two dimensions, with predictors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from verifier.kernel.evaluation import Values, read
from verifier.kernel.refusals import expect

from .canvas import COLOURS, drawing, label, legend

_LABELLED_ATOMS = 12
_DASHES = ["-", "--", "-.", ":"]


def draw_atoms(
    path: Path,
    atoms: Sequence[Sequence[str]],
    values: Values,
    predictors: Mapping[str, Sequence[float]],
) -> None:
    """On a line, each predictor is drawn as its graph. In the plane, as its boundary."""
    table = np.array([[float(read(cell, values)) for cell in row] for row in atoms])
    dimension = table.shape[1] - 2
    expect(dimension <= 2, f"only one or two features can be drawn, not {dimension}")
    table = table[table[:, -1] > 0]
    points = (
        table[:, :2] if dimension == 2 else np.column_stack([table[:, 0], np.zeros(len(table))])
    )
    with drawing(path) as axes:
        _scatter(axes, points, table[:, -2], table[:, -1])
        axes.margins(0.15)
        for k, (name, v) in enumerate(predictors.items()):
            style = {
                "color": COLOURS[(k + 2) % len(COLOURS)],
                "linestyle": _DASHES[k % 4],
                "label": label(name),
            }
            (_graph if dimension == 1 else _boundary)(axes, points, [*v, 0.0], style)
        axes.set_xlabel("x" if dimension == 1 else "x\u2081")
        axes.set_ylabel("w x + w\u2080" if dimension == 1 else "x\u2082")
        legend(axes)


def _scatter(axes: Any, points: Any, labels: Any, masses: Any) -> None:
    few = len(points) <= _LABELLED_ATOMS
    sizes = (30 if few else 3) + (220 if few else 15) * np.sqrt(masses / masses.max())
    for sign, marker, colour in (1, "o", COLOURS[0]), (-1, "s", COLOURS[1]):
        own = labels == sign
        if own.any():
            axes.scatter(
                *points[own].T,
                s=sizes[own],
                marker=marker,
                color=colour,
                alpha=0.6,
                zorder=3,
                linewidths=0,
            )
            axes.plot([], [], marker, color=colour, alpha=0.6, label=f"label {sign:+}")
    spans, written = np.ptp(points, axis=0) + 1e-300, list[Any]()
    for point, mass in zip(points, masses, strict=True) if few else []:
        crowd = sum(bool((np.abs(point - other) <= 0.08 * spans).all()) for other in written)
        rise = (11 + 9 * (crowd // 2)) * (-1) ** crowd
        axes.annotate(
            f"{mass:.3g}",
            point,
            xytext=(0, rise),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=7,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5, "alpha": 0.85},
        )
        written.append(point)


def _graph(axes: Any, points: Any, v: list[float], style: dict[str, Any]) -> None:
    x = np.array([points[:, 0].min(), points[:, 0].max()])
    x = x + np.array([-1, 1]) * (0.1 * np.ptp(x) or 1)
    axes.axhline(0, color="0.8", linewidth=0.6, zorder=0)
    axes.plot(x, v[0] * x + v[1], **style)


def _boundary(axes: Any, points: Any, v: list[float], style: dict[str, Any]) -> None:
    """The zero line, with a tick on the side that is predicted positive."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    centre, size = (
        np.array([left + right, bottom + top]) / 2,
        np.array([right - left, top - bottom]),
    )
    normal = np.array(v[:2]) * size
    if not normal.any():
        axes.plot(
            [],
            [],
            **{**style, "linestyle": "none", "label": f"{style['label']}: constant {v[2]:g}"},
        )
        return
    foot = centre - size * normal * (centre @ v[:2] + v[2]) / (normal @ normal)
    unit = normal / np.hypot(*normal)
    along = size * np.array([-unit[1], unit[0]])
    axes.plot(*np.array([foot - along, foot + along]).T, **style)
    line = foot + np.linspace(-1, 1, 201)[:, None] * along
    visible = line[(np.abs(line - centre) <= size / 2).all(axis=1)]
    foot = visible[len(visible) // 4] if len(visible) else foot
    axes.annotate(
        "",
        foot + 0.09 * size * unit,
        foot,
        arrowprops={"arrowstyle": "->", "color": style["color"]},
    )
    axes.set(xlim=(left, right), ylim=(bottom, top))
