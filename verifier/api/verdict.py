"""The verdict on a statement, read from the kernel's theorem."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from os import PathLike

from verifier.kernel import (
    ClaimCertificate,
    Evidence,
    FormalStatement,
    InputError,
    Json,
    Refutation,
    RegretProof,
    Ruled,
    Samples,
    Settled,
    Status,
    expect,
    write_certificate,
)
from verifier.printing import latex
from verifier.printing.classes import broken_bound_in_words, excess_risks_in_words
from verifier.printing.numbers import as_fraction, exact
from verifier.printing.statements import as_text
from verifier.search.budget import Progress, silent
from verifier.search.ranges.goals import Attempt, Goal

from .certificates import save_certificate
from .quantity import UndecidedError


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """`bool` is True if proved and False if refuted, and raises if undecided."""

    verdict: Ruled
    evidence: Evidence | None = None
    assumes: tuple[str, ...] = ()
    counterexample: dict[str, Fraction] | None = None
    notes: tuple[str, ...] = ()
    smtlib: tuple[str, ...] = ()  # the formulas on which z3 is trusted
    settled: tuple[str, ...] = ()  # of an undecided range, the parts where the claim holds
    _theorem: Settled | None = None

    def __bool__(self) -> bool:
        if self.verdict == Ruled.UNDECIDED:
            raise UndecidedError("the claim is undecided. " + " ".join(self.notes))
        return self.verdict == Ruled.PROVED

    @property
    def phi(self) -> str | None:
        """The loss for which a claim on every loss fails."""
        proof = self._theorem.proof if self._theorem else None
        return proof.phi.text if isinstance(proof, Refutation) and proof.phi else None

    @cached_property
    def certificate(self) -> Json | None:
        if self._theorem is None or self._theorem.oracles:
            return None
        return write_certificate(ClaimCertificate(self._theorem.statement, self._theorem.proof))

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def to_json(self) -> Json:
        point = self.counterexample
        return {
            "verdict": str(self.verdict),
            "evidence": self.evidence and str(self.evidence),
            "assumes": list(self.assumes),
            "counterexample": None if point is None else {k: exact(x) for k, x in point.items()},
            "notes": list(self.notes),
            "settled": list(self.settled),
            "phi": self.phi,
        }

    def _point(self) -> str:
        return ", ".join(f"{name} = {exact(x)}" for name, x in (self.counterexample or {}).items())

    def __repr__(self) -> str:
        evidence = f" ({self.evidence})" if self.evidence else ""
        return f"<Verdict {self.verdict}{evidence}{' at ' if self._point() else ''}{self._point()}>"

    def _repr_latex_(self) -> str:
        evidence = f" ({self.evidence})" if self.evidence else ""
        point = r"\text{ at }" + latex.math(self._point()) if self._point() else ""
        return rf"$\text{{{self.verdict}{evidence}}}{point}$"


def verdict_for(goal: Goal, seconds: float = 60, progress: Progress = silent) -> Verdict:
    from verifier.search.ranges.proving import settle  # z3 and scipy are slow to load
    from verifier.search.regret.bounds import settle_regret

    expect(seconds > 0, "the time limit must be positive")
    attempt = (settle_regret if goal.statement.regret else settle)(goal, seconds, progress)
    verdict = verdict_of(goal.statement, attempt)
    if verdict.verdict == Ruled.PROVED:
        _refuse_range_of_a_set_parameter(goal.statement)
    return verdict


def _refuse_range_of_a_set_parameter(statement: FormalStatement) -> None:
    """A proof at one value would be taken for one over the range. A refutation serves for both."""
    for part in statement.range.parts:
        if part.names() and part.names() <= statement.settings.keys():
            name = min(part.names())
            raise InputError(
                f"{name} is set to {statement.settings[name]}, and also has a range in the "
                f"hypotheses ({part.text}). Leave out one of the two"
            )


def verdict_of(asked: FormalStatement, attempt: Attempt) -> Verdict:
    smtlib, notes = tuple(attempt.smtlib), tuple(_notes(asked, attempt))
    if attempt.theorem is None:
        if attempt.irrational_failure:
            return Verdict(Ruled.REFUTED, Evidence.DECIDED, notes=notes, smtlib=smtlib)
        settled = tuple(part.text for part in attempt.settled)
        return Verdict(
            Ruled.UNDECIDED,
            Evidence.SAMPLED if attempt.held else None,
            notes=notes,
            settled=settled,
        )
    theorem = attempt.theorem.about(asked)
    proof, lemmas = theorem.proof, tuple(sorted(theorem.lemmas))
    evidence = Evidence.DECIDED if theorem.oracles else Evidence.CERTIFIED
    if isinstance(proof, Samples):
        evidence = Evidence.SAMPLED
    point = (
        {k: as_fraction(x) for k, x in proof.point.items()}
        if isinstance(proof, Refutation)
        else None
    )
    return Verdict(theorem.findings.verdict, evidence, lemmas, point, notes, smtlib, (), theorem)


def _notes(asked: FormalStatement, attempt: Attempt) -> Iterator[str]:
    theorem = attempt.theorem
    if attempt.reason:
        yield f"{attempt.reason[0].upper()}{attempt.reason[1:]}."
    if attempt.held:
        yield f"The claim held at {attempt.held} certified points."
    if attempt.advice:
        yield attempt.advice
    if attempt.irrational_failure:
        yield (
            "No rational counterexample was found. The claim fails at "
            f"{attempt.irrational_failure}."
        )
    elif attempt.smtlib:
        yield f"z3 decided {len(attempt.smtlib)} formula(s) that no certificate was found for."
    if theorem and isinstance(theorem.proof, RegretProof) and theorem.proof.convexity:
        yield as_text(excess_risks_in_words(asked))
    if theorem and isinstance(theorem.proof, Refutation) and asked.regret:
        yield as_text(broken_bound_in_words(theorem))
    elif theorem and isinstance(theorem.proof, Refutation):
        if theorem.proof.phi:
            yield f"It fails for the loss phi(z) = {theorem.proof.phi.text}."
        found = theorem.findings.truths[0].findings
        if (
            found
            and found.status != Status.ATTAINED
            and asked.claim.names() & asked.results_of("") - {"optimum", "attained"}
        ):
            yield (
                f"No minimizer exists there (the status is {found.status}), "
                "so every claim on its errors or its entries is false."
            )
