"""Risk minimization on a table, and its one lowering to a program."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import product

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
from verifier.kernel.programs.program import Block, Program
from verifier.kernel.refusals import expect
from verifier.kernel.syntax.evaluation import Values, evaluate
from verifier.kernel.syntax.parser import NAME, parse
from verifier.kernel.syntax.trees import All, Comparison, Expr

from ..arithmetic.matrices import ListedMatrix, Matrix, SparseMatrix
from ..arithmetic.numbers import Vector
from ..cones.linear import EQUAL_TO_ZERO, NONNEGATIVE
from ..cones.second_order import SECOND_ORDER
from ..functions.convex import NOTHING
from ..programs.program import Constraints
from .table import Table

# A penalty with the coefficient c is this function of z, summed over the entries z of w.
PENALTIES = {"ridge": parse("c*z^2/2"), "l1": parse("c*abs(z)")}


@dataclass(frozen=True, eq=False)
class FormalProblem:
    """Minimize the mean of `loss` at the margins y (w . x + w0), plus the penalties on w.

    With `noise`, labels flip at that rate in the loss, but not in the errors. With `flips`, each
    atom's label also flips at a rate of its own. `negative_loss` is for the label -1, after any
    flip. `ball` bounds the Euclidean norm of w. With `test`, errors are counted on that table.
    """

    table: Table
    loss: Expr
    bias: bool
    penalties: Mapping[str, Expr] = field(default_factory=dict)
    noise: Expr | None = None
    constraints: All = field(default_factory=All)
    settings: Mapping[str, fmpq] = field(default_factory=dict)
    ball: Expr | None = None
    negative_loss: Expr | None = None
    flips: Sequence[Expr] = ()
    test: Table | None = None

    results = ("optimum", "best_error", "worst_error")
    objective_name, maximizes, may_be_infeasible, private_names = "risk", False, False, ()

    def __post_init__(self) -> None:
        expect(all(map(NAME.fullmatch, self.settings)), "something that is not a name is set")
        expect("z" not in self.settings, "z is the margin, and cannot be set")
        expect(set(self.penalties) <= set(PENALTIES), "a penalty is unknown")
        within("constraints", len(self.constraints.parts))
        expect(len(self.flips) in (0, self.table.size), "each atom needs one flip rate")
        same = self.test is None or self.test.dimension == self.table.dimension
        expect(same, "the test table has another number of features")

    @property
    def coordinates(self) -> list[str]:
        """What claims and constraints call the entries of (w, w0)."""
        count = self.table.dimension
        return (["w"] if count == 1 else [f"w{j + 1}" for j in range(count)]) + (
            ["w0"] if self.bias else []
        )

    @property
    def options(self) -> set[str]:
        """What it has beside a table and a loss. A rule lists those that it allows."""
        basic = ("table", "loss", "bias", "settings", "penalties")
        values = {x.name: getattr(self, x.name) for x in fields(self) if x.name not in basic}
        used = {k for k, x in values.items() if (x.parts if isinstance(x, All) else x)}
        return used | set(self.penalties)

    def names(self) -> set[str]:
        """Its parameters, whether they are set or not."""
        options = {*self.penalties.values(), *filter(None, [self.noise, self.ball]), *self.flips}
        losses = (loss.names() - {"z"} for loss in filter(None, [self.loss, self.negative_loss]))
        names = self.table.names().union(*map(Expr.names, options), *losses)
        names |= self.test.names() if self.test else set()
        return names | self.constraints.names() - set(self.coordinates)

    def lowered(self, values: Values, boxed: bool = False) -> Program:
        """Its rows are the atoms', the constraints', each penalty's, the ball's and the test's."""
        values = {**values, **self.settings}
        rows, masses = self.table.rows(self.bias, values, boxed)
        parts: list[Block | Constraints] = [*self._losses(rows, masses, values)]
        spaces = [
            s
            for c in self.constraints.comparisons
            for s in _half_spaces(c, self.coordinates, values)
        ]
        if spaces:
            normals, bounds = zip(*spaces, strict=True)
            parts.append(Constraints(NONNEGATIVE, ListedMatrix(normals, rows.width), bounds))
        w = Coordinates(self.table.dimension, rows.width)
        for name in filter(self.penalties.__contains__, PENALTIES):
            coefficient = evaluate(self.penalties[name], values)
            expect(coefficient >= 0, f"the {name} penalty is negative")
            if coefficient != 0:
                function = convex(PENALTIES[name], {"c": coefficient})
                parts.append(Block(function, w, [ONE] * w.height))
        if self.ball:
            parts.append(_ball(w, evaluate(self.ball, values)))
        if self.test or self.flips:
            tested = self.test.rows(self.bias, values, boxed) if self.test else (rows, masses)
            parts.append(Block(NOTHING, *tested, counts_errors=True))
        return Program(rows.width, parts)

    def _losses(self, rows: Matrix, masses: Vector, values: Values) -> Iterator[Block]:
        """One block for each label that has its own loss. With `flips`, two: kept and flipped."""
        losses = {1: loss_function(self.loss, values)}
        losses[-1] = loss_function(self.negative_loss, values) if self.negative_loss else losses[1]
        if not self.negative_loss and not self.flips:
            yield Block(self._noisy(losses[1], losses[1], values), rows, masses, not self.test)
            return
        live = self.table.live(values)
        labels = [self.table.labels[i] if self.negative_loss else 1 for i in live]
        rates = [_rate(self.flips[i], values) if self.flips else ZERO for i in live]
        for label, is_flipped in product((1, -1), (False, True)):
            shares = (rate if is_flipped else 1 - rate for rate in rates)
            kept = {k: x for k, x in enumerate(shares) if labels[k] == label and x != 0}
            own, other = losses[label], losses[-label]
            loss = (
                mirrored(self._noisy(other, own, values))
                if is_flipped
                else self._noisy(own, other, values)
            )
            if kept:
                weights = [masses[k] * share for k, share in kept.items()]
                yield Block(loss, rows.select(list(kept)), weights, not (self.test or self.flips))

    def _noisy(self, own: Convex, other: Convex, values: Values) -> Convex:
        if self.noise is None:
            return own
        rate = _rate(self.noise, values)
        return Sum(((1 - rate, own), (rate, mirrored(other))))


def _rate(expr: Expr, values: Values) -> Number:
    rate = evaluate(expr, values)
    expect(0 <= rate <= 1, "the noise rate is not between 0 and 1")
    return rate


def _ball(w: SparseMatrix, radius: Number) -> Constraints:
    expect(radius >= 0, "the ball's radius is negative")
    if radius == 0:
        return Constraints(EQUAL_TO_ZERO, w, [ZERO] * w.height)
    rows = SparseMatrix([{}, *w.listed], w.width)
    return Constraints(SECOND_ORDER, rows, [-radius, *[ZERO] * w.height], rows.height)


def _half_spaces(c: Comparison, names: list[str], values: Values) -> list[tuple[Vector, Number]]:
    sides = {">=": [1], "<=": [-1], "==": [1, -1]}.get(c.relation, [])
    linear = c.left.is_affine_in(names) and c.right.is_affine_in(names)
    expect(bool(sides) and linear, "{} is not a linear constraint with <=, >= or ==", c.text)

    used = c.names() & set(names)
    expect(used.isdisjoint(values), "a parameter in {} is named as a coordinate", c.text)

    def excess(unit: str) -> Number:
        point = {**values, **{name: ONE if name == unit else ZERO for name in used}}
        return evaluate(c.left, point) - evaluate(c.right, point)

    row = [excess(name) - excess("") if name in used else ZERO for name in names]
    return [([side * x for x in row], -side * excess("")) for side in sides]
