"""The exact solution of a sparse square system of integers, by numeric lifting (Wan, 2006).

A float LU gives the next binary digits of the solution, and the residual is kept exactly. Once
there are enough digits, a continued fraction shows the common denominator.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpz
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from verifier.kernel import LIMITS, TooLong, time_left

from ..budget import by_the_deadline
from ..floats.scaling import Floats

Solver: TypeAlias = Callable[[Floats], Floats]
Words: TypeAlias = NDArray[np.int64]
_ROUGH = 160  # bits of a row's product, at which a solution is judged before it is made exact
_LONGEST = LIMITS["digits"] * 10 // 3  # bits
_PRIME = 2**61 - 1
_LIMB = 16  # bits; a row's sum of products of a limb and a digit must fit a word
_HEADROOM = 32  # bits by which the solution may exceed the right side
_WIDEST = 900  # bits of an entry, so that floats can hold it
_GUARD = 48  # bits of a partial quotient that no chance explains


class IllConditioned(ArithmeticError):
    """Floats cannot solve the system."""


class Scaled(NamedTuple):
    """Rationals over one denominator. With `noise`, a product with a row is only right to that."""

    numerators: Sequence[int] | Sequence[fmpz]
    denominator: int | fmpz
    noise: int = 0


class IntegerSystem(NamedTuple):
    """A square matrix of Python's integers, as the row, the column and the value of each entry."""

    order: int
    rows: Words
    columns: Words
    values: NDArray[np.object_]
    longest: int  # bits of any entry, here or in the matrix that it is a part of

    def transposed(self) -> "IntegerSystem":
        return self._replace(rows=self.columns, columns=self.rows)

    def solvers(self) -> tuple[Solver, Solver]:
        """In floats, for the matrix and for its transpose."""
        if not self.order:
            return np.copy, np.copy
        if self.longest > _WIDEST:
            raise IllConditioned
        floats, sizes = self.values.astype(float), np.zeros(self.order)
        np.maximum.at(sizes, self.rows, np.abs(floats))
        if not sizes.all():
            raise IllConditioned
        places, shape = (self.rows, self.columns), (self.order, self.order)
        matrix = sparse.csc_array((floats / sizes[self.rows], places), shape)
        try:
            factors = by_the_deadline(lambda: splu(matrix))
        except RuntimeError:
            raise IllConditioned from None
        probe = np.sin(np.arange(1, self.order + 1))
        if not np.abs(factors.solve(matrix @ probe) - probe).max() < 1e-2:
            raise IllConditioned
        return (lambda b: factors.solve(b / sizes)), (lambda b: factors.solve(b, "T") / sizes)

    def is_solved_by(self, solution: Scaled, right: Sequence[int]) -> bool:
        """Modulo a prime, which is enough to tell a false denominator."""
        x = np.array([int(x % _PRIME) for x in solution.numerators], object)
        sums = np.array(right, object) * -int(solution.denominator % _PRIME)
        np.add.at(sums, self.rows, self.values * x[self.columns])
        return not (sums % _PRIME).any()

    def in_limbs(self, bits: int) -> sparse.csr_array:
        """Matrices of short entries, one above another. Each counts 2^bits times the one before."""
        count = max(map(int.bit_length, self.values), default=0) // bits + 1
        size = count * bits // 8
        packed = b"".join([abs(x).to_bytes(size, "little") for x in self.values])
        limbs = np.frombuffer(packed, f"<u{bits // 8}").reshape(-1, count)
        entries, layers = np.nonzero(limbs)
        signs = np.where(self.values < 0, -1, 1)
        places = layers * self.order + self.rows[entries], self.columns[entries]
        values = limbs[entries, layers] * signs[entries]
        return sparse.csr_array((values, places), (count * self.order, self.order))


class Lifting:
    """The digits of the solution, `step` bits at a time. A long right side is fed in by digits."""

    def __init__(self, system: IntegerSystem, solve: Solver, right: Sequence[int], step: int):
        self.system, self.solve, self.right = system, solve, right
        self.step, self.bits = step, min(step, _LIMB)
        self.rough_bits = _ROUGH + -(-system.longest // 32) * 32
        self.limbs, self.order = system.in_limbs(self.bits), system.order
        self.low = _HEADROOM // self.bits  # limbs of the residual below the matrix's first
        self.high = self.low + self.limbs.shape[0] // max(1, self.order)
        self.shift = step // self.bits
        self.residual = np.zeros((self.high + self.shift + 3, self.order), np.int64)
        self.units = np.exp2(self.bits * (np.arange(len(self.residual)) - self.low))
        self.digits: list[Words] = []
        fed = max(map(int.bit_length, right), default=0) // step + 1
        self.whole = fed + _HEADROOM // step  # the digits before the point
        size = fed * step // 8
        packed = b"".join([abs(x).to_bytes(size, "little") for x in right])
        signs = np.array([-1 if x < 0 else 1 for x in right], np.int64)
        columns = np.frombuffer(packed, f"<u{step // 8}").reshape(-1, fed).T * signs
        for digit in columns[::-1]:
            self._advance(digit)

    def rough(self) -> Scaled:
        noise = 1 << self.system.longest + 32
        return Scaled(self._scaled(self.rough_bits), 1 << self.rough_bits, noise)

    def exact(self, most_bits: float) -> Scaled:
        """A random mix of the entries has nearly all of their common denominator."""
        mix, bits = np.random.default_rng(0).integers(1, 2**10, self.order), self.rough_bits
        while True:
            if q := _denominator(self._mixed(bits, mix), bits):
                solution = self._over(q, min(bits, q.bit_length() // 32 * 32 + self.rough_bits))
                if self.system.is_solved_by(solution, self.right):
                    return solution
            bits += bits // 128 * 64
            if bits > 3 * min(most_bits, _LONGEST):
                raise TooLong

    def _over(self, q: fmpz, bits: int) -> Scaled:
        """With any small factors that the denominator still lacks."""
        half, numerators = fmpz(1) << bits - 1, list[fmpz]()
        for x in map(fmpz, self._scaled(bits)):
            product = x * q
            nearest = (product + half) >> bits
            if (product - (nearest << bits)).bit_length() > bits - 64:
                factor = _denominator(int(product >> bits - 128), 128) or 1
                q, numerators = q * factor, [y * factor for y in numerators]
                nearest = (product * factor + half) >> bits
            numerators.append(nearest)
        return Scaled(numerators, q)

    def _advance(self, fed: Words | int = 0) -> None:
        residual, shift, bits = self.residual, self.shift, self.bits
        residual[shift:] = residual[:-shift].copy()
        residual[:shift] = 0
        residual[0] = fed
        digit = np.rint(self.solve(self.units @ residual))
        if not np.abs(digit).max(initial=0) < 2.0 ** (self.step + 6):
            raise IllConditioned
        self.digits.append(digit.astype(np.int64))
        products = self.limbs @ self.digits[-1]
        residual[self.low : self.high] -= products.reshape(self.high - self.low, self.order)
        for limb, above in pairwise(residual):
            carry = (limb + (1 << bits - 1)) >> bits
            above += carry
            limb -= carry << bits

    def _extend(self, bits: int) -> list[Words]:
        """The digits up to this many bits after the point, from the last."""
        count = self.whole + bits // self.step
        while len(self.digits) < count:
            time_left()
            self._advance()
        return self.digits[count - 1 :: -1]

    def _scaled(self, bits: int) -> list[int]:
        """About the solution times 2^bits."""
        digits = np.array(self._extend(bits) + [np.zeros(self.order, np.int64)] * (64 // self.step))
        for k in range(len(digits) - 1):
            digits[k + 1] += digits[k] >> self.step
        packed = np.ascontiguousarray(digits.T, f"<i{self.step // 8}")
        raw, size = packed.tobytes(), len(digits) * self.step // 8
        starts = range(0, len(raw), size)
        return [int.from_bytes(raw[k : k + size], "little", signed=True) for k in starts]

    def _mixed(self, bits: int, mix: Words) -> int:
        sums, width = [int(digit @ mix) for digit in self._extend(bits)], self.step
        while len(sums) > 1:
            pairs = zip(sums[::2], [*sums[1::2], 0], strict=False)
            sums, width = [low + (high << width) for low, high in pairs], 2 * width
        return sums[0]


def _denominator(x: int, bits: int) -> fmpz | None:
    """Of the convergent of x / 2^bits that a huge partial quotient follows.

    Far from the end, Euclid's steps are found on the leading bits, as Lehmer does.
    """
    a, b, previous, q = fmpz(1) << bits, fmpz(x % (1 << bits)), fmpz(0), fmpz(1)
    while q.bit_length() < bits // 2 - _GUARD + 8:
        if a.bit_length() - b.bit_length() > _GUARD and b.bit_length() < q.bit_length() + _GUARD:
            return abs(q)
        time_left()
        cut = max(0, a.bit_length() - 1024)
        s, t, u, v = _leading_steps(int(a >> cut), int(b >> cut)) if cut else (1, 0, 0, 1)
        if t:
            a, b, previous, q = (
                s * a + t * b,
                u * a + v * b,
                s * previous + t * q,
                u * previous + v * q,
            )
        else:
            whole, rest = divmod(a, b)
            a, b, previous, q = b, rest, q, previous - whole * q
    return None


def _leading_steps(a: int, b: int) -> tuple[int, int, int, int]:
    """The matrix of those of Euclid's steps that the bits after these cannot change."""
    s, t, u, v, floor = 1, 0, 0, 1, 1 << 560
    while b > floor:
        whole, rest = divmod(a, b)
        if rest <= floor or b - rest <= floor:
            break
        a, b, s, t, u, v = b, rest, u, v, s - whole * u, t - whole * v
    return s, t, u, v
