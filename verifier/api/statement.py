"""A statement as data, which proves nothing, and the function that settles one."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from verifier.inputs.formulas import Claimed, Condition, Value, as_proposition, as_rational
from verifier.inputs.losses import loss_tree
from verifier.kernel import FormalStatement, InputError, Model, Premise, calls_phi, expect
from verifier.search.budget import Progress, silent
from verifier.search.ranges.goals import Goal

from .guarantee import ErrorGuarantee
from .optimization import Optimization, with_hypotheses
from .regret import Regret
from .verdict import Verdict, verdict_for


@dataclass(frozen=True)
class Statement:
    """For all parameters that meet `given`, `claim` holds.

    The claim may speak of a `problem`'s results, of those of named `problems`, as in H.optimum,
    and of named `guarantees`. With `every`, it also
    ranges over the losses phi that meet the `premises`, which are (given, claim) pairs.
    `counterexample` and `phi` only suggest where to look: for a refutation, and for the loss that
    shows that the premises can be met. With `regret`, it is a bound on `surrogate` by `target`.
    """

    claim: Claimed
    given: Claimed = ""
    _: KW_ONLY
    problem: Optimization | None = None
    guarantees: Mapping[str, ErrorGuarantee] = field(default_factory=dict)
    every: str | None = None
    premises: Sequence[tuple[Claimed, Claimed]] = ()
    counterexample: Mapping[str, Value] | None = None
    phi: str | None = None
    problems: Mapping[str, Optimization] = field(default_factory=dict)
    regret: Regret | None = None

    def __post_init__(self) -> None:
        texts = isinstance(self.claim, str | Condition) and isinstance(self.given, str | Condition)
        expect(texts, "the claim and the hypotheses are text, with commas between comparisons")
        expect(
            all(isinstance(p, Optimization) for p in self._posed), "expected a Problem or a Program"
        )
        are_pairs = isinstance(self.premises, tuple | list) and all(
            isinstance(premise, tuple | list) and len(premise) == 2 for premise in self.premises
        )
        expect(are_pairs, "the premises are a list of (given, claim) pairs")
        expect(self.regret is None or isinstance(self.regret, Regret), "expected a Regret")

    @property
    def _posed(self) -> list[Optimization]:
        return [*filter(None, [self.problem]), *self.problems.values()]

    def _goal(self) -> Goal:
        guarantees = self.guarantees.items()
        statement = FormalStatement(
            with_hypotheses(as_proposition(self.given), self._posed),
            as_proposition(self.claim),
            self.problem._claimed() if self.problem else None,
            {name: subject._question() for name, subject in guarantees},
            self.every or None,
            [Premise(*map(as_proposition, premise)) for premise in self.premises],
            problems={name: problem._claimed() for name, problem in self.problems.items()},
            regret=self.regret._setting if self.regret else None,
        )
        expect(
            self.phi is None or bool(self.every),
            "phi= needs every=, to say which losses it is one of",
        )
        models = (x for x in statement.posed.values() if isinstance(x, Model) and self.every)
        expect(
            not any(calls_phi(formula) for model in models for formula in model.formulas),
            "phi cannot stand in a Program. For a claim on every loss, give a Problem the loss phi",
        )
        expect(
            not self.every or statement.mentions_phi,
            "every= ranges over phi, which the statement never uses",
        )
        _refuse_captured_names(statement)
        suggested = (self.counterexample or {}).items()
        return Goal(
            statement,
            {name: [hint._hint() for hint in subject.witnesses] for name, subject in guarantees},
            {name: [hint._hint() for hint in subject.duals] for name, subject in guarantees},
            {name: as_rational(x, name) for name, x in suggested if name in statement.parameters},
            loss_tree(self.phi) if self.phi else None,
        )


def _refuse_captured_names(statement: FormalStatement) -> None:
    """A premise on phi(x) is about all x, unless the claim has a parameter x too."""
    calls = (node for premise in statement.premises for part in premise for node in part.walk())
    arguments = {
        call.args[0].token for call in calls if call.op == "phi" and call.args[0].op == "name"
    }
    for name in sorted(arguments & {*statement.parameters, *statement.settings}):
        raise InputError(
            f"a premise has phi({name}), and {name} is also a parameter of the claim. If it is "
            f"about all {name}, use another name in it. Otherwise move it to the hypotheses"
        )


def prove(statement: Statement, *, time_limit: float = 60, progress: Progress = silent) -> Verdict:
    """Proved, refuted or undecided. Having no meaning somewhere in the range is an InputError."""
    expect(isinstance(statement, Statement), "prove takes a Statement(claim, given)")
    return verdict_for(statement._goal(), time_limit, progress)
