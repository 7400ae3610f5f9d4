"""Atoms that become auxiliary variables in power, exponential and semidefinite cones.

Each convex one gives a variable that is held above it, and each concave one a variable that is held
below. Either can equal the atom. That is the same problem if it follows cvxpy's rules (DCP).
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from numbers import Rational

import cvxpy as cp
import numpy as np
from flint import fmpq

from verifier.kernel import EXPONENTIAL, ONE, SEMIDEFINITE, ZERO, PowerCone, expect, triangle

from ..floats import rational_of, rationals_of
from . import affine
from .assembly import Assembly
from .combinations import Combination, Entries, array_of, constant, flat, summed

_UNIT, _NOTHING = constant(ONE), constant(ZERO)


def exponent_of(given: object) -> fmpq:
    """As its user wrote it, and not as cvxpy approximates it."""
    value = given.value if isinstance(given, cp.Constant) else given
    expect(not isinstance(value, cp.Expression), "an exponent cannot be a parameter")
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    return rationals_of(np.array(value, float))[0]


class ConicAtoms:
    def __init__(self, assembly: Assembly, read: Callable[[cp.Expression], Entries]):
        self.assembly, self.read, self.is_used = assembly, read, False

    def entries(self, name: str, atom: cp.Expression) -> Entries | None:
        """None for an atom of another kind."""
        function = self._of_entries(name, atom)
        of_a_matrix = self._of_a_matrix(name, atom)
        self.is_used = self.is_used or bool(function or of_a_matrix)
        if of_a_matrix:
            matrix = self.read(atom.args[-1])
            stack = matrix.reshape(-1, *matrix.shape[-2:])
            return array_of(map(of_a_matrix, stack), atom.shape)
        if not function:
            return None
        argument = atom.args[0]
        entries = self.read(argument)
        if not argument.is_affine():  # then the atom is monotone in it
            entries = array_of(self._beside(flat(entries), argument.is_convex()), entries.shape)
        if name in ("power", "xexp"):
            return array_of((function([x]) for x in flat(entries)), atom.shape)
        return affine.along_axes(atom, entries, function)

    def mean_above(
        self, xs: Sequence[Combination], weights: Sequence[fmpq], z: Combination
    ) -> None:
        """The weighted geometric mean of the xs is at least |z|."""
        (first, _), *others = terms = [(x, w) for x, w in zip(xs, weights, strict=True) if w]
        sums = list(accumulate(w for _, w in terms))
        if not others:
            self._power_cone(ONE / 2, first, first, z)
        for k, (x, weight) in enumerate(others, 1):
            mean = z if k == len(others) else self._variable()
            self._power_cone(weight / sums[k], x, first, mean)
            first = mean

    def semidefinite(self, matrix: Entries) -> list[int]:
        """Of its symmetric part."""
        half, order = constant(ONE / 2), len(matrix)
        cells = [
            matrix[i, j]
            if matrix[i, j].terms == matrix[j, i].terms
            else half * (matrix[i, j] + matrix[j, i])
            for i, j in triangle(order)
        ]
        return self.assembly.confine(SEMIDEFINITE, cells)

    def _of_entries(
        self, name: str, atom: cp.Expression
    ) -> Callable[[list[Combination]], Combination] | None:
        match name:
            case "power":
                return partial(self._power, exponent_of(atom._p_orig), _is_even(atom))
            case "Pnorm":
                return partial(self._norm, exponent_of(atom.original_p))
            case "geo_mean":
                given = getattr(atom, "_p_orig", atom.p)
                return partial(self._mean, None if given is None else rationals_of(np.array(given)))
            case "xexp":
                return self._xexp
        return None

    def _of_a_matrix(
        self, name: str, atom: cp.Expression
    ) -> Callable[[Entries], Combination] | None:
        match name:
            case "lambda_max":
                return self._largest_eigenvalue
            case "lambda_sum_largest":
                return partial(self._largest_eigenvalues, rational_of(float(atom.k)))
            case "sigma_max":
                return self._spectral_norm
            case "normNuc":
                return self._nuclear_norm
            case "MatrixFrac":
                numerator = self.read(atom.args[0])
                return partial(self._fraction, numerator.reshape(len(numerator), -1))
            case "tr_inv":
                return lambda matrix: self._fraction(_scalar(_UNIT, len(matrix)), matrix)
            case "log_det":
                return self._log_det
        return None

    def _power(self, p: fmpq, is_even: bool, xs: list[Combination]) -> Combination:
        (x,), t = xs, self._variable()
        if p > 1:
            self._power_cone(1 / p, t, _UNIT, x)
            if not is_even:
                self.assembly.add_comparison(x, ">=", _NOTHING)
        elif p > 0:
            self._power_cone(p, x, _UNIT, t)
        else:
            self._power_cone(1 / (1 - p), t, x, _UNIT)
        return t

    def _norm(self, p: fmpq, xs: list[Combination]) -> Combination:
        t, shares = self._variable(), self.assembly.add_auxiliary(len(xs))
        for x, share in zip(xs, shares, strict=True):
            if p > 1:
                self._power_cone(1 / p, share, t, x)
            elif p > 0:
                self._power_cone(p, x, t, share)
            else:
                self._power_cone(1 / (1 - p), share, x, t)
        self.assembly.add_comparison(summed(shares), "==", t)
        return t

    def _mean(self, weights: list[fmpq] | None, xs: list[Combination]) -> Combination:
        self.mean_above(xs, weights or [ONE] * len(xs), t := self._variable())
        return t

    def _xexp(self, xs: list[Combination]) -> Combination:
        """x exp(s/x) <= t, with x^2 <= s."""
        s, t = self.assembly.add_auxiliary(2)
        self._power_cone(ONE / 2, s, _UNIT, xs[0])
        self.assembly.confine(EXPONENTIAL, [s, xs[0], t])
        return t

    def _largest_eigenvalue(self, matrix: Entries) -> Combination:
        self.semidefinite(_scalar(t := self._variable(), len(matrix)) - self._symmetric(matrix))
        return t

    def _largest_eigenvalues(self, count: fmpq, matrix: Entries) -> Combination:
        excess, cut, order = self._matrix(len(matrix)), self._variable(), len(matrix)
        self.semidefinite(excess)
        self.semidefinite(excess + _scalar(cut, order) - self._symmetric(matrix))
        return constant(min(count, fmpq(order))) * cut + summed(excess.diagonal())

    def _spectral_norm(self, matrix: Entries) -> Combination:
        t, (height, width) = self._variable(), matrix.shape
        self.semidefinite(np.block([[_scalar(t, height), matrix], [matrix.T, _scalar(t, width)]]))
        return t

    def _nuclear_norm(self, matrix: Entries) -> Combination:
        left, right = map(self._matrix, matrix.shape)
        self.semidefinite(np.block([[left, matrix], [matrix.T, right]]))
        return constant(ONE / 2) * summed([*left.diagonal(), *right.diagonal()])

    def _fraction(self, numerator: Entries, matrix: Entries) -> Combination:
        """The trace of N' M^-1 N."""
        above = self._matrix(numerator.shape[1])
        self.semidefinite(np.block([[self._symmetric(matrix), numerator], [numerator.T, above]]))
        return summed(above.diagonal())

    def _log_det(self, matrix: Entries) -> Combination:
        """The determinant is the largest product of the diagonal of such a triangular factor."""
        order = len(matrix)
        zeros = _scalar(_NOTHING, order)
        factor = np.where(np.tri(order, dtype=bool), self._matrix(order), zeros)
        diagonal = np.where(np.eye(order, dtype=bool), factor, zeros)
        self.semidefinite(np.block([[self._symmetric(matrix), factor], [factor.T, diagonal]]))
        logarithms = self.assembly.add_auxiliary(order)
        for t, x in zip(logarithms, factor.diagonal(), strict=True):
            self.assembly.confine(EXPONENTIAL, [t, _UNIT, x])
        return summed(logarithms)

    def _symmetric(self, matrix: Entries) -> Entries:
        """These atoms are defined only for a symmetric matrix."""
        for i, j in triangle(len(matrix)):
            if (matrix[i, j] - matrix[j, i]).terms:
                self.assembly.add_comparison(matrix[i, j], "==", matrix[j, i])
        return matrix

    def _beside(self, xs: list[Combination], is_above: bool) -> list[Combination]:
        bounds = self.assembly.add_auxiliary(len(xs))
        for x, bound in zip(xs, bounds, strict=True):
            self.assembly.add_comparison(x, "<=" if is_above else ">=", bound)
        return bounds

    def _power_cone(self, exponent: fmpq, *slacks: Combination) -> None:
        self.assembly.confine(PowerCone(exponent), slacks)

    def _variable(self) -> Combination:
        return self.assembly.add_auxiliary(1)[0]

    def _matrix(self, order: int) -> Entries:
        matrix = np.empty((order, order), object)
        cells = self.assembly.add_auxiliary(order * (order + 1) // 2)
        for (i, j), x in zip(triangle(order), cells, strict=True):
            matrix[i, j] = matrix[j, i] = x
        return matrix


def _scalar(x: Combination, order: int) -> Entries:
    """x times the identity."""
    return np.where(np.eye(order, dtype=bool), np.array(x, object), np.array(_NOTHING, object))


def _is_even(atom: cp.Expression) -> bool:
    """Whether cvxpy defines this power for negative numbers too."""
    return not atom._domain()
