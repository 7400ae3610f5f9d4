"""verifier verify"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from . import options as o
from .output import (
    BAD_INPUT,
    FAILURE,
    INTERNAL_ERROR,
    SUCCESS,
    print_json,
    print_rows,
    progress_bar,
    say,
    stages,
    warn,
)

if TYPE_CHECKING:
    from verifier.claims.discovery import Collection
    from verifier.claims.runner import Outcome

_STATUS = {"input": BAD_INPUT, "internal": INTERNAL_ERROR}


def verify(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[PATH...]", help="Claim files or folders. The default is the shipped papers."
        ),
    ] = None,
    keyword: Annotated[
        str,
        Option("-k", metavar="TEXT", help="Only claims whose id holds this, and what they assume."),
    ] = "",
    out: Annotated[Path, Option(metavar="DIR", help="Where the reports go.")] = Path(
        "verifier-output"
    ),
    jobs: o.Jobs = -1,
    as_json: o.AsJson = False,
) -> int:
    """Run claims and write their report."""
    from verifier.claims.discovery import select

    with stages() as progress:
        progress("loading the claims")
        selection = select(paths or [], keyword)
    claims, reports, status = list[dict[str, Any]](), [], SUCCESS
    for collection, ids in selection:
        outcomes = _run(collection, ids, jobs)
        entries = [_entry(collection, outcomes[id]) for id in collection.in_reading_order(ids)]
        if entries and not as_json:
            _print(collection, entries)
        for message in collection.broken:
            warn(f"error: {message}")
        if entries:
            reports.append(_report(out / collection.name, collection, outcomes, jobs))
            if not as_json:
                say(f"Report: {reports[-1]}\n")
        claims += entries
        failures = [_STATUS[outcome.failure] for outcome in outcomes.values() if outcome.failure]
        status = max(
            status,
            *failures,
            BAD_INPUT * bool(collection.broken),
            *(FAILURE for e in entries if not e["as_expected"]),
        )
    if as_json:
        print_json({"claims": claims, "reports": list(map(str, reports))})
    return status


def _run(collection: "Collection", ids: list[str], jobs: int) -> dict[str, "Outcome"]:
    from verifier.claims.runner import run_claims

    outcomes = {}
    with progress_bar("claims") as progress:
        progress(0, len(ids))
        for outcome in run_claims(collection, ids, jobs):
            outcomes[outcome.id] = outcome
            progress(len(outcomes), len(ids))
    return outcomes


def _report(
    folder: Path, collection: "Collection", outcomes: dict[str, "Outcome"], jobs: int
) -> Path:
    from verifier.report.typesetting import compile_pdf
    from verifier.report.writing import write_report

    with stages() as progress:
        progress("writing the report")
        source = write_report(folder, collection, outcomes, jobs)
        problem = compile_pdf(source)
    if problem:
        warn(problem)
    return source if problem else source.with_suffix(".pdf")


def _entry(collection: "Collection", outcome: "Outcome") -> dict[str, Any]:
    claim = collection.claims[outcome.id]
    expectation = {"expected": claim.expected, "as_expected": outcome.is_expected(claim)}
    return {"id": claim.id, "paper": collection.name, **outcome.verdict.to_json(), **expectation}


def _print(collection: "Collection", entries: list[dict[str, Any]]) -> None:
    say(collection.paper.title)
    print_rows(
        (
            (
                e["id"],
                e["verdict"],
                e["evidence"] or "-",
                "" if e["as_expected"] else f"EXPECTED {e['expected']}",
            )
            for e in entries
        ),
        "  ",
    )
    surprises = [entry for entry in entries if not entry["as_expected"]]
    for entry in surprises:
        point = ", ".join(f"{name} = {x}" for name, x in (entry["counterexample"] or {}).items())
        say(
            " ".join(
                [
                    f"{entry['id']} is {entry['verdict']}{' at ' * bool(point)}{point}.",
                    *entry["notes"],
                ]
            )
        )
    say(f"{len(entries) - len(surprises)} of {len(entries)} verdicts are as expected.")
