"""Python values as the kernel's trees, and formulas that are built with Python's operators."""

import dis
import numbers
import sys
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from types import FrameType
from typing import TypeAlias, Union, cast

from flint import fmpq

from verifier.kernel import (
    QUALIFIED,
    All,
    Expr,
    InputError,
    evaluate,
    excerpt,
    expect,
    parse,
    parse_cell,
    parse_proposition,
    require_unreserved,
)

from .trees import applied, bracketed, joined, negative, raised

Value: TypeAlias = Union[str, int, float, Fraction, Decimal, "Formula"]


class Formula:
    """A formula as it was written. Nothing cancels, so M/M still has no value at M = 0."""

    def __init__(self, tree: Expr, is_derived: bool = False):
        self.tree, self._is_derived = tree, is_derived  # a report credits sympy only with its own

    @property
    def text(self) -> str:
        return self.tree.text

    def at(self, **values: Value) -> "Formula":
        """With these values in place of its parameters, simplified by sympy."""
        from .algebra import from_sympy, tidy, to_sympy  # sympy is slow to load

        replaced = to_sympy(self.tree, {name: to_sympy(as_tree(x)) for name, x in values.items()})
        is_derived = any(isinstance(x, Formula) and x._is_derived for x in (self, *values.values()))
        return Formula(from_sympy(tidy(replaced)), is_derived)

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        """Bracketed where needed, so that f"2*{formula}" means what it appears to."""
        return bracketed(self.tree)

    def __add__(self, other: Value) -> "Formula":
        return _combined(self, "+", other)

    def __radd__(self, other: Value) -> "Formula":
        return _combined(other, "+", self)

    def __sub__(self, other: Value) -> "Formula":
        return _combined(self, "-", other)

    def __rsub__(self, other: Value) -> "Formula":
        return _combined(other, "-", self)

    def __mul__(self, other: Value) -> "Formula":
        return _combined(self, "*", other)

    def __rmul__(self, other: Value) -> "Formula":
        return _combined(other, "*", self)

    def __truediv__(self, other: Value) -> "Formula":
        return _combined(self, "/", other)

    def __rtruediv__(self, other: Value) -> "Formula":
        return _combined(other, "/", self)

    def __pow__(self, exponent: Value) -> "Formula":
        whole = as_rational(exponent, "the exponent")
        expect(whole.q == 1, "the exponent {} is not a whole number", exponent)
        return Formula(raised(self.tree, int(whole)))

    def __lt__(self, other: Value) -> "Condition":
        return _compared(self, "<", other)

    def __le__(self, other: Value) -> "Condition":
        return _compared(self, "<=", other)

    def __ge__(self, other: Value) -> "Condition":
        return _compared(self, ">=", other)

    def __gt__(self, other: Value) -> "Condition":
        return _compared(self, ">", other)

    def __eq__(self, other: object) -> "Condition":  # type: ignore[override]
        return _equated(self, "==", other)

    def __ne__(self, other: object) -> "Condition":  # type: ignore[override]
        return _equated(self, "!=", other)

    __hash__ = object.__hash__

    def __neg__(self) -> "Formula":
        return Formula(negative(self.tree))

    def __pos__(self) -> "Formula":
        return self

    def __abs__(self) -> "Formula":
        return Formula(applied("abs", self.tree))


class Condition:
    """Comparisons of formulas, joined by & and |. It can be claimed or given."""

    def __init__(self, text: str, identity: bool | None = None):
        self.text, self._identity = text, identity

    def __and__(self, other: "Claimed") -> "Condition":
        return Condition(f"{self.text}, {as_proposition(other).text}")

    def __or__(self, other: "Claimed") -> "Condition":
        sides = map(as_proposition, (self, other))
        return Condition(" or ".join(f"({x.text})" if x.parts[1:] else x.text for x in sides))

    def __bool__(self) -> bool:
        """In an `if` or a list, == and != say whether two formulas are one object."""
        if self._identity is None or _is_operand_of_and_or(sys._getframe(1)):
            raise TypeError(
                f"{self.text} is true only once it is proved. Join comparisons with & and |"
            )
        return self._identity

    def __repr__(self) -> str:
        return self.text


def _is_operand_of_and_or(frame: FrameType) -> bool:
    """Python's `and`, `or` and chains would silently drop one of two comparisons from a claim."""
    previous, current = (dis.opname[frame.f_code.co_code[frame.f_lasti - k]] for k in (2, 0))
    return current.endswith("_OR_POP") or (
        previous == "COPY" and not current.startswith("CONTAINS")
    )


Claimed: TypeAlias = str | Condition


def as_proposition(claimed: object) -> All:
    if not isinstance(claimed, str | Condition):
        raise InputError("the claim and the hypotheses are text, with commas between comparisons")
    return parse_proposition(str(claimed))


def as_formula_or_proposition(value: object) -> Expr | All:
    is_comparison = isinstance(value, str | Condition) and not set("<>=").isdisjoint(str(value))
    return as_proposition(value) if is_comparison else as_tree(value)


def formula(value: Value) -> Formula:
    """Text, a number or a sympy expression as a formula, to which Python's operators then apply."""
    return Formula(as_tree(value))


def parameters(names: str) -> tuple[Formula, ...]:
    """One formula for each of the names, which spaces or commas separate."""
    listed = names.replace(",", " ").split()
    for name in listed:
        expect(bool(QUALIFIED.fullmatch(name)), f"{excerpt(name)} is not a name in ASCII letters")
    require_unreserved(name for name in listed if name != "attained")  # a claim may use that result
    return tuple(map(formula, listed))


def as_tree(value: object, read: Callable[[str], Expr] = parse) -> Expr:
    """Exactly this value, or what a float means. `read` is for text and single numbers."""
    if isinstance(value, Formula):
        return value.tree
    if isinstance(value, str | fmpq) or (isinstance(value, Decimal) and value.is_finite()):
        return read(str(value).strip())
    if hasattr(value, "free_symbols"):
        from .algebra import from_sympy  # sympy is slow to load

        return from_sympy(value)
    if isinstance(value, numbers.Rational):
        return read(str(fmpq(int(value.numerator), int(value.denominator))))
    if isinstance(value, numbers.Real) and hasattr(value, "as_integer_ratio"):
        from .floats import rational_of  # numpy is slow to load

        with suppress(OverflowError, ValueError):
            binary = fmpq(*value.as_integer_ratio())
            is_a_double = float(value) == value  # a long double may have more bits
            return read(str(rational_of(float(value)) if is_a_double else binary))
    raise InputError(f"{excerpt(value)} is neither a finite number nor a formula")


def as_rational(value: object, name: str) -> fmpq:
    tree = as_tree(value, parse_cell)
    number = None if tree.names() else evaluate(tree, {})
    if not isinstance(number, fmpq):
        raise InputError(f"{name} is {excerpt(tree.text)}, which is not a rational number")
    return number


def _compared(
    left: Formula, relation: str, right: object, identity: bool | None = None
) -> Condition:
    return Condition(f"{left.text} {relation} {as_tree(right).text}", identity)


def _equated(left: Formula, relation: str, right: object) -> Condition:
    try:
        return _compared(left, relation, right, (left is right) == (relation == "=="))
    except InputError:
        return cast(Condition, NotImplemented)


def _combined(left: Value, operator: str, right: Value) -> Formula:
    return Formula(joined(as_tree(left), operator, as_tree(right)))
