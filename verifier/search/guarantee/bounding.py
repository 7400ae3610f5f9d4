"""A proof of both ends of the error guarantee, for the kernel to check."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from flint import ctx, fmpq

from verifier.kernel import (
    ONE,
    ZERO,
    Bisection,
    Convex,
    DualProof,
    GuaranteeProof,
    InputError,
    Jensen,
    Number,
    Rejected,
    Setting,
    WitnessProof,
    check_guarantee,
    ends,
    rational,
    risk_program,
    working_precision,
)
from verifier.search.budget import OutOfBudget
from verifier.search.linear import rationals
from verifier.search.plan import Search
from verifier.search.shapes import shape_of

from .generation import Generation
from .measures import Atom, Measures, Prices, atoms_of
from .placement import Placed, place
from .subgradients import PiecewiseSubgradients, SmoothSubgradients, simplified

_LATEST = 12  # atoms of the search that the witness may use, besides those of its solution


def guarantee_proof(setting: Setting, digits: int) -> GuaranteeProof[Number]:
    """Its ends agree to `digits` significant digits, unless the search fails at one of them."""
    assert setting.loss is not None
    with working_precision(10 * digits + 100):
        return _Bounding(setting, setting.loss, digits).proof()


class _Bounding:
    def __init__(self, setting: Setting, loss: Convex, digits: int):
        self.setting, self.loss, self.bias = setting, loss, setting.bias
        self.nu, self.B, self.K = rationals([setting.nu, setting.B, setting.K])
        self.tolerance, shape = fmpq(1, 10 ** (digits + 2)), shape_of(loss)
        self.is_exact = shape is not None
        self.subgradients = (
            PiecewiseSubgradients(shape) if shape else SmoothSubgradients(loss, digits, self.nu)
        )

    def proof(self) -> GuaranteeProof[Number]:
        if (self.K + 1) * self.nu >= 1:
            return GuaranteeProof(witness=self._everything_errs())
        if self.nu == 0 and (dual := self._accepted(self._nothing_errs(), ONE)):
            return GuaranteeProof(dual=dual)
        generation = Generation(self.subgradients, self.nu, self.K)
        generation.narrow(self.tolerance)
        for power in (12, 24, 48) if self.is_exact else ():
            if generation.lower < generation.upper:
                generation.narrow(fmpq(1, 10 ** (2 * power + 6)))
                generation.snap(fmpq(1, 10**power))
        support = generation.measures.support() or {}
        scale = max((abs(atom.z) for atom in support), default=ZERO) or ONE
        pool = [*support, *list(generation.measures.atoms)[-_LATEST:]]
        dual = self._dual(generation, scale) if generation.upper < 1 else None
        return GuaranteeProof(self._witness(pool, scale), dual)

    def _everything_errs(self) -> WitnessProof[Number]:
        noisy = 1 / (self.K + 1)
        measure = {Atom("-K", ZERO, ONE): noisy, Atom("1", ZERO, ONE): 1 - noisy}
        placed = place(measure, self.B, self.K, self.bias)
        assert placed is not None
        return WitnessProof(placed.table, placed.reference, Jensen())

    def _nothing_errs(self) -> Prices:
        return Prices(
            ZERO, ZERO, simplified(2 / (self.subgradients.at(ZERO).psi or ONE), fmpq(1, 10)), ZERO
        )

    def _dual(self, generation: Generation, scale: fmpq) -> DualProof[Number] | None:
        """Balls need room, most of all at a kink, and the grid may have missed the true peaks."""
        dual, close = generation.dual, self.tolerance / 8
        if self.is_exact:
            return self._accepted(dual, scale)
        for share in (self.tolerance, fmpq(1, 10**8), fmpq(1, 10**4)):
            room = generation.upper * share
            a, kappa = dual.a + room, dual.kappa + (room / self.nu if self.nu else ZERO)
            roomy = dual._replace(a=simplified(a, close), kappa=simplified(kappa, close))
            if proof := self._accepted(roomy, scale):
                return proof
        return None

    def _accepted(self, dual: Prices, scale: fmpq) -> DualProof[Number] | None:
        cutoff = max(scale * 64, 2 * abs(dual.t) * self.K / dual.mu if dual.mu else ZERO)
        cutoffs = (simplified(cutoff * stretch, ONE / 4) for stretch in (1, 2**10, 2**40))
        for bisection in [None] if self.is_exact else [Bisection(z, ctx.prec) for z in cutoffs]:
            proof = DualProof(*dual, bisection)
            with suppress(Rejected, InputError):
                check_guarantee(self.setting, GuaranteeProof(dual=proof), {})
                return proof
        return None

    def _witness(self, pool: list[Atom], scale: fmpq) -> WitnessProof[Number] | None:
        best, most = None, ZERO
        samples = list(self._samples(pool, scale))
        for from_scratch, (placed, expected) in product((False, True), samples):
            program = risk_program(self.loss, *placed.table.rows(self.bias, {}))
            with suppress(OutOfBudget):
                solved = Search(program, near=None if from_scratch else placed.minimizer).certify()
                worst = solved.findings.worst_error
                error = ZERO if worst is None else rational(ends(worst)[0])
                if error > most:
                    best, most = WitnessProof(placed.table, placed.reference, solved.proof), error
                if error >= expected * (1 - self.tolerance):
                    break
        return best

    def _samples(self, pool: list[Atom], scale: fmpq) -> Iterator[tuple[Placed, fmpq]]:
        """On the unit circle itself if that works, and else just inside it."""
        pool = pool + atoms_of(self.subgradients.seeds(), self.nu)
        if isinstance(self.subgradients, SmoothSubgradients):
            # Balls cannot show a margin to be exactly 0, so it moves just below.
            below = self.subgradients.at(-simplified(scale * self.tolerance, ONE / 2))
            pool = [Atom(atom.kind, *below) if atom.z == 0 else atom for atom in pool]
            pool = [atom for atom in pool if self.subgradients.is_moderate(atom.z)]
        for K in self.K, self.K - (self.K - 1) * self.tolerance / 10:
            measures = Measures(self.nu, K, strict=True)
            measures.add(pool)
            value = measures.solve()[0]
            measure = measures.support()
            if measure and (placed := place(self._rounded(measure), self.B, K, self.bias)):
                yield placed, value

    def _rounded(self, measure: dict[Atom, fmpq]) -> dict[Atom, fmpq]:
        """Approximate slopes give long masses. Rounding down keeps the noisy mass within nu."""
        if self.is_exact:
            return measure
        spread = self.tolerance**3
        masses = {
            a: m if m == self.nu else simplified(m * (1 - spread), spread)
            for a, m in measure.items()
        }
        heaviest = max(masses, key=lambda atom: (atom.kind != "-K", masses[atom]))
        masses[heaviest] += 1 - sum(masses.values(), ZERO)
        return {
            atom._replace(psi=simplified(atom.psi, spread)): mass for atom, mass in masses.items()
        }
