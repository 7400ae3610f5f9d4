"""Infinite bounds in a side of a constraint, as in x <= ub or x - ub <= 0."""

from collections.abc import Collection
from typing import NamedTuple

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

from verifier.kernel import expect

from .affine import REARRANGING, dense


class Side(NamedTuple):
    """`finite` has 0 for each infinite term. `signs` is 1 or -1 at each entry that had one."""

    finite: cp.Expression
    signs: NDArray[np.float64]


class Infinities:
    """Looks through sums, signs and rearrangements. Anywhere else, infinity is refused later."""

    def __init__(self, symbolic: Collection[int]):
        """`symbolic` has the ids of the parameters that are not replaced by their values."""
        self.symbolic, self.known = symbolic, dict[int, tuple[cp.Expression, Side]]()

    def split(self, side: cp.Expression) -> Side:
        if id(side) not in self.known:  # the side is kept too, so that its id is not used again
            self.known[id(side)] = side, self._split(side) or Side(side, np.zeros(()))
        return self.known[id(side)][1]

    def _split(self, side: cp.Expression) -> Side | None:
        is_valued = isinstance(side, cp.Parameter) and side.id not in self.symbolic
        if is_valued or isinstance(side, cp.Constant):
            value = side.value
            if not isinstance(value, np.ndarray | float) or not np.isinf(value).any():
                return None
            is_infinite = np.isinf(value)
            finite = cp.Constant(np.where(is_infinite, 0.0, value))
            return Side(finite, np.where(is_infinite, np.sign(value), 0.0))
        name = type(side).__name__
        if name not in ("AddExpression", "NegExpression", *REARRANGING):
            return None
        parts = list(map(self.split, side.args))
        if not any(part.signs.any() for part in parts):
            return None
        signs = [np.broadcast_to(part.signs, part.finite.shape) for part in parts]
        combined = np.reshape(dense(side.numeric(signs)), side.shape)
        if name == "AddExpression":
            agree = np.abs(combined) == sum(map(np.abs, signs))
            expect(bool(agree.all()), "the model subtracts infinity from infinity")
        return Side(side.copy([part.finite for part in parts]), np.sign(combined))
