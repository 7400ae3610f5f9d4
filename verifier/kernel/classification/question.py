"""The question EG(phi, nu, B): the worst 0-1 error of a minimizer of the phi-risk."""

from dataclasses import dataclass
from typing import NamedTuple

from verifier.kernel.arithmetic.numbers import ONE, Number
from verifier.kernel.functions.convex import Convex, loss_function
from verifier.kernel.functions.tails import is_bounded_below
from verifier.kernel.refusals import expect
from verifier.kernel.syntax.evaluation import Values, exact_value
from verifier.kernel.syntax.trees import Expr


class Setting(NamedTuple):
    """A question in numbers. A loss of None stands for every one, or every one bounded below."""

    loss: Convex | None
    bounded_below: bool
    nu: Number
    B: Number
    bias: bool

    @property
    def K(self) -> Number:
        """Some predictor has all its margins within [-K, K], and at least 1 where clean."""
        return (2 * self.B - 1 if self.B >= 1 else ONE) if self.bias else self.B


@dataclass(frozen=True, eq=False)
class Question:
    loss: Expr
    nu: Expr
    B: Expr
    bias: bool

    def names(self) -> set[str]:
        return self.nu.names() | self.B.names() | self.loss.names() - {"z"}

    def at(self, values: Values, any_is_bounded: bool = False) -> Setting:
        nu, B = exact_value(self.nu, values), exact_value(self.B, values)
        expect(0 <= nu <= 1, "nu is not between 0 and 1")
        expect(B >= 0, "B is negative")
        expect(self.bias or B > 1, "without a bias, B must exceed 1, to leave room for a margin")
        if is_any_loss(self.loss):
            return Setting(None, any_is_bounded, nu, B, self.bias)
        loss = loss_function(self.loss, values)
        return Setting(loss, is_bounded_below(loss), nu, B, self.bias)


def is_any_loss(loss: Expr) -> bool:
    """Whether it is phi(z), which stands for each loss that a statement ranges over."""
    return loss.op == "phi" and loss.args[0].token == "z"
