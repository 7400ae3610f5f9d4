"""Trying a statement at many points through cvxpy, and keeping score of the float solvers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from flint import fmpq

from verifier.api.proposals import propose
from verifier.api.proving import formalised
from verifier.api.refuting import refutation
from verifier.api.statement import Statement
from verifier.kernel.certificate import check
from verifier.kernel.fields import Json
from verifier.kernel.findings import Findings
from verifier.kernel.instance import Instance
from verifier.kernel.numbers import ends
from verifier.kernel.refusals import InputError, Rejected, expect
from verifier.kernel.solution import check_solution
from verifier.model.formulas import Value, as_rational
from verifier.model.results import SolverRun, Verdict, certificate_of
from verifier.numeric.linear import OutOfBudget
from verifier.numeric.search import Search


@dataclass
class Score:
    """One float solver. `wrong` counts 0-1 errors that no minimizer has; `failed`, no answer."""

    runs: int = 0
    wrong: int = 0
    failed: int = 0
    gaps: list[float] = field(default_factory=list)
    largest_miss: float = 0.0

    def record(self, run: SolverRun, found: Findings) -> None:
        self.runs += 1
        if run.error is None or run.value is None:
            self.failed += 1
            return
        self.wrong += not ends(found.best_error)[0] <= fmpq(run.error) <= ends(found.worst_error)[1]
        self.gaps += [] if run.gap is None else [abs(run.gap)]
        self.largest_miss = max(self.largest_miss, abs(run.value - float(ends(found.optimum)[0])))


@dataclass
class Tally:
    """Points outside the hypotheses are controls: they show that the comparison can fail."""

    inside: int = 0
    controls: int = 0
    controls_failed: int = 0
    scores: dict[str, Score] = field(default_factory=dict)


def sample(statement: Statement, points: Sequence[Mapping[str, Value]]) -> tuple[Verdict, Tally]:
    """Refuted by a point, or else undecided: no number of points is a proof."""
    formal, tally, held, proofs = formalised(statement._json()), Tally(), [], []
    for given in points:
        expect(
            sorted(given) == formal.parameters,
            f"each sample must set exactly {', '.join(formal.parameters)}",
        )
        point = {name: as_rational(given[name], name) for name in formal.parameters}
        inside = formal.applies(point)
        search = Search(route="cvxpy" if inside else "direct")
        try:
            proof = propose(statement, formal, point, search)
            true = formal.holds(point, proof, set())
        except (InputError, Rejected, OutOfBudget) as failure:
            if not inside:
                continue
            where = ", ".join(f"{name} = {x}" for name, x in point.items())
            return Verdict("undecided", notes=(f"At {where}: {failure}.",)), tally
        if not inside:
            tally.controls += 1
            tally.controls_failed += not true
        elif not true:
            return refutation(statement, point, {"point": proof, "premises": []}), tally
        else:
            held.append({name: str(x) for name, x in point.items()})
            proofs.append(proof)
            _score(tally, search.runs, formal.subjects(point).instance, proof)
    expect(bool(held), "no sample meets the hypotheses")
    certificate = certificate_of(
        "samples", {**statement._json(), "verdict": "undecided", "points": held}, proofs
    )
    lemmas = tuple(sorted(check(certificate)))
    return Verdict(
        "undecided", "sampled", lemmas, certificate=certificate, _record=certificate
    ), tally


def _score(tally: Tally, runs: list[SolverRun], instance: Instance | None, proof: Json) -> None:
    tally.inside += 1
    if instance and (found := check_solution(instance, proof["solution"], {})).minimizer:
        for run in runs:
            tally.scores.setdefault(run.solver, Score()).record(run, found)
