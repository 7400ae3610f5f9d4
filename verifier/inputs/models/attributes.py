"""What the attributes of a cvxpy Parameter say of its entries."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import cvxpy as cp
import numpy as np
from flint import fmpq

from verifier.kernel import InputError, excerpt, expect, is_semidefinite, parse_proposition

from ..floats import rationals_of
from .affine import symmetrized
from .declarations import Declaration

_SIGNS = {"nonneg": ">= 0", "pos": "> 0", "nonpos": "<= 0", "neg": "< 0"}


def attributes_of(leaf: cp.Variable | cp.Parameter) -> list[str]:
    return sorted(k for k, x in leaf.attributes.items() if x is not None and x is not False)


def declarations_of(parameter: cp.Parameter, names: list[str]) -> Iterator[Declaration]:
    """`names` are those of its entries, in numpy's order."""
    for attribute in attributes_of(parameter):
        declared = partial(Declaration, parameter.name(), attribute)
        marked = parameter.attributes[attribute]
        if attribute in ("integer", "boolean") and marked is not True:
            mistake = (
                f"the parameter {{}} is {attribute} only in some entries, which is not covered"
            )
            raise InputError(mistake.replace("{}", excerpt(parameter.name())))
        if attribute == "integer":
            yield declared(names, test=_are_whole)
        elif attribute in ("PSD", "NSD"):
            sign = 1 if attribute == "PSD" else -1
            yield declared(names, test=partial(_is_semidefinite, sign, parameter.shape[-1]))
        else:
            texts = _conditions(parameter, attribute, names)
            yield declared(names, list(map(parse_proposition, texts)))


def structured(leaf: cp.Variable | cp.Parameter, names: list[str]) -> list[str]:
    """An entry that is always 0 has no name, and mirrored entries share one."""
    grid, attributes = np.array(names, dtype=object).reshape(leaf.shape), leaf.attributes
    if attributes["symmetric"] or attributes["PSD"] or attributes["NSD"]:
        grid = np.where(np.triu(np.ones(leaf.shape)), grid, np.swapaxes(grid, -1, -2))
    if attributes["diag"]:
        grid = np.where(np.eye(leaf.shape[-1]), grid, "")
    if attributes.get("sparsity") not in (None, False):
        is_free = np.zeros(leaf.shape, bool)
        is_free[leaf.sparse_idx] = True
        grid = np.where(is_free, grid, "")
    return grid.ravel().tolist()


def _conditions(parameter: cp.Parameter, attribute: str, names: list[str]) -> Iterator[str]:
    if attribute in _SIGNS:
        yield from (f"{name} {_SIGNS[attribute]}" for name in names)
    elif attribute == "boolean":
        yield from (f"{name} == 0 or {name} == 1" for name in names)
    elif attribute in ("symmetric", "diag", "sparsity"):
        pairs = zip(names, structured(parameter, names), strict=True)
        yield from (f"{name} == {twin or 0}" for name, twin in pairs if name != twin)
    elif attribute == "bounds":
        for relation, bound in zip((">=", "<="), parameter.attributes["bounds"], strict=True):
            expect(not isinstance(bound, cp.Expression), "a parameter's bounds must be numbers")
            ends = np.broadcast_to(math.inf if bound is None else bound, parameter.shape).flat
            finite = ((k, x) for k, x in zip(names, ends, strict=True) if not np.isinf(x))
            yield from (f"{name} {relation} {rationals_of(x)[0]}" for name, x in finite)
    else:
        raise InputError(
            f"the parameter {excerpt(parameter.name())} is {attribute}, which is not covered"
        )


def _are_whole(entries: Sequence[fmpq]) -> bool:
    return all(x.q == 1 for x in entries)


def _is_semidefinite(sign: int, size: int, entries: Sequence[fmpq]) -> bool:
    if len(entries) != size * size:
        raise InputError("a semidefinite parameter takes its value whole, and not entry by entry")
    rows = [{j: sign * entries[i * size + j] for j in range(size)} for i in range(size)]
    return is_semidefinite(symmetrized(rows))
