"""For each convex function, a form that new variables and cones hold at or above its value.

Each form can also be made equal to that value, wherever the function is defined.
"""

from collections.abc import Sequence

from ..arithmetic.numbers import Number, signs_of
from ..cones.exponential import EXPONENTIAL
from ..cones.linear import NONNEGATIVE
from ..cones.second_order import SECOND_ORDER
from .affine import UNIT, Linear
from .builder import Builder


def maximum(builder: Builder, terms: Sequence[Linear]) -> Linear:
    t = builder.variable()
    for term in terms:
        builder.constrain(NONNEGATIVE, t - term)
    return t


def sum_largest(builder: Builder, count: int, terms: Sequence[Linear]) -> Linear:
    cut = builder.variable()
    excesses = ((1, maximum(builder, [Linear(), term - cut])) for term in terms)
    return Linear.combined([(count, cut), *excesses])


def norm(builder: Builder, terms: Sequence[Linear]) -> Linear:
    builder.constrain(SECOND_ORDER, t := builder.variable(), *terms)
    return t


def square_below(builder: Builder, x: Linear, a: Linear, b: Linear) -> None:
    """x^2 <= a b, with a and b at least 0."""
    builder.constrain(SECOND_ORDER, a + b, a - b, 2 * x)


def square_over(builder: Builder, x: Linear, y: Linear) -> Linear:
    square_below(builder, x, t := builder.variable(), y)
    return t


def root(builder: Builder, x: Linear) -> Linear:
    """The root is concave, so this form is held at or below it."""
    square_below(builder, t := builder.variable(), x, UNIT)
    return t


def power(builder: Builder, x: Linear, exponent: int) -> Linear:
    """For an odd exponent, x must not be negative."""
    if exponent == 1:
        return x
    if exponent % 2:
        return square_over(builder, power(builder, x, (exponent + 1) // 2), x)
    return power(builder, square_over(builder, x, UNIT), exponent // 2)


def huber(builder: Builder, x: Linear, knee: Number) -> Linear:
    """The least, over s, of s^2 + 2 knee |x - s|."""
    s = builder.variable()
    excess = maximum(builder, [x - s, s - x])
    return Linear.combined([(1, square_over(builder, s, UNIT)), (2 * knee, excess)])


def exponential(builder: Builder, x: Linear) -> Linear:
    builder.constrain(EXPONENTIAL, x, UNIT, t := builder.variable())
    return t


def log_sum_exp(builder: Builder, terms: Sequence[Linear]) -> Linear:
    t = builder.variable()
    shares = Linear.combined((1, exponential(builder, term - t)) for term in terms)
    builder.constrain(NONNEGATIVE, UNIT - shares)
    return t


def relative_entropy(builder: Builder, x: Linear, y: Linear) -> Linear:
    if all(signs_of(c) == {0} for c in x.values()):  # the cone would have no interior
        builder.constrain(NONNEGATIVE, y)
        return Linear()
    t = builder.variable()
    builder.constrain(EXPONENTIAL, -1 * t, x, y)
    return t
