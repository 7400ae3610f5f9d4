"""A formal statement, as data. Building one proves nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from verifier.kernel.fields import Json
from verifier.kernel.refusals import expect
from verifier.model.formulas import Value

from .guarantee import ErrorGuarantee
from .problem import Problem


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
    problem: Problem | None = None
    guarantees: Mapping[str, ErrorGuarantee] = field(default_factory=dict)
    every: str | None = None
    premises: Sequence[tuple[str, str]] = ()
    counterexample: Mapping[str, Value] | None = None
    phi: str | None = None

    def __post_init__(self) -> None:
        texts = isinstance(self.claim, str) and isinstance(self.given, str)
        expect(texts, "the claim and the hypotheses are text, with commas between comparisons")

    def _json(self) -> Json:
        optional = {
            "problem": self.problem and self.problem._json(),
            "guarantees": {name: subject._json() for name, subject in self.guarantees.items()},
            "every": self.every,
            "premises": [{"given": given, "claim": claim} for given, claim in self.premises],
        }
        return {
            "given": self.given,
            "claim": self.claim,
            **{k: v for k, v in optional.items() if v},
        }
