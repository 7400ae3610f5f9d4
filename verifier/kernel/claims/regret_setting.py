"""What a regret bound is about: a surrogate loss, a target, and the link between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..limits import within
from ..refusals import expect
from ..syntax.parser import NAME
from ..syntax.trees import All, Expr

REGRETS = ("surrogate", "target")
_COMMUTATIVE = ("sum", "product", "max", "min", "logsumexp", "norm2")


@dataclass(frozen=True)
class RegretSetting:
    """Class k has the probability p_k, and the last one what the listed `probabilities` leave.

    At scores that meet `allowed`, class k has the loss losses[k]. `surrogate` is the expected loss,
    less its infimum over all such scores. Scores that meet links[j] may give the prediction j,
    which costs costs[j][k] on class k. `target` is its expected cost, less the least such cost.
    """

    probabilities: Sequence[str]
    scores: Sequence[str]
    losses: Sequence[Expr]
    allowed: All
    links: Sequence[All]
    costs: Sequence[Sequence[Expr]]
    is_nonconvex: bool = False

    def __post_init__(self) -> None:
        own, count = [*self.probabilities, *self.scores, *REGRETS], len(self.losses)
        within("classes", max(count, len(self.links)))
        is_named = all(map(NAME.fullmatch, own)) and len(set(own)) == len(own)
        expect(is_named, "the scores and the probabilities need names of their own")
        expect(count == len(self.probabilities) + 1 > 1, "expected a loss for each class")
        expect(len(self.costs) == len(self.links) > 0, "expected a link for each row of the costs")
        expect(all(len(row) == count for row in self.costs), "expected a cost for each class")
        for part in (
            c for conditions in (self.allowed, *self.links) for c in conditions.comparisons
        ):
            mistake = "{} has no <=, >= or ==. A tie may go either way, so each region is closed"
            expect(part.relation in ("<=", ">=", "=="), mistake, part.text)
            is_linear = all(x.is_affine_in(self.scores) for x in (part.left, part.right))
            expect(is_linear, "{} is not linear in the scores", part.text)
        # A convex program keeps its divisors positive, which the setting does not say.
        divisors = (x for loss in self.losses for x in loss.walk() if x.op == "inverse")
        for x in (x.args[0] for x in divisors if not self.is_nonconvex):
            expect(x.names().isdisjoint(self.scores), "a convex loss cannot divide by {}", x.text)
        for name in sorted(self.names().intersection(own)):
            expect(False, "{} cannot stand in a loss, a link or a cost", name)

    def names(self) -> set[str]:
        """Its parameters."""
        scored = self.allowed.names().union(
            *map(Expr.names, self.losses), *map(All.names, self.links)
        )
        costs = (x.names() for row in self.costs for x in row)
        return (scored - set(self.scores)).union(*costs)

    @property
    def is_symmetric(self) -> bool:
        """Whether renaming the classes, with their scores and predictions, changes nothing."""
        count = len(self.losses)
        if len(self.scores) != count or len(self.links) != count:
            return False
        unchanged = self._renamed(range(count))
        swaps = ([*range(k), k + 1, k, *range(k + 2, count)] for k in range(count - 1))
        return all(self._renamed(order) == unchanged for order in swaps)

    def _renamed(self, order: Sequence[int]) -> object:
        """All that it says, with the class order[k] in the place of k."""
        names = {self.scores[old]: self.scores[new] for new, old in enumerate(order)}

        def spelt(x: Expr) -> str:
            args = map(spelt, x.args)
            listed = ",".join(sorted(args) if x.op in _COMMUTATIVE else args)
            return f"{x.op} {names.get(x.token, x.token)} {x.value}({listed})"

        def conditions(part: All) -> set[tuple[str, str, str]]:
            return {(spelt(a), relation, spelt(b)) for a, relation, b in part.comparisons}

        costs = [[spelt(self.costs[j][k]) for k in order] for j in order]
        links = [conditions(self.links[j]) for j in order]
        return [spelt(self.losses[k]) for k in order], conditions(self.allowed), links, costs

    @property
    def masses(self) -> list[str]:
        return [*self.probabilities, f"(1 - {' - '.join(self.probabilities)})"]

    def expected(self, formulas: Sequence[Expr]) -> str:
        """Those with the value 0 are left out."""
        pairs = zip(self.masses, formulas, strict=True)
        terms = [p if x.text == "1" else f"{p}*({x.text})" for p, x in pairs if x.text != "0"]
        return " + ".join(terms) or "0"

    def target(self, prediction: int) -> str:
        own = self.expected(self.costs[prediction])
        others = (self.expected(row) for j, row in enumerate(self.costs) if j != prediction)
        return f"max({', '.join(['0', *(f'{own} - ({other})' for other in others)])})"
