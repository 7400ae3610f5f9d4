"""The error guarantee EG(phi, nu, B): at one point, and as the subject of a claim."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from os import PathLike

from verifier.inputs.distribution import Distribution
from verifier.inputs.formulas import Value, as_rational, as_tree
from verifier.inputs.losses import loss_tree
from verifier.kernel import (
    DualProof,
    GuaranteeCertificate,
    Json,
    Question,
    check_guarantee,
    expect,
    parse_proposition,
    write_certificate,
)
from verifier.printing.files import table_as_csv, write_atomically
from verifier.printing.numbers import as_fraction, exact, fraction_ends
from verifier.search.ranges.goals import DualHint, WitnessHint

from .certificates import save_certificate
from .predictor import Predictor, predictor_json, predictor_of
from .quantity import Quantity, UndecidedError

MOST_DIGITS = 60


@dataclass(frozen=True, eq=False, repr=False)
class Guarantee(Quantity):
    """A certified enclosure of EG. A minimizer on `witness` errs on `lower` of its mass."""

    witness: Distribution | None
    reference: Predictor[Fraction] | None
    assumes: tuple[str, ...]
    notes: tuple[str, ...]
    certificate: Json

    def save_certificate(self, path: str | PathLike[str]) -> None:
        save_certificate(self.certificate, path)

    def save_witness(self, path: str | PathLike[str]) -> None:
        if self.witness is None:
            raise UndecidedError(
                "there is no witness, since no sample was found on which a minimizer errs"
            )
        write_atomically(path, table_as_csv(self.witness._table))

    def _report(self) -> Json:
        """The command line's JSON."""
        return {
            "guarantee": self.to_json(),
            "assumes": list(self.assumes),
            "reference": predictor_json(self.reference, exact),
            "notes": list(self.notes),
        }


def guarantee(loss: str, nu: Value, B: Value, *, bias: bool = True, digits: int = 7) -> Guarantee:
    """The worst 0-1 error of a minimizer, where some predictor of norm B has margin error nu."""
    from verifier.search.guarantee.bounding import guarantee_proof  # scipy is slow to load

    expect(1 <= digits <= MOST_DIGITS, f"digits must be between 1 and {MOST_DIGITS}")
    question = ErrorGuarantee(
        loss, *(str(as_rational(x, n)) for x, n in ((nu, "nu"), (B, "B"))), bias=bias
    )._question()
    setting = question.at({})
    expect(setting.loss is not None, "the guarantee needs one loss")
    unbounded = "the loss {} is unbounded below, so its risk need not have a minimizer"
    expect(setting.bounded_below, unbounded, question.loss.text)
    theorem = check_guarantee(setting, guarantee_proof(setting, digits), {})
    (lower, upper), witness = fraction_ends(theorem.findings), theorem.proof.witness
    is_tight = (upper - lower) * 10**digits <= upper
    return Guarantee(
        lower,
        upper,
        Distribution._of(witness.table) if witness else None,
        predictor_of(list(map(as_fraction, witness.reference if witness else ())), bias),
        tuple(sorted(theorem.lemmas)),
        (f"The two ends do not agree to {digits} digits. Both are certified.",)
        if not is_tight
        else (),
        write_certificate(GuaranteeCertificate(question, theorem.findings, theorem.proof)),
        _is_settled=is_tight,
    )


@dataclass(frozen=True)
class Witness:
    """A hint for a guarantee's lower end, where `when` holds: a sample and its reference (w, w0).

    `minimizer` is where the solver starts. In a `balanced` sample, the weighted rows y (x, 1) sum
    to 0, so Jensen's inequality makes the zero predictor optimal for every convex loss. It may have
    one further point with both labels, if the predictor `direction` is 0 at all the other points.
    """

    sample: Distribution
    reference: Sequence[Value]
    _: KW_ONLY
    when: str = ""
    minimizer: Sequence[Value] = ()
    balanced: bool = False
    direction: Sequence[Value] = ()

    def _hint(self) -> WitnessHint:
        vectors = self.reference, self.minimizer, self.direction
        reference, minimizer, direction = ([as_tree(x) for x in vector] for vector in vectors)
        when, table = parse_proposition(self.when), self.sample._table
        return WitnessHint(when, table, reference, minimizer, self.balanced, direction)


@dataclass(frozen=True, kw_only=True)
class Dual:
    """A hint for a guarantee's upper end, a + kappa nu, where `when` holds."""

    a: Value
    kappa: Value
    t: Value
    mu: Value
    when: str = ""

    def _hint(self) -> DualHint:
        a, kappa, t, mu = map(as_tree, (self.a, self.kappa, self.t, self.mu))
        return DualHint(parse_proposition(self.when), DualProof(a, kappa, t, mu))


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

    def _question(self) -> Question:
        expect(self.bias in (True, False), "bias is {}, not True or False", self.bias)
        return Question(loss_tree(self.loss), as_tree(self.nu), as_tree(self.B), bool(self.bias))
