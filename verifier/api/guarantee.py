"""The error guarantee EG(phi, nu, B): at one point, and as the subject of a claim."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any

from verifier.kernel.certificate import check
from verifier.kernel.fields import Json
from verifier.kernel.guarantee import check_guarantee, read_question
from verifier.kernel.numbers import ends
from verifier.kernel.refusals import expect
from verifier.model.display import exact
from verifier.model.distribution import Distribution
from verifier.model.files import write_atomically
from verifier.model.formulas import Value, as_fraction, as_rational, as_text
from verifier.model.losses import loss_formula
from verifier.model.quantity import Quantity, UndecidedError
from verifier.model.results import (
    Predictor,
    certificate_of,
    predictor_json,
    predictor_of,
    save_certificate,
)

MOST_DIGITS = 60


@dataclass(frozen=True, eq=False, repr=False)
class Guarantee(Quantity):
    """A certified enclosure of EG. A minimizer on `witness` errs on `lower` of its mass."""

    witness: Distribution | None
    reference: Predictor | None
    assumes: tuple[str, ...]
    notes: tuple[str, ...]
    certificate: dict[str, Any]

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def save_witness(self, path: str | PathLike[str]) -> None:
        if self.witness is None:
            raise UndecidedError(
                "there is no witness, since no sample was found on which a minimizer errs"
            )
        rows = [["x1", "x2", "label", "mass"], *self.witness._cells]
        write_atomically(path, "".join(",".join(row) + "\n" for row in rows))

    def _report(self) -> dict[str, Any]:
        """The command line's JSON."""
        return {
            "guarantee": self.to_json(),
            "assumes": list(self.assumes),
            "reference": predictor_json(self.reference, exact),
            "notes": list(self.notes),
        }


def guarantee(loss: str, nu: Value, B: Value, *, bias: bool = True, digits: int = 7) -> Guarantee:
    """The worst 0-1 error of a minimizer, where some predictor of norm B has margin error nu."""
    from verifier.bounds.search import guarantee_proof

    expect(1 <= digits <= MOST_DIGITS, f"digits must be between 1 and {MOST_DIGITS}")
    text = ErrorGuarantee(loss, as_rational(nu, "nu"), as_rational(B, "B"), bias=bias)._json()
    question = read_question(text, {})
    expect(question.loss is not None, "the guarantee needs one loss")
    expect(
        question.bounded_below,
        "the loss {} is unbounded below, so its risk need not have a minimizer",
        text["loss"],
    )
    proof = guarantee_proof(question, digits)
    enclosure = Quantity(*map(as_fraction, ends(check_guarantee(question, proof, {})[0])))
    certificate = certificate_of("guarantee", {**text, "guarantee": enclosure.to_json()}, proof)
    witness, reference = _witness_of(proof, bias)
    is_tight = (enclosure.upper - enclosure.lower) * 10**digits <= enclosure.upper
    notes = (
        () if is_tight else (f"The two ends do not agree to {digits} digits. Both are certified.",)
    )
    assumes = tuple(sorted(check(certificate)))
    return Guarantee(
        enclosure.lower, enclosure.upper, witness, reference, assumes, notes, certificate
    )


def _witness_of(proof: Json, bias: bool) -> tuple[Distribution | None, Predictor | None]:
    if "witness" not in proof:
        return None, None
    sample = Distribution((row[:-2], row[-2], row[-1]) for row in proof["witness"]["atoms"])
    reference = [
        as_fraction(as_rational(x, "the reference")) for x in proof["witness"]["reference"]
    ]
    return sample, predictor_of(reference, bias)


@dataclass(frozen=True)
class Witness:
    """A hint for a guarantee's lower end, where `when` holds: a sample and its reference (w, w0).

    `minimizer` is where the solver starts. A `balanced` sample is settled by Jensen's inequality,
    for any loss, apart from one point with both labels that `direction` moves.
    """

    sample: Distribution
    reference: Sequence[Value]
    _: KW_ONLY
    when: str = ""
    minimizer: Sequence[Value] = ()
    balanced: bool = False
    direction: Sequence[Value] = ()


@dataclass(frozen=True, kw_only=True)
class Dual:
    """A hint for a guarantee's upper end, a + kappa nu, where `when` holds."""

    a: Value
    kappa: Value
    t: Value
    mu: Value
    when: str = ""


@dataclass(frozen=True)
class ErrorGuarantee:
    """EG(loss, nu, B) inside a Statement. The loss "phi(z)" ranges over the statement's losses."""

    loss: str
    nu: Value = "nu"
    B: Value = "B"
    _: KW_ONLY
    bias: bool = True
    witnesses: Sequence[Witness] = ()
    duals: Sequence[Dual] = ()

    def _json(self) -> Json:
        expect(self.bias in (True, False), "bias is {}, not True or False", self.bias)
        nu, B = as_text(self.nu), as_text(self.B)
        return {"loss": loss_formula(self.loss), "nu": nu, "B": B, "bias": bool(self.bias)}
