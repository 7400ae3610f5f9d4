"""Whether a statement has a meaning, and whether it is true, at one point or on one cell."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar, cast

from verifier.kernel.answers import Status
from verifier.kernel.arithmetic.numbers import Number
from verifier.kernel.classification.guarantee import GuaranteeProof, check_guarantee
from verifier.kernel.classification.problem import FormalProblem
from verifier.kernel.classification.question import Question, Setting, is_any_loss
from verifier.kernel.programs.findings import Findings
from verifier.kernel.programs.program import Program
from verifier.kernel.programs.proofs import HoldsNumbers, N, Proof, converted
from verifier.kernel.programs.rules import check_solution
from verifier.kernel.refusals import require
from verifier.kernel.syntax.evaluation import LOSS, Values, evaluate, exact_value, holds
from verifier.kernel.syntax.trees import All, Expr

from ..arithmetic.numbers import Vector
from ..arithmetic.radicals import NoClosedForm
from ..programs.proofs import Stationary
from ..programs.rules import Solved
from ..programs.scores import error_at, objective_at
from ..programs.stationarity import minimizers_of
from ..refusals import Undefined, expect
from ..syntax.evaluation import Function, any_is
from ..syntax.parser import SCORES
from .facts import Facts
from .statement import EVERY, FormalStatement, Kind, Piece, Posed

Subject = TypeVar("Subject", FormalProblem, Question)


@dataclass(frozen=True)
class PointProof(HoldsNumbers[N]):
    """A proof for the statement's problem, for each named one, and for each guarantee.

    A problem needs none if the claim only scores given predictors on it.
    """

    solution: Proof[N] | None = None
    guarantees: Mapping[str, GuaranteeProof[N]] = field(default_factory=dict)
    solutions: Mapping[str, Proof[N]] = field(default_factory=dict)

    @property
    def by_prefix(self) -> dict[str, Proof[N]]:
        named = {f"{name}.": proof for name, proof in self.solutions.items()}
        return ({"": self.solution} if self.solution else {}) | named

    @staticmethod
    def of(
        proofs: Mapping[str, Proof[N]], guarantees: Mapping[str, GuaranteeProof[N]]
    ) -> "PointProof[N]":
        named = {prefix[:-1]: proof for prefix, proof in proofs.items() if prefix}
        return PointProof(proofs.get(""), guarantees, named)


class Subjects(NamedTuple):
    """The programs are under the prefixes of their results."""

    programs: dict[str, Program]
    settings: dict[str, Setting]

    @property
    def program(self) -> Program | None:
        return self.programs.get("")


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
        is_known = node.op == "inverse" and node.names().isdisjoint(statement.results)
        if is_known and not any(x.op in ("phi", *SCORES) for x in node.walk()):
            with suppress(NoClosedForm):  # then it is tested on boxes, where it is used
                evaluate(node, values)

    def named(subject: Subject) -> Subject:
        phi = values.get(LOSS)
        is_named = isinstance(phi, Expr) and is_any_loss(subject.loss)
        return replace(subject, loss=cast(Expr, phi)) if is_named else subject

    bounded = EVERY.get(statement.every or "", Kind()).is_bounded_below
    settings = {name: named(q).at(values, bounded) for name, q in statement.guarantees.items()}
    posed = {k: named(p) if isinstance(p, FormalProblem) else p for k, p in statement.posed.items()}
    return Subjects({k: problem.lowered(values, boxed) for k, problem in posed.items()}, settings)


def scores_in(part: Expr | All) -> list[Expr]:
    """Its calls of risk and error."""
    return [node for node in part.walk() if node.op in SCORES]


def scorers(prefix: str, program: Program) -> dict[str, Function]:
    def checked(function: Callable[[Program, Vector], Number], point: Vector) -> Number:
        count = f"{program.width} argument(s), the weights and then any bias"
        expect(len(point) == program.width, f"{prefix}risk and {prefix}error take {count}")
        return function(program, point)

    functions = zip(SCORES, (objective_at, error_at), strict=True)
    return {f"{prefix}{name}()": partial(checked, f) for name, f in functions if program.events}


def proof_at(proof: PointProof[Expr], values: Values) -> PointProof[Number]:
    return cast(PointProof[Number], converted(proof, partial(exact_value, values=values)))


def truth_at(
    statement: FormalStatement,
    values: Values,
    stored: PointProof[Expr],
    boxed: bool = False,
    unknowns: Mapping[str, Vector] | None = None,
) -> Truth:
    """With `unknowns` for a problem, the claim is checked there, if that point is a minimizer."""
    (programs, settings), at = subjects(statement, values, boxed), {**values, **statement.settings}
    proof, lemmas, facts = (
        proof_at(stored, at),
        frozenset[str](),
        Facts(statement.results, dict(at)),
    )
    require(set(proof.guarantees) == set(settings), "the proof is about other guarantees")
    needed = set() if scores_in(statement.claim) and not statement.regions else programs.keys()
    require(
        needed <= proof.by_prefix.keys() <= programs.keys(), "the proof is about another problem"
    )
    for name, setting in settings.items():
        bounded = check_guarantee(setting, proof.guarantees[name], at)
        facts.values[name], lemmas = bounded.findings, lemmas | bounded.lemmas
    solved = {prefix: check_solution(programs[prefix], p) for prefix, p in proof.by_prefix.items()}
    for prefix, program in programs.items():
        facts.values |= scorers(prefix, program)
    for prefix, theorem in solved.items():
        require_meaning(statement.posed[prefix], theorem.findings)
        facts.add(prefix, statement.posed[prefix], theorem.findings)
        lemmas |= theorem.lemmas
    found = solved[""].findings if "" in solved else None
    true = facts.hold(statement.claim) and _holds_for_all(statement, facts, solved, unknowns or {})
    true = true and (found is None or _regions_hold(statement, found, at, facts))
    return Truth(true, lemmas, facts.values, found)


def require_meaning(problem: Posed, found: Findings) -> None:
    """A program may be infeasible, but a table's constraints must leave some predictor."""
    if found.status == Status.INFEASIBLE and not problem.may_be_infeasible:
        raise Undefined("no predictor meets the constraints")


def _holds_for_all(
    statement: FormalStatement,
    facts: Facts,
    solved: Mapping[str, Solved],
    unknowns: Mapping[str, Vector],
) -> bool:
    """Of a claim that holds at one minimizer of each problem."""
    several, excuses = list[str](), list[Callable[[], bool]]()
    values: dict[str, Number] = {}
    for prefix, theorem in solved.items():
        names = [prefix + name for name in statement.posed[prefix].coordinates]
        found, program, proof = theorem.findings, theorem.statement, theorem.proof
        if found.unique is True or found.encloses_all or statement.claim.names().isdisjoint(names):
            continue
        several += names
        if prefix in unknowns and isinstance(proof, Stationary):
            program.require_point(point := unknowns[prefix])
            values |= zip(names, point, strict=False)
            rows = zip(
                program.rows.times(point), minimizers_of(program, proof)[0].bounds, strict=True
            )
            excuses += (partial(_is_outside, level, *interval) for level, interval in rows)
    at_any = partial(facts.given(values, without=several).hold, statement.claim)
    return not several or any_is(True, [at_any, *excuses])


def _is_outside(level: Number, low: Number | None, high: Number | None) -> bool:
    return any_is(
        True, [lambda: low is not None and level < low, lambda: high is not None and level > high]
    )


def _regions_hold(statement: FormalStatement, found: Findings, at: Values, facts: Facts) -> bool:
    """Some region contains this point, and each one that does describes it."""
    assert statement.problem is not None
    pinned = (
        facts if found.unique is True else facts.given({}, without=statement.problem.coordinates)
    )

    def describes(region: Piece) -> bool:
        listed = [exact_value(x, at) for x in region.minimizer or ()]
        same = (region.status, listed) == (found.status, list(found.minimizer or ()))
        return same and region.unique is found.unique and pinned.hold(region.claim)

    here = [region for region in statement.regions if holds(region.where, at)]
    return (bool(here) or not statement.regions) and all(map(describes, here))
