"""A program in floats as a quadratic objective over cones, the form that Clarabel takes."""

from typing import NamedTuple, assert_never

import numpy as np
from flint import fmpq
from scipy import sparse

from verifier.kernel import (
    EQUAL_TO_ZERO,
    EXPONENTIAL,
    NONNEGATIVE,
    SECOND_ORDER,
    Affine,
    Block,
    Cone,
    Convex,
    Exp,
    Huber,
    Max,
    Power,
    PowerCone,
    Softplus,
    Sum,
)

from .risk import FloatProgram
from .scaling import Floats, to_float, to_floats


class Forms(NamedTuple):
    """Affine forms, one for each row of a block: a constant, plus multiples of runs of variables.

    A key of `terms` is the first variable of a run, which has a variable for each row.
    """

    terms: dict[int, float]
    constant: float = 0.0

    def scaled(self, factor: float, shift: float = 0.0) -> "Forms":
        return Forms({j: factor * x for j, x in self.terms.items()}, factor * self.constant + shift)

    def plus(self, other: "Forms", factor: float = 1.0) -> "Forms":
        keys = {*self.terms, *other.terms}
        terms = {j: self.terms.get(j, 0) + factor * other.terms.get(j, 0) for j in keys}
        return Forms(terms, self.constant + factor * other.constant)


_ONE = Forms({}, 1.0)


class Rows(NamedTuple):
    """Each run of `size` entries of matrix . x + constants lies in the cone."""

    cone: Cone
    size: int
    matrix: sparse.coo_array
    constants: Floats


class ConicForm:
    """Minimize offset + costs . x + the sum of squares[j] x_j^2, with each of `rows` in its cone.

    The program's own variables come first. So do its own rows, in their order. A block's row is the
    equation that defines its level, so that the multiplier of that equation gives its slope.
    """

    def __init__(self, floats: FloatProgram):
        self.width, self.offset = floats.program.width, 0.0
        self.rows: list[Rows] = []
        self._costs: list[tuple[int, Floats]] = []
        self._squares: list[tuple[int, Floats]] = []
        blocks = []
        for part, matrix in zip(floats.program.parts, floats.matrices, strict=True):
            self._height, own = part.rows.height, sparse.coo_array(matrix)
            if isinstance(part, Block):
                gap = sparse.coo_array((self._height, self.width - floats.program.width))
                defining = sparse.hstack([own, gap, -sparse.eye_array(self._height)], "coo")
                self.rows.append(Rows(EQUAL_TO_ZERO, 1, defining, np.zeros(self._height)))
                blocks.append((part, self._variables()))
            else:
                self.rows.append(Rows(part.cone, part.size, own, -to_floats(part.bounds)))
        for block, levels in blocks:
            self._height = block.rows.height
            self._add_cost(block.function, levels, to_floats(block.weights))

    @property
    def costs(self) -> Floats:
        return self._spread(self._costs)

    @property
    def squares(self) -> Floats:
        return self._spread(self._squares)

    def _spread(self, runs: list[tuple[int, Floats]]) -> Floats:
        entries = np.zeros(self.width)
        for j, run in runs:
            entries[j : j + len(run)] += run
        return entries

    def _variables(self) -> Forms:
        self.width += self._height
        return Forms({self.width - self._height: 1.0})

    def _constrain(self, cone: Cone, *slacks: Forms) -> None:
        size, each = len(slacks), np.arange(self._height)
        terms = [(k, j, x) for k, slack in enumerate(slacks) for j, x in slack.terms.items()]
        rows = np.concatenate([size * each + k for k, _, _ in terms])
        columns = np.concatenate([each + j for _, j, _ in terms])
        entries = np.repeat([x for _, _, x in terms], self._height)
        matrix = sparse.coo_array((entries, (rows, columns)), (size * self._height, self.width))
        constants = np.tile([slack.constant for slack in slacks], self._height)
        self.rows.append(Rows(cone, size, matrix, constants))

    def _add_linear(self, forms: Forms, weights: Floats) -> None:
        self._costs += [(j, x * weights) for j, x in forms.terms.items()]
        self.offset += forms.constant * weights.sum()

    def _add_square(self, forms: Forms, weights: Floats) -> None:
        """A form in several variables first gets one of its own, so that no products arise."""
        if len(forms.terms) > 1:
            self._constrain(EQUAL_TO_ZERO, (own := self._variables()).plus(forms, -1))
            forms = own
        self._squares += [(j, x * x * weights) for j, x in forms.terms.items()]
        self._add_linear(forms.scaled(2 * forms.constant, -(forms.constant**2)), weights)

    def _add_cost(self, function: Convex, z: Forms, weights: Floats) -> None:
        """Squares go into the objective as they are, which is more accurate than a cone."""
        match function:
            case Sum(terms):
                for weight, term in terms:
                    self._add_cost(term, z, to_float(weight) * weights)
            case Power(inner, 2):
                self._add_square(self._above(inner, z), weights)
            case Huber(inner, knee):
                near, far = self._split(self._above(inner, z))
                self._add_square(near, weights)
                self._add_linear(far, 2 * to_float(knee) * weights)
            case _:
                self._add_linear(self._above(function, z), weights)

    def _split(self, u: Forms) -> tuple[Forms, Forms]:
        """The Huber function of u >= 0 is the least near^2 + 2 knee far, over near + far >= u."""
        near, far = self._variables(), self._variables()
        self._constrain(NONNEGATIVE, far)
        self._constrain(NONNEGATIVE, near.plus(far).plus(u, -1))
        return near, far

    def _power(self, u: Forms, exponent: int) -> Forms:
        t = self._variables()
        if exponent == 2:
            self._constrain(SECOND_ORDER, t.plus(_ONE), t.plus(_ONE, -1), u.scaled(2))
        else:
            self._constrain(PowerCone(fmpq(1, exponent)), t, _ONE, u)
        return t

    def _above(self, function: Convex, z: Forms) -> Forms:
        """Forms that new variables and cones hold at or above the function's values."""
        match function:
            case Affine(slope, intercept):
                return z.scaled(to_float(slope), to_float(intercept))
            case Sum(terms):
                summed = Forms({})
                for weight, term in terms:
                    summed = summed.plus(self._above(term, z), to_float(weight))
                return summed
            case Max(terms):
                t = self._variables()
                for term in terms:
                    self._constrain(NONNEGATIVE, t.plus(self._above(term, z), -1))
                return t
            case Exp(inner):
                self._constrain(EXPONENTIAL, self._above(inner, z), _ONE, t := self._variables())
                return t
            case Softplus(inner):
                u, t, a, b = self._above(inner, z), *(self._variables() for _ in range(3))
                self._constrain(EXPONENTIAL, u.plus(t, -1), _ONE, a)
                self._constrain(EXPONENTIAL, t.scaled(-1), _ONE, b)
                self._constrain(NONNEGATIVE, _ONE.plus(a, -1).plus(b, -1))
                return t
            case Power(inner, exponent):
                return self._power(self._above(inner, z), exponent)
            case Huber(inner, knee):
                near, far = self._split(self._above(inner, z))
                return self._power(near, 2).plus(far, 2 * to_float(knee))
        assert_never(function)
