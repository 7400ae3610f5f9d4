"""verifier guarantee and verifier compare"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from verifier.kernel.refusals import expect

from . import options as o
from .output import SUCCESS, print_json, print_rows, progress_bar, say, stages, warn

_MOST_POINTS = 10_000


def guarantee(
    loss: o.Loss,
    nu: Annotated[str, Option("--nu", metavar="V", help="The reference predictor's margin error.")],
    B: Annotated[str, Option("--B", metavar="V", help="The bound on its norm.")],
    no_bias: o.NoBias = False,
    digits: o.Digits = 7,
    witness: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Save a worst-case sample.")
    ] = None,
    certificate: o.Certificate = None,
    as_json: o.AsJson = False,
) -> int:
    """Enclose the error guarantee EG(loss, nu, B) from both sides."""
    from verifier.api import guarantee as api
    from verifier.model.quantity import Quantity

    with stages() as progress:
        progress("searching for a witness and a dual")
        found = api.guarantee(loss, nu, B, bias=not no_bias, digits=digits)
    if certificate:
        found.save_certificate(certificate)
    if witness and found.witness:
        found.save_witness(witness)
    elif witness:
        warn("No witness is saved: the lower end is 0, which needs none.")
    if as_json:
        print_json(found._report())
        return SUCCESS
    reference = (
        [x for x in (*found.reference.w, found.reference.w0) if x is not None]
        if found.reference
        else []
    )
    reached = Quantity(found.lower, found.lower)
    rows = [
        ("guarantee", found),
        ("witness", found.witness and f"{len(found.witness)} atoms; a minimizer errs on {reached}"),
        (
            "reference",
            f"({', '.join(str(Quantity(x, x)) for x in reference)})" if reference else None,
        ),
        ("assumes", ", ".join(found.assumes) or None),
    ]
    print_rows(rows)
    for note in found.notes:
        say(note)
    return SUCCESS


def compare(
    losses: Annotated[
        list[str], Option("--loss", metavar="L", help="A loss. Give it once for each.")
    ],
    nu: Annotated[
        str, Option("--nu", metavar="V", help="A value, a list V,V,... or a grid LO:HI:N.")
    ],
    B: Annotated[str, Option("--B", metavar="V", help="The same. Only one of the two can vary.")],
    no_bias: o.NoBias = False,
    digits: o.Digits = 7,
    out: Annotated[Path | None, Option(metavar="TABLE.csv", help="Save the table as CSV.")] = None,
    latex: o.Latex = None,
    plot: o.Plot = None,
    jobs: o.Jobs = 1,
    as_json: o.AsJson = False,
) -> int:
    """Compare the error guarantees of several losses, along nu or B."""
    from verifier.api import comparison as api
    from verifier.model.display import exact
    from verifier.model.files import write_atomically

    o.check_plot(plot)
    with progress_bar("guarantees") as progress:
        table = api.compare(
            losses,
            _values(nu),
            _values(B),
            bias=not no_bias,
            digits=digits,
            jobs=jobs,
            progress=progress,
        )
    for path, text in (out, table.csv), (latex, table.latex):
        if path:
            write_atomically(path, text())
    if plot:
        from verifier.report.curves import draw_comparison

        draw_comparison(plot, table, {})
    if as_json:
        print_json({"guarantees": table.to_json()})
    else:
        rows = zip(table.points, *table.columns.values(), strict=True)
        print_rows(
            [
                ("nu", "B", *table.columns),
                *((*map(exact, point), *values) for point, *values in rows),
            ]
        )
    return SUCCESS


def _values(text: str) -> list[Any]:
    from verifier.model.formulas import as_rational

    if ":" not in text:
        return text.split(",")
    start, stop, points = o.span(text)
    expect(2 <= points <= _MOST_POINTS, f"a grid needs between 2 and {_MOST_POINTS:,} points")
    low, high = (as_rational(end, "an end of the grid") for end in (start, stop))
    return [low + (high - low) * k / (points - 1) for k in range(points)]
