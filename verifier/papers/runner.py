"""Earning each claim's verdict. Claims only state things; every verdict is made here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from verifier.api.statement import prove
from verifier.api.verdict import Verdict
from verifier.kernel import Evidence, InputError, Ruled
from verifier.sweeps.workers import Workers

from .claim import Claim
from .comparing import Compared, compare
from .discovery import Collection, claims_in
from .sampling import Controls, sample
from .steps import checked_steps


class CoqMark(NamedTuple):
    """What this version of Coq said of a claim. `parts` are its words on each certificate."""

    status: str
    reason: str | None
    parts: tuple[str, ...]
    version: str
    files: tuple[str, ...]  # of its theorems, within the project


@dataclass(frozen=True)
class Outcome:
    """`parts` are its statements' verdicts. `failure` is "input", "internal" or empty."""

    id: str
    verdict: Verdict
    parts: tuple[Verdict, ...] = ()
    controls: Controls | None = None
    failure: str = ""
    comparisons: tuple[Compared, ...] = ()
    coq: CoqMark | None = None
    steps: tuple[Verdict | None, ...] = ()  # of its derivation; None for one that is not checked

    def is_expected(self, claim: Claim) -> bool:
        unsampled = bool(claim.samples) and self.verdict.evidence is None
        is_sound = not self.failure and not unsampled and not self.mismatches
        return self.verdict.verdict == claim.expected and is_sound

    @property
    def mismatches(self) -> list[str]:
        """Where a closed form or a step is not what the kernel certified, or Coq disagrees."""
        faults = [fault for compared in self.comparisons for fault in compared.faults]
        for k, step in enumerate(self.steps, 1):
            if step is not None and step.verdict == Ruled.REFUTED:
                where = f" at {step._point()}" if step.counterexample else ""
                faults.append(f"Step {k} of its derivation is false{where}, and is left out.")
        if self.coq and self.coq.status == "rejected":
            faults.append(f"Coq rejected it: {self.coq.reason}")
        return faults


def run_claims(collection: Collection, ids: Sequence[str], workers: Workers) -> Iterator[Outcome]:
    """`ids` must list each claim after those that it assumes."""
    done: dict[str, Outcome] = {}
    tasks = [(collection.files[id], id) for id in ids]
    for outcome in (workers if len(ids) > 1 else Workers()).in_order(_run_from_file, tasks):
        done[outcome.id] = under_assumptions(collection.claims[outcome.id], outcome, done)
        yield done[outcome.id]


def run_claim(claim: Claim) -> Outcome:
    """The outcome before assumptions. A failure is kept in it, so that other claims still run."""
    try:
        compared, steps = tuple(map(compare, claim.comparisons)), checked_steps(claim)
        if claim.samples:
            verdict, controls = sample(claim.statements[0], claim.samples)
            return Outcome(
                claim.id, verdict, (verdict,), controls, comparisons=compared, steps=steps
            )
        parts = tuple(prove(s, time_limit=claim.time_limit) for s in claim.statements)
        return Outcome(claim.id, _combined(claim, parts), parts, comparisons=compared, steps=steps)
    except InputError as error:
        return Outcome(
            claim.id, Verdict(Ruled.UNDECIDED, notes=(f"Bad input: {error}.",)), failure="input"
        )
    except Exception as error:
        note = f"Internal error: {type(error).__name__}: {error}."
        return Outcome(claim.id, Verdict(Ruled.UNDECIDED, notes=(note,)), failure="internal")


def under_assumptions(claim: Claim, outcome: Outcome, done: Mapping[str, Outcome]) -> Outcome:
    verdict = replace(
        outcome.verdict, assumes=tuple(dict.fromkeys([*outcome.verdict.assumes, *claim.assumes]))
    )
    assumed = {id: done[id].verdict for id in claim.assumes if id in done}
    if missing := [id for id, other in assumed.items() if other.verdict != Ruled.PROVED]:
        note = f"It assumes {', '.join(missing)}, which is not proved."
        verdict = Verdict(Ruled.UNDECIDED, assumes=verdict.assumes, notes=(*verdict.notes, note))
    elif verdict.evidence:
        verdict = replace(verdict, evidence=_weakest([verdict, *assumed.values()]))
    return replace(outcome, verdict=verdict)


def _run_from_file(path: Path, id: str) -> Outcome:
    return run_claim(next(claim for claim in claims_in(path) if claim.id == id))


def _combined(claim: Claim, parts: Sequence[Verdict]) -> Verdict:
    if not parts:
        return Verdict(Ruled.UNDECIDED, notes=("No formal statement was given to check.",))
    refuted = next((part for part in parts if part.verdict == Ruled.REFUTED), None)
    if refuted is not None and claim.argument:
        return Verdict(
            Ruled.UNDECIDED, notes=(f"The algebra inside the argument is false: {refuted!r}.",)
        )
    if refuted is not None:
        return refuted
    for part in parts:
        if part.verdict == Ruled.UNDECIDED:
            return part
    lemmas = tuple(sorted({lemma for part in parts for lemma in part.assumes}))
    notes = tuple(note for part in parts for note in part.notes)
    return Verdict(
        Ruled.PROVED, Evidence.ARGUED if claim.argument else _weakest(parts), lemmas, notes=notes
    )


def _weakest(verdicts: Sequence[Verdict]) -> Evidence:
    return max((x.evidence or Evidence.SAMPLED for x in verdicts), key=list(Evidence).index)
