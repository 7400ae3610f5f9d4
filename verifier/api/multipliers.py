"""The certificate's dual point, by the constraints that the user wrote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from verifier.inputs.models.shapes import UsersConstraint, shaped
from verifier.kernel import ZERO, InputError, Number, Vector, excerpt, expect, total

from .quantity import Quantity, quantity

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Quantities: TypeAlias = "Quantity | NDArray[np.object_]"


@dataclass(frozen=True)
class Multipliers:
    """`posed` has one for each row of the model's constraints."""

    posed: Vector
    constraints: Sequence[UsersConstraint]

    def of(self, subject: object) -> "Quantities | list[Quantities]":
        """A cone has one array for each of its arguments."""
        constraint = self._known.get(_key(subject)) or self._respaced(subject)
        expect(
            bool(constraint.shapes),
            "this constraint was rewritten, so it has no multipliers. A real cone has them if it "
            "has affine arguments, and is given to certify",
        )
        entries, arrays = self.entries(constraint), list[Quantities]()
        if list(constraint.shapes) == [()]:
            return quantity(total(entries))
        for shape in constraint.shapes:
            own, entries = entries[: math.prod(shape)], entries[math.prod(shape) :]
            arrays.append(shaped(list(map(quantity, own)), shape))
        return arrays if arrays[1:] else arrays[0]

    def entries(self, constraint: UsersConstraint) -> list[Number]:
        pairs = zip(constraint.rows, constraint.signs, strict=True)
        return [ZERO if k is None else sign * self.posed[k] for k, sign in pairs]

    @cached_property
    def _known(self) -> dict[object, UsersConstraint]:
        return {_key(x.subject): x for x in self.constraints if not x.is_attribute}

    def _respaced(self, subject: object) -> UsersConstraint:
        """A typed comparison may be spaced in any way."""
        for key, constraint in self._known.items() if isinstance(subject, str) else ():
            if "".join(str(key).split()) == "".join(str(subject).split()) and "=" in str(key):
                return constraint
        raise InputError(f"{excerpt(subject)} is no constraint of this program")


def _key(subject: object) -> object:
    return subject if isinstance(subject, str) else getattr(subject, "id", None)
