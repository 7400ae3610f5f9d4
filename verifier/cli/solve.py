"""verifier solve"""

import math
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from typer import Option

from verifier.api.audit import Audit
from verifier.api.predictor import entries_of
from verifier.api.problem import Problem
from verifier.api.quantity import Quantity
from verifier.api.solution import Solution
from verifier.inputs.formulas import as_rational
from verifier.kernel import InputError, Status, Vector, expect
from verifier.printing.numbers import as_fmpq
from verifier.printing.statements import has_dual_point

from . import options as o
from .output import SUCCESS, UNDECIDED, computing, print_json, print_rows, say
from .outputs import save_or_remove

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
    source: o.Source,
    digits: Annotated[
        int | None,
        Option(metavar="N", help="Digits of enclosures (default: 20, or 12 for a tall table)."),
    ] = None,
    budget: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Branches for each error (default: up to 2,000)."),
    ] = None,
    route: Annotated[
        str, Option(help="The float phase: cvxpy, direct, or auto (cvxpy for small tables).")
    ] = "auto",
    exact: o.Exact = False,
    audit: Annotated[
        str | None, Option(metavar="W1,...,W0", help="Score this predictor too.")
    ] = None,
    time_limit: o.TimeLimit = math.inf,
    certificate: o.Certificate = None,
    plot: o.Plot = None,
    as_json: o.AsJson = False,
) -> int:
    source.refuse_to_overwrite_input(certificate, plot)
    o.check_plot(plot)
    with computing() as progress:
        problem, seconds = o.within_time(time_limit, source.problem)
        expect(not plot or problem.distribution.dimension <= 2, "--plot needs one or two features")
        expect(not (plot and problem._losses), "--plot is for a loss of the margin")
        point = None if audit is None else _predictor(audit, problem)
        solution = problem.solve(
            digits=digits,
            budget=budget,
            route=route,
            exact=exact,
            time_limit=seconds,
            progress=progress,
        )
        scored = None if point is None else problem._audit(point, solution, solution._digits)
    save_or_remove(solution, certificate)
    if plot:
        _plot(plot, problem, solution)
    if as_json:
        print_json(
            {
                **solution.to_json(),
                "audit": scored and scored.to_json(),
                "input": problem.distribution.description,
            }
        )
    else:
        say(source.account(problem))
        _print(solution, problem)
        if scored:
            _print_audit(scored)
    return UNDECIDED if solution.status == Status.UNDECIDED else SUCCESS


def _predictor(text: str, problem: Problem) -> Vector:
    entries, names = text.replace(",", " ").split(), problem._formal().coordinates
    wanted = ", ".join(names if len(names) < 6 else [names[0], "...", *names[-2:]])
    expect(
        len(entries) == len(names),
        f"--audit takes {len(names)} numbers ({wanted}), not {len(entries)}",
    )
    return [as_rational(entry, "an entry of --audit") for entry in entries]


def _print_audit(audit: Audit) -> None:
    say(
        "\nThe audited predictor"
        + (", which breaks a constraint" if not audit.feasible else "")
        + ":"
    )
    print_rows([("risk", audit.risk), ("excess", audit.excess), ("0-1 error", audit.error)], "  ")


def _print(solution: Solution, problem: Problem) -> None:
    features = solution.features if problem._losses else problem.distribution._titles
    titles = zip_longest(problem._formal().coordinates, features)
    names = [f"{name} ({title})" if title else name for name, title in titles]
    ray = [Quantity(x, x) for x in entries_of(solution.direction)]
    limit = (*solution.limit.w, solution.limit.w0) if solution.limit else ()
    print_rows(
        [
            ("status", _MEANINGS.get(solution.status, solution.status)),
            ("optimum", solution.optimum),
            ("duality gap", _duality_gap(solution)),
            ("best error", solution.best_error),
            ("worst error", solution.worst_error),
            ("unique", _UNIQUENESS.get(solution.unique)),
            *zip(names, entries_of(solution.minimizer), strict=False),
            *zip((f"ray {name}" for name in names), ray, strict=False),
            *zip((f"limit of {name}" for name in names), limit, strict=False),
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


def _duality_gap(solution: Solution) -> Quantity | None:
    proof = solution._certificate.proof if solution._certificate else None
    return solution.gap if has_dual_point(proof) else None


def _float(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _error(text: str | None) -> str:
    if text is None:
        return "-"
    return text if len(text) < 25 else f"{float(as_rational(text, 'an error')):.12g}"


def _plot(path: Path, problem: Problem, solution: Solution) -> None:
    from verifier.report.atoms import draw_atoms, minimizers_in

    predictors = minimizers_in(solution._certificate.proof) if solution._certificate else {}
    if solution.direction:
        predictors["ray of descent"] = list(map(as_fmpq, entries_of(solution.direction)))
    try:
        draw_atoms(path, problem.distribution._table, problem.distribution._settings, predictors)
    except OverflowError:
        raise InputError("the numbers are too large to draw: leave out --plot") from None
