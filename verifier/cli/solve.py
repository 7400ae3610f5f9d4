"""verifier solve"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from verifier.kernel.refusals import expect

from . import options as o
from .output import SUCCESS, UNDECIDED, print_json, print_rows, say, stages

if TYPE_CHECKING:
    from verifier.api.problem import Problem
    from verifier.model.results import Predictor, Solution

_MEANINGS = {
    "not-attained": "not-attained (the risk keeps falling along a ray, so no minimizer exists)",
    "unbounded": "unbounded (the risk falls without bound along a ray)",
}
_UNIQUENESS: dict[object, str] = {
    True: "yes",
    False: "no; one minimizer follows",
    "unknown": "unknown",
}


def solve(
    file: o.File,
    loss: o.Loss,
    settings: o.Settings = None,
    no_bias: o.NoBias = False,
    ridge: o.Ridge = "0",
    noise: o.Noise = "0",
    label: o.Label = None,
    positive: o.Positive = None,
    drop: o.Drop = None,
    digits: o.Digits = 20,
    budget: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Branches for each error (default: up to 2,000)."),
    ] = None,
    route: Annotated[
        str, Option(help="The float phase: cvxpy, direct, or auto (cvxpy up to 2,000 rows).")
    ] = "auto",
    certificate: o.Certificate = None,
    plot: o.Plot = None,
    as_json: o.AsJson = False,
) -> int:
    """Certify the minimizers of one problem."""
    source = o.Source(file, loss, settings, no_bias, ridge, noise, label, positive, drop)
    source.spare(certificate, plot)
    o.check_plot(plot)
    with stages() as progress:
        problem = source.problem()
        expect(not plot or problem.distribution.dimension <= 2, "--plot needs one or two features")
        solution = problem.solve(digits=digits, budget=budget, route=route, progress=progress)
    if certificate and solution.status != "undecided":
        solution.save_certificate(certificate)
    if plot:
        _plot(plot, problem, solution)
    if as_json:
        print_json({**solution.to_json(), "input": problem.distribution.description})
    else:
        say(f"Read {file}: {problem.distribution.description}.\n")
        _print(solution, problem)
    return UNDECIDED if solution.status == "undecided" else SUCCESS


def _entries(predictor: "Predictor | None") -> list[object]:
    return [x for x in (*predictor.w, predictor.w0) if x is not None] if predictor else []


def _print(solution: "Solution", problem: "Problem") -> None:
    from verifier.model.display import decimal
    from verifier.model.quantity import Quantity

    gap = solution.gap
    names = problem._coordinates
    ray = [Quantity(x, x) for x in _entries(solution.direction)]  # type: ignore[arg-type]
    print_rows(
        [
            ("status", _MEANINGS.get(solution.status, solution.status)),
            ("optimum", solution.optimum),
            (
                "duality gap",
                gap if gap is None or gap.is_exact else f"below {decimal(2 * gap.upper, 1)}",
            ),
            ("best error", solution.best_error),
            ("worst error", solution.worst_error),
            ("unique", _UNIQUENESS.get(solution.unique)),
            *zip(names, _entries(solution.minimizer), strict=False),
            *zip((f"ray {name}" for name in names), ray, strict=False),
        ]
    )
    for note in solution.notes:
        say(f"\n{note}")
    if solution.solvers:
        say("\nThe float solvers alone, uncertified:")
        rows = [
            (
                run.solver,
                run.status,
                _float(run.value, ".10g"),
                _float(run.gap, ".1e"),
                _error(run.error),
            )
            for run in solution.solvers
        ]
        print_rows([("solver", "status", "value", "gap", "0-1 error"), *rows], "  ")


def _float(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _error(text: str | None) -> str:
    from verifier.model.formulas import as_rational

    if text is None:
        return "-"
    return text if len(text) < 25 else f"{float(as_rational(text, 'an error')):.12g}"


def _plot(path: Path, problem: "Problem", solution: "Solution") -> None:
    from verifier.kernel.instance import with_settings
    from verifier.report.atoms import draw_atoms
    from verifier.report.exhibits import minimizers

    predictors = {
        name: list(map(float, v)) for name, v in minimizers(solution._proof or {}, {}).items()
    }
    if solution.direction:
        predictors["ray of descent"] = [float(x) for x in _entries(solution.direction)]  # type: ignore[arg-type]
    draw_atoms(path, problem.distribution._cells, with_settings(problem._setup(), {}), predictors)
