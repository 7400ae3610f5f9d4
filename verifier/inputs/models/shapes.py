"""Which scalar names make up each array of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .declarations import Declaration


class Array(NamedTuple):
    """`names` are in numpy's order. An entry that is always 0 has an empty one."""

    shape: tuple[int, ...]
    names: Sequence[str]


@dataclass
class Arrays:
    """A variable is listed under its name and its cvxpy id. A name that two share has None."""

    variables: dict[str | int, Array | None] = field(default_factory=dict)
    parameters: dict[str, Array] = field(default_factory=dict)
    declarations: list[Declaration] = field(default_factory=list)
