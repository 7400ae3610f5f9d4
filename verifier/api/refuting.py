"""Replaying a point as a certified counterexample."""

from collections.abc import Iterator, Mapping

from flint import fmpq

from verifier.kernel import statement as kernel
from verifier.kernel.certificate import check
from verifier.kernel.fields import Json
from verifier.kernel.ranges import Walk
from verifier.kernel.refusals import Rejected
from verifier.model.formulas import as_fraction
from verifier.model.losses import loss_formula
from verifier.model.results import Verdict, certificate_of
from verifier.numeric.linear import OutOfBudget
from verifier.numeric.search import Search
from verifier.symbolic.cover import Counterexample, SymbolicCover
from verifier.symbolic.smt import Decider

from .proposals import propose
from .statement import Statement


class _Premise(SymbolicCover):
    def propose(self, values: Json) -> Json:
        return {}


def with_one_loss(statement: Statement) -> kernel.Statement:
    phi = loss_formula(statement.phi or "hinge") if statement.every else None
    return kernel.Statement(statement._json(), phi)


def refutation_at(
    statement: Statement, point: Mapping[str, fmpq], decider: Decider
) -> Verdict | None:
    """None unless the point meets the hypotheses and the claim is certified false there."""
    formal = with_one_loss(statement)
    phi = formal.phi
    try:
        if not formal.applies(point):
            return None
        proof = propose(statement, formal, point, Search())
        proof = next((p for p in _with_each_minimizer(proof) if _refutes(formal, point, p)), None)
        if proof is None:
            return None
        trees, smtlib = _premises(statement, phi, point, decider)
        return refutation(
            statement, point, {"point": proof, "premises": trees}, phi, smtlib, decider
        )
    except (Rejected, OutOfBudget, Counterexample):
        return None


def _refutes(formal: kernel.Statement, point: Mapping[str, fmpq], proof: Json) -> bool:
    try:
        return not formal.holds(point, proof, set())
    except Rejected:
        return False


def _with_each_minimizer(proof: Json) -> Iterator[Json]:
    """A claim on w may hold for the first minimizer, and fail for another."""
    yield proof
    solution = proof.get("solution", {})
    for other in solution.get("minimizers", {}).get("others", []):
        yield {**proof, "solution": {**solution, "predictor": other, "minimizers": {}}}


def refutation(
    statement: Statement,
    point: Mapping[str, fmpq],
    proof: Json,
    phi: str | None = None,
    smtlib: tuple[str, ...] = (),
    decider: Decider | None = None,
) -> Verdict:
    stated = {
        **statement._json(),
        "verdict": "refuted",
        "counterexample": {k: str(x) for k, x in point.items()},
    }
    certificate = certificate_of("counterexample", stated | ({"phi": phi} if phi else {}), proof)
    lemmas = check(certificate, decider.is_empty if smtlib and decider else None)
    return Verdict(
        "refuted",
        "decided" if smtlib else "certified",
        tuple(sorted(lemmas)),
        {name: as_fraction(x) for name, x in point.items()},
        certificate=None if smtlib else certificate,
        smtlib=smtlib,
        _record=certificate,
    )


def _premises(
    statement: Statement, phi: str | None, point: Mapping[str, fmpq], decider: Decider
) -> tuple[list[Json], tuple[str, ...]]:
    trees, smtlib = [], []
    for given, claim in statement.premises:
        premise = kernel.Statement({"given": given, "claim": claim, "every": statement.every}, phi)
        cover = _Premise(Walk(premise, point), decider)
        cover.build()
        smtlib += cover.certify_empty_cells()
        trees.append(cover.root.node)
    return trees, tuple(smtlib)
