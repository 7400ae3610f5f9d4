"""An objective and constraints, as formulas in variables and parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from flint import fmpq

from ..limits import timed, within
from ..programs.program import Constraints, Program
from ..refusals import InputError, expect
from ..syntax.evaluation import Values
from ..syntax.parser import NAME
from ..syntax.trees import Comparison, Expr
from .affine import Linear
from .forms import QuadraticForm
from .lowering import Lowering


@dataclass(frozen=True, eq=False)
class Model:
    """Minimize or maximize the objective, over the variables at which every function is defined.

    Each definition names a formula, and may use those before it. Large parts need no formulas:
    `matrices` are further constraints, as sparse rational rows in cones. `affines` and `forms` name
    affine and quadratic forms, which formulas may use. All three know a variable by its number.

    No finding is about the last `auxiliary` variables. With `is_conic`, the objective is lowered to
    a linear one, which changes the rows that a proof is about, but not the meaning. With
    `is_nonconvex` it is never lowered, and has one variable and formulas alone.
    """

    variables: Sequence[str]
    objective: Expr
    maximizes: bool = False
    constraints: Sequence[Comparison] = ()
    definitions: Mapping[str, Expr] = field(default_factory=dict)
    settings: Mapping[str, fmpq] = field(default_factory=dict)
    matrices: Sequence[Constraints] = ()
    affines: Mapping[str, Linear] = field(default_factory=dict)
    forms: Mapping[str, QuadraticForm] = field(default_factory=dict)
    auxiliary: int = 0
    is_conic: bool = False
    is_nonconvex: bool = False

    results = ("optimum",)
    objective_name, bias, may_be_infeasible = "objective", False, True

    def __post_init__(self) -> None:
        expect(0 <= self.auxiliary < len(self.variables), "a program needs a variable")
        within("variables", len(self.variables))
        is_plain = not (self.private_names or self.matrices or self.variables[1:])
        expect(is_plain or not self.is_nonconvex, "a program that is not convex has one variable")
        taken = set(self.results)
        for name in (*self.coordinates, *self.private_names, *self.settings):
            expect(bool(NAME.fullmatch(name)), "{} is not a name in ASCII letters", name)
            expect(name not in taken, "the name {} has two meanings", name)
            taken.add(name)
        later = set(self.definitions)
        for name, formula in self.definitions.items():
            expect(later.isdisjoint(formula.names()), "the definition of {} comes too early", name)
            later.remove(name)

    @property
    def coordinates(self) -> list[str]:
        return list(self.variables[: len(self.variables) - self.auxiliary])

    @property
    def private_names(self) -> list[str]:
        """Those that stand for a formula or a form, and mean nothing outside this program."""
        hidden = self.variables[len(self.variables) - self.auxiliary :]
        return [*hidden, *self.definitions, *self.affines, *self.forms]

    def names(self) -> set[str]:
        """Its parameters, whether they are set or not."""
        return set(self._parameters)

    @property
    def formulas(self) -> list[Expr]:
        sides = (side for left, _, right in self.constraints for side in (left, right))
        return [self.objective, *sides, *self.definitions.values()]

    @cached_property
    def _parameters(self) -> set[str]:
        names = set[str]().union(*map(Expr.names, timed(self.formulas)))
        return names.difference(self.variables, self.private_names)

    def lowered(self, values: Values, boxed: bool = False) -> Program:
        visible = len(self.variables) - self.auxiliary
        return self.lowering(values).builder.program(visible, self.maximizes)

    def lowering(self, values: Values) -> Lowering:
        expect(not self.is_nonconvex, "the program is not convex")
        named = self.definitions, self.affines, self.forms
        lowering = Lowering(self.variables, *named, {**values, **self.settings})
        try:
            add = lowering.add_linear_objective if self.is_conic else lowering.add_objective
            add(self.objective, -1 if self.maximizes else 1)
            for comparison in timed(self.constraints):
                lowering.add_constraint(comparison)
            for part in timed(self.matrices):
                lowering.builder.add_rows(part)
        except RecursionError:
            raise InputError("the definitions are past the limit on nesting") from None
        return lowering
