"""Risk minimization on a table, and its one lowering to a program."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flint import fmpq

from verifier.kernel.arithmetic.matrices import Coordinates
from verifier.kernel.arithmetic.numbers import ONE, ZERO, Number
from verifier.kernel.functions.convex import (
    Convex,
    Sum,
    convex,
    loss_function,
    mirrored,
)
from verifier.kernel.limits import within
from verifier.kernel.programs.program import AtLeast, Block, Program
from verifier.kernel.refusals import expect
from verifier.kernel.syntax.evaluation import Values, evaluate
from verifier.kernel.syntax.parser import NAME, parse
from verifier.kernel.syntax.trees import All, Comparison, Expr

from .table import Table

# A penalty with the coefficient c is this function of z, summed over the entries z of w.
PENALTIES = {"ridge": parse("c*z^2/2"), "l1": parse("c*abs(z)")}


@dataclass(frozen=True, eq=False)
class FormalProblem:
    """Minimize the mean of `loss` at the margins y (w . x + w0), plus the penalties on w.

    With `noise`, labels flip at that rate in the loss, but not in the errors.
    """

    table: Table
    loss: Expr
    bias: bool
    penalties: Mapping[str, Expr] = field(default_factory=dict)
    noise: Expr | None = None
    constraints: All = field(default_factory=All)
    settings: Mapping[str, fmpq] = field(default_factory=dict)

    def __post_init__(self) -> None:
        expect(all(map(NAME.fullmatch, self.settings)), "something that is not a name is set")
        expect("z" not in self.settings, "z is the margin, and cannot be set")
        expect(set(self.penalties) <= set(PENALTIES), "a penalty is unknown")
        within("constraints", len(self.constraints.parts))

    @property
    def coordinates(self) -> list[str]:
        """What claims and constraints call the entries of (w, w0)."""
        count = self.table.dimension
        return (["w"] if count == 1 else [f"w{j + 1}" for j in range(count)]) + ["w0"] * self.bias

    def names(self) -> set[str]:
        """Its parameters, whether they are set or not."""
        options = [*self.penalties.values(), *filter(None, [self.noise])]
        names = self.table.names().union(*map(Expr.names, options), self.loss.names() - {"z"})
        return names | self.constraints.names() - set(self.coordinates)

    def lowered(self, values: Values, boxed: bool = False) -> Program:
        """Its rows are those of the atoms, of the constraints and of each penalty, in order."""
        values = {**values, **self.settings}
        rows, masses = self.table.rows(self.bias, values, boxed)
        parts: list[Block | AtLeast] = [Block(self._noisy_loss(values), rows, masses, True)]
        for comparison in self.constraints.parts:
            parts += _half_spaces(comparison, self.coordinates, values)
        w = Coordinates(self.table.dimension, rows.width)
        for name in filter(self.penalties.__contains__, PENALTIES):
            coefficient = evaluate(self.penalties[name], values)
            expect(coefficient >= 0, f"the {name} penalty is negative")
            if coefficient != 0:
                function = convex(PENALTIES[name], {"c": coefficient})
                parts.append(Block(function, w, [ONE] * w.height))
        return Program(rows.width, parts)

    def _noisy_loss(self, values: Values) -> Convex:
        loss = loss_function(self.loss, values)
        if self.noise is None:
            return loss
        rate = evaluate(self.noise, values)
        expect(0 <= rate <= 1, "the noise rate is not between 0 and 1")
        return Sum(((1 - rate, loss), (rate, mirrored(loss))))


def _half_spaces(c: Comparison, names: list[str], values: Values) -> list[AtLeast]:
    sides = {">=": [1], "<=": [-1], "==": [1, -1]}.get(c.relation, [])
    linear = c.left.is_affine_in(names) and c.right.is_affine_in(names)
    expect(bool(sides) and linear, "{} is not a linear constraint with <=, >= or ==", c.text)

    used = c.names() & set(names)
    expect(used.isdisjoint(values), "a parameter in {} is named as a coordinate", c.text)

    def excess(unit: str) -> Number:
        point = {**values, **{name: ONE if name == unit else ZERO for name in used}}
        return evaluate(c.left, point) - evaluate(c.right, point)

    row = [excess(name) - excess("") if name in used else ZERO for name in names]
    return [AtLeast([side * x for x in row], -side * excess("")) for side in sides]
