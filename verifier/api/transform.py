"""The transform psi of a regret setting. Each guess is held between two of the kernel's theorems.

From below: for each t in an open interval, a target regret above t needs a surrogate regret of at
least g(t). As g is continuous, that extends to a regret of at least t, up to the interval's right
end. From above: some probabilities have a target regret of at least t, and a least surrogate
regret of at most g(t).
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby, islice

from flint import fmpq

from verifier.inputs.formulas import Formula
from verifier.kernel import (
    EVERYWHERE,
    REGION,
    ZERO,
    All,
    Evidence,
    Expr,
    FormalStatement,
    InputError,
    Json,
    Model,
    Number,
    OutOfTime,
    RegretSetting,
    Ruled,
    between,
    ends,
    evaluate,
    expect,
    filled,
    for_each_prediction,
    parse,
    parse_proposition,
    time_left,
    time_limited,
)
from verifier.printing import latex
from verifier.printing.numbers import as_fraction, exact
from verifier.search.budget import OutOfBudget
from verifier.search.ranges.goals import Goal
from verifier.search.regret.transform import Path, T, envelope, lowest, paths_of

from .quantity import Quantity, UndecidedError, quantity, rounded_outwards
from .verdict import Verdict, verdict_for

_WINDOW = fmpq(1, 10**9)  # the share of t, just below it, on which a single value is proved
_SLACK = fmpq(1, 10**19)  # by which the bound from above may miss an irrational value


@dataclass(frozen=True)
class TransformRegion:
    """For t above `low` and below `high`, psi(t) is this formula."""

    low: Fraction
    high: Fraction
    psi: Formula

    @property
    def where(self) -> str:
        return f"{exact(self.low)} < t < {exact(self.high)}"

    def to_json(self) -> Json:
        return {"where": self.where, "psi": str(self.psi)}


@dataclass(frozen=True)
class TransformRegions:
    """`verdict` says whether the formulas are proved."""

    regions: tuple[TransformRegion, ...]
    verdict: Verdict

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def __iter__(self) -> Iterator[TransformRegion]:
        return iter(self.regions)

    def __len__(self) -> int:
        return len(self.regions)

    def latex(self) -> str:
        """For math mode. It needs amsmath only."""
        rows = [f"{latex.expression(x.psi.tree)} & {latex.math(x.where)}" for x in self]
        rows += [] if self.verdict.verdict == Ruled.PROVED else [r"\text{(not proved)}"]
        return "\\psi(t) = \\begin{cases}\n" + " \\\\\n".join(rows) + "\n\\end{cases}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


class Transform:
    def __init__(self, setting: RegretSetting):
        self.setting = setting

    @cached_property
    def paths(self) -> list[Path]:
        return paths_of(self.setting)

    def at(self, t: fmpq, seconds: float) -> Quantity:
        with _undecided_past(seconds):
            top = max((path.high for path in self.paths), default=ZERO)
            expect(0 <= t <= top, f"t must lie between 0 and {top}, the target's greatest regret")
            if t == 0:
                self._require_some_prediction()
                return quantity(ZERO)
            path = lowest(self.paths, t)
            formula = path.formula()
            _require(self._from_below(t * (1 - _WINDOW), t, formula))
            least, most = ends(_at_the_end(formula, t))
            slack = ZERO if least == most else _SLACK
            point = {name: parse(str(x)) for name, x in path.at(t).items()}
            if self._from_above(path, point, "", t, most + slack).verdict != Ruled.PROVED:
                slack = _SLACK
                _require(self._from_above(path, point, "", t, most + slack))
            return quantity(rounded_outwards(between(least, most + slack), 20))

    def is_calibrated(self, seconds: float) -> bool:
        with _undecided_past(seconds):
            if not self.paths:
                _require(self._without_regret())
                return True
            (_, high, _, _), *_ = envelope(self.paths)
            if self.at(t := high / 100, time_left()).upper == 0:
                return False
            formula, near = lowest(self.paths, t).formula(), f"0 < {T} < {t}"
            _require(self._from_below(ZERO, t, formula))
            positive = FormalStatement(
                parse_proposition(near), parse_proposition(f"{formula.text} > 0")
            )
            _require(verdict_for(Goal(positive), time_left()))
            return True

    def regions(self, seconds: float) -> TransformRegions:
        regions, verdicts = list[TransformRegion](), list[Verdict]()
        try:
            with _undecided_past(seconds):
                parts = envelope(self.paths)
                runs = [list(run) for _, run in groupby(parts, lambda part: part.formula.text)]
                spans = [(run[0].low, run[-1].high, run[0].formula) for run in runs]
                regions = [
                    TransformRegion(as_fraction(a), as_fraction(b), Formula(f)) for a, b, f in spans
                ]
                verdicts += (_require(self._from_below(*span)) for span in spans)
                verdicts += [] if spans else [_require(self._without_regret())]
                for low, high, path, formula in parts:
                    given = (
                        f"{low} < {T} {'<' if any(high == b for _, b, _ in spans) else '<='} {high}"
                    )
                    found = self._from_above(path, path.probabilities, given, T, formula.text)
                    verdicts.append(_require(found))
        except UndecidedError as reason:
            return TransformRegions(tuple(regions), Verdict(Ruled.UNDECIDED, notes=(str(reason),)))
        is_decided = any(verdict.evidence != Evidence.CERTIFIED for verdict in verdicts)
        lemmas = tuple(sorted({lemma for verdict in verdicts for lemma in verdict.assumes}))
        evidence = Evidence.DECIDED if is_decided else Evidence.CERTIFIED
        return TransformRegions(tuple(regions), Verdict(Ruled.PROVED, evidence, lemmas))

    def _require_some_prediction(self) -> None:
        """Only if all allowed scores give one do the best scores count towards psi(0)."""
        regions = (f"({link.text or '0 == 0'})" for link in self.setting.links)
        covered = FormalStatement(self.setting.allowed, parse_proposition(" or ".join(regions)))
        if verdict_for(Goal(covered), time_left()).verdict != Ruled.PROVED:
            raise UndecidedError("Some scores may give no prediction, so psi(0) need not be 0.")

    def _without_regret(self) -> Verdict:
        """That no prediction which can be made has a regret."""
        claim = parse_proposition("target <= 0")
        return verdict_for(Goal(FormalStatement(All(), claim, regret=self.setting)), time_left())

    def _from_below(self, low: fmpq, high: fmpq, formula: Expr) -> Verdict:
        claim = parse_proposition(f"target <= {T} or surrogate >= {formula.text}")
        given = parse_proposition(f"{low} < {T} < {high}")
        return verdict_for(Goal(FormalStatement(given, claim, regret=self.setting)), time_left())

    def _from_above(
        self, path: Path, point: Mapping[str, Expr], given: str, t: object, most: object
    ) -> Verdict:
        texts, setting = {name: x.text for name, x in point.items()}, self.setting
        trivial = FormalStatement(All(), parse_proposition("0 == 0"), regret=setting)
        (part,) = islice(for_each_prediction(trivial), path.prediction, path.prediction + 1)
        problems = {
            name: replace(model, objective=parse(filled(model.objective.text, texts)))
            for name, model in part.problems.items()
            if isinstance(model, Model)
        }
        parts = [
            *(f"{p} >= 0" for p in setting.masses),
            f"{setting.target(path.prediction)} >= {t}",
        ]
        parts.append(f"{REGION}.optimum <= {EVERYWHERE}.optimum + {most}")
        claim = parse_proposition(filled(", ".join(parts), texts))
        statement = FormalStatement(parse_proposition(given), claim, problems=problems)
        return verdict_for(Goal(statement), time_left())


@contextmanager
def _undecided_past(seconds: float) -> Iterator[None]:
    expect(seconds > 0, "the time limit must be positive")
    try:
        with time_limited(seconds):
            yield
    except OutOfTime:
        raise UndecidedError("The time limit was reached.") from None
    except OutOfBudget as reason:
        raise UndecidedError(f"No closed form of psi was found: {reason}.") from None


def _require(verdict: Verdict) -> Verdict:
    if verdict.verdict != Ruled.PROVED:
        raise UndecidedError(" ".join(["The guess at psi was not proved.", *verdict.notes]))
    return verdict


def _at_the_end(formula: Expr, t: fmpq) -> Number:
    """Where it has no value, as x log(x) at 0, its value just before serves: psi never falls."""
    try:
        return evaluate(formula, {T: t})
    except InputError:
        return evaluate(formula, {T: t * (1 - fmpq(1, 10**60))})
