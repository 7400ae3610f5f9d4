"""The value of a cvxpy expression, where each variable's entries are exact or enclosed."""

from collections.abc import Mapping

import cvxpy as cp
from flint import fmpq

from verifier.kernel import ZERO, InputError, Number, evaluate, excerpt, expect

from ..floats import reading_floats
from ..formulas import Formula
from . import affine
from .assembly import Assembly
from .combinations import Combination, array_of, constant, flat
from .expressions import ExpressionReader
from .names import Namer, name_node
from .real_parts import real_expression
from .shapes import Arrays


def values_of(expression: object, arrays: Arrays, known: Mapping[str, Number]) -> list[Number]:
    """In numpy's order. A parameter of the program has the value with which it was solved."""
    if not isinstance(expression, cp.Expression):
        raise InputError(f"{excerpt(expression)} is no variable or expression of this problem")
    real = real_expression(expression, arrays.real_parts)
    reader, values = ExpressionReader(Assembly(Namer(known))), dict(known)

    def entry(name: str) -> Combination:
        value = values.get(name) if name else ZERO
        return constant(value if isinstance(value, fmpq) else Formula(name_node(name)))

    with reading_floats(arrays.floats):
        for leaf in (*real.variables(), *real.parameters()):
            is_variable = isinstance(leaf, cp.Variable)
            array = (
                arrays.variables.get(leaf.id) if is_variable else arrays.parameters.get(leaf.name())
            )
            if leaf.id in arrays.constants:
                reader.leaves[leaf.id] = affine.constants(arrays.constants[leaf.id], leaf.shape)
            elif array:
                reader.leaves[leaf.id] = array_of(map(entry, array.names), leaf.shape)
            else:
                expect(not is_variable, "{} is no variable of this problem", leaf)
        trees = list(map(reader.namer.tree, flat(reader.read(real))))
    expect(
        not reader.conic.is_used, "the value of a fractional power or a matrix atom is not covered"
    )
    for name, formula in reader.namer.definitions.items():
        values[name] = evaluate(formula, values)
    return [evaluate(tree, values) for tree in trees]
