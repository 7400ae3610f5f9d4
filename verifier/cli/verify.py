"""verifier verify"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from verifier.sweeps.workers import Workers

from . import options as o
from .output import (
    BAD_INPUT,
    FAILURE,
    INTERNAL_ERROR,
    SUCCESS,
    print_json,
    progress_bar,
    say,
    stages,
    warn,
)

if TYPE_CHECKING:
    from verifier.papers.discovery import Collection
    from verifier.papers.summary import Entry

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
    coq: Annotated[bool, Option("--coq", help="Also have Coq check each claim.")] = False,
    as_json: o.AsJson = False,
) -> int:
    from verifier.coq.checking import Coq
    from verifier.papers.discovery import select
    from verifier.papers.formalizing import formalized

    from . import papers

    checker = Coq() if coq else None
    with stages() as progress:
        progress("loading the claims")
        selection = select(paths or [], keyword)
    done, reports, status = [], [], SUCCESS
    with Workers(jobs) as workers:
        for collection, ids in selection:
            entries = _run(collection, ids, workers)
            if entries and checker:
                with stages() as progress:
                    entries = formalized(
                        entries, out / collection.name / "coq", checker, jobs, progress
                    )
            if entries and not as_json:
                papers.print_claims(collection, entries)
            for message in [*(f"error: {text}" for text in collection.broken), *collection.skipped]:
                warn(message)
            if entries:
                done.append((collection, entries))
                reports.append(_report(out / collection.name, collection, entries, workers))
                if not as_json:
                    say(f"Report: {reports[-1]}\n")
            statuses = (
                _STATUS.get(e.outcome.failure, FAILURE) for e in entries if not e.is_expected
            )
            status = max(status, BAD_INPUT * bool(collection.broken), *statuses)
    if as_json:
        print_json({**papers.to_json(done), "reports": list(map(str, reports))})
    else:
        papers.print_ending(done)
    return status


def _run(collection: "Collection", ids: list[str], workers: Workers) -> list["Entry"]:
    from verifier.papers.runner import run_claims
    from verifier.papers.summary import Entry

    outcomes = {}
    with progress_bar("claims") as progress:
        progress(0, len(ids))
        for outcome in run_claims(collection, ids, workers):
            outcomes[outcome.id] = outcome
            progress(len(outcomes), len(ids))
    return [Entry(collection.claims[id], outcomes[id]) for id in collection.in_reading_order(ids)]


def _report(
    folder: Path, collection: "Collection", entries: list["Entry"], workers: Workers
) -> Path:
    from verifier.report.typesetting import compile_pdf
    from verifier.report.writing import write_report

    with stages() as progress:
        progress("writing the report")
        source = write_report(folder, collection, entries, workers)
        problem = compile_pdf(source)
    if problem:
        warn(problem)
    return source if problem else source.with_suffix(".pdf")
