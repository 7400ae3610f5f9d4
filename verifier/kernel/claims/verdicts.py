"""The three things that can be shown of a statement: proved, refuted, or true at some points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias, assert_never

from flint import fmpq

from verifier.kernel.refusals import require
from verifier.kernel.syntax.evaluation import Values, softplus_argument
from verifier.kernel.syntax.trees import Expr
from verifier.kernel.theorem import SEAL, Theorem

from .points import PointProof, Truth, truth_at
from .ranges import Cases, Oracle, Space, check_cases
from .statement import FormalStatement

Point: TypeAlias = Mapping[str, fmpq]


@dataclass(frozen=True)
class RangeProof:
    """`example` meets the hypotheses, since contradictory ones would prove anything."""

    cases: Cases
    example: Point | None
    space: Space = field(default_factory=Space)


@dataclass(frozen=True)
class Refutation:
    """The claim is false at this point for the loss `phi`, which meets each premise."""

    point: Point
    proof: PointProof[Expr]
    phi: Expr | None = None
    premises: Sequence[Cases] = ()


@dataclass(frozen=True)
class Samples:
    points: Sequence[Point]
    proofs: Sequence[PointProof[Expr]]


class Ruling(NamedTuple):
    """`truths` are those at the counterexample or at the samples."""

    verdict: str
    truths: Sequence[Truth] = ()


Argument: TypeAlias = RangeProof | Refutation | Samples
Settled: TypeAlias = Theorem[FormalStatement, Argument, Ruling]


def check_claim(
    statement: FormalStatement, argument: Argument, is_empty: Oracle | None = None
) -> Settled:
    lemmas = frozenset[str]()
    match argument:
        case RangeProof(cases, example, space):
            require(example is not None or is_empty is not None, "the hypotheses need a point")
            if example is not None:
                _require_inside(statement, example, {})
            ruling, lemmas = Ruling("proved"), check_cases(statement, cases, {}, is_empty, space)
        case Refutation():
            ruling = Ruling("refuted", [_check_refutation(statement, argument, is_empty)])
        case Samples(points, proofs):
            require(len(points) == len(proofs) > 0, "each point needs a proof")
            truths = list(map(partial(_truth_inside, statement, {}), points, proofs))
            require(all(truth.holds for truth in truths), "the claim fails at a point")
            ruling = Ruling("undecided", truths)
        case _:
            assert_never(argument)
    lemmas = lemmas.union(*(truth.lemmas for truth in ruling.truths))
    if _uses_softplus(statement, argument):
        lemmas |= {"softplus"}
    return Theorem(SEAL, statement, argument, ruling, lemmas)


def _require_inside(statement: FormalStatement, point: Point, loss: Values) -> None:
    require(sorted(point) == statement.parameters, "a point must set exactly the parameters")
    require(statement.applies({**point, **loss}), "a point does not meet the hypotheses")


def _truth_inside(
    statement: FormalStatement, loss: Values, point: Point, proof: PointProof[Expr]
) -> Truth:
    _require_inside(statement, point, loss)
    return truth_at(statement, {**point, **loss}, proof)


def _check_refutation(
    statement: FormalStatement, refutation: Refutation, is_empty: Oracle | None
) -> Truth:
    require(statement.every is None or refutation.phi is not None, "a loss phi must be named")
    require(not statement.regions, "regions have no counterexamples")
    require(len(refutation.premises) == len(statement.premises), "each premise needs a proof")
    loss = statement.loss_values(refutation.phi)
    truth = _truth_inside(statement, loss, refutation.point, refutation.proof)
    require(not truth.holds, "the claim holds at this point")
    for premise, cases in zip(statement.premises, refutation.premises, strict=True):
        check_cases(FormalStatement(*premise), cases, {**refutation.point, **loss}, is_empty)
    return truth


def _uses_softplus(statement: FormalStatement, argument: Argument) -> bool:
    """Whether log(1 + exp(x)) may have been enclosed for a symbolic x."""
    nodes: list[Expr] = []
    if isinstance(argument, RangeProof):
        nodes = [*statement.given.walk(), *statement.claim.walk()]
    elif isinstance(argument, Refutation) and statement.premises:
        nodes = [node for premise in statement.premises for part in premise for node in part.walk()]
        nodes += argument.phi.walk() if argument.phi else []
    return any(node.op == "log" and softplus_argument(node) and node.names() for node in nodes)
