"""verifier sweep"""

from pathlib import Path
from typing import Annotated

from typer import Option

from verifier.kernel import expect

from . import options as o
from .output import SUCCESS, UNDECIDED, print_json, print_rows, progress_bar, say, warn

_RESULTS = ("worst_error", "best_error", "optimum")


def sweep(
    source: o.Source,
    grid: Annotated[
        list[str],
        Option(
            metavar="P=LO:HI:N",
            help="N exact points, ends included. Give it once for each parameter.",
        ),
    ],
    out: Annotated[
        Path, Option(metavar="TABLE.csv", help="The table. An unfinished one is resumed.")
    ],
    jobs: o.Jobs = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    plot: o.Plot = None,
    show: Annotated[str, Option(help=f"What to plot: {', '.join(_RESULTS)}.")] = _RESULTS[0],
    as_json: o.AsJson = False,
) -> int:
    from verifier.sweeps import sweep as api

    source.refuse_to_overwrite_input(out, plot)
    axes = {
        name: o.span(text) for name, text in o.assignments(grid, "--grid takes P=LO:HI:N").items()
    }
    sizes = {name: axis[2] for name, axis in axes.items()}
    if plot:
        from verifier.report.curves import draw_sweep, drawable_axes

        o.check_plot(plot)
        drawable_axes(sizes)
        expect(show in _RESULTS, f"--show takes one of {', '.join(_RESULTS)}")
    problem = source.problem(axes)
    try:
        with progress_bar("points") as progress:
            done = api.sweep(problem, axes, out, jobs=jobs, scheduler=scheduler, progress=progress)
    except (KeyboardInterrupt, OSError):
        if out.is_file():
            warn(f"Stopped. The rows so far are in {out}, and the same command resumes.")
        raise
    if plot:
        draw_sweep(plot, out, sizes, show)
    if as_json:
        counts = {"rows": done.rows, "resumed": done.resumed, "statuses": done.statuses}
        print_json({"table": str(out), **counts, "input": problem.distribution.description})
    else:
        say(source.account(problem))
        say(
            f"{out} has {done.rows} rows"
            + (f", of which {done.resumed} were there already" if done.resumed else "")
            + "."
        )
        print_rows(sorted(done.statuses.items()), "  ")
    return UNDECIDED if "undecided" in done.statuses else SUCCESS
