"""The phase diagram of regions in two parameters."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import sympy
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray

from verifier.api.regions import Regions
from verifier.inputs.algebra import symbol, to_sympy
from verifier.kernel import RELATIONS, All, AnyOf, Expr, expect
from verifier.search.floats.scaling import Floats

from .canvas import COLOURS, drawing, label, legend

_PIXELS = 500


def draw_phases(path: Path, regions: Regions) -> None:
    """Only a picture: floats decide each pixel. Regions of zero width show as the borders."""
    names, statement = regions.parameters, regions._statement
    fixed = {name: np.array(float(x)) for name, x in statement.settings.items()}
    expect(len(names) == 2, f"a phase diagram needs two free parameters, not {len(names)}")
    with np.errstate(all="ignore"), drawing(path, 7.0, 4.0) as axes:
        x, y = np.meshgrid(*(np.linspace(*ends, _PIXELS) for ends in _window(regions, fixed)))
        values = {**fixed, names[0]: x, names[1]: y}
        phases, inside = np.full(x.shape, np.nan), _mask(statement.given, values)
        for k, (region, piece) in enumerate(zip(regions, statement.regions, strict=True)):
            here = inside & _mask(piece.where, values)
            if all(part.relation != "==" for part in piece.where.comparisons) and here.any():
                phases[here] = colour = len(axes.get_legend_handles_labels()[0]) % len(COLOURS)
                name = (
                    f"{k + 1}: worst error {region.worst_error!s}"
                    if region.worst_error
                    else f"{k + 1}: {region.status}"
                )
                axes.plot(
                    [],
                    [],
                    "s",
                    color=COLOURS[colour],
                    alpha=0.6,
                    label=label(name if len(name) <= 40 else f"{k + 1}"),
                )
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


def _window(regions: Regions, fixed: Mapping[str, Floats]) -> list[tuple[float, float]]:
    """The extent of the hypotheses, cut off near the origin where they are unbounded."""
    sizes = np.geomspace(1e-9, 1e6, 700)
    probes = np.meshgrid(*[np.concatenate([-sizes[::-1], [0], sizes])] * 2)
    inside = _mask(
        regions._statement.given, {**fixed, **dict(zip(regions.parameters, probes, strict=True))}
    )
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


def _mask(conditions: All, values: Mapping[str, Floats]) -> NDArray[np.bool_]:
    mask = np.ones(np.broadcast_shapes(*(x.shape for x in values.values())), bool)
    for part in conditions.parts:
        if isinstance(part, AnyOf):
            mask &= np.any([_mask(option, values) for option in part.parts], axis=0)
        else:
            signs = np.sign(_floats(part.left, values) - _floats(part.right, values))
            mask &= np.isin(signs, list(RELATIONS[part.relation]))
    return mask


def _floats(expr: Expr, values: Mapping[str, Floats]) -> Floats:
    function = sympy.lambdify(list(map(symbol, values)), to_sympy(expr), "numpy", dummify=True)
    return np.asarray(function(*values.values()), dtype=float)
