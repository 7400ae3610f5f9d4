"""The phase diagram of regions in two parameters."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap

from verifier.kernel.formula import Comparison, Expr, parse_comparisons
from verifier.kernel.refusals import expect
from verifier.model.regions import Regions

from .canvas import COLOURS, drawing, label, legend

_FOLDS = {"sum": np.add, "product": np.multiply, "max": np.maximum, "min": np.minimum}
_PIXELS = 500


def draw_phases(path: Path, regions: Regions, fixed: dict[str, float]) -> None:
    """Only a picture: floats decide each pixel. Regions of zero width show as the borders."""
    names = regions.parameters
    expect(len(names) == 2, f"a phase diagram needs two free parameters, not {len(names)}")
    with np.errstate(all="ignore"), drawing(path, 7.0, 4.0) as axes:
        x, y = np.meshgrid(*(np.linspace(*ends, _PIXELS) for ends in _window(regions, fixed)))
        values = {**fixed, names[0]: x, names[1]: y}
        phases, inside = np.full(x.shape, np.nan), _mask(regions.given, values)
        for k, region in enumerate(regions):
            here = inside & _mask(region.where, values) & np.ones(x.shape, bool)
            if "==" not in region.where and here.any():
                phases[here] = colour = len(axes.get_legend_handles_labels()[0]) % len(COLOURS)
                name = (
                    f"{k + 1}: worst error {region.worst_error!s}"
                    if region.worst_error
                    else f"{k + 1}: {region.status}"
                )
                axes.plot([], [], "s", color=COLOURS[colour], alpha=0.6, label=label(name[:40]))
                axes.contour(x, y, here, [0.5], colors="0.2", linewidths=0.6)
        axes.pcolormesh(
            x,
            y,
            phases,
            cmap=ListedColormap(COLOURS),
            vmin=-0.5,
            vmax=len(COLOURS) - 0.5,
            alpha=0.6,
            rasterized=True,
        )
        axes.set(xlabel=label(names[0]), ylabel=label(names[1]))
        legend(axes)


def _window(regions: Regions, fixed: dict[str, float]) -> list[tuple[float, float]]:
    """The extent of the hypotheses, cut off near the origin where they are unbounded."""
    sizes = np.geomspace(1e-9, 1e6, 700)
    probes = np.meshgrid(*[np.concatenate([-sizes[::-1], [0], sizes])] * 2)
    inside = _mask(regions.given, {**fixed, **dict(zip(regions.parameters, probes, strict=True))})
    expect(bool(np.any(inside)), "the range is too thin to draw")
    window = []
    for seen in (probe[inside] for probe in probes):
        low, high, nearest = seen.min(), seen.max(), np.abs(seen).min()
        low, high = (
            max(low, -2 * nearest - 2) if low == -1e6 else low,
            min(high, 2 * nearest + 2) if high == 1e6 else high,
        )
        window.append((low - 0.05 * abs(low), high + 0.05 * abs(high)))
    return window


def _mask(conditions: str, values: dict[str, Any]) -> Any:
    mask: Any = True
    for comparison in parse_comparisons(conditions):
        mask = mask & _compared(comparison, values)
    return mask


def _compared(comparison: Comparison, values: dict[str, Any]) -> Any:
    gap = _floats(comparison.left, values) - _floats(comparison.right, values)
    return {
        "<": gap < 0,
        "<=": gap <= 0,
        "==": gap == 0,
        "!=": gap != 0,
        ">=": gap >= 0,
        ">": gap > 0,
    }[comparison.relation]


def _floats(expr: Expr, values: dict[str, Any]) -> Any:
    args = [_floats(arg, values) for arg in expr.args]
    if expr.op in _FOLDS:
        return _FOLDS[expr.op].reduce(np.broadcast_arrays(*args))
    match expr.op:
        case "number":
            return np.float64(float(expr.value))
        case "name":
            return values[expr.value]
        case "power":
            return args[0] ** expr.value
    return getattr(np, {"inverse": "reciprocal"}.get(expr.op, expr.op))(args[0])
