"""Which parts of a cvxpy model hold computed floats, as against typed ones."""

from collections.abc import Iterable, Iterator

import cvxpy as cp
import numpy as np
from flint import fmpq
from scipy import sparse

from verifier.kernel import Model, Number, timed
from verifier.kernel.arrays import typed_among

from ..floats import holds_computed, is_reading_typed
from .shapes import Arrays, UsersConstraint


def is_computed(subject: object, arrays: Arrays) -> bool:
    """Of an objective, a constraint, or the bounds of a variable. Text holds no floats."""
    if arrays.floats == "binary" or subject is None or isinstance(subject, str):
        return False
    values = _values_in(subject, arrays)
    return any(holds_computed(x.data if sparse.issparse(x) else x) for x in values)


def _values_in(subject: "cp.Expression", arrays: Arrays) -> Iterator["np.ndarray"]:
    if isinstance(subject, cp.Variable):
        for bound in subject.attributes.get("bounds") or ():
            if isinstance(bound, cp.Expression):
                yield from _values_in(bound, arrays)
            elif bound is not None:
                yield bound
        return
    yield from (x.value for x in subject.constants())
    yield from (arrays.constants[x.id] for x in subject.parameters() if x.id in arrays.constants)


def computed_rows(model: Model, arrays: Arrays) -> list[int]:
    """Those of constraints with computed floats, except a matrix's rows of short numbers alone."""
    rows = [(part, i) for part in model.matrices for i in range(part.rows.height)]
    first, found = len(model.constraints), list[int]()
    numbers: list[tuple[int, Number]] = []
    for constraint in timed(arrays.constraints):
        if not is_computed(constraint.subject, arrays):
            continue
        for k in _movable(constraint):
            if k < first:
                found.append(k)
                continue
            part, i = rows[k - first]
            for own in range(i, i + part.size):
                numbers += ((k, x) for x in (*part.rows.entries(own).values(), part.bounds[own]))
    return sorted({*found, *long_among(numbers)})


def _movable(constraint: UsersConstraint) -> list[int]:
    """Of a second-order cone, only the bound on the norm. Of another curved cone, nothing."""
    rows = constraint.rows
    if len(constraint.shapes) > 1:
        is_a_norm = type(constraint.subject).__name__ == "SOC"
        rows = rows[: int(np.prod(constraint.shapes[0]))] if is_a_norm else []
    return [k for k in rows if k is not None]


def long_among(numbers: Iterable[tuple[int, Number]]) -> set[int]:
    """The keys of those that are no short decimal, simple fraction or whole number."""
    pairs = [(k, x) for k, x in numbers if isinstance(x, fmpq) and (x.q > 1 or abs(x) >= 2**53)]
    typed = typed_among(np.array([float(x) for _, x in timed(pairs)]), is_reading_typed())
    short = dict(zip(typed.places.tolist(), typed.rationals(), strict=True))
    return {k for place, (k, x) in enumerate(pairs) if short.get(place) != x}
