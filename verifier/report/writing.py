"""A paper's folder of output: report.tex, a fragment for each claim, figures and certificates."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from verifier.api.comparison import compare
from verifier.claims.claim import AtomsFigure, Claim, CurvesFigure, Figure
from verifier.claims.discovery import Collection
from verifier.claims.runner import Outcome
from verifier.kernel.fields import Json
from verifier.kernel.instance import with_settings
from verifier.model.files import write_atomically, write_json
from verifier.model.formulas import as_rational, as_text
from verifier.model.results import Verdict

from .atoms import draw_atoms
from .curves import draw_comparison, draw_curves
from .exhibits import Exhibit, exhibit_of
from .graph import draw_dependencies
from .hints import hints_used
from .typesetting import render

_ONE_PAGE = 26  # rows of the table of verdicts


def write_report(
    folder: Path, collection: Collection, outcomes: Mapping[str, Outcome], jobs: int = 1
) -> Path:
    ids = collection.in_reading_order(list(outcomes))
    entries = [(collection.claims[id], outcomes[id]) for id in ids]
    for claim, outcome in entries:
        _save_evidence(folder, claim, outcome.parts)
        write_atomically(
            folder / "claims" / f"{claim.slug}.tex", _fragment(folder, claim, outcome, jobs)
        )
    linked = {id: outcomes[id].verdict for id in ids}
    linked = {
        id: v
        for id, v in linked.items()
        if v.assumes or any(id in o.assumes for o in linked.values())
    }
    if linked:
        draw_dependencies(folder / "figures" / "dependencies.pdf", linked)
    main = [entry for entry in entries if len(entries) <= _ONE_PAGE or "/" not in entry[0].id]
    text = render(
        "report.tex.j2",
        paper=collection.paper,
        entries=entries,
        main=main,
        further=[entry for entry in entries if entry[0].id not in {claim.id for claim, _ in main}],
        counts=Counter(outcome.verdict.verdict for _, outcome in main),
        is_whole=collection.is_whole,
        surprises=[claim.id for claim, outcome in entries if not outcome.is_expected(claim)],
        has_graph=bool(linked),
    )
    write_atomically(folder / "report.tex", text)
    return folder / "report.tex"


def _save_evidence(folder: Path, claim: Claim, parts: Sequence[Verdict]) -> None:
    written = set()
    for k, part in enumerate(parts):
        stem = claim.slug + f"+{k + 1}" * (len(parts) > 1)
        if part.certificate:
            write_json(path := folder / "certificates" / f"{stem}.json", part.certificate)
            written.add(path)
        for j, formula in enumerate(part.smtlib):
            write_atomically(path := folder / "smtlib" / f"{stem}+{j + 1}.smt2", formula)
            written.add(path)
    own = re.compile(re.escape(claim.slug) + r"(\+\d+)*")
    for path in {*folder.glob("certificates/*.json"), *folder.glob("smtlib/*.smt2")} - written:
        if own.fullmatch(path.stem):  # evidence from an earlier run of this claim
            path.unlink()


def _fragment(folder: Path, claim: Claim, outcome: Outcome, jobs: int) -> str:
    figures = []
    for k, figure in enumerate(claim.figures):
        name = f"{claim.slug}+{k + 1}"
        figures.append(
            (name, figure.caption, _draw(folder / "figures" / f"{name}.pdf", figure, jobs))
        )
    record = outcome.verdict._record if outcome.verdict.verdict == "refuted" else None
    exhibit = exhibit_of(record) if record else None
    if exhibit and _draw_exhibit(folder / "figures" / f"{claim.slug}.pdf", exhibit):
        figures.insert(
            0, (claim.slug, "The counterexample. The number at each atom is its mass.", "")
        )
    leaves = [leaf for part in outcome.parts for leaf in _leaves(_cells(part))]
    return render(
        "claim.tex.j2",
        claim=claim,
        outcome=outcome,
        statements=[] if outcome.failure else [s._json() for s in claim.statements],
        hints=hints_used(claim, leaves) if outcome.verdict.verdict == "proved" else [],
        leaves=Counter(leaf["rule"] for leaf in leaves),
        derivation=[(step, as_text(formula)) for step, formula in claim.derivation],
        exhibit=exhibit,
        figures=figures,
        median=median,
    )


def _draw(path: Path, figure: Figure, jobs: int) -> str:
    """Returns the LaTeX table that goes with the figure, if it has one."""
    if isinstance(figure, AtomsFigure):
        predictors = {
            name: [float(as_rational(x, name)) for x in v] for name, v in figure.predictors.items()
        }
        values = with_settings({"set": figure.distribution._settings}, {})
        draw_atoms(path, figure.distribution._cells, values, predictors)
    elif isinstance(figure, CurvesFigure):
        draw_curves(path, figure)
    else:
        axes: list[Any] = [x if isinstance(x, list | tuple) else [x] for x in (figure.nu, figure.B)]
        comparison = compare(figure.losses, *axes, jobs=jobs)
        draw_comparison(path, comparison, figure.bounds)
        return comparison.latex()
    return ""


def _draw_exhibit(path: Path, exhibit: Exhibit) -> bool:
    sample = exhibit.sample
    if sample is None or len(sample.atoms[0]) > 4:
        return False
    if len({tuple(atom[:-2]) for atom in sample.atoms}) < 2:
        return False
    predictors = {name: list(map(float, v)) for name, v in sample.predictors.items()}
    draw_atoms(path, sample.atoms, sample.values, predictors)
    return True


def _cells(part: Verdict) -> Json:
    return (
        part._record["proof"]["cells"] if part._record and part._record["kind"] == "range" else None
    )


def _leaves(tree: Json) -> list[Json]:
    return (
        [tree["then"], *(leaf for split in tree["splits"] for leaf in _leaves(split["else"]))]
        if tree
        else []
    )
