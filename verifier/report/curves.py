"""Curves: formulas beside certified optima, guarantees of several losses, and sweeps."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from verifier.api.optimization import Optimization
from verifier.inputs.formulas import Value, as_rational, as_tree
from verifier.inputs.tables.grid import long_cells
from verifier.kernel import Expr, Undefined, Values, evaluate, expect
from verifier.papers.figures import CurvesFigure
from verifier.printing.numbers import pinned_decimal
from verifier.search.floats.scaling import to_float
from verifier.sweeps.guarantees import GuaranteeTable

from .canvas import COLOURS, drawing, label, legend

_DASHES = ["--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3))]


def draw_curves(path: Path, figure: CurvesFigure) -> None:
    low, high = (as_rational(end, "an end of the figure") for end in figure.between)
    with drawing(path) as axes:
        for k, (name, curve) in enumerate(figure.curves.items()):
            xs = _spread(low, high, 16 if isinstance(curve, Optimization) else 120)
            if isinstance(curve, Optimization):
                ys = [_optimum(curve.at(**{figure.parameter: str(x)})) for x in xs]
                axes.plot(
                    list(map(float, xs)), ys, "o", color="black", markersize=3.5, label=label(name)
                )
            else:
                ys = [_value(curve, {figure.parameter: x}) for x in xs]
                axes.plot(
                    list(map(float, xs)), ys, color=COLOURS[k % len(COLOURS)], label=label(name)
                )
        axes.set_xlabel(label(figure.parameter))
        legend(axes)


def draw_comparison(path: Path, comparison: GuaranteeTable, bounds: Mapping[str, Value]) -> None:
    xs = list(map(float, comparison.positions))
    with drawing(path, height=3.1) as axes:
        for k, (loss, column) in enumerate(comparison.columns.items()):
            lower, upper = (
                [float(getattr(value, end)) for value in column] for end in ("lower", "upper")
            )
            colour = COLOURS[k % len(COLOURS)]
            pinned = [float(pinned_decimal(q.lower, q.upper) or "nan") for q in column]
            axes.plot(xs, pinned, "o-", color=colour, markersize=2.5, label=label(loss))
            axes.fill_between(xs, lower, upper, color=colour, alpha=0.2)
        points = [
            {"nu": as_rational(nu, "nu"), "B": as_rational(B, "B")} for nu, B in comparison.points
        ]
        for k, (name, bound) in enumerate(bounds.items()):
            ys = [_value(bound, point) or np.nan for point in points]
            axes.plot(
                xs,
                ys,
                color="0.35",
                linewidth=1,
                linestyle=_DASHES[k % len(_DASHES)],
                label=label(name),
            )
        if min(xs) > 0 and all(
            value.lower > 0 for column in comparison.columns.values() for value in column
        ):
            _logarithmic(axes, horizontally=max(xs) >= 10 * min(xs))
        if len(xs) <= 10 and comparison.axis == "B":
            axes.set_xticks(xs)
        axes.set(xlabel=label(comparison.axis), ylabel="worst 0-1 error of a minimizer")
        legend(axes)


def draw_sweep(path: Path, table: Path, grid: Mapping[str, int], result: str) -> None:
    """A curve along one varying parameter, or a heat map over two. Missing values stay blank."""
    varying = drawable_axes(grid)
    with long_cells(), table.open(newline="", encoding="utf-8") as file:
        columns = [f"{name}_decimal" for name in (*varying, result)]
        data = np.array([[float(row[c] or "nan") for c in columns] for row in csv.DictReader(file)])
    with drawing(path, height=3.8) as axes:
        axes.set_xlabel(label(varying[0]))
        if len(varying) == 1:
            axes.plot(*data.T, ".-", color=COLOURS[0], markersize=3)
            axes.set_ylabel(result.replace("_", " "))
        else:
            mesh = axes.pcolormesh(
                *data.T.reshape(3, *(grid[name] for name in varying)), rasterized=True
            )
            axes.figure.colorbar(mesh, label=result.replace("_", " "))
            axes.set_ylabel(label(varying[1]))


def drawable_axes(grid: Mapping[str, int]) -> Sequence[str]:
    varying = [name for name, points in grid.items() if points > 1]
    expect(
        len(varying) in (1, 2), f"a plot needs one or two varying parameters, not {len(varying)}"
    )
    return varying


def _logarithmic(axes: Axes, horizontally: bool) -> None:
    axes.set(yscale="log", xscale="log" if horizontally else "linear")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())


def _spread(low: fmpq, high: fmpq, steps: int) -> list[fmpq]:
    return [low + (high - low) * fmpq(k, steps) for k in range(steps + 1)]


def plotted_value(tree: Expr, values: Values) -> float:
    """NaN, which leaves a gap in the curve, where the formula has no value."""
    try:
        return to_float(evaluate(tree, values))
    except Undefined:
        return np.nan


def _value(formula: Value, values: Values) -> float:
    return plotted_value(as_tree(formula), values)


def _optimum(problem: Optimization) -> float:
    """Of the problem as it is given, since a report shows no model that was moved."""
    solution = problem.solve(route="direct")
    given = solution.as_given if solution.perturbation else solution
    return np.nan if given is None or given.optimum is None else float(given.optimum)
