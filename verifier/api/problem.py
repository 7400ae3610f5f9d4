"""A distribution with a loss: the object that users solve and make claims about."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from verifier.kernel.evaluation import Values
from verifier.kernel.fields import Json
from verifier.kernel.formula import parse, parse_comparisons
from verifier.kernel.instance import Instance, coordinates, posed, with_settings
from verifier.kernel.refusals import InputError, Rejected, expect
from verifier.model.distribution import Distribution, settings
from verifier.model.formulas import Formula, Value, as_fraction, as_rational, as_text
from verifier.model.losses import loss_formula, loss_name
from verifier.model.regions import Regions
from verifier.model.results import Solution, Verdict, predictor_of, solution_fields

Progress = Callable[[str], None]
MOST_DIGITS = 1000
_ROUNDING = (
    "Some columns are dependent but for their last digits. The answer is exact for the numbers as "
    "given, so it may fit their rounding. If a column was computed from others, drop it."
)


def silent(message: str) -> None:
    """The default for `progress`."""


class Problem:
    """Minimize the mean of `loss` over the margins y (w . x + w0).

    `ridge` adds ridge/2 |w|^2. With `noise`, training labels flip at that rate, while errors are
    measured on the clean labels. Both may be formulas in parameters.
    """

    def __init__(
        self,
        distribution: Distribution,
        loss: str,
        *,
        bias: bool = True,
        ridge: Value = 0,
        noise: Value = 0,
    ):
        expect(isinstance(distribution, Distribution), "a Problem needs a Distribution")
        expect(bias in (True, False), "bias is {}, not True or False", bias)
        self.distribution, self.loss, self.bias = distribution, loss_formula(loss), bool(bias)
        self._options = {
            key: as_text(x) for key, x in (("ridge", ridge), ("noise", noise)) if x != 0
        }

    @property
    def parameters(self) -> frozenset[str]:
        """The names that have no value yet."""
        names = parse(self.loss).names() - {"z"}
        for key in ("ridge", "noise"):
            names |= parse(self._options.get(key, "0")).names()
        for constraint in parse_comparisons(self._options.get("subject_to", "")):
            names |= constraint.names() - set(self._coordinates)
        return frozenset(names - set(self.distribution._settings)) | self.distribution.parameters

    def at(self, **values: Value) -> "Problem":
        """The same problem with some parameters set."""
        return self._with(settings(values, self.parameters))

    def subject_to(self, constraints: str) -> "Problem":
        """With further linear constraints on w (w1, w2, ... in higher dimensions) and w0."""
        parse_comparisons(constraints)
        other = copy.copy(self)
        joined = ", ".join(filter(None, [self._options.get("subject_to"), constraints.strip()]))
        other._options = {**self._options, "subject_to": joined}
        return other

    def solve(
        self,
        *,
        digits: int = 20,
        budget: int | None = None,
        route: str = "auto",
        progress: Progress = silent,
    ) -> Solution:
        """Certify the optimum, a minimizer, and the best and worst error over all minimizers."""
        from verifier.numeric.linear import OutOfBudget
        from verifier.numeric.scaling import fits_rounding
        from verifier.numeric.search import ROUTES, Search

        expect(1 <= digits <= MOST_DIGITS, f"digits must be between 1 and {MOST_DIGITS}")
        expect(route in ROUTES, f"the route must be one of {', '.join(ROUTES)}")
        search, instance = Search(route, digits, budget, progress=progress), self._instance()
        try:
            proof, found = search.certify(instance)
        except OutOfBudget as reason:
            return Solution(
                "undecided",
                solvers=tuple(search.runs),
                notes=(f"No certificate was found: {reason}.",),
            )
        facts = solution_fields(found, self.bias, digits)
        rounded = instance.ridge == 0 and fits_rounding(
            instance.rows, len(instance.masses), self.bias
        )
        ray = [as_fraction(as_rational(x, "the ray")) for x in proof.get("direction", [])]
        return Solution(
            **facts,
            direction=predictor_of(ray, self.bias) if ray else None,
            solvers=tuple(search.runs),
            notes=_notes(facts, proof) + (_ROUNDING,) * rounded,
            _problem=self._json,
            _proof=proof,
        )

    def prove(
        self, claim: str, given: str = "", *, time_limit: float = 60, progress: Progress = silent
    ) -> Verdict:
        """Settle a claim on the optimum, the errors or the minimizer, over a range."""
        from .proving import prove
        from .statement import Statement

        return prove(
            Statement(claim, given, problem=self), time_limit=time_limit, progress=progress
        )

    def regions(
        self, given: str, *, time_limit: float = 120, progress: Progress = silent
    ) -> Regions:
        """The piecewise closed form over a range, for a piecewise linear or quadratic loss."""
        from .regions import find_regions

        return find_regions(self, given, time_limit, progress)

    def risk(self, w: Value | Sequence[Value], w0: Value = 0, *, given: str = "") -> Formula:
        """One predictor's risk, by sympy. `given` puts each atom on a piece of the loss."""
        from .derivation import derive_risk

        return derive_risk(self, w, w0, given)

    def __repr__(self) -> str:
        options = "".join(f", {key} {text}" for key, text in self._options.items())
        options += ", no bias" * (not self.bias)
        return f"<Problem: {loss_name(self.loss)}{options}, on {self.distribution!r}>"

    @property
    def _coordinates(self) -> list[str]:
        return coordinates(self.distribution.dimension, self.bias)

    def _with(self, values: dict[str, str]) -> "Problem":
        other = copy.copy(self)
        other.distribution = self.distribution._with(values)
        return other

    def _setup(self) -> Json:
        values = self.distribution._settings
        return {
            "loss": self.loss,
            "bias": self.bias,
            **self._options,
            **({"set": values} if values else {}),
        }

    def _json(self) -> Json:
        return {"atoms": self.distribution._cells, **self._setup()}

    def _instance(self) -> Instance:
        missing = ", ".join(sorted(self.parameters))
        expect(not missing, f"no value is set for {missing}")
        values: Values = with_settings(self._setup(), {})
        try:
            return posed(*self.distribution._rows(self.bias), self._setup(), values)
        except Rejected as fault:
            raise InputError(str(fault)) from None


def _notes(facts: dict[str, Any], proof: Json) -> tuple[str, ...]:
    if all(facts[name] is None or facts[name].is_exact for name in ("best_error", "worst_error")):
        return ()
    if proof["rule"] == "curvature":
        return ("Some margins are too close to zero to settle, so the errors are enclosures.",)
    return (
        "The search over the minimizers spent its budget, so an error is an enclosure. "
        "A larger budget may close it.",
    )
