"""Whether a statement has a meaning, and whether it is true, at one point or on one cell."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar, cast

from verifier.kernel.arithmetic.numbers import ONE, Number, Unsettled, satisfies
from verifier.kernel.classification.guarantee import GuaranteeProof, check_guarantee
from verifier.kernel.classification.problem import FormalProblem
from verifier.kernel.classification.question import Question, Setting, is_any_loss
from verifier.kernel.programs.findings import Findings
from verifier.kernel.programs.program import Program
from verifier.kernel.programs.proofs import HoldsNumbers, N, Proof, converted
from verifier.kernel.programs.rules import check_solution
from verifier.kernel.refusals import excerpt, require
from verifier.kernel.syntax.evaluation import LOSS, Values, evaluate, exact_value, holds
from verifier.kernel.syntax.trees import All, Comparison, Expr

from ..models.model import Model
from ..refusals import Undefined
from .statement import EVERY, FormalStatement, Piece, Posed

Subject = TypeVar("Subject", FormalProblem, Question)


@dataclass(frozen=True)
class PointProof(HoldsNumbers[N]):
    """A proof for the statement's problem, and one for each of its guarantees."""

    solution: Proof[N] | None = None
    guarantees: Mapping[str, GuaranteeProof[N]] = field(default_factory=dict)


class Subjects(NamedTuple):
    program: Program | None
    settings: dict[str, Setting]


class Truth(NamedTuple):
    """`known` has the value of each parameter and of each result that exists."""

    holds: bool
    lemmas: frozenset[str]
    known: Values
    findings: Findings | None


def subjects(statement: FormalStatement, values: Values, boxed: bool = False) -> Subjects:
    """The problem and the guarantees in numbers. An InputError says that they have no meaning."""
    values = {**values, **statement.settings}
    for node in statement.claim.walk():
        if node.op == "inverse" and node.names().isdisjoint(statement.results):
            evaluate(node, values)

    def named(subject: Subject) -> Subject:
        phi = values.get(LOSS)
        is_named = isinstance(phi, Expr) and is_any_loss(subject.loss)
        return replace(subject, loss=cast(Expr, phi)) if is_named else subject

    bounded = EVERY.get(statement.every or "", False)
    settings = {name: named(q).at(values, bounded) for name, q in statement.guarantees.items()}
    problem = statement.problem
    problem = named(problem) if isinstance(problem, FormalProblem) else problem
    return Subjects(problem.lowered(values, boxed) if problem else None, settings)


def proof_at(proof: PointProof[Expr], values: Values) -> PointProof[Number]:
    return cast(PointProof[Number], converted(proof, partial(exact_value, values=values)))


def truth_at(
    statement: FormalStatement, values: Values, stored: PointProof[Expr], boxed: bool = False
) -> Truth:
    (program, settings), known = (
        subjects(statement, values, boxed),
        {**values, **statement.settings},
    )
    proof, lemmas = proof_at(stored, known), frozenset[str]()
    require(set(proof.guarantees) == set(settings), "the proof is about other guarantees")
    require((program is None) == (proof.solution is None), "the proof is about another problem")
    for name, setting in settings.items():
        bounded = check_guarantee(setting, proof.guarantees[name], {**values, **statement.settings})
        known[name], lemmas = bounded.findings, lemmas | bounded.lemmas
    if program is None or proof.solution is None or statement.problem is None:
        return Truth(holds(statement.claim, known), lemmas, known, None)
    found = check_solution(program, proof.solution).findings
    require_meaning(statement.problem, found)
    results = [getattr(found, name) for name in statement.problem.results]
    names = (*statement.problem.results, *statement.problem.coordinates)
    named = zip(names, (*results, *(found.minimizer or ())), strict=False)
    solved = known | {name: x for name, x in named if x is not None}
    true = _holds_of(statement, found, statement.claim, solved)
    true = true and _regions_hold(statement, found, known, solved)
    return Truth(true, lemmas | found.lemmas, solved, found)


def require_meaning(problem: Posed, found: Findings) -> None:
    """A program may be infeasible, but a table's constraints must leave some predictor."""
    if found.status == "infeasible" and isinstance(problem, FormalProblem):
        raise Undefined("no predictor meets the constraints")


def _holds_of(statement: FormalStatement, found: Findings, claim: All, known: Values) -> bool:
    about = claim.names() & statement.problem_results
    if found.status == "finite" and about - {"optimum"}:
        raise Unsettled("the proof does not show whether a minimizer exists")
    if found.status != "attained" and about - {"optimum"}:
        return False
    if not about <= known.keys() | {"optimum"}:
        raise Unsettled("the proof does not enclose the minimizers")
    if found.optimum is None:
        maximizes = isinstance(statement.problem, Model) and statement.problem.maximizes
        sign = ONE if (found.status == "unbounded") == maximizes else -ONE
        finite = All(tuple(c for c in claim.parts if "optimum" not in c.names()))
        infinite = (
            _holds_of_infinity(sign, c, known) for c in claim.parts if c not in finite.parts
        )
        return all(infinite) and holds(finite, known)
    true, coordinates = (
        holds(claim, known),
        statement.problem.coordinates if statement.problem else [],
    )
    if true and found.unique is not True and about & set(coordinates):
        raise Unsettled("the claim holds for one minimizer, but there may be others")
    return true


def _regions_hold(statement: FormalStatement, found: Findings, at: Values, solved: Values) -> bool:
    """Some region contains this point, and each one that does describes it."""

    def describes(region: Piece) -> bool:
        listed = [exact_value(x, at) for x in region.minimizer or ()]
        same = (region.status, listed) == (found.status, list(found.minimizer or ()))
        return (
            same
            and region.unique is found.unique
            and _holds_of(statement, found, region.claim, solved)
        )

    here = [region for region in statement.regions if holds(region.where, at)]
    return (bool(here) or not statement.regions) and all(map(describes, here))


def _holds_of_infinity(end: Number, comparison: Comparison, values: Values) -> bool:
    left, relation, right = comparison
    for side, other, sign in (left, right, end), (right, left, -end):
        if side.op == "name" and "optimum" not in other.names():
            evaluate(other, values)  # it must have a value
            return satisfies(sign, relation)
    raise Unsettled(f"the optimum is infinite, so {excerpt(comparison.text)} has no value")
