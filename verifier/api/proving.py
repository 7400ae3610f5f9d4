"""Settling a statement over its whole range."""

import re
from contextlib import suppress

from verifier.kernel import statement as kernel
from verifier.kernel.certificate import check
from verifier.kernel.evaluation import Values
from verifier.kernel.fields import Json
from verifier.kernel.formula import parse_comparisons
from verifier.kernel.ranges import Walk
from verifier.kernel.refusals import InputError, Rejected, expect
from verifier.model.formulas import as_rational
from verifier.model.results import Verdict, certificate_of
from verifier.numeric.exact import exact_shape
from verifier.numeric.search import Search
from verifier.symbolic.cover import Counterexample, Cover, SymbolicCover
from verifier.symbolic.smt import Decider, OutOfTime, Sample, evidence

from .problem import Progress, silent
from .proposals import propose
from .refuting import refutation_at, with_one_loss
from .settled import settled_parts
from .statement import Statement
from .subdividing import Subdivision

_GAPS_TRIED = 6
_GRACE = 60  # seconds for checking and explaining what was found in time


class _Proof(SymbolicCover):
    source: Statement

    def propose(self, values: Values) -> Json:
        return propose(self.source, self.statement, values, None if values else Search("auto"))


def prove(statement: Statement, *, time_limit: float = 60, progress: Progress = silent) -> Verdict:
    """Proved, refuted or undecided. Having no meaning somewhere in the range is an InputError."""
    expect(isinstance(statement, Statement), "prove takes a Statement(claim, given)")
    expect(time_limit > 0, "the time limit must be positive")
    formal, decider = formalised(statement._json()), Decider(time_limit)
    cover: Cover | None = None
    try:
        progress("checking the hypotheses")
        # Where phi is still abstract, the hinge or the suggested loss stands in for it.
        example = validated(with_one_loss(statement), decider)
        if (verdict := _suggested_refutation(statement, formal, decider)) is not None:
            return verdict
        if statement.every and _needs_a_loss(statement):
            return _undecided(
                None, "no rule proves this for every loss, and no counterexample was found"
            )
        cover = _cover_for(statement, formal, example, decider)
        progress("covering the range")
        cover.build()
        if not cover.gaps:
            progress("looking for sign certificates")
            return proved(cover, statement._json(), example)
        return _after_gaps(statement, cover)
    except Counterexample as found:
        return _refuted(statement, found, Decider(_GRACE))
    except OutOfTime:
        return _undecided(cover, f"the time limit of {time_limit:g} s was reached")


def formalised(text: Json) -> kernel.Statement:
    """The kernel's reading. A problem's parameters must be ranged by the hypotheses."""
    try:
        formal = kernel.Statement(text)
    except Rejected as fault:
        raise InputError(str(fault)) from None
    named = {name for comparison in parse_comparisons(text["given"]) for name in comparison.names()}
    loose = sorted(set(formal.parameters) - named) if formal.quantities else []
    expect(
        not loose,
        f"{', '.join(loose)}: neither a result nor a parameter that is set or given a range",
    )
    return formal


def validated(formal: kernel.Statement, decider: Decider) -> Sample:
    """A point of the range, once the statement is known to be meaningful at all of them."""
    cover = Cover(Walk(formal), decider)
    cover.build()
    expect(bool(cover.inside), "the hypotheses contradict each other: no point meets them all")
    for cell in cover.inside:
        sample = decider.sample(cell)
        assert sample is not None
        sample = sample if sample.is_rational else decider.simple_point(cell)
        if sample.is_rational:
            break
    return sample  # type: ignore[return-value]


def proved(cover: Cover, text: Json, example: Sample) -> Verdict:
    smtlib = cover.certify_empty_cells()
    point = {name: str(x) for name, x in example.values().items()} if example.is_rational else None
    if point is None:
        smtlib.append(evidence(cover.inside[0], "sat"))
    certificate = certificate_of(
        "range", {**text, "verdict": "proved"}, {"cells": cover.root.node, "example": point}
    )
    lemmas = check(certificate, Decider(_GRACE).is_empty if smtlib else None)
    return Verdict(
        "proved",
        "decided" if smtlib else "certified",
        tuple(sorted(lemmas)),
        notes=(f"z3 decided {len(smtlib)} formula(s) that no certificate was found for.",)
        * bool(smtlib),
        certificate=None if smtlib else certificate,
        smtlib=tuple(smtlib),
        _record=certificate,
    )


def _suggested_refutation(
    statement: Statement, formal: kernel.Statement, decider: Decider
) -> Verdict | None:
    suggestion = statement.counterexample or {}
    if not set(formal.parameters) <= set(suggestion):
        return None
    point = {name: as_rational(suggestion[name], name) for name in formal.parameters}
    return refutation_at(statement, point, decider)


def _cover_for(
    statement: Statement, formal: kernel.Statement, example: Sample, decider: Decider
) -> Cover:
    instance = formal.subjects(example.parameters()).instance
    if instance and exact_shape(instance) is None and formal.parameters and not formal.guarantees:
        return Subdivision(Walk(formal), decider)
    cover = _Proof(Walk(formal), decider)
    cover.source = statement
    return cover


def _refuted(statement: Statement, found: Counterexample, decider: Decider) -> Verdict:
    try:
        point = decider.simple_point(found.cell)
        verdict = refutation_at(statement, point.values(), decider) if point.is_rational else None
    except OutOfTime:
        return _undecided(None, "time ran out while a counterexample was being replayed")
    if verdict is not None:
        return verdict
    if point.is_rational or statement.every or statement.premises:
        where = f" at {point}" * bool(point.names)
        return _undecided(None, f"the claim seems to fail{where}, but that could not be certified")
    note = f"No rational counterexample was found. The claim fails at {point}."
    return Verdict("refuted", "decided", notes=(note,), smtlib=(evidence(found.cell, "sat"),))


def _after_gaps(statement: Statement, cover: Cover) -> Verdict:
    """Where no proof was found, the claim may simply be false."""
    for gap in cover.gaps[:_GAPS_TRIED]:
        point = cover.decider.simple_point(gap.cell)
        if (
            point.is_rational
            and (verdict := refutation_at(statement, point.values(), cover.decider)) is not None
        ):
            return verdict
    return _undecided(cover, f"no proof was found on part of the range: {cover.gaps[0].reason}")


def _needs_a_loss(statement: Statement) -> bool:
    """Whether phi appears anywhere but as the loss of a guarantee."""
    texts = [statement.given, statement.claim, statement.problem.loss if statement.problem else ""]
    return any(re.search(r"\bphi\s*\(", text) for text in texts)


def _undecided(cover: Cover | None, reason: str) -> Verdict:
    held = getattr(cover, "held", 0)
    notes = [
        f"{reason[0].upper()}{reason[1:]}.",
        *[f"The claim held at {held} certified points."] * bool(held),
    ]
    settled: tuple[str, ...] = ()
    with suppress(OutOfTime):
        settled = settled_parts(cover) if cover else ()
    if isinstance(cover, Subdivision):
        notes.append("With this loss, a proof needs a closed range, a minimizer and room to spare.")
    return Verdict("undecided", "sampled" if held else None, notes=tuple(notes), settled=settled)
