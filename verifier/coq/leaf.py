"""One cell, or one point, on which a claim is being proved."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from verifier.kernel import Expr, Values, softplus_argument

from .losses import AnyLoss, Loss, is_algebraic
from .script import Script
from .terms import NotCovered, function, substituted


@dataclass
class Leaf:
    """Facts go to `script`, ahead of the claim. `phi` is the loss of a counterexample.

    `free` are the names that have neither a value nor a box.
    """

    values: Values
    script: Script
    free: frozenset[str] = frozenset()
    phi: Expr | None = None
    losses: dict[str, Loss] = field(default_factory=dict)

    def loss(self, formula: Expr) -> Loss:
        formula = substituted(formula, {}, self.phi)
        if (text := function(formula)) not in self.losses:
            kind = AnyLoss if text == "phi" else Loss
            self.losses[text] = kind(formula, self.values, self.script)
        return self.losses[text]

    def settling(self, formulas: Iterable[Expr]) -> str:
        """The tactic for comparisons between these formulas."""
        pending, tactics = [substituted(x, {}, self.phi) for x in formulas], set[str]()
        digits = max((len(str(x.value)) for expr in pending for x in expr.walk()), default=0)
        while pending:
            if is_algebraic(node := pending.pop()):
                continue
            if is_algebraic(Expr(node.op, (), "")):
                pending += node.args
            elif node.names().isdisjoint(self.free):
                self.script.libraries.add("Numerics")
                tactics.add(f"enclose_numerically {_BITS + 4 * digits}%positive")
            elif inner := softplus_argument(node):
                tactics.add("enclose_softplus")
                pending.append(inner)
            else:
                raise NotCovered(f"it needs exact arithmetic on {node.op} of a parameter")
        return "; ".join([*sorted(tactics), "settle"])


_BITS = 120
