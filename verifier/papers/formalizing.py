"""A paper's claims as a Coq project, and which of them Coq accepted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from verifier.coq.checking import ACCEPTED, NOT_COVERED, REJECTED, Coq, Judgement
from verifier.coq.modules import Module, by_hand, module_name, translated
from verifier.coq.project import files_of, write_project
from verifier.kernel import Ruled, read_certificate
from verifier.search.budget import Progress

from .runner import CoqMark
from .summary import Entry

_SECONDS = 300


def formalized(
    entries: Sequence[Entry], folder: Path, coq: Coq, jobs: int, progress: Progress
) -> list[Entry]:
    """The entries with Coq's marks. The project goes to `folder`."""
    taken, parts, wholes = set[str](), dict[str, list[Module]](), dict[str, list[Module]]()

    def named(stem: str) -> str:
        taken.add((name := module_name(stem, taken)).lower())
        return name

    progress("translating for Coq")
    for claim, outcome in entries:
        parts[claim.id] = []
        for k, part in enumerate(outcome.parts):
            stem = claim.stem_of(k)
            module = Module(named(stem), reason="it has no certificate")
            if part.certificate:
                module = translated(
                    read_certificate(part.certificate), module.name, f"{stem}.json", _SECONDS
                )
            parts[claim.id].append(module)
        if claim.coq and all(module.source for module in parts[claim.id]):
            name = named(f"{claim.slug}-by-hand")
            wholes[claim.id] = [by_hand(name, *claim.coq, parts[claim.id])]
    modules = list(chain(*parts.values(), *wholes.values()))
    write_project(folder, modules)
    judged = dict(zip(modules, coq.judge(modules, _SECONDS, jobs, progress), strict=True))
    own = {
        e.claim.id: _of_claim(e, [*parts[e.claim.id], *wholes.get(e.claim.id, ())], judged)
        for e in entries
    }
    by_id, marked = {entry.claim.id: entry for entry in entries}, []
    for claim, outcome in entries:
        statuses = tuple(
            judged[m].status
            for m, part in zip(parts[claim.id], outcome.parts, strict=True)
            if part.certificate
        )
        written = (m.name for m in (*parts[claim.id], *wholes.get(claim.id, ())) if m.source)
        files = tuple(file for name in written for file in files_of(name))
        mark = CoqMark(*_under_assumptions(claim.id, by_id, own), statuses, coq.version, files)
        marked.append(Entry(claim, replace(outcome, coq=mark)))
    return marked


def _of_claim(
    entry: Entry, modules: Sequence[Module], judged: Mapping[Module, Judgement]
) -> Judgement:
    claim, outcome = entry
    judgements = [judged[module] for module in modules]
    if rejected := next((x for x in judgements if x.status == REJECTED), None):
        return rejected
    if outcome.verdict.verdict == Ruled.UNDECIDED:
        return Judgement(NOT_COVERED, "it is undecided")
    if entry.is_refuted:
        return next(
            x
            for x, part in zip(judgements, outcome.parts, strict=False)
            if part.verdict == Ruled.REFUTED
        )
    if claim.argument and not claim.coq:
        return Judgement(NOT_COVERED, "its argument is not written in Coq")
    return next((x for x in judgements if x.status != ACCEPTED), Judgement(ACCEPTED))


def _under_assumptions(
    id: str, entries: Mapping[str, Entry], own: Mapping[str, Judgement]
) -> Judgement:
    """A proof by hand stands alone, since Coq saw all that it uses."""
    claim = entries[id].claim
    if own[id].status == ACCEPTED and not claim.coq:
        for other in filter(entries.__contains__, claim.assumes):
            if _under_assumptions(other, entries, own).status != ACCEPTED:
                return Judgement(NOT_COVERED, f"it assumes {other}, which Coq did not accept")
    return own[id]
