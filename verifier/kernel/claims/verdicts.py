"""The three things that can be shown of a statement: proved, refuted, or true at some points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias, assert_never

from flint import fmpq

from verifier.kernel.answers import Ruled
from verifier.kernel.arithmetic.signs import Cell
from verifier.kernel.refusals import Rejected, require
from verifier.kernel.syntax.evaluation import Values, softplus_argument
from verifier.kernel.syntax.trees import Expr
from verifier.kernel.theorem import SEAL, Theorem

from .points import PointProof, Truth, truth_at
from .ranges import Cases, Oracle, Space, check_cases, check_obligations
from .regret import at_given_scores, convexity, for_each_prediction
from .statement import FormalStatement

Point: TypeAlias = Mapping[str, fmpq]

_NOT_THE_PARAMETERS = "a point must set exactly the parameters"


@dataclass(frozen=True)
class ExampleLoss:
    """A loss of the statement's kind, with a proof of each premise at the example's point."""

    phi: Expr | None
    premises: Sequence[Cases] = ()


@dataclass(frozen=True)
class RangeProof:
    """Contradictory hypotheses or premises would prove anything, so an example must meet them.

    The example is the point `example` and, if the statement has conditions on a loss, `loss`.
    """

    cases: Cases
    example: Point | None
    space: Space = field(default_factory=Space)
    loss: ExampleLoss | None = None


@dataclass(frozen=True)
class Refutation:
    """The claim is false at this point for the loss `phi`, which meets each premise.

    `trees` are those of the obligations that the proof leaves. For a regret bound, the point also
    has the probabilities and the scores.
    """

    point: Point
    proof: PointProof[Expr]
    phi: Expr | None = None
    premises: Sequence[Cases] = ()
    trees: Sequence[Cases] = ()


@dataclass(frozen=True)
class RegretProof:
    """A proof for each prediction, and perhaps one that the bound is convex."""

    predictions: Sequence[RangeProof]
    convexity: RangeProof | None = None


@dataclass(frozen=True)
class Samples:
    points: Sequence[Point]
    proofs: Sequence[PointProof[Expr]]


class Ruling(NamedTuple):
    """`truths` are those at the counterexample or at the samples.

    The verdict `conditional` says that the claim follows from its premises, but that nothing shows
    a loss which meets them.
    """

    verdict: Ruled
    truths: Sequence[Truth] = ()


Argument: TypeAlias = RangeProof | Refutation | Samples | RegretProof
Settled: TypeAlias = Theorem[FormalStatement, Argument, Ruling]


def check_claim(
    statement: FormalStatement, argument: Argument, oracle: Oracle | None = None
) -> Settled:
    if statement.regret:
        return _check_regret(statement, argument, oracle)
    lemmas = frozenset[str]()
    match argument:
        case RegretProof():
            raise Rejected("the claim is no regret bound")
        case RangeProof():
            ruling = Ruling(_check_example(statement, argument, oracle))
            lemmas = check_cases(statement, argument.cases, {}, oracle, argument.space)
        case Refutation():
            ruling = Ruling(Ruled.REFUTED, [_check_refutation(statement, argument, oracle)])
        case Samples(points, proofs):
            require(len(points) == len(proofs) > 0, "each point needs a proof")
            truths = list(map(partial(_truth_inside, statement, {}), points, proofs))
            require(all(truth.holds for truth in truths), "the claim fails at a point")
            require(not any(x.obligations for x in truths), "a sample can leave no obligation")
            ruling = Ruling(Ruled.UNDECIDED, truths)
        case _:
            assert_never(argument)
    lemmas = lemmas.union(*(truth.lemmas for truth in ruling.truths))
    if _uses_softplus(statement, argument):
        lemmas |= {"softplus"}
    oracles = frozenset([oracle.name] if oracle and _needs_an_oracle(argument) else [])
    return Theorem(SEAL, statement, argument, ruling, lemmas, oracles)


def _check_regret(statement: FormalStatement, argument: Argument, oracle: Oracle | None) -> Settled:
    if isinstance(argument, Refutation):
        false = check_claim(at_given_scores(statement), argument, oracle)
        return Theorem(SEAL, statement, argument, false.findings, false.lemmas, false.oracles)
    if not isinstance(argument, RegretProof):
        raise Rejected("a regret bound needs a proof for each prediction")
    parts, proofs, lemmas = [*for_each_prediction(statement)], [*argument.predictions], {"regret"}
    require(len(proofs) == len(parts), "a regret bound needs a proof for each prediction")
    if argument.convexity:
        parts, proofs = [*parts, convexity(statement)], [*proofs, argument.convexity]
        lemmas.add("excess-risk")
    theorems = [check_claim(*pair, oracle) for pair in zip(parts, proofs, strict=True)]
    used = frozenset(lemmas).union(*(theorem.lemmas for theorem in theorems))
    oracles = frozenset[str]().union(*(theorem.oracles for theorem in theorems))
    return Theorem(SEAL, statement, argument, Ruling(Ruled.PROVED), used, oracles)


def _check_example(statement: FormalStatement, proof: RangeProof, oracle: Oracle | None) -> Ruled:
    """The verdict, provided that the tree of cases is right."""
    if proof.example is None:
        require(oracle is not None, "the hypotheses need a point")
        require(proof.loss is None, "the example's loss needs a point")
    elif proof.loss is not None:
        _require_admitted(statement, proof.example, proof.loss, oracle)
    else:
        require(sorted(proof.example) == statement.parameters, _NOT_THE_PARAMETERS)
        require(statement.is_in_range(proof.example), "a point does not meet the hypotheses")
    return Ruled.CONDITIONAL if statement.conditions and proof.loss is None else Ruled.PROVED


def _require_admitted(
    statement: FormalStatement, point: Point, loss: ExampleLoss, oracle: Oracle | None
) -> None:
    """The point and the loss together meet every hypothesis and every premise."""
    require(statement.every is None or loss.phi is not None, "a loss phi must be named")
    require(len(loss.premises) == len(statement.premises), "each premise needs a proof")
    values = statement.loss_values(loss.phi)
    _require_inside(statement, point, values)
    for premise, cases in zip(statement.premises, loss.premises, strict=True):
        check_cases(FormalStatement(*premise), cases, {**point, **values}, oracle)


def _needs_an_oracle(argument: Argument) -> bool:
    if isinstance(argument, RangeProof):
        trees = [argument.cases, *(argument.loss.premises if argument.loss else ())]
        return argument.example is None or any(tree.has_open_cell for tree in trees)
    trees = [*argument.premises, *argument.trees] if isinstance(argument, Refutation) else []
    return any(tree.has_open_cell for tree in trees)


def _require_inside(statement: FormalStatement, point: Point, loss: Values) -> None:
    require(sorted(point) == statement.parameters, _NOT_THE_PARAMETERS)
    require(statement.applies({**point, **loss}), "a point does not meet the hypotheses")


def _truth_inside(
    statement: FormalStatement, loss: Values, point: Point, proof: PointProof[Expr]
) -> Truth:
    _require_inside(statement, point, loss)
    return truth_at(statement, {**point, **loss}, proof)


def _check_refutation(
    statement: FormalStatement, refutation: Refutation, oracle: Oracle | None
) -> Truth:
    require(not statement.regions, "regions have no counterexamples")
    point, phi = refutation.point, refutation.phi
    _require_admitted(statement, point, ExampleLoss(phi, refutation.premises), oracle)
    truth = truth_at(statement, {**point, **statement.loss_values(phi)}, refutation.proof)
    require(not truth.holds, "the claim holds at this point")
    known = {**point, **statement.settings}
    lemmas = check_obligations(truth.obligations, refutation.trees, Cell([]), known, oracle)
    return truth._replace(lemmas=truth.lemmas | lemmas)


def _uses_softplus(statement: FormalStatement, argument: Argument) -> bool:
    """Whether log(1 + exp(x)) may have been enclosed for a symbolic x."""
    nodes: list[Expr] = []
    loss = argument if isinstance(argument, Refutation) else None
    if isinstance(argument, RangeProof) and not argument.space.exponentials:
        nodes = [*statement.given.walk(), *statement.claim.walk()]
    named = argument.loss if isinstance(argument, RangeProof) else loss
    if named and statement.premises:
        nodes += (x for premise in statement.premises for part in premise for x in part.walk())
        nodes += named.phi.walk() if named.phi else []
    return any(node.op == "log" and softplus_argument(node) and node.names() for node in nodes)
