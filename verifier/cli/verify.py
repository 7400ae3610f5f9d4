"""verifier verify"""

from functools import partial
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
    from verifier.coq.checking import Coq
    from verifier.papers.discovery import Collection
    from verifier.papers.summary import Entry
    from verifier.report.output import Report
    from verifier.report.publishing import OutputFolder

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
    from verifier.report.publishing import OutputFolder

    from . import papers

    checker = Coq() if coq else None
    with stages() as progress:
        progress("loading the claims")
        selection = select(paths or [], keyword)
    folders = [OutputFolder(out / x.name, x.folder if paths else None) for x, _ in selection]
    done, reports, status = [], [], SUCCESS
    with Workers(jobs) as workers:
        for (collection, ids), folder in zip(selection, folders, strict=True):
            entries, faults = _run(collection, ids, workers), list(collection.broken)
            if entries:
                report = _report(folder, collection, entries, workers, checker)
                entries, faults = list(report.entries), [*faults, *report.faults]
                done.append((collection, entries))
                reports.append(report.path)
                if not as_json:
                    papers.print_claims(collection, entries)
                    say(f"Report: {report.path}\n")
            for message in [*(f"error: {text}" for text in faults), *collection.skipped]:
                warn(message)
            statuses = (
                _STATUS.get(e.outcome.failure, FAILURE) for e in entries if not e.is_expected
            )
            status = max(status, BAD_INPUT if faults else SUCCESS, *statuses)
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
    folder: "OutputFolder",
    collection: "Collection",
    entries: list["Entry"],
    workers: Workers,
    coq: "Coq | None",
) -> "Report":
    from verifier.papers.formalizing import formalized
    from verifier.report.output import write_output

    with stages() as progress:
        formalize = None
        if coq:
            formalize = partial(formalized, coq=coq, jobs=workers.jobs, progress=progress)
        progress("writing the report")
        report = write_output(folder, collection, entries, workers, formalize)
    if report.why_no_pdf:
        warn(report.why_no_pdf)
    return report
