"""A certificate is a statement with a proof. It is valid if the proof implies the statement."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias, assert_never

from flint import fmpq

from verifier.kernel.arithmetic.numbers import Number, ends, satisfies
from verifier.kernel.claims.statement import RESULTS, FormalStatement
from verifier.kernel.claims.verdicts import Argument, RangeProof, check_claim
from verifier.kernel.classification.guarantee import GuaranteeProof, check_guarantee
from verifier.kernel.classification.question import Question
from verifier.kernel.programs.findings import Findings
from verifier.kernel.programs.proofs import Proof
from verifier.kernel.programs.rules import check_solution

from .claims.points import require_meaning
from .claims.statement import Posed
from .classification.multiclass import MulticlassProblem
from .classification.softmax import check_softmax
from .models.model import Model
from .models.nearby import FARTHEST, Moves, check_nearby
from .programs.duality import Bound, check_bound
from .programs.proofs import Duality, Ellipsoid
from .refusals import Rejected, require


@dataclass(frozen=True)
class SolutionCertificate:
    """Each number of `stated`, and `dual`, must enclose the one that the proof establishes."""

    problem: Posed
    stated: Findings
    dual: Number | None
    proof: Proof[Number]


@dataclass(frozen=True)
class NearbyCertificate:
    """`solution` has the model as it was given, but its findings are those of the moved one."""

    solution: SolutionCertificate
    moves: Moves
    perturbation: fmpq


@dataclass(frozen=True)
class BoundCertificate:
    """Where only one side of the optimum is known."""

    problem: Posed
    stated: Bound
    proof: Duality[Number]


@dataclass(frozen=True)
class GuaranteeCertificate:
    question: Question
    stated: Number
    proof: GuaranteeProof[Number]


@dataclass(frozen=True)
class ClaimCertificate:
    statement: FormalStatement
    argument: Argument


Certificate: TypeAlias = (
    SolutionCertificate
    | NearbyCertificate
    | BoundCertificate
    | GuaranteeCertificate
    | ClaimCertificate
)


def problem_of(certificate: Certificate) -> Posed | None:
    if isinstance(certificate, ClaimCertificate):
        return certificate.statement.problem
    if isinstance(certificate, NearbyCertificate):
        return certificate.solution.problem
    return None if isinstance(certificate, GuaranteeCertificate) else certificate.problem


def lacks_a_loss(certificate: Certificate) -> bool:
    """Whether it proves a claim from premises, without showing that some loss meets them."""
    return (
        isinstance(certificate, ClaimCertificate)
        and isinstance(certificate.argument, RangeProof)
        and bool(certificate.statement.conditions)
        and certificate.argument.loss is None
    )


def check_certificate(certificate: Certificate) -> frozenset[str]:
    """The lemmas that it relies on. Raises Rejected or InputError if it is invalid."""
    match certificate:
        case SolutionCertificate(problem, stated, dual, proof):
            if isinstance(problem, MulticlassProblem) and isinstance(proof, Ellipsoid):
                found = check_softmax(problem, proof).findings
            else:
                found = check_solution(problem.lowered({}), proof).findings
            require_meaning(problem, found)
            _implies(found, stated)
            _encloses(dual, found.optimum, "dual")
            return found.lemmas
        case NearbyCertificate(SolutionCertificate(problem, stated, dual, proof), moves, most):
            if not isinstance(problem, Model):
                raise Rejected("only a program can be moved")
            nearby = check_nearby(problem, moves, proof)
            solved, perturbation = nearby.findings
            require(perturbation <= most, "the model is moved further than is stated")
            require(most <= FARTHEST, "the stated move is more than rounding")
            _implies(solved.findings, stated)
            _encloses(dual, solved.findings.optimum, "dual")
            return nearby.lemmas
        case BoundCertificate(problem, (relation, value), half):
            side = check_bound(problem.lowered({}), half)
            is_implied = satisfies(side.findings.value - value, side.findings.relation)
            require(relation == side.findings.relation and is_implied, "the bound is misstated")
            return side.lemmas
        case GuaranteeCertificate(question, enclosure, ends_proof):
            bounded = check_guarantee(question.at({}), ends_proof, {})
            _encloses(enclosure, bounded.findings, "the guarantee")
            return bounded.lemmas
        case ClaimCertificate(statement, argument):
            return check_claim(statement, argument).lemmas
    assert_never(certificate)


def _implies(found: Findings, stated: Findings) -> None:
    require(stated.status == found.status, f"the proof shows the status {found.status}")
    for name in ("gap", *RESULTS):
        _encloses(getattr(stated, name), getattr(found, name), name)
    for entry, value in zip_longest(stated.minimizer or (), found.minimizer or ()):
        _encloses(entry, value, "the minimizer")
    require(stated.unique == found.unique, "uniqueness is misstated")


def _encloses(stated: Number | None, found: Number | None, name: str) -> None:
    if stated is None or found is None:
        require(stated is None and found is None, f"{name} does not fit the status")
        return
    (lower, upper), (least, most) = ends(stated), ends(found)
    require(lower <= least and most <= upper, f"the proof does not put {name} within its bounds")
