"""verifier guarantee and verifier compare"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from verifier.api.guarantee import guarantee as enclose
from verifier.api.predictor import entries_of
from verifier.api.quantity import Quantity
from verifier.inputs.formulas import as_rational
from verifier.kernel import expect
from verifier.printing.files import write_atomically
from verifier.printing.numbers import exact
from verifier.sweeps import guarantees
from verifier.sweeps.workers import Workers

from . import options as o
from .output import SUCCESS, computing, print_json, print_rows, progress_bar, say
from .outputs import WITNESS, leave_nothing_stale, refuse_clashes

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
    refuse_clashes(witness, certificate)
    with computing() as progress:
        progress("searching for a witness and a dual")
        found = enclose(loss, nu, B, bias=not no_bias, digits=digits)
    if certificate:
        found.save_certificate(certificate)
    if witness and found.witness:
        found.save_witness(witness)
    elif witness:
        why = "No witness is saved: the lower end is 0, which needs none."
        leave_nothing_stale(witness, WITNESS, why)
    if as_json:
        print_json(found._report())
        return SUCCESS
    reference = entries_of(found.reference)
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
    refuse_clashes(out, latex, plot)
    o.check_plot(plot)
    with progress_bar("guarantees") as progress, Workers(jobs) as workers:
        table = guarantees.compare(
            losses,
            _values(nu),
            _values(B),
            bias=not no_bias,
            digits=digits,
            workers=workers,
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


def _values(text: str) -> Sequence[str]:
    if ":" not in text:
        mistake = "the comma in {} may be part of a number. Use it only between values"
        expect(not re.search(r"\d,0\d", text), mistake, text)
        return text.split(",")
    start, stop, points = o.span(text)
    expect(2 <= points <= _MOST_POINTS, f"a grid needs between 2 and {_MOST_POINTS:,} points")
    low, high = (as_rational(end, "an end of the grid") for end in (start, stop))
    return [str(low + (high - low) * k / (points - 1)) for k in range(points)]
