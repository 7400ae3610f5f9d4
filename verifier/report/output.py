"""One paper's folder of output: its report, its evidence and its Coq project, all of one run."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from verifier.coq.project import begin_project, write_project
from verifier.papers.discovery import Collection
from verifier.papers.summary import Entry
from verifier.sweeps.workers import Workers
from verifier_plugin.claim_files import is_claim_file

from .publishing import OutputFolder, Owner
from .typesetting import compile_pdf
from .writing import write_report


class Report(NamedTuple):
    """`faults` are in the author's input. `why_no_pdf` is None if there is one."""

    path: Path
    entries: Sequence[Entry]
    faults: Sequence[str]
    why_no_pdf: str | None


def write_output(
    folder: OutputFolder,
    collection: Collection,
    entries: Sequence[Entry],
    workers: Workers,
    formalize: Callable[[Sequence[Entry], Path], Sequence[Entry]] | None,
) -> Report:
    """`formalize` writes a Coq project to a folder, and gives the entries with Coq's marks."""
    with tempfile.TemporaryDirectory() as name:
        scratch, ran = Path(name), {entry.claim.id for entry in entries}
        owners = folder.carry_over(scratch, partial(_is_kept, collection, ran))
        if (scratch / "coq").exists():
            begin_project(scratch / "coq")
            write_project(scratch / "coq", [])
        if formalize:
            entries = formalize(entries, scratch / "coq")
        written = write_report(scratch, collection, entries, workers)
        why_no_pdf = compile_pdf(scratch / "report.tex")
        for id, files in written.files.items():
            source = collection.files[id]
            owners |= dict.fromkeys(files, Owner(id, source.name, _version(source)))
        folder.publish(scratch, owners)
    path = folder.folder / ("report.tex" if why_no_pdf else "report.pdf")
    return Report(path, entries, written.faults, why_no_pdf)


def _is_kept(collection: Collection, ran: set[str], owner: Owner) -> bool:
    """Whether a claim was not run this time, and its file is as it was when it last ran."""
    if owner.claim in ran:
        return False
    if not owner.source:
        return not collection.is_whole
    source = collection.folder / owner.source
    return source.is_file() and _version(source) == owner.version


def _version(source: Path) -> str:
    helpers = (path for path in sorted(source.parent.glob("*.py")) if not is_claim_file(path))
    return hashlib.sha256(b"".join(path.read_bytes() for path in (source, *helpers))).hexdigest()[
        :16
    ]
