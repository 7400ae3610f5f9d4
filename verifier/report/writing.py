"""A paper's folder of output: report.tex, a fragment for each claim, figures and certificates."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from verifier.api.verdict import Verdict
from verifier.kernel import FormalProblem
from verifier.papers.claim import Claim, Paper
from verifier.papers.comparing import POINT_TOLERANCE, VALUE_TOLERANCE
from verifier.papers.discovery import Collection
from verifier.papers.summary import (
    Entry,
    Result,
    by_weight,
    comparisons_of,
    heads_and_parts,
    results_of,
    tally,
)
from verifier.printing.files import write_atomically, write_json
from verifier.printing.latex import CITATION
from verifier.sweeps.workers import Workers

from . import comparisons
from .agreement import draw_agreement
from .claims import Writer
from .coq import coq_summary
from .figures import draw_figures
from .layout import Document
from .typesetting import render

_LEMMAS_NEEDED = {
    "stationarity": "weak-duality",
    "zero-margins": "curvature",
    "active-set": "confinement",
    "slater": "weak-duality",
    "excess-risk": "regret",
    "tangent-cone": "weak-duality",
}
_SHORT = 12  # claims up to which a report lists them all, and keeps every proof in its place


class Written(NamedTuple):
    """`files` has each claim's, within the folder. `faults` say why some figures are missing."""

    files: dict[str, list[str]]
    faults: list[str]


def write_report(
    folder: Path, collection: Collection, entries: Sequence[Entry], workers: Workers
) -> Written:
    """`entries` are in reading order."""
    paper, listed, pictures = collection.paper, comparisons_of(entries), folder / "figures"
    figures = {
        claim.id: draw_figures(pictures, claim.slug, claim.figures, workers) for claim, _ in entries
    }
    files = {claim.id: _save_evidence(folder, claim, outcome.parts) for claim, outcome in entries}
    for entry in entries:
        writer = Writer(Document(f"{entry.claim.slug}:"), figures)
        text = render("claim.tex.j2", entry=entry, writer=writer)
        write_atomically(folder / "claims" / f"{entry.claim.slug}.tex", text)

    is_reliable = collection.is_whole and all(entry.is_expected for entry in entries)
    figures[""] = draw_figures(pictures, "+paper", paper.figures if is_reliable else (), workers)
    if plotted := [item for item in listed if item.compared.plotted]:
        draw_agreement(pictures / "+comparisons.pdf", plotted)
    results = results_of(entries)
    findings = by_weight(result.head for result in results if result.head)
    text = render(
        "report.tex.j2",
        paper=paper,
        references=_references(paper, entries),
        writer=Writer(Document(), figures, defers=len(entries) > _SHORT, has_colours=True),
        is_long=len(entries) > _SHORT,
        entries=entries,
        heads=heads_and_parts(entries)[0],
        further=heads_and_parts(entries)[1],
        findings=[
            r for head in findings for r in results if r.head is head and head.weight != "misprint"
        ],
        misprints=[entry for entry in entries if entry.weight == "misprint"],
        others=sorted(
            _unrefuted(results), key=lambda result: result.entries[0].claim.head != paper.main
        ),
        set_aside=[entry for result in results for entry in _set_aside(result)],
        listed=listed,
        plotted=plotted,
        files={id: [Path(name).name for name in names] for id, names in files.items()},
        uses=_uses(entries),
        coq=coq_summary(entries),
        is_whole=collection.is_whole,
        is_reliable=is_reliable,
        comparisons=comparisons,
        tally=tally,
        tolerances=[f"{x:g}" for x in (VALUE_TOLERANCE, POINT_TOLERANCE)],
    )
    write_atomically(folder / "report.tex", text)
    for claim, outcome in entries:
        files[claim.id].append(f"claims/{claim.slug}.tex")
        files[claim.id] += (f"figures/{drawn.file}" for drawn in figures[claim.id])
        files[claim.id] += (f"coq/{name}" for name in (outcome.coq.files if outcome.coq else ()))
    return Written(files, [x.fault for drawn in figures.values() for x in drawn if x.fault])


def _references(paper: Paper, entries: Sequence[Entry]) -> dict[str, str]:
    """For each key that is cited, in order. One that the paper does not list shows as itself."""
    texts = [paper.title, paper.source, paper.notation, paper.summary, *paper.not_checked]
    for claim, _ in entries:
        texts += [claim.title, claim.place, claim.says, claim.instead, claim.argument, claim.remark]
    keys = (key for text in texts for key, _ in CITATION.findall(text))
    return {key: paper.references.get(key, key) for key in keys}


def _unrefuted(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if not (result.head and result.head.is_refuted)]


def _set_aside(result: Result) -> list[Entry]:
    """A misprint gets one line in the body, and its details go to the appendix."""
    if result.head and result.head.weight == "misprint":
        return result.entries
    return [entry for entry in result.parts if entry.weight == "misprint"]


def _uses(entries: Sequence[Entry]) -> set[str]:
    """The lemmas, the kinds of evidence and the notions that the report has to define."""
    verdicts = [verdict for _, outcome in entries for verdict in (outcome.verdict, *outcome.parts)]
    uses = {name for verdict in verdicts for name in (*verdict.assumes, verdict.evidence or "")}
    uses |= {needed for lemma, needed in _LEMMAS_NEEDED.items() if lemma in uses}
    statements = [statement for claim, _ in entries for statement in claim.statements]
    problems = [problem for s in statements for problem in s._posed]
    problems += [c.problem for claim, _ in entries for c in claim.comparisons]
    tables = [
        p for p in (problem._formal() for problem in problems) if isinstance(p, FormalProblem)
    ]
    notions = {
        "problem": bool(tables) or any(s.guarantees for s in statements),
        "program": bool(problems) or any(s.guarantees or s.regret for s in statements),
        "cones": len(tables) < len(problems) or any(problem.ball for problem in tables),
        "guarantee": any(s.guarantees for s in statements),
        "noise": any(problem.noise or problem.flips for problem in tables),
        "bias": any(problem.bias for problem in tables) or any(s.guarantees for s in statements),
        "weight": any(entry.weight for entry in entries),
    }
    return uses | {notion for notion, is_used in notions.items() if is_used}


def _save_evidence(folder: Path, claim: Claim, parts: Sequence[Verdict]) -> list[str]:
    """Returns the files' paths within the folder."""
    written = []
    for k, part in enumerate(parts):
        stem = claim.stem_of(k)
        if part.certificate:
            write_json(path := folder / "certificates" / f"{stem}.json", part.certificate)
            written.append(path)
        for j, formula in enumerate(part.smtlib):
            write_atomically(path := folder / "smtlib" / f"{stem}+{j + 1}.smt2", formula)
            written.append(path)
    return [path.relative_to(folder).as_posix() for path in written]
