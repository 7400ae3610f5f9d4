"""A square system of integers, solved by lifting where floats allow, and else by elimination."""

from collections.abc import Callable, Sequence
from functools import cached_property

from flint import fmpq

from verifier.kernel import RIGHT, ZERO, Row, SparseSystem, over_one_denominator, rational

from .lifting import IllConditioned, IntegerSystem, Lifting, Scaled, Solver

_STEPS = (32, 16, 8)  # bits that one float solve may add


class SystemSolution:
    """It takes the longest step at which the digits stay bounded."""

    def __init__(self, system: IntegerSystem, solve: Solver | None, right: Sequence[int]):
        self.system, self.solve, self.right = system, solve, right
        self._steps = list(_STEPS)
        self._lifting: Lifting | None = None

    def rough(self) -> Scaled:
        return self._by(Lifting.rough)

    def exact(self, most_bits: float) -> Scaled:
        return self._by(lambda lifting: lifting.exact(most_bits))

    def _by(self, read: Callable[[Lifting], Scaled]) -> Scaled:
        if not any(self.right):
            return Scaled(self.right, 1)
        while self.solve and self._steps:
            try:
                if self._lifting is None:
                    self._lifting = Lifting(self.system, self.solve, self.right, self._steps[0])
                return read(self._lifting)
            except IllConditioned:
                self._lifting, self._steps = None, self._steps[1:]
        return self._eliminated

    @cached_property
    def _eliminated(self) -> Scaled:
        """An unknown that the system leaves free is 0."""
        rows: list[Row] = [{RIGHT: fmpq(b)} for b in self.right]
        entries = self.system.rows, self.system.columns, self.system.values
        for i, j, x in zip(*(part.tolist() for part in entries), strict=True):
            rows[i][j] = fmpq(x)
        solution = SparseSystem(rows, self.system.order).solve([ZERO] * self.system.order)
        numerators, scale = over_one_denominator(solution)
        return Scaled([int(rational(x).p) for x in numerators], int(rational(scale).p))
