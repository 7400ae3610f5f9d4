"""How much of a surrogate's regret it takes to bound that of a target."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.inputs.formulas import Claimed, Value, as_proposition, as_rational, as_tree
from verifier.inputs.losses import (
    ClassLoss,
    class_losses,
    is_multiclass,
    is_shown_convex,
    loss_tree,
    sums_to_zero,
)
from verifier.kernel import (
    FormalStatement,
    RegretSetting,
    expect,
    filled,
    parse,
    parse_proposition,
    score_names,
    within,
)
from verifier.printing.classes import regret_in_words
from verifier.printing.statements import as_text
from verifier.search.budget import Progress, silent
from verifier.search.ranges.goals import Goal

from .quantity import Quantity
from .verdict import Verdict, verdict_for

if TYPE_CHECKING:
    from .transform import Transform, TransformRegions


class Regret:
    """A surrogate loss, and the target that its scores are used to predict.

    A loss of the margin has one score z, and the classes +1 and -1. A loss for several classes has
    the scores f1, f2, ... `bound` keeps each score's absolute value at most that. `target` has a
    row for each prediction, with its cost on each class. `link` has each prediction's conditions on
    the scores. By default the costs are 0 and 1, and the sign or a greatest score is predicted.
    """

    def __init__(
        self,
        loss: str | ClassLoss,
        classes: int = 2,
        bound: Value | None = None,
        target: Sequence[Sequence[Value]] | None = None,
        link: Sequence[Claimed] | None = None,
    ):
        expect(isinstance(classes, int) and classes >= 2, "there must be at least 2 classes")
        within("classes", classes)
        is_margin, probabilities = not is_multiclass(loss), [f"p{k}" for k in range(1, classes)]
        if is_margin:
            expect(classes == 2, "a loss of the margin z is for two classes")
            phi, scores, probabilities = loss_tree(loss), ["z"], ["eta"]
            expect(all(x.op != "phi" for x in phi.walk()), "a regret bound needs a named loss")
            losses, links = [phi, parse(filled(phi.text, {"z": "-z"}))], ["z >= 0", "z <= 0"]
        else:
            scores, losses = score_names(classes), class_losses(loss, classes)
            links = [", ".join(f"{a} >= {b}" for b in scores if b != a) for a in scores]
        allowed = [f"{' + '.join(scores)} == 0"] if sums_to_zero(loss) else []
        if bound is not None:
            limit = as_tree(bound)
            expect(
                bool(limit.names()) or as_rational(bound, "the bound") >= 0, "the bound is negative"
            )
            allowed += (f"-({limit.text}) <= {x} <= {limit.text}" for x in scores)
        expect(not isinstance(link, str), "the link is a list, with conditions for each prediction")
        costs = (
            [[int(j != k) for k in range(classes)] for j in range(classes)]
            if target is None
            else target
        )
        expect(
            link is not None or len(costs) == classes,
            "with these predictions, give a link for each",
        )
        self._setting = RegretSetting(
            probabilities,
            scores,
            losses,
            parse_proposition(", ".join(allowed)),
            list(map(as_proposition, links if link is None else link)),
            [list(map(as_tree, row)) for row in costs],
            is_margin and not is_shown_convex(losses[0]),
        )

    def prove(
        self,
        claim: Claimed,
        given: Claimed = "",
        *,
        time_limit: float = 120,
        progress: Progress = silent,
    ) -> Verdict:
        """A lower bound on `surrogate`, for all class probabilities and all scores."""
        statement = FormalStatement(
            as_proposition(given), as_proposition(claim), regret=self._setting
        )
        return verdict_for(Goal(statement), time_limit, progress)

    def psi(self, t: Value, *, time_limit: float = 120) -> Quantity:
        """The least surrogate regret at which the target's regret is at least t."""
        return self._transform.at(as_rational(t, "t"), time_limit)

    @property
    def calibrated(self) -> bool:
        """Whether psi(t) > 0 for each t > 0. Raises UndecidedError if that is not settled."""
        return self._transform.is_calibrated(120)

    def regions(self, *, time_limit: float = 120) -> "TransformRegions":
        """The closed form of psi, piece by piece."""
        return self._transform.regions(time_limit)

    def __repr__(self) -> str:
        return f"<Regret: {' '.join(map(as_text, regret_in_words(self._setting)))}>"

    @cached_property
    def _transform(self) -> "Transform":
        from .transform import Transform  # z3 and sympy are slow to load

        missing = ", ".join(sorted(self._setting.names()))
        expect(not missing, f"psi needs a number in place of {missing}")
        return Transform(self._setting)
