"""What `verifier verify` prints: claims by result, the findings, and numeric against symbolic."""

import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain, islice
from math import ceil
from typing import TypeAlias

from flint import fmpq

from verifier.api.predictor import predictor_json, predictor_of
from verifier.api.quantity import quantity, rounded_outwards
from verifier.inputs.losses import LOSSES
from verifier.kernel import Json, Number, Vector
from verifier.papers.comparing import SOLVERS, Row
from verifier.papers.discovery import Collection
from verifier.papers.spreads import spreads
from verifier.papers.summary import (
    Entry,
    Listed,
    by_weight,
    comparisons_of,
    heads_and_parts,
    results_of,
    tally,
)
from verifier.printing.numbers import decimal, enclosure_text, exact, fraction_ends, pinned_decimal
from verifier.printing.statements import assigned
from verifier.printing.text import counted
from verifier.search.floats.scaling import to_float

from .output import aligned, coq_tally, print_rows, say

Papers: TypeAlias = Sequence[tuple[Collection, Sequence[Entry]]]


def print_claims(collection: Collection, entries: Sequence[Entry]) -> None:
    say(collection.paper.title)
    rows = []
    for result in results_of(entries):
        for entry in result.entries:
            claim, verdict = entry.claim, entry.outcome.verdict
            remarks = [entry.weight, "" if entry.is_expected else "NOT AS EXPECTED"]
            title = _plain(claim.title) + "".join(f" [{text}]" for text in remarks if text)
            indent = "  " if result.head is not None and entry is not result.head else ""
            evidence = (verdict.evidence or "-") + (", Coq" if entry.is_in_coq else "")
            rows.append((indent + claim.id, verdict.verdict, evidence, title))
    print_rows(rows, "  ")
    surprises = [entry for entry in entries if not entry.is_expected]
    for claim, outcome in surprises:
        point = outcome.verdict._point()
        got = f"{claim.id} is {outcome.verdict.verdict}{' at ' if point else ''}{point}"
        got += "." if outcome.verdict.verdict == claim.expected else f"; expected {claim.expected}."
        say(" ".join([got, *outcome.verdict.notes, *outcome.mismatches]))
    say(f"{len(entries) - len(surprises)} of {len(entries)} claims came out as expected.")
    if marks := {claim.id: outcome.coq for claim, outcome in entries if outcome.coq}:
        for id, mark in marks.items():
            if mark.status == "not covered":
                say(f"{id} is not covered by Coq: {mark.reason}.")
        say(coq_tally(Counter(mark.status for mark in marks.values())))


def print_ending(papers: Papers) -> None:
    for collection, entries in papers:
        _print_findings(collection, entries)
    listed = [item for _, entries in papers for item in comparisons_of(entries)]
    _print_ranges([item for item in listed if item.compared.ordinary or item.compared.extreme])
    if listed:
        _print_comparisons(listed)


def to_json(papers: Papers) -> Json:
    claims = [_claim_json(collection, entry) for collection, entries in papers for entry in entries]
    rows = [
        {**_comparison_json(item), "paper": collection.name}
        for collection, entries in papers
        for item in comparisons_of(entries)
    ]
    return {"claims": claims, "comparisons": rows}


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").replace("[@", "[").replace("==", "=").split())


def _print_findings(collection: Collection, entries: Sequence[Entry]) -> None:
    heads, parts = heads_and_parts(entries)
    say(f"Findings: {collection.paper.title}")
    for group, noun in (heads, "result"), (parts, "further claim"):
        if group:
            say(f"  {counted(len(group), noun)}: {tally(group)}.")
        for entry in by_weight(group) if group is heads else ():
            line = _plain(f"{entry.claim.name}: {entry.claim.instead or entry.claim.title}")
            say(
                textwrap.fill(
                    line,
                    100,
                    initial_indent=f"    {entry.weight or 'refuted':12}",
                    subsequent_indent=" " * 16,
                )
            )
    say()


def _print_ranges(listed: Sequence[Listed]) -> None:
    if not listed:
        return
    rows = [
        [
            "",
            "points",
            *(f"{name}: {part}" for name in SOLVERS for part in ("cost", "minimizer", "gap")),
        ]
    ]
    for item in listed:
        name = f"{_plain(item.title)}, {item.loss}" if item.loss in LOSSES else _plain(item.title)
        for kind, points in (
            ("ordinary", item.compared.ordinary),
            ("extreme", item.compared.extreme),
        ):
            if points:
                sizes = (x for s in spreads(points) for x in (s.value, s.minimizer, s.gap))
                rows.append(
                    [
                        name,
                        f"{len(points)} {kind}",
                        *map(_size, sizes),
                    ]
                )
                name = ""
    say(
        "Over the ranges: each solver's largest distance from the exact answer, "
        "and largest duality gap"
    )
    print_rows(rows, "  ")
    controls = [row.form_holds for item in listed for row in item.compared.controls]
    if controls:
        say(
            f"  {controls.count(False)} of {len(controls)} controls pass: past its hypotheses, a "
            "closed form must fail."
        )
    say()


def _print_comparisons(listed: Sequence[Listed]) -> None:
    say("Numeric against symbolic")
    blocks = list(map(_comparison_rows, listed))
    header = ["", "symbolic", "certified", *SOLVERS]
    lines = aligned([header, *chain(*blocks)])
    say(f"    {next(lines)}")
    for item, block in zip(listed, blocks, strict=True):
        where = f" at {assigned(item.point).text}" if item.point else ""
        say(
            f"  {_plain(item.title)}, {item.loss}{where}: "
            f"{'agrees' if item.agrees else 'DISAGREES'}"
        )
        for line in islice(lines, len(block)):
            say(f"    {line}")
        for fault in item.compared.faults:
            say(f"    {fault}")


def _comparison_rows(item: Listed) -> list[list[str]]:
    row, found = item.compared.row, item.compared.row.certified
    gaps = [_size(run.gap) for run in row.runs]
    is_exact = "weak-duality" in found.lemmas
    many = " and others" if found.unique is False else ""
    rows = [
        [
            "cost",
            _number(row.optimum),
            _number(found.optimum),
            *(r.status if r.value is None else f"{r.value:.9g}" for r in row.runs),
        ],
        [
            "minimizer",
            _vector(row.minimizer),
            _vector(found.minimizer) + many,
            *(_floats(r.point) for r in row.runs),
        ],
        ["duality gap", "", _number(found.gap) if is_exact else "-", *gaps],
    ]
    return rows if row.has_short_minimizer else rows[::2]


def _size(x: float | None) -> str:
    """To one digit, rounded up, since these are distances and gaps."""
    return "-" if x is None else f"{float(decimal(abs(Fraction(x)), 1, ceil)):.0e}"


def _number(x: Number | None, digits: int = 9) -> str:
    if x is None:
        return "-"
    lower, upper = fraction_ends(x)
    if lower == upper and len(exact(lower)) <= digits + 3:
        return exact(lower)
    rounded = pinned_decimal(lower, upper, digits)
    return enclosure_text(lower, upper) if rounded is None else f"~{rounded}"


def _vector(entries: Vector | None) -> str:
    return f"({', '.join(_number(x, 5) for x in entries)})" if entries else "-"


def _floats(point: Sequence[fmpq] | None) -> str:
    entries = (f"{x:.5g}" if abs(x) > 1e-4 else f"{x:.0e}" for x in map(float, point or ()))
    return f"({', '.join(entries)})" if point else "-"


def _claim_json(collection: Collection, entry: Entry) -> Json:
    claim, coq = entry.claim, entry.outcome.coq
    return {
        "id": claim.id,
        "paper": collection.name,
        "title": claim.title,
        "place": claim.place or None,
        **entry.outcome.verdict.to_json(),
        "weight": entry.weight or None,
        "expected": claim.expected,
        "as_expected": entry.is_expected,
        "mismatches": entry.outcome.mismatches,
        **({"coq": coq.status, "coq_reason": coq.reason} if coq else {}),
    }


def _comparison_json(item: Listed) -> Json:
    compared, bias = item.compared, item.comparison.problem._formal().bias
    row, (optimum, minimizer, is_derived) = compared.row, compared.symbolic

    def enclosure(x: Number | None) -> object:
        return None if x is None else quantity(rounded_outwards(x, 20)).to_json()

    def predictor(entries: Vector | None, show: Callable[[Number], object]) -> Json | None:
        return predictor_json(predictor_of(entries or (), bias), show)

    symbolic = {
        "optimum": enclosure(row.optimum),
        "minimizer": predictor(row.minimizer, enclosure),
        "optimum_formula": optimum and optimum.text,
        "minimizer_formula": predictor_json(predictor_of([x.text for x in minimizer], bias), str),
        "derived": is_derived,
    }
    return {
        "claim": item.claim.id,
        "loss": item.loss,
        "point": {name: str(x) for name, x in item.point.items()},
        "symbolic": symbolic if optimum or minimizer else None,
        "optimum": enclosure(row.certified.optimum),
        "minimizer": predictor(row.certified.minimizer, enclosure),
        "solvers": [
            {**run.to_json(), "minimizer": predictor(run.point, to_float)} for run in row.runs
        ],
        "agrees": item.agrees,
        "ranges": {
            "ordinary": _range_json(compared.ordinary),
            "extreme": _range_json(compared.extreme),
            "controls": {
                "points": len(compared.controls),
                "passed": sum(not r.form_holds for r in compared.controls),
            },
        },
    }


def _range_json(rows: Sequence[Row]) -> Json:
    solvers = [spread._asdict() for spread in spreads(rows)] if rows else []
    return {"points": len(rows), "passed": sum(row.form_holds for row in rows), "solvers": solvers}
