"""Risk minimization on a table with several classes, and its lowering to a program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from flint import fmpq

from ..arithmetic.matrices import SparseMatrix
from ..arithmetic.numbers import ONE, Number
from ..functions.convex import NOTHING, convex
from ..limits import timed, within
from ..models.affine import Linear
from ..models.lowering import Lowering
from ..programs.program import Block, Program
from ..refusals import expect
from ..syntax.evaluation import Values, evaluate
from ..syntax.parser import NAME, parse_proposition
from ..syntax.trees import Expr
from .problem import PENALTIES
from .table import Table


def score_names(count: int) -> list[str]:
    return [f"f{k + 1}" for k in range(count)]


@dataclass(frozen=True, eq=False)
class MulticlassProblem:
    """Class k has the score f_k = w_k . x + b_k. Minimize the mean loss, plus the penalties on w.

    Atom i has the class classes[i], and the loss losses[classes[i]] of its scores. Its label in the
    table is +1. It is an error unless its own class alone has the greatest score. With
    `sums_to_zero`, the weights of each feature sum to 0 over the classes, and so do the biases.
    """

    table: Table
    classes: Sequence[int]
    losses: Sequence[Expr]
    has_bias: bool
    sums_to_zero: bool = False
    penalties: Mapping[str, Expr] = field(default_factory=dict)
    settings: Mapping[str, fmpq] = field(default_factory=dict)

    results = ("optimum", "best_error", "worst_error")
    objective_name, maximizes, may_be_infeasible, bias = "risk", False, False, False

    def __post_init__(self) -> None:
        count = len(self.losses)
        within("classes", count)
        within("variables", count * (self.table.dimension + 1))
        is_listed = count > 1 and all(0 <= k < count for k in self.classes)
        expect(is_listed and len(self.classes) == self.table.size, "each atom needs a class")
        expect(set(self.table.labels) == {1}, "beside its class, each atom has the label +1")
        expect(set(self.penalties) <= set(PENALTIES), "a penalty is unknown")
        expect(all(map(NAME.fullmatch, self.settings)), "something that is not a name is set")
        for name in sorted(
            {*self.names(), *self.settings} & {*self.private_names, *self.coordinates}
        ):
            expect(False, "{} is a score or a weight, and cannot be a parameter", name)

    @property
    def private_names(self) -> list[str]:
        return score_names(len(self.losses))

    @property
    def coordinates(self) -> list[str]:
        """Each feature's weights, as in w2_3 for feature 2 and class 3, and then each bias w0_k."""
        features = [*range(1, self.table.dimension + 1), *([0] if self.has_bias else [])]
        return [f"w{j}_{k + 1}" for j in features for k in range(len(self.losses))]

    def names(self) -> set[str]:
        losses = (loss.names().difference(self.private_names) for loss in self.losses)
        return self.table.names().union(*map(Expr.names, self.penalties.values()), *losses)

    def lowered(self, values: Values, boxed: bool = False) -> Program:
        """Each atom is lowered in turn. The rows that count errors come last."""
        values, count = {**values, **self.settings}, len(self.losses)
        rows, masses = self.table.rows(self.has_bias, values, boxed)
        scores = dict.fromkeys(self.private_names, Linear())
        lowering = Lowering(self.coordinates, {}, scores, {}, values)
        margins, weights = list[Mapping[int, Number]](), list[Number]()
        for i, atom in enumerate(timed(self.table.live(values))):
            entries, own = rows.entries(i).items(), self.classes[atom]
            forms = [Linear({j * count + k: x for j, x in entries}) for k in range(count)]
            lowering.rename(dict(zip(scores, forms, strict=True)))
            lowering.add_objective(self.losses[own], masses[i])
            margins += ((forms[own] - x).nonzeros() for k, x in enumerate(forms) if k != own)
            weights += [masses[i]] * (count - 1)
        for name in filter(self.penalties.__contains__, PENALTIES):
            coefficient = evaluate(self.penalties[name], values)
            expect(coefficient >= 0, f"the {name} penalty is negative")
            function = convex(PENALTIES[name], {"c": coefficient})
            for j in range(self.table.dimension * count if coefficient != 0 else 0):
                lowering.builder.cost(ONE, name, function, Linear({j: ONE}))
        for j in range(0, len(self.coordinates) if self.sums_to_zero else 0, count):
            text = f"{' + '.join(self.coordinates[j : j + count])} == 0"
            lowering.add_constraint(parse_proposition(text).comparisons[0])
        program = lowering.builder.program(len(self.coordinates), False)
        events = Block(NOTHING, SparseMatrix(margins, program.width), weights, True, count - 1)
        return replace(program, parts=[*program.parts, events], posed_rows=())
