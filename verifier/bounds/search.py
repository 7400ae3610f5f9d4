"""A proof of both ends of the error guarantee, for the kernel to check."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from flint import ctx, fmpq

from verifier.kernel.dual import check_dual, reference_reach
from verifier.kernel.fields import Json
from verifier.kernel.grammar import Convex
from verifier.kernel.guarantee import Question
from verifier.kernel.instance import Instance, read_atoms
from verifier.kernel.numbers import ONE, ZERO, ends
from verifier.kernel.pieces import NoExactForm, pieces_of
from verifier.kernel.refusals import InputError, Rejected
from verifier.numeric.linear import OutOfBudget, texts
from verifier.numeric.program import shape_of
from verifier.numeric.search import Search

from .generation import Generation
from .measures import Atom, Dual, Measures, atoms_of
from .placement import Placed, place
from .pulls import PiecewisePulls, SmoothPulls, simplified

_LATEST = 12  # atoms of the search that the witness may use, besides those of its solution


def guarantee_proof(question: Question, digits: int) -> Json:
    """Its ends agree to `digits` significant digits, unless the search fails at one of them."""
    assert question.loss is not None
    with ctx.workprec(10 * digits + 100):
        return _Bounding(question, question.loss, digits).proof()


class _Bounding:
    def __init__(self, question: Question, loss: Convex, digits: int):
        self.loss, self.nu, self.B, self.bias = loss, question.nu, question.B, question.bias
        self.K = reference_reach(self.B, self.bias)
        self.tolerance = fmpq(1, 10 ** (digits + 2))
        try:
            shape = shape_of(pieces_of(loss))
        except NoExactForm:
            shape = None
        self.is_exact = shape is not None
        self.pulls = PiecewisePulls(shape) if shape else SmoothPulls(loss, digits, self.nu)

    def proof(self) -> Json:
        if (self.K + 1) * self.nu >= 1:
            return self._everything_errs()
        if self.nu == 0 and (dual := self._accepted(self._nothing_errs(), ONE)):
            return {"dual": dual}
        generation = Generation(self.pulls, self.nu, self.K)
        generation.narrow(self.tolerance)
        for power in (12, 24, 48) if self.is_exact else ():
            if generation.lower < generation.upper:
                generation.narrow(fmpq(1, 10 ** (2 * power + 6)))
                generation.snap(fmpq(1, 10**power))
        support = generation.measures.support() or {}
        scale = max((abs(atom.z) for atom in support), default=ZERO) or ONE
        pool = [*support, *list(generation.measures.atoms)[-_LATEST:]]
        ends_found = {
            "witness": self._witness(pool, scale),
            "dual": self._dual(generation, scale) if generation.upper < 1 else None,
        }
        return {end: part for end, part in ends_found.items() if part}

    def _everything_errs(self) -> Json:
        noisy = 1 / (self.K + 1)
        measure = {Atom("-K", ZERO, ONE): noisy, Atom("1", ZERO, ONE): 1 - noisy}
        placed = place(measure, self.B, self.K, self.bias)
        assert placed is not None
        return {"witness": _witness_json(placed, {"rule": "jensen"})}

    def _nothing_errs(self) -> Dual:
        return Dual(
            ZERO, ZERO, simplified(2 / (self.pulls.at(ZERO).pull or ONE), fmpq(1, 10)), ZERO
        )

    def _dual(self, generation: Generation, scale: fmpq) -> Json | None:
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

    def _accepted(self, dual: Dual, scale: fmpq) -> Json | None:
        proof = dict(zip(dual._fields, texts(list(dual)), strict=True))
        reach = max(scale * 64, 2 * abs(dual.t) * self.K / dual.mu if dual.mu else ZERO)
        for stretch in (1, 2**10, 2**40)[: 1 if self.is_exact else 3]:
            if not self.is_exact:
                proof |= {"reach": str(simplified(reach * stretch, ONE / 4)), "precision": ctx.prec}
            with suppress(Rejected, InputError):
                check_dual(self.loss, self.nu, self.K, proof, {})
                return proof
        return None

    def _witness(self, pool: list[Atom], scale: fmpq) -> Json | None:
        best, most = None, ZERO
        samples = list(self._samples(pool, scale))
        for from_scratch, (placed, expected) in product((False, True), samples):
            instance = Instance(*read_atoms(placed.atoms, self.bias, {}), self.loss, self.bias)
            near = None if from_scratch else placed.minimizer
            with suppress(OutOfBudget):
                proof, found = Search(near=near).certify(instance)
                error = ends(found.worst_error)[0] or ZERO
                if error > most:
                    best, most = _witness_json(placed, proof), error
                if error >= expected * (1 - self.tolerance):
                    break
        return best

    def _samples(self, pool: list[Atom], scale: fmpq) -> Iterator[tuple[Placed, fmpq]]:
        """On the unit circle itself if that works, and else just inside it."""
        pool = pool + atoms_of(self.pulls.seeds(), self.nu)
        if isinstance(self.pulls, SmoothPulls):
            # Balls cannot show a margin to be exactly 0, so it moves just below.
            below = self.pulls.at(-simplified(scale * self.tolerance, ONE / 2))
            pool = [Atom(atom.kind, *below) if atom.z == 0 else atom for atom in pool]
            pool = [atom for atom in pool if self.pulls.is_moderate(atom.z)]
        for K in self.K, self.K - (self.K - 1) * self.tolerance / 10:
            measures = Measures(self.nu, K, strict=True)
            measures.add(pool)
            value = measures.solve()[0]
            measure = measures.support()
            if measure and (placed := place(self._rounded(measure), self.B, K, self.bias)):
                yield placed, value

    def _rounded(self, measure: dict[Atom, fmpq]) -> dict[Atom, fmpq]:
        """Approximate pulls give long masses. Rounding down keeps the noisy mass within nu."""
        if self.is_exact:
            return measure
        spread = self.tolerance**3
        masses = {
            a: m if m == self.nu else simplified(m * (1 - spread), spread)
            for a, m in measure.items()
        }
        heaviest = max(masses, key=lambda atom: (atom.kind != "-K", masses[atom]))
        masses[heaviest] += 1 - sum(masses.values())
        return {
            atom._replace(pull=simplified(atom.pull, spread)): mass for atom, mass in masses.items()
        }


def _witness_json(placed: Placed, proof: Json) -> Json:
    return {"atoms": placed.atoms, "reference": texts(placed.reference), "proof": proof}
