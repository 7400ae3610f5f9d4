"""Whether a statement has a meaning, and whether it is true, at one point or on one cell."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar, cast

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

from ..arithmetic.matrices import moved
from ..arithmetic.numbers import Vector, signs_of
from ..models.model import Model
from ..programs.proofs import Stationary
from ..programs.rules import Solved
from ..programs.scores import error_at, objective_at
from ..programs.stationarity import minimizers_of
from ..refusals import NoClosedForm, Rejected, Undefined, expect
from ..syntax.evaluation import Function, any_is
from ..syntax.parser import SCORES
from .facts import Facts
from .nonconvex import Infimum, at_every_minimizer, check_infimum, objective_of
from .smooth_models import FirstOrder, check_first_order
from .statement import EVERY, FormalStatement, Kind, Piece, Posed

Subject = TypeVar("Subject", FormalProblem, Question)
# The last two are about a model's own formulas, and stand only in claims.
ProblemProof: TypeAlias = Proof[N] | FirstOrder[N] | Infimum


@dataclass(frozen=True)
class PointProof(HoldsNumbers[N]):
    """A proof for the statement's problem, for each named one, and for each guarantee.

    A problem needs none if the claim only scores given predictors on it.
    """

    solution: ProblemProof[N] | None = None
    guarantees: Mapping[str, GuaranteeProof[N]] = field(default_factory=dict)
    solutions: Mapping[str, ProblemProof[N]] = field(default_factory=dict)

    @property
    def by_prefix(self) -> dict[str, ProblemProof[N]]:
        named = {f"{name}.": proof for name, proof in self.solutions.items()}
        return ({"": self.solution} if self.solution else {}) | named

    @staticmethod
    def of(
        proofs: Mapping[str, ProblemProof[N]], guarantees: Mapping[str, GuaranteeProof[N]]
    ) -> "PointProof[N]":
        named = {prefix[:-1]: proof for prefix, proof in proofs.items() if prefix}
        return PointProof(proofs.get(""), guarantees, named)


class Subjects(NamedTuple):
    """The programs are under the prefixes of their results. A nonconvex model has none."""

    programs: dict[str, Program]
    settings: dict[str, Setting]

    @property
    def program(self) -> Program | None:
        return self.programs.get("")


class Truth(NamedTuple):
    """`known` has the value of each parameter and of each result that exists.

    All of this is provided that the `obligations` hold, for all values of their further names.
    """

    holds: bool
    lemmas: frozenset[str]
    known: Values
    findings: Findings | None
    obligations: Sequence[FormalStatement] = ()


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
    programs = {k: x.lowered(values, boxed) for k, x in posed.items() if not is_nonconvex(x)}
    return Subjects(programs, settings)


def is_nonconvex(problem: Posed) -> bool:
    return isinstance(problem, Model) and problem.is_nonconvex


def scores_in(part: Expr | All) -> list[Expr]:
    """Its calls of risk and error."""
    return [node for node in part.walk() if node.op in SCORES]


def scorers(prefix: str, program: Program) -> dict[str, Function]:
    def checked(function: Callable[[Program, Vector], Number], point: Vector) -> Number:
        count = f"{program.width} argument(s), the weights and then any bias"
        expect(len(point) == program.width, f"{prefix}risk and {prefix}error take {count}")
        return function(program, point)

    functions = zip(SCORES, (objective_at, error_at), strict=True)
    is_scored = program.events and not program.auxiliary
    return {f"{prefix}{name}()": partial(checked, f) for name, f in functions if is_scored}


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
    posed = statement.posed.keys()
    needed = set() if scores_in(statement.claim) and not statement.regions else posed
    require(needed <= proof.by_prefix.keys() <= posed, "the proof is about another problem")
    for name, setting in settings.items():
        bounded = check_guarantee(setting, proof.guarantees[name], at)
        facts.values[name], lemmas = bounded.findings, lemmas | bounded.lemmas
    for prefix, program in programs.items():
        facts.values |= scorers(prefix, program)
    for prefix, model in statement.posed.items():
        if isinstance(model, Model) and model.is_nonconvex:
            facts.values[f"{prefix}risk()"] = partial(objective_of, model, at)
    minimizers, found = _Minimizers(statement, unknowns or {}), dict[str, Findings]()
    for prefix, own in proof.by_prefix.items():
        found[prefix] = minimizers.add(prefix, programs.get(prefix), at, own)
        require_meaning(statement.posed[prefix], found[prefix])
        facts.add(prefix, statement.posed[prefix], found[prefix])
        lemmas |= found[prefix].lemmas
    true = facts.hold(statement.claim) and minimizers.all_meet_the_claim(facts, found)
    true = true and ("" not in found or _regions_hold(statement, found[""], at, facts))
    return Truth(true, lemmas, facts.values, found.get(""), minimizers.obligations)


def require_meaning(problem: Posed, found: Findings) -> None:
    """A program may be infeasible, but a table's constraints must leave some predictor."""
    if found.status == Status.INFEASIBLE and not problem.may_be_infeasible:
        raise Undefined("no predictor meets the constraints")


class _Minimizers:
    """Checks each problem's proof, and keeps what it says of all the minimizers."""

    def __init__(self, statement: FormalStatement, unknowns: Mapping[str, Vector]):
        self.statement, self.unknowns = statement, unknowns
        self.obligations, self.solved = list[FormalStatement](), dict[str, Solved]()
        self.flat, self.infima = dict[str, list[Vector]](), dict[str, Infimum]()

    def add(
        self, prefix: str, program: Program | None, values: Values, proof: ProblemProof[Number]
    ) -> Findings:
        problem = self.statement.posed[prefix]
        if isinstance(proof, Infimum) and isinstance(problem, Model) and problem.is_nonconvex:
            found, obligations = check_infimum(problem, values, proof)
            self.obligations += obligations
            self.infima[prefix] = proof
        elif isinstance(proof, FirstOrder) and isinstance(problem, Model) and program:
            is_named = bool(self._names(prefix))
            found, self.flat[prefix] = check_first_order(problem, values, proof, is_named)
        elif program and not isinstance(proof, Infimum | FirstOrder):
            self.solved[prefix] = check_solution(program, proof)
            found = self.solved[prefix].findings
        else:
            raise Rejected("this rule is for another kind of problem")
        return found

    def all_meet_the_claim(self, facts: Facts, findings: Mapping[str, Findings]) -> bool:
        """Of a claim that holds at one minimizer of each problem."""
        several, excuses = list[str](), list[Callable[[], bool]]()
        values: dict[str, Number] = {}
        for prefix, found in findings.items():
            if found.unique is True or found.encloses_all or not (names := self._names(prefix)):
                continue
            problem, point = self.statement.posed[prefix], self.unknowns.get(prefix)
            if prefix in self.infima and findings.keys() == {""} and found.minimizer:
                assert isinstance(problem, Model)
                claim = self.statement.claim
                self.obligations.append(at_every_minimizer(problem, self.infima[""], claim))
                continue
            several += names
            if point and prefix in self.flat and found.minimizer:
                values |= zip(names, along(found.minimizer, self.flat[prefix], point), strict=True)
            elif point and (own := self.solved.get(prefix)) and isinstance(own.proof, Stationary):
                own.statement.require_point(point)
                values |= zip(names, point, strict=False)
                bounds = minimizers_of(own.statement, own.proof)[0].bounds
                rows = zip(own.statement.rows.times(point), bounds, strict=True)
                excuses += (partial(_is_outside, level, *ends) for level, ends in rows)
        at_any = partial(facts.given(values, without=several).hold, self.statement.claim)
        return not several or any_is(True, [at_any, *excuses])

    def _names(self, prefix: str) -> list[str]:
        """Those of a minimizer's entries, if the claim has any of them."""
        names = [prefix + name for name in self.statement.posed[prefix].coordinates]
        return [] if self.statement.claim.names().isdisjoint(names) else names


def along(point: Vector, directions: Sequence[Vector], unknown: Vector) -> Vector:
    """The unknown point itself, if it differs from this one only along the directions.

    Each direction sets one entry that no other moves. Steps of unknown length would not do, since
    each cell has a point of its own, which could cancel them.
    """
    require(len(unknown) >= len(point), "each variable needs an unknown")
    for k, direction in enumerate(directions):
        others = [*directions[:k], *directions[k + 1 :]]
        alone = (j for j in range(len(point)) if all(signs_of(d[j]) == {0} for d in others))
        j = next((j for j in alone if 0 not in signs_of(direction[j])), None)
        if j is None:
            raise Rejected("a flat direction has no entry of its own")
        point = moved(point, direction, (unknown[j] - point[j]) / direction[j])
    return point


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
