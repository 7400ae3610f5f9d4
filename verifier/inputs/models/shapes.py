"""What a model's user calls its variables and constraints, and which shapes they have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from flint import fmpq

from verifier.kernel import ONE, Comparison, Json, Model, place_in_triangle

from .declarations import Declaration

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

if TYPE_CHECKING:
    from .real_parts import RealParts


class Array(NamedTuple):
    """`names` are in numpy's order. An entry that is always 0 has an empty one."""

    shape: tuple[int, ...]
    names: Sequence[str]


class UsersConstraint(NamedTuple):
    """`subject` is a cvxpy constraint or a name. For an attribute, it is the cvxpy variable.

    `rows` are the model's, with None for an entry that needs none. Their multipliers, times
    `signs`, fill arrays of these `shapes` in turn. A scalar's are summed, as for a range's sides.
    """

    subject: object
    rows: Sequence[int | None]
    signs: Sequence[int | fmpq]
    shapes: Sequence[tuple[int, ...]] = ((),)
    is_attribute: bool = False
    is_listed: bool = False  # among the multipliers that the command prints
    defining: Sequence[int] = ()  # the rows that its functions needed

    def renumbered(self, number: Callable[[int], int]) -> "UsersConstraint":
        rows = [k if k is None else number(k) for k in self.rows]
        return self._replace(rows=rows, defining=list(map(number, self.defining)))

    @staticmethod
    def of_a_matrix(subject: object, order: int, rows: Sequence[int | None]) -> "UsersConstraint":
        """A semidefinite one, from the rows of its triangle. Its multiplier is the dual matrix."""
        cells = list(product(range(order), repeat=2))
        shares = [ONE if i == j else ONE / 2 for i, j in cells]
        own = [rows[place_in_triangle(i, j)] for i, j in cells]
        return UsersConstraint(subject, own, shares, [(order, order)])


@dataclass
class Arrays:
    """A variable is listed under its name and its cvxpy id. A name that two share has None.

    `constants` has the values that cvxpy's parameters had, by their ids. A file has `titles` for
    its variables, and says how it was read in a `description` and in an `account` in words.
    """

    variables: dict[str | int, Array | None] = field(default_factory=dict)
    parameters: dict[str, Array] = field(default_factory=dict)
    declarations: list[Declaration] = field(default_factory=list)
    constraints: list[UsersConstraint] = field(default_factory=list)
    objective: object = None
    constants: "dict[int, NDArray[np.float64]]" = field(default_factory=dict)
    real_parts: "RealParts | None" = None  # of a complex problem
    titles: Sequence[str] = ()
    description: Json | None = None
    account: str = ""
    points: Sequence[str] = ()  # from PEPit, the vectors of the Gram matrix G
    values: Sequence[str] = ()  # and the entries of F
    is_geometric: bool = False  # whether the model is about the logarithms of the user's numbers
    notes: Sequence[str] = ()  # on how it was read
    floats: Literal["typed", "binary"] = "typed"

    def with_formulas(self, model: Model, comparisons: Sequence[Comparison]) -> "Arrays":
        """For that model with these added. Each goes by its text, and has its source's signs."""
        first, count = len(model.constraints), len(comparisons)
        constraints = [
            x.renumbered(lambda k: k if k < first else k + count) for x in self.constraints
        ]
        for k, comparison in enumerate(comparisons, first):
            sign = -1 if comparison.relation == "==" else 1
            if self.description:
                sign = -1 if (comparison.relation == "<=") != model.maximizes else 1
            constraints.append(UsersConstraint(comparison.text, [k], [sign]))
        return replace(self, constraints=constraints)


def shaped(entries: Sequence[T], shape: tuple[int, ...]) -> "T | NDArray[np.object_]":
    """The one entry of a scalar, or else an array."""
    if not shape:
        return entries[0]
    import numpy as np  # numpy is slow to load

    return np.fromiter(entries, dtype=object).reshape(shape)
