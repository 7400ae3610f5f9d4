"""The error guarantee, enclosed between a witness and a dual."""

from dataclasses import dataclass
from typing import TypeAlias

from verifier.kernel.arithmetic.numbers import ONE, ZERO, Number, between
from verifier.kernel.programs.proofs import HoldsNumbers, N
from verifier.kernel.syntax.evaluation import Values
from verifier.kernel.theorem import SEAL, Theorem

from .dual import DualProof, check_dual
from .question import Setting
from .witness import WitnessProof, check_witness


@dataclass(frozen=True)
class GuaranteeProof(HoldsNumbers[N]):
    """Without a witness the lower end is 0, and without a dual the upper end is 1."""

    witness: WitnessProof[N] | None = None
    dual: DualProof[N] | None = None


Bounded: TypeAlias = Theorem[Setting, GuaranteeProof[Number], Number]


def check_guarantee(setting: Setting, proof: GuaranteeProof[Number], values: Values) -> Bounded:
    """`values` are those of the parameters in the witness's table."""
    lower: Number = ZERO
    upper: Number = ONE
    lemmas = frozenset[str]()
    if proof.witness:
        lower, lemmas = check_witness(setting, proof.witness, values)
    if proof.dual:
        upper, lemmas = min(upper, check_dual(setting, proof.dual)), lemmas | {"reduction"}
    return Theorem(SEAL, setting, proof, between(lower, upper), lemmas)
