"""The kinks of a program's rows, in floats."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..budget import OutOfBudget
from ..shapes import Shape, may_have_kinks, shape_of
from .risk import FloatProgram
from .scaling import Floats, to_floats


class Kinks(NamedTuple):
    """One entry for each kink of each row: the row, the kink's level and the slope's jump there."""

    rows: NDArray[np.int_]
    levels: Floats
    jumps: Floats


def kinks_of(floats: FloatProgram) -> Kinks:
    parts = [(np.zeros(0, int), np.zeros(0), np.zeros(0))]
    for start, block in floats.program.blocks:
        rows, shape = start + np.arange(block.rows.height), shape_of(block.function)
        if shape is None:
            if may_have_kinks(block.function):
                raise OutOfBudget("the kinks of this loss are not known")
            continue
        for level, jump in zip(to_floats(shape.breaks), jumps_of(shape), strict=True):
            if jump:
                parts.append((rows, np.full(len(rows), level), np.full(len(rows), jump)))
    return Kinks(*map(np.concatenate, zip(*parts, strict=True)))


def jumps_of(shape: Shape) -> Floats:
    return to_floats([right - left for left, right in map(shape.kink, range(len(shape.breaks)))])
