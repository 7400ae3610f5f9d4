"""What a model's user calls its variables and constraints, and which shapes they have."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from verifier.kernel import Comparison, Json

from .declarations import Declaration

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")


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
    rows: list[int | None]
    signs: Sequence[int]
    shapes: Sequence[tuple[int, ...]] = ((),)
    is_attribute: bool = False


@dataclass
class Arrays:
    """A variable is listed under its name and its cvxpy id. A name that two share has None.

    `constants` has the values that cvxpy's parameters had, by their ids. A file has `titles` for
    its variables and a `description`. Its first `named_rows` constraints are rows, and not bounds.
    """

    variables: dict[str | int, Array | None] = field(default_factory=dict)
    parameters: dict[str, Array] = field(default_factory=dict)
    declarations: list[Declaration] = field(default_factory=list)
    constraints: list[UsersConstraint] = field(default_factory=list)
    objective: object = None
    constants: "dict[int, NDArray[np.float64]]" = field(default_factory=dict)
    titles: Sequence[str] = ()
    description: Json | None = None
    named_rows: int = 0
    floats: Literal["typed", "binary"] = "typed"

    def with_formulas(self, first: int, comparisons: Sequence[Comparison]) -> "Arrays":
        """For a model that gains these, as its rows from `first` on. Each goes by its text."""
        count = len(comparisons)
        constraints = [
            x._replace(rows=[k if k is None or k < first else k + count for k in x.rows])
            for x in self.constraints
        ]
        for k, comparison in enumerate(comparisons, first):
            sign = -1 if comparison.relation == "==" else 1
            constraints.append(UsersConstraint(comparison.text, [k], [sign]))
        return replace(self, constraints=constraints)


def shaped(entries: Sequence[T], shape: tuple[int, ...]) -> "T | NDArray[np.object_]":
    """The one entry of a scalar, or else an array."""
    if not shape:
        return entries[0]
    import numpy as np  # numpy is slow to load

    return np.fromiter(entries, dtype=object).reshape(shape)
