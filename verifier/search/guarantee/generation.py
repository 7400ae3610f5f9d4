"""Column generation: add the atoms that the current dual undercharges, until none matters."""

from flint import fmpq

from verifier.kernel import ONE, ZERO

from .measures import Atom, Measures, Prices, atoms_of, kinds
from .subgradients import PiecewiseSubgradients, SmoothSubgradients, simplified

_MOST_ROUNDS = 1500


class Generation:
    """`lower` is the program's value on the pool, and `upper` that of the best dual so far."""

    def __init__(self, subgradients: PiecewiseSubgradients | SmoothSubgradients, nu: fmpq, K: fmpq):
        self.subgradients, self.nu, self.K = subgradients, nu, K
        self.measures = Measures(nu, K, strict=False)
        self.measures.add(atoms_of(subgradients.first_guesses(), nu))
        self.lower, self.upper, self.dual = ZERO, ONE, Prices(ONE, ZERO, ZERO, ZERO)

    def narrow(self, tolerance: fmpq) -> None:
        for _ in range(_MOST_ROUNDS):
            self.lower, prices = self.measures.solve()
            if self.upper - self.lower <= tolerance * self.lower:
                return
            t, mu = (simplified(x, tolerance**2) for x in prices[2:])
            if not self.measures.add(
                a for a, excess in self._priced(t, mu) if excess > _charge(prices, a)
            ):
                return

    def snap(self, tolerance: fmpq) -> None:
        """Try the simplest fractions near the best dual, in case the optimum is rational."""
        t, mu = (simplified(x, tolerance) for x in self.dual[2:])
        self.measures.add(atom for atom, _ in self._priced(t, mu))
        self.lower = self.measures.solve()[0]

    def _priced(self, t: fmpq, mu: fmpq) -> list[tuple[Atom, fmpq]]:
        """The candidates, each with what a + kappa 1{noisy} must at least be for it."""
        priced = []
        for kind in kinds(self.nu):
            tilt = t * Atom(kind, ZERO, ZERO).reference_margin(self.K)
            for z, psi in self.subgradients.candidates(tilt, mu):
                priced.append((Atom(kind, z, psi), int(z <= 0) + psi * (mu * z - tilt)))
        a = max([ZERO, *(need for atom, need in priced if atom.kind != "-K")])
        kappa = max(a, *(need for _, need in priced)) - a
        if self.subgradients.is_bounded(mu) and a + kappa * self.nu <= self.upper:
            self.upper, self.dual = a + kappa * self.nu, Prices(a, kappa, t, mu)
        return priced


def _charge(prices: Prices, atom: Atom) -> fmpq:
    return prices.a + (prices.kappa if atom.kind == "-K" else 0)
