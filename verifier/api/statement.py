"""A statement as data, which proves nothing, and the function that settles one."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from verifier.inputs.formulas import Value, as_rational
from verifier.inputs.losses import loss_tree
from verifier.kernel import FormalStatement, Premise, expect, parse_proposition
from verifier.search.budget import Progress, silent
from verifier.search.ranges.goals import Goal

from .guarantee import ErrorGuarantee
from .optimization import Optimization
from .verdict import Verdict, verdict_for


@dataclass(frozen=True)
class Statement:
    """For all parameters that meet `given`, `claim` holds.

    The claim may speak of a `problem`'s results and of named `guarantees`. With `every`, it also
    ranges over the losses phi that meet the `premises`, which are (given, claim) pairs.
    `counterexample` and `phi` only suggest where to look for a refutation.
    """

    claim: str
    given: str = ""
    _: KW_ONLY
    problem: Optimization | None = None
    guarantees: Mapping[str, ErrorGuarantee] = field(default_factory=dict)
    every: str | None = None
    premises: Sequence[tuple[str, str]] = ()
    counterexample: Mapping[str, Value] | None = None
    phi: str | None = None

    def __post_init__(self) -> None:
        texts = isinstance(self.claim, str) and isinstance(self.given, str)
        expect(texts, "the claim and the hypotheses are text, with commas between comparisons")

    def _goal(self) -> Goal:
        guarantees = self.guarantees.items()
        statement = FormalStatement(
            parse_proposition(self.given),
            parse_proposition(self.claim),
            self.problem._formal() if self.problem else None,
            {name: subject._question() for name, subject in guarantees},
            self.every or None,
            [Premise(*map(parse_proposition, premise)) for premise in self.premises],
        )
        expect(
            self.phi is None or bool(self.every),
            "phi= needs every=, to say which losses it is one of",
        )
        expect(
            not self.every or statement.mentions_phi,
            "every= ranges over phi, which the statement never uses",
        )
        suggested = (self.counterexample or {}).items()
        return Goal(
            statement,
            {name: [hint._hint() for hint in subject.witnesses] for name, subject in guarantees},
            {name: [hint._hint() for hint in subject.duals] for name, subject in guarantees},
            {name: as_rational(x, name) for name, x in suggested if name in statement.parameters},
            loss_tree(self.phi) if self.phi else None,
        )


def prove(statement: Statement, *, time_limit: float = 60, progress: Progress = silent) -> Verdict:
    """Proved, refuted or undecided. Having no meaning somewhere in the range is an InputError."""
    expect(isinstance(statement, Statement), "prove takes a Statement(claim, given)")
    warnings = statement.problem._warnings if statement.problem else ()
    return verdict_for(statement._goal(), time_limit, progress, warnings)
