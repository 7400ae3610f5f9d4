"""One cell, or one point, on which a claim is being proved."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flint import fmpq

from verifier.kernel import (
    Expr,
    Findings,
    InputError,
    Rejected,
    Values,
    between,
    ends,
    evaluate,
    rational,
    softplus_argument,
)

from .exponentials import Exponentials
from .losses import AnyLoss, Loss, is_algebraic
from .script import Script
from .terms import NotCovered, formula, function, number, substituted, with_logarithms

_BITS = 120


@dataclass
class Leaf:
    """Facts go to `script`, ahead of the claim. `phi` is the loss of a counterexample.

    `free` are the names that have neither a value nor a box. `needs` is what a solution's
    certificate states or, for a claim, the digits of its longest number.
    """

    values: Values
    script: Script
    free: frozenset[str] = frozenset()
    phi: Expr | None = None
    needs: Findings | int = 0
    losses: dict[str, Loss] = field(default_factory=dict)
    exponentials: Exponentials | None = None

    def within(self, script: Script) -> "Leaf":
        """For a subgoal."""
        own = self.exponentials and self.exponentials.within(script)
        return replace(self, script=script, exponentials=own)

    def wanted(self, found: Findings) -> Findings:
        """How tight Coq's own enclosures must be: as stated or, if that is false, as found."""
        if isinstance(self.needs, Findings):
            stated, shown = (
                [x.optimum, x.best_error, x.worst_error, *(x.minimizer or ())]
                for x in (self.needs, found)
            )
            pairs = (
                (ends(x), ends(y))
                for x, y in zip(stated, shown, strict=False)
                if x is not None and y is not None
            )
            return self.needs if all(a <= c and d <= b for (a, b), (c, d) in pairs) else found
        slack = between(-(tiny := fmpq(1, 10 ** (self.needs + 6))), tiny)
        optimum = None if found.optimum is None else found.optimum + slack
        return replace(found, optimum=optimum, minimizer=[x + slack for x in found.minimizer or ()])

    def loss(self, expr: Expr) -> Loss:
        expr = substituted(expr, {}, self.phi)
        if (text := function(expr)) not in self.losses:
            kind = AnyLoss if text == "phi" else Loss
            self.losses[text] = kind(expr, self.values, self.script)
        return self.losses[text]

    def settling(self, formulas: Iterable[Expr]) -> str:
        """The tactic for comparisons between these formulas."""
        pending, tactics = [substituted(x, {}, self.phi) for x in formulas], set[str]()
        if self.exponentials:
            return self._settling_exactly(self.exponentials, pending)
        digits = max((len(str(x.value)) for expr in pending for x in expr.walk()), default=0)
        has_huber = any(node.op == "huber" for expr in pending for node in expr.walk())
        constants: list[Expr] = []
        while pending:
            if is_algebraic(node := pending.pop()):
                continue
            if node.op in ("entr", "rel_entr"):
                raise NotCovered(f"it needs an enclosure of {node.op}")
            if is_algebraic(Expr(node.op, (), "")):
                pending += node.args
            elif node.names().isdisjoint(self.free):
                self.script.libraries.add("Numerics")
                if self.free:
                    constants.append(node)
                tactics.add(f"enclose_numerically {_BITS + 4 * digits}%positive")
            elif inner := softplus_argument(node):
                tactics.add("enclose_softplus")
                pending.append(inner)
            else:
                raise NotCovered(f"it needs exact arithmetic on {node.op} of a parameter")
        steps = [*dict.fromkeys(map(self._as_enclosed, constants)), *sorted(tactics), "settle"]
        return "; ".join((["rewrite ?huber_by_sides"] if has_huber else []) + steps)

    def _settling_exactly(self, exponentials: Exponentials, formulas: list[Expr]) -> str:
        """Each two of the formulas are the sides of a comparison."""
        exponentials.relate(formulas, self.values)
        for left, right in zip(formulas[::2], formulas[1::2], strict=True):
            with suppress(Rejected, InputError):
                exponentials.show_sign(evaluate(left, self.values) - evaluate(right, self.values))
        ops = {node.op for x in formulas for node in with_logarithms(x).walk()}
        tactic = "settle_with_logarithms" if "log" in ops else "settle"
        steps = ["rewrite ?huber_by_sides"] if "huber" in ops else []
        return "; ".join([*steps, *exponentials.learning(), tactic])

    def _as_enclosed(self, constant: Expr) -> str:
        """The splits of a cell compare its parameters with the kernel's own ends."""
        low, high = map(rational, ends(evaluate(constant, self.values)))
        bits = max(low.height_bits(), high.height_bits()) + _BITS
        enclosed = f"{number(low)} <= {formula(constant)} <= {number(high)}"
        return f"enclose (ltac:(numerically {bits}%positive) : {enclosed})"
