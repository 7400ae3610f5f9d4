"""A claim with parameters, and which of its names are parameters, constants and results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias, TypeGuard

from flint import fmpq

from verifier.kernel.classification.problem import PENALTIES, FormalProblem
from verifier.kernel.classification.question import Question, is_any_loss
from verifier.kernel.functions.convex import loss_function
from verifier.kernel.functions.tails import is_bounded_below
from verifier.kernel.refusals import InputError, expect, require
from verifier.kernel.syntax.evaluation import LOSS, Values, holds
from verifier.kernel.syntax.parser import NAME
from verifier.kernel.syntax.trees import All, AnyOf, Comparison, Expr

from ..classification.multiclass import MulticlassProblem
from ..functions.smooth import is_calibrated
from ..limits import within
from ..models.model import Model
from .regret_setting import REGRETS, RegretSetting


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

RESERVED = ("attained", "error", "or", "risk")  # words of the claim language

# Each kind has `lowered`, `coordinates`, `names`, `settings`, `results`, `private_names`, `bias`,
# `maximizes`, `may_be_infeasible` and `objective_name`. Solving and checking need nothing else.
Posed: TypeAlias = FormalProblem | MulticlassProblem | Model


class ReservedName(InputError):
    def __init__(self, name: str):
        super().__init__(f"{name} is a word of the claim language, and cannot name a parameter")
        self.name = name


def require_unreserved(names: Iterable[str]) -> None:
    if taken := sorted(set(names).intersection(RESERVED)):
        raise ReservedName(taken[0])


def is_plain(problem: Posed) -> TypeGuard[FormalProblem]:
    """Whether its first block has each atom, under one loss, and is the one that counts errors."""
    harmless = {"noise", "constraints", "ball", *PENALTIES}
    return isinstance(problem, FormalProblem) and problem.options <= harmless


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
    The results of `problems` are named as in H.optimum. The claim is about every minimizer. With
    `regret`, it is about all class probabilities, scores and predictions of that setting.
    """

    given: All
    claim: All
    problem: Posed | None = None
    guarantees: Mapping[str, Question] = field(default_factory=dict)
    every: str | None = None
    premises: Sequence[Premise] = ()
    regions: Sequence[Piece] = ()
    problems: Mapping[str, Posed] = field(default_factory=dict)
    regret: RegretSetting | None = None

    def __post_init__(self) -> None:
        if self.regret:
            others = self.posed or self.guarantees or self.every or self.premises or self.regions
            expect(not others, "a claim on regrets can be about nothing else")
            own = {*self.regret.scores, *self.regret.probabilities}
            for name in sorted(own.intersection(self.parameters)):
                raise InputError(f"a regret bound holds for all {name}, and cannot mention it")
        expect(self.every in (None, *EVERY), f"'every' is not one of {', '.join(EVERY)}")
        is_bound = self.every is not None or not any(map(is_any_loss, self._losses))
        expect(is_bound, "phi needs 'every' to say which losses it ranges over")
        names = [*self.guarantees, *self.problems]
        expect(all(map(NAME.fullmatch, names)), "a guarantee's or a problem's name is not a name")
        expect(bool(self.claim.parts or self.regions), "the claim is empty")
        expect(self.problem is not None or not self.regions, "regions need a problem")
        require_unreserved([*self._inputs, *self.settings, *self.guarantees, *self.parameters])
        distinct = self.problem_results.isdisjoint(self.guarantees)
        expect(distinct, "a guarantee is named as another quantity")
        clash = (self._inputs | set(self.settings)) & self.results
        expect(not clash, f"{min(clash, default='')} is a result, and can stand only in the claim")
        is_private = all(
            set(self.parameters).isdisjoint(x.private_names) for x in self.posed.values()
        )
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
        problem = self.posed[prefix]
        return {prefix + name for name in (*problem.results, *problem.coordinates, "attained")}

    @cached_property
    def problem_results(self) -> set[str]:
        return set[str]().union(*map(self.results_of, self.posed))

    @cached_property
    def results(self) -> set[str]:
        return self.problem_results | set(self.guarantees) | set(REGRETS if self.regret else ())

    @cached_property
    def parameters(self) -> list[str]:
        return sorted((self._inputs | self.claim.names()) - self.results - set(self.settings))

    @cached_property
    def _inputs(self) -> set[str]:
        subjects = (*self.posed.values(), *self.guarantees.values(), self.regret or All())
        return self.given.names().union(*(subject.names() for subject in subjects))

    @property
    def _losses(self) -> list[Expr]:
        subjects = (*self.posed.values(), *self.guarantees.values())
        return [x.loss for x in subjects if isinstance(x, FormalProblem | Question)]

    @property
    def mentions_phi(self) -> bool:
        parts = (self.given, self.claim, *chain(*self.premises))
        return any(map(calls_phi, parts)) or any(map(calls_phi, self._losses))

    @cached_property
    def range(self) -> All:
        """The hypotheses on the parameters alone, which are those that do not speak of phi."""
        if self.every is None or not calls_phi(self.given):
            return self.given
        return _all_of([part for part in self.given.parts if not calls_phi(part)])

    @cached_property
    def conditions(self) -> list[Premise]:
        """All that a loss must meet: the premises, and then the hypotheses that speak of phi."""
        on_phi = [part for part in self.given.parts if self.every and calls_phi(part)]
        return [*self.premises, Premise(All(), _all_of(on_phi))] if on_phi else [*self.premises]

    def is_in_range(self, values: Values) -> bool:
        return holds(self.range, {**values, **self.settings})

    def applies(self, values: Values) -> bool:
        """Whether all the hypotheses hold. `values` must hold a loss, if they speak of one."""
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


def calls_phi(part: Expr | All | AnyOf | Comparison) -> bool:
    return any(node.op == "phi" for node in part.walk())


def _all_of(parts: Sequence[Comparison | AnyOf]) -> All:
    return All(tuple(parts), ", ".join(part.text for part in parts))
