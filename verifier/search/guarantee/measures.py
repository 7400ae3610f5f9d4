"""The linear program over measures on (clean or noisy, u, z, psi), exact on a pool of atoms."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from verifier.kernel import ONE, ZERO, time_left
from verifier.search.budget import OutOfBudget

from .subgradients import GraphPoint

_PENALTY = fmpq(2) ** 400


class Atom(NamedTuple):
    """`kind` is the reference margin: 1, "K" (both clean) or "-K" (noisy).

    `psi` is a negative subgradient of the loss at the margin `z`.
    """

    kind: str
    z: fmpq
    psi: fmpq

    def reference_margin(self, K: fmpq) -> fmpq:
        return {"1": ONE, "K": K, "-K": -K}[self.kind]


class Prices(NamedTuple):
    """The dual variables of the four constraints."""

    a: fmpq
    kappa: fmpq
    t: fmpq
    mu: fmpq


def kinds(nu: fmpq) -> list[str]:
    return ["1", "K"] + (["-K"] if nu > 0 else [])


def atoms_of(points: Iterable[GraphPoint], nu: fmpq) -> list[Atom]:
    return [Atom(kind, *point) for point in points for kind in kinds(nu)]


class Measures:
    """Maximize P(z <= 0), with mass 1, P(noisy) <= nu, E[psi u] = 0 and E[psi z] = 0.

    Unless `strict`, mass may be left over and E[psi z] may be positive: the dual's a, mu >= 0.
    """

    def __init__(self, nu: fmpq, K: fmpq, strict: bool):
        self.K, self.right = K, fmpq_mat(4, 1, [ONE, nu, ZERO, ZERO])
        self.columns = [[ONE if i == j else ZERO for i in range(4)] for j in range(4)]
        self.columns.append([ZERO, ZERO, -ONE, ZERO])
        spare = -_PENALTY if strict else ZERO
        self.gains = [spare, ZERO, -_PENALTY, spare, -_PENALTY]
        self.atoms: dict[Atom, int] = {}
        self.basis = [0, 1, 2, 3]
        self.masses: list[fmpq] = self.right.entries()

    def add(self, atoms: Iterable[Atom]) -> bool:
        before = len(self.atoms)
        for atom in atoms:
            if atom not in self.atoms:
                self.atoms[atom] = len(self.columns)
                noisy, u = fmpq(atom.kind == "-K"), atom.reference_margin(self.K)
                self.columns.append([ONE, noisy, atom.psi * u, -atom.psi * atom.z])
                self.gains.append(ONE if atom.z <= 0 else ZERO)
        return len(self.atoms) > before

    def solve(self) -> tuple[fmpq, Prices]:
        pool = fmpq_mat(self.columns)
        sizes = [max(map(abs, column)) for column in self.columns]
        for pivots in range(2000):
            time_left()
            inverse = fmpq_mat([self.columns[k] for k in self.basis]).inv()
            prices = inverse * fmpq_mat(4, 1, [self.gains[k] for k in self.basis])
            self.masses = (inverse.transpose() * self.right).entries()
            profits = [g - c for g, c in zip(self.gains, (pool * prices).entries(), strict=True)]
            gaining = [k for k, profit in enumerate(profits) if profit > 0]
            if not gaining:
                return (prices.transpose() * self.right)[0, 0], Prices(*prices.entries())
            steepest = max(gaining, key=lambda k: profits[k] / sizes[k])
            entering = gaining[0] if pivots > 300 else steepest  # the least index cannot cycle
            rates = (fmpq_mat([self.columns[entering]]) * inverse).entries()
            ratios = [
                (self.masses[i] / rates[i], self.basis[i], i) for i in range(4) if rates[i] > 0
            ]
            self.basis[min(ratios)[2]] = entering
        raise OutOfBudget("the linear program over measures did not settle")

    def support(self) -> dict[Atom, fmpq] | None:
        """The last solution, or None if it needed a penalised column."""
        masses = {k: mass for k, mass in zip(self.basis, self.masses, strict=True) if mass}
        if any(self.gains[k] < 0 for k in masses):
            return None
        return {atom: masses[k] for atom, k in self.atoms.items() if k in masses}
