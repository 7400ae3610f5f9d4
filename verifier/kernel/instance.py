"""One risk minimization problem in numbers, rebuilt from its statement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from .evaluation import Values, evaluate, read
from .fields import Json, fields, number, typed
from .formula import NAME, Comparison, parse_comparisons
from .grammar import Convex, read_loss, with_noise
from .limits import within, within_total
from .numbers import ONE, ZERO, Number
from .refusals import expect
from .rows import Rows, Vector, rows_of


@dataclass(frozen=True)
class Instance:
    """Minimize sum_i masses[i] loss(rows[i] . v) + ridge |w|^2 / 2, where v = (w, w0).

    Each constraint (c, b) demands c . v >= b. Atoms of mass 0 are left out.
    """

    rows: Rows
    masses: Vector
    loss: Convex
    bias: bool
    ridge: Number = ZERO
    constraints: Sequence[tuple[Vector, Number]] = ()

    @property
    def features(self) -> int:
        return self.rows.width - self.bias

    def weights(self, v: Vector) -> Vector:
        """v with the bias, which the ridge leaves alone, set to 0."""
        return v[: self.features] + [ZERO] * self.bias

    def penalised_axes(self) -> list[Vector]:
        count = self.features if self.ridge != 0 else 0
        return [[ONE if i == j else ZERO for i in range(self.rows.width)] for j in range(count)]

    def restricted(self, atoms: Sequence[int]) -> "Instance":
        return replace(self, rows=self.rows.select(atoms), masses=[self.masses[i] for i in atoms])


def coordinates(features: int, bias: bool) -> list[str]:
    """What claims and constraints call the entries of v."""
    weights = ["w"] if features == 1 else [f"w{j + 1}" for j in range(features)]
    return weights + ["w0"] * bias


def table(atoms: Json) -> list[list[str]]:
    """Rows of text: the features, the label and the mass."""
    rows = [typed(row, list) for row in typed(atoms, list)]
    expect(set(map(type, chain(*rows))) <= {str}, "a cell is not a JSON string")
    expect(bool(rows), "a distribution needs at least one atom")
    expect({len(row) for row in rows} == {max(len(rows[0]), 3)}, "atoms differ in their features")
    expect({row[-2] for row in rows} <= {"+1", "-1"}, "a label is neither +1 nor -1")
    within_table(len(rows), len(rows[0]) - 2)
    return rows


def within_table(rows: int, columns: int) -> None:
    within("rows", rows)
    within("columns", columns)
    within("cells", rows * columns)


def read_atoms(atoms: Json, bias: bool, values: Values, boxed: bool = False) -> tuple[Rows, Vector]:
    """Rows and masses. On a box of parameters, the masses were validated symbolically before."""
    cells = table(atoms)
    value_of = read if boxed else number
    value, size = {}, len(cells) * len(cells[0])
    for text in dict.fromkeys(chain(["1"], *cells)):
        value[text] = value_of(text, values)
        within_total(size, value[text])
    signed = {"+1": value, "-1": {text: -x for text, x in value.items()}}
    if not boxed:
        validate_masses([value[row[-1]] for row in cells])
    live = [row for row in cells if value[row[-1]] != 0]
    rows = [list(map(signed[row[-2]].get, row[:-2] + ["1"] * bias)) for row in live]
    return rows_of(rows, len(cells[0]) - 2 + bias), [value[row[-1]] for row in live]


def validate_masses(masses: Vector) -> None:
    negative = next((i for i, mass in enumerate(masses) if mass < 0), None)
    expect(negative is None, f"the mass of atom {(negative or 0) + 1} is negative")
    total = sum(masses, ZERO)
    expect(total == 1, "the masses sum to {}, not 1", total)


def read_problem(problem: Json, values: Values, boxed: bool = False) -> Instance:
    fields(problem, "atoms loss bias", "ridge noise subject_to set")
    values = with_settings(problem, values)
    rows, masses = read_atoms(problem["atoms"], typed(problem["bias"], bool), values, boxed)
    return posed(rows, masses, problem, values)


def with_settings(problem: Json, values: Values) -> Values:
    settings = typed(problem.get("set", {}), dict)
    expect(all(map(NAME.fullmatch, settings)), "a value is set for something that is not a name")
    expect("z" not in settings, "z is the margin, and cannot be set")
    return {**values, **{name: number(text, {}) for name, text in settings.items()}}


def posed(rows: Rows, masses: Vector, problem: Json, values: Values) -> Instance:
    """The problem's loss, noise, ridge and constraints, on atoms that are already read."""
    loss = read_loss(typed(problem["loss"], str), values)
    ridge, noise = (read(typed(problem.get(key, "0"), str), values) for key in ("ridge", "noise"))
    expect(ridge >= 0, "the ridge is negative")
    expect(0 <= noise <= 1, "the noise rate is not between 0 and 1")
    if "noise" in problem:
        loss = with_noise(loss, noise)
    names = coordinates(rows.width - problem["bias"], problem["bias"])
    comparisons = parse_comparisons(typed(problem.get("subject_to", ""), str))
    within("constraints", len(comparisons))
    constraints = [half for c in comparisons for half in _half_spaces(c, names, values)]
    return Instance(rows, masses, loss, problem["bias"], ridge, constraints)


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
