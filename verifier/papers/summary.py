"""A paper's claims with their outcomes, grouped and counted as every output shows them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, repeat, starmap
from typing import NamedTuple

from verifier.inputs.losses import loss_name
from verifier.kernel import FormalProblem, Point, Ruled
from verifier.printing.text import in_prose

from .claim import VERDICTS, WEIGHTS, Claim
from .comparing import Compared
from .comparison import Comparison
from .runner import Outcome


class Entry(NamedTuple):
    claim: Claim
    outcome: Outcome

    @property
    def is_expected(self) -> bool:
        return self.outcome.is_expected(self.claim)

    @property
    def is_refuted(self) -> bool:
        return self.outcome.verdict.verdict == Ruled.REFUTED

    @property
    def is_in_coq(self) -> bool:
        """Whether Coq ran, and accepted its verdict."""
        return self.outcome.coq is not None and self.outcome.coq.status == "accepted"

    @property
    def weight(self) -> str:
        """Its author's, which counts only for a refutation."""
        return self.claim.weight if self.is_refuted else ""


class Result(NamedTuple):
    """One result of the paper, with the steps and repairs whose ids begin with its own."""

    head: Entry | None
    parts: list[Entry]

    @property
    def entries(self) -> list[Entry]:
        return [self.head, *self.parts] if self.head else self.parts


class Listed(NamedTuple):
    claim: Claim
    comparison: Comparison
    compared: Compared

    @property
    def title(self) -> str:
        return self.comparison.title or self.claim.name.strip("“”")

    @property
    def loss(self) -> str:
        problem = self.comparison.problem._formal()
        return loss_name(problem.loss.text) if isinstance(problem, FormalProblem) else "program"

    @property
    def point(self) -> Point:
        return {**self.comparison.problem._formal().settings, **self.compared.row.point}

    @property
    def agrees(self) -> bool:
        return self.compared.row.agrees and not self.compared.faults


def results_of(entries: Sequence[Entry]) -> list[Result]:
    """`entries` are in reading order."""
    groups = [list(group) for _, group in groupby(entries, lambda entry: entry.claim.head)]
    return [
        Result(g[0], g[1:]) if g[0].claim.id == g[0].claim.head else Result(None, g) for g in groups
    ]


def heads_and_parts(entries: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The results, and the further claims. A claim whose result is missing counts as one itself."""
    results = results_of(entries)
    heads = [entry for r in results for entry in ([r.head] if r.head else r.parts)]
    return heads, [entry for r in results if r.head for entry in r.parts]


def comparisons_of(entries: Sequence[Entry]) -> list[Listed]:
    pairs = (zip(repeat(c), c.comparisons, o.comparisons, strict=False) for c, o in entries)
    return list(starmap(Listed, chain(*pairs)))


def by_weight(entries: Iterable[Entry]) -> list[Entry]:
    """The refuted ones, gravest first. Those without a weight come before misprints."""
    order = [*WEIGHTS[:-1], "", WEIGHTS[-1]]
    return sorted((e for e in entries if e.is_refuted), key=lambda e: order.index(e.weight))


def tally(entries: Sequence[Entry]) -> str:
    """As in "9 proved and 8 refuted (6 in substance, 1 by convention and 1 as a misprint)"."""
    verdicts = Counter(entry.outcome.verdict.verdict for entry in entries)
    weights = Counter(entry.weight for entry in entries)
    misprints = "as a misprint" if weights["misprint"] == 1 else "as misprints"
    words = dict(zip(WEIGHTS, ("in substance", "by convention", misprints), strict=True))
    kinds = in_prose(
        [f"{weights[weight]} {words[weight]}" for weight in WEIGHTS if weights[weight]]
    )
    return in_prose(
        [
            f"{verdicts[verdict]} {verdict}"
            + (f" ({kinds})" if kinds and verdict == Ruled.REFUTED else "")
            for verdict in VERDICTS
            if verdicts[verdict]
        ]
    )
