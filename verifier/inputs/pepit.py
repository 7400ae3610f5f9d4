"""PEPit's performance estimation problems, with their step sizes kept exact.

The variables are the function values and the Gram matrix of the points. The coefficients are
products of step sizes, which must cancel exactly: a method that rounding has made to depend on the
origin has quite another worst case.
"""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from itertools import count
from unittest.mock import patch

from PEPit import PEP, Expression, Function, Point

from verifier.kernel import (
    NAME,
    ONE,
    SEMIDEFINITE,
    InputError,
    Model,
    expect,
    timed,
    triangle,
    unused,
)
from verifier.printing.numbers import as_fmpq

from .floats import holds_computed, rational_of
from .models.assembly import Assembly
from .models.combinations import Combination, constant
from .models.names import Namer
from .models.shapes import Array, Arrays, UsersConstraint

_ROUNDINGS = 4  # by which a computed step size may miss the simple fraction that was meant
_LARGEST_DENOMINATOR = 10**5


class Exact(float):
    """A float that carries its rational value through the four operations and whole powers."""

    value: Fraction

    def __new__(cls, value: Fraction) -> "Exact":
        number = super().__new__(cls, value)
        number.value = value
        return number

    def __neg__(self) -> "Exact":
        return Exact(-self.value)

    def __pow__(self, power: float, modulus: None = None) -> float:
        return Exact(self.value ** int(power)) if power == int(power) else float(self) ** power


def _operation(name: str, is_reflected: bool) -> Callable[[Exact, object], object]:
    def method(self: Exact, other: object) -> object:
        if not isinstance(exact := _exactly(other), Exact):
            return getattr(float, f"__{'r' if is_reflected else ''}{name}__")(self, other)
        values = (exact.value, self.value) if is_reflected else (self.value, exact.value)
        return Exact(getattr(operator, name)(*values))

    return method


for _name in "add", "sub", "mul", "truediv":
    setattr(Exact, f"__{_name}__", _operation(_name, False))
    setattr(Exact, f"__r{_name}__", _operation(_name, True))


def _meant(x: float) -> Fraction | None:
    """None for a computed float that is near no simple fraction."""
    if isinstance(x, Exact):
        return x.value
    if isinstance(x, int) or not holds_computed(x):
        return Fraction(x) if isinstance(x, int) else Fraction(str(rational_of(x)))
    near = Fraction(x).limit_denominator(_LARGEST_DENOMINATOR)
    return near if abs(near - Fraction(x)) <= _ROUNDINGS * math.ulp(x) else None


def _exactly(x: object) -> object:
    if isinstance(x, bool | Exact) or not isinstance(x, int | float) or not math.isfinite(x):
        return x
    meant = _meant(x)
    return Exact(Fraction(x) if meant is None else meant)


@contextmanager
def exact_arithmetic() -> Iterator[None]:
    """Each number that meets a point or an expression is exact from then on."""

    def exact(method: Callable[[object, object], object]) -> Callable[[object, object], object]:
        return lambda self, other: method(self, _exactly(other))

    with ExitStack() as patches:
        for kind in Point, Expression:
            for name in "__rmul__", "__truediv__", "__add__":
                patches.enter_context(patch.object(kind, name, exact(getattr(kind, name))))
        yield


def read_pep(pep: PEP) -> tuple[Model, Arrays]:
    """PEPit keeps its functions in one list, so this must be the last PEP that was made."""
    is_current = all(f in Function.list_of_functions for f in pep.list_of_functions)
    expect(is_current, "PEPit has forgotten this problem. Certify it before you make another")
    expect(bool(pep.list_of_performance_metrics), "the problem has no performance metric")
    for function in Function.list_of_functions:
        for part in (part for triple in function.list_of_points for part in triple):
            _make_exact(part)
        numbers = {
            k: x for k, x in vars(function).items() if isinstance(x, float) or k in ("L", "mu")
        }
        vars(function).update({k: _exactly(x) for k, x in numbers.items()})
    with exact_arithmetic():
        pep._prepare_constraints(verbose=0)
    return _Reader(pep).model()


def _make_exact(part: Point | Expression) -> None:
    terms = part.decomposition_dict
    for key, x in terms.items():
        if (meant := _meant(x)) is None:
            raise InputError(
                f"PEPit has rounded a coefficient to {x!r}, which can change the worst case "
                "completely. Build the problem inside `with verifier.exact_pepit():`"
            )
        terms[key] = Exact(meant)


def _names(pep: PEP) -> tuple[list[str], list[str]]:
    """Of the points and of the values: their own, or else as in x_star, g_1 and f_1."""
    roles: dict[object, str] = {pep.objective: "tau"}
    functions = [f for f in Function.list_of_functions if f.get_is_leaf()]
    for number, function in enumerate(functions, 1):
        steps, which = count(), str(number) if functions[1:] else ""
        for x, g, f in function.list_of_points:
            step = next(steps) if g.decomposition_dict else "star"
            for part, letter in (x, "x"), (g, f"g{which}"), (f, f"f{which}"):
                roles.setdefault(part, f"{letter}_{step}")
    taken = set[str]()

    def name_of(leaf: Point | Expression, letter: str) -> str:
        own = leaf.get_name() if NAME.fullmatch(leaf.get_name() or "") else None
        name = (
            "tau" if leaf is pep.objective else own or roles.get(leaf, f"{letter}_{leaf.counter}")
        )
        taken.add(name := unused(name, taken | ({"tau"} if leaf is not pep.objective else set())))
        return name

    points = [name_of(leaf, "p") for leaf in Point.list_of_leaf_points]
    return points, [name_of(leaf, "v") for leaf in Expression.list_of_leaf_expressions]


class _Reader:
    def __init__(self, pep: PEP):
        self.pep, self.assembly, self.arrays = pep, Assembly(Namer(())), Arrays()
        self.order, count = Point.counter, Expression.counter
        self.arrays.points, self.arrays.values = _names(pep)
        self.values = self.assembly.add_variables([f"F_{k}" for k in range(count)])
        names = [f"G_{min(i, j)}_{max(i, j)}" for i in range(self.order) for j in range(self.order)]
        self.gram = self.assembly.add_variables(names)
        self.arrays.variables["F"] = Array((count,), self.assembly.variables[:count])
        self.arrays.variables["G"] = Array((self.order, self.order), names)

    def model(self) -> tuple[Model, Arrays]:
        assembly, posed, zero = self.assembly, self.arrays.constraints, Combination({})
        for k, constraint in enumerate(timed(self.pep._list_of_prepared_constraints)):
            is_equation = constraint.equality_or_inequality == "equality"
            form = self._form(constraint.expression)
            row = assembly.add_comparison(form, "==" if is_equation else "<=", zero)
            name = constraint.get_name() or f"constraint {k}"
            posed.append(UsersConstraint(name, [row], [-1 if is_equation else 1], is_listed=True))
        for k, matrix in enumerate(self.pep._list_of_prepared_psd):
            cells = [
                (self._form(matrix[i, j]), self._form(matrix[j, i]))
                for i, j in triangle(matrix.shape[0])
            ]
            for above, below in cells:
                if (above - below).terms:
                    row = assembly.add_comparison(above, "==", below)
                    posed.append(UsersConstraint(f"symmetry {row} of matrix {k}", [row], [-1]))
            rows = assembly.confine(SEMIDEFINITE, [above for above, _ in cells])
            posed.append(UsersConstraint.of_a_matrix(f"matrix {k}", matrix.shape[0], rows))
        gram = [self.gram[i * self.order + j] for i, j in triangle(self.order)]
        posed.append(
            UsersConstraint.of_a_matrix("G", self.order, assembly.confine(SEMIDEFINITE, gram))
        )
        objective = assembly.tree(self._form(self.pep.objective))
        return assembly.model(objective, True, self.arrays), self.arrays

    def _form(self, expression: Expression) -> Combination:
        _make_exact(expression)
        terms = expression.decomposition_dict.items()
        return Combination.of((as_fmpq(x.value), self._term(key)) for key, x in terms)

    def _term(self, key: object) -> Combination:
        if isinstance(key, tuple):
            return self.gram[key[0].counter * self.order + key[1].counter]
        return self.values[key.counter] if isinstance(key, Expression) else constant(ONE)
