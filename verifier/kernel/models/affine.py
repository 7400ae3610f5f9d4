"""Affine forms in the variables of a program."""

from collections.abc import Iterable

from flint import fmpq

from ..arithmetic.numbers import ONE, Number, Operand, signs_of

CONSTANT = -1  # the key of a form's constant term


class Linear(dict[int, Number]):
    """An affine form: a coefficient for each variable's number."""

    @staticmethod
    def combined(terms: Iterable[tuple[Operand, "Linear"]]) -> "Linear":
        summed = Linear()
        for weight, form in terms:
            for j, x in form.items():
                summed[j] = summed[j] + weight * x if j in summed else weight * x
        return summed

    def __add__(self, other: "Linear") -> "Linear":
        return Linear.combined([(1, self), (1, other)])

    def __sub__(self, other: "Linear") -> "Linear":
        return Linear.combined([(1, self), (-1, other)])

    def __rmul__(self, weight: Operand) -> "Linear":
        return Linear.combined([(weight, self)])

    def nonzeros(self) -> dict[int, Number]:
        return {j: x for j, x in self.items() if (x if type(x) is fmpq else signs_of(x) != {0})}


UNIT = Linear({CONSTANT: ONE})
