"""A claim with parameters, and which of its names are parameters, constants and results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias, TypeGuard

from flint import fmpq

from verifier.kernel.classification.problem import FormalProblem
from verifier.kernel.classification.question import Question, is_any_loss
from verifier.kernel.functions.convex import loss_function
from verifier.kernel.functions.tails import is_bounded_below
from verifier.kernel.refusals import expect, require
from verifier.kernel.syntax.evaluation import LOSS, Values, holds
from verifier.kernel.syntax.parser import NAME
from verifier.kernel.syntax.trees import All, Expr

from ..functions.smooth import is_calibrated
from ..limits import within
from ..models.model import Model


class Kind(NamedTuple):
    """What is known of a convex loss. A calibrated one has a negative derivative at 0."""

    is_bounded_below: bool = False
    is_calibrated: bool = False


EVERY = {
    "convex loss": Kind(),
    "convex loss bounded below": Kind(is_bounded_below=True),
    "calibrated convex loss": Kind(is_calibrated=True),
    "calibrated convex loss bounded below": Kind(True, True),
}
RESULTS = ("optimum", "best_error", "worst_error")

Posed: TypeAlias = FormalProblem | Model


def has_bias(problem: Posed) -> bool:
    """Whether its last coordinate is a predictor's w0."""
    return isinstance(problem, FormalProblem) and problem.bias


def is_plain(problem: Posed) -> TypeGuard[FormalProblem]:
    """Whether its first block has each atom, under one loss, and is the one that counts errors."""
    return isinstance(problem, FormalProblem) and not (
        problem.negative_loss or problem.flips or problem.test
    )


class Premise(NamedTuple):
    """What a loss phi must meet, for all values of the names that the statement does not use."""

    given: All
    claim: All


class Piece(NamedTuple):
    """One region of a piecewise closed form."""

    where: All
    status: str
    claim: All
    minimizer: Sequence[Expr] | None
    unique: bool | None


@dataclass(frozen=True, eq=False)
class FormalStatement:
    """For all parameters that meet `given`, and losses phi that meet `premises`, `claim` holds.

    Some region also contains each such point, if there are any, and describes its solution.
    The results of `problems` are named as in H.optimum. The claim is about every minimizer.
    """

    given: All
    claim: All
    problem: Posed | None = None
    guarantees: Mapping[str, Question] = field(default_factory=dict)
    every: str | None = None
    premises: Sequence[Premise] = ()
    regions: Sequence[Piece] = ()
    problems: Mapping[str, Posed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        expect(self.every in (None, *EVERY), f"'every' is not one of {', '.join(EVERY)}")
        is_bound = self.every is not None or not any(map(is_any_loss, self._losses))
        expect(is_bound, "phi needs 'every' to say which losses it ranges over")
        names = [*self.guarantees, *self.problems]
        expect(all(map(NAME.fullmatch, names)), "a guarantee's or a problem's name is not a name")
        expect(bool(self.claim.parts or self.regions), "the claim is empty")
        expect(self.problem is not None or not self.regions, "regions need a problem")
        distinct = self.problem_results.isdisjoint(self.guarantees)
        expect(distinct, "a guarantee is named as another quantity")
        clash = (self._inputs | set(self.settings)) & self.results
        expect(not clash, f"{min(clash, default='')} is a result, and can stand only in the claim")
        models = (problem for problem in self.posed.values() if isinstance(problem, Model))
        is_private = all(model.definitions.keys().isdisjoint(self.parameters) for model in models)
        expect(is_private, "a definition is known only inside its program")
        within("parameters", len(self.parameters))
        for name in self.parameters:
            expect(bool(NAME.fullmatch(name)), "{} is no result of a named problem", name)
        for problem in self.posed.values():
            for name in problem.names() & self.settings.keys():
                is_shared = problem.settings.get(name) == self.settings[name]
                expect(is_shared, "the problems do not all set {} to one value", name)

    @cached_property
    def posed(self) -> dict[str, Posed]:
        """Each problem, under what the names of its results begin with."""
        named = {f"{name}.": problem for name, problem in self.problems.items()}
        return ({"": self.problem} if self.problem else {}) | named

    @cached_property
    def settings(self) -> Mapping[str, fmpq]:
        return {name: x for problem in self.posed.values() for name, x in problem.settings.items()}

    def results_of(self, prefix: str) -> set[str]:
        """A parameter or a variable called "attained" keeps that name."""
        problem, taken = self.posed[prefix], {*self._inputs, *self.settings, *self.guarantees}
        names = {prefix + name for name in (*problem.results, *problem.coordinates)}
        return names | {f"{prefix}attained"} - taken

    @cached_property
    def problem_results(self) -> set[str]:
        return set[str]().union(*map(self.results_of, self.posed))

    @cached_property
    def results(self) -> set[str]:
        return self.problem_results | set(self.guarantees)

    @cached_property
    def parameters(self) -> list[str]:
        return sorted((self._inputs | self.claim.names()) - self.results - set(self.settings))

    @cached_property
    def _inputs(self) -> set[str]:
        subjects = (*self.posed.values(), *self.guarantees.values())
        return self.given.names().union(*(subject.names() for subject in subjects))

    @property
    def _losses(self) -> list[Expr]:
        subjects = (*self.posed.values(), *self.guarantees.values())
        return [subject.loss for subject in subjects if not isinstance(subject, Model)]

    @property
    def mentions_phi(self) -> bool:
        nodes = chain(self.given.walk(), self.claim.walk(), *map(Expr.walk, self._losses))
        return any(node.op == "phi" for node in nodes)

    def applies(self, values: Values) -> bool:
        return holds(self.given, {**values, **self.settings})

    def loss_values(self, phi: Expr | None) -> Values:
        """The values under which phi(...) means this loss, if it is one of those ranged over."""
        if phi is None or self.every is None:
            expect(phi is None, "the statement does not range over losses")
            return {}
        # Any other name in phi would become a parameter, and could pin a premise's variable.
        expect(phi.names() <= {"z"}, "phi mentions more than z")
        loss = loss_function(phi, {})
        kind = EVERY[self.every]
        require(not kind.is_bounded_below or is_bounded_below(loss), "phi is not bounded below")
        require(not kind.is_calibrated or is_calibrated(loss), "phi is not shown calibrated")
        return {LOSS: phi}
