"""The two ends of an error guarantee, in words: a witness below, and a dual above."""

from collections.abc import Callable
from contextlib import suppress

from flint import fmpq

from verifier.inputs.algebra import tidied
from verifier.kernel import (
    ZERO,
    DualProof,
    Expr,
    GuaranteeProof,
    Jensen,
    Number,
    PointProof,
    Rejected,
    Setting,
    Stationary,
    Values,
    WitnessProof,
    check_guarantee,
    ends,
    evaluate,
    is_nonnegative,
    minimizers_of,
    proof_at,
    risk_program,
)
from verifier.printing import latex
from verifier.printing.statements import digest
from verifier.search.shapes import shape_of

from .layout import Document, inline
from .sheets import Sheet, number
from .solutions import solution_in_words

_SCALES = [fmpq(k) for k in (1, 2, 3, 5, 10, 20, 50, 100)]


def witness_in_words(
    witness: WitnessProof[Expr], setting: Setting, values: Values, caption: str, document: Document
) -> str:
    key = "witness", digest(witness.table), isinstance(witness.proof, Jensen)
    if document.has(key):
        return f"the witness has the atoms of {document.reference(key)}."
    sheet = Sheet(witness.table, setting.bias, values)
    sheet.add_margins("Reference's margin", witness.reference)
    opening = f"the witness has the reference ${sheet.vector(witness.reference)}$."
    numbers = (
        proof_at(PointProof(guarantees={"": GuaranteeProof(witness)}), values)
        .guarantees[""]
        .witness
    )
    assert numbers is not None
    if isinstance(numbers.proof, Jensen):
        words = _balanced(sheet, witness, caption, document)
    elif isinstance(numbers.proof, Stationary) and setting.loss and not shape_of(setting.loss):
        sheet.add_margins("Margin", numbers.proof.point)
        error = check_guarantee(setting, GuaranteeProof(numbers), values).findings
        words = (
            f"The predictor ${sheet.vector(numbers.proof.point)}$ has the margins $z_i$ of "
            rf"{sheet.placed(caption, document)}. There $\sum_i p_i \phi'(z_i) y_i "
            f"{'(x_i, 1)' if setting.bias else 'x_i'} = 0$, so it is a minimizer. It errs on "
            f"${number(ends(error)[0])}$."
        )
    else:
        assert setting.loss is not None
        program = risk_program(setting.loss, *witness.table.rows(setting.bias, values))
        if isinstance(numbers.proof, Stationary):
            polyhedron, first = minimizers_of(program, numbers.proof)[0], numbers.proof.point
            points = [
                first,
                *(numbers.proof.optimal_set.others if numbers.proof.optimal_set else ()),
            ]
            worst = max(points, key=lambda v: polyhedron.error(program.rows.times(v)))
            if worst is not first:
                sheet.add_margins("Worst minimizer's margin", worst)
        words = solution_in_words(sheet, program, numbers.proof, caption, document)
        error = check_guarantee(setting, GuaranteeProof(numbers), values).findings
        words += f" A minimizer errs on ${number(ends(error)[0])}$."
    if document.has(identity := (digest(witness.table), str(sheet.columns))):
        document.labels[key] = document.labels[identity]
    return f"{opening} {words}"


def _balanced(sheet: Sheet, witness: WitnessProof[Expr], caption: str, document: Document) -> str:
    assert isinstance(witness.proof, Jensen)
    table, row = sheet.placed(caption, document), "(x_i, 1)" if sheet.bias else "x_i"
    if witness.proof.direction is None:
        return (
            rf"In {table}, $\sum_i p_i y_i {row} = 0$. By the lemma jensen, the zero predictor is "
            "then a minimizer, and it errs on every atom."
        )
    return (
        f"In {table}, the direction ${sheet.vector(witness.proof.direction)}$ moves "
        "just one point, "
        rf"which has both labels. The other atoms have $\sum_i p_i y_i {row} = 0$. By the lemma "
        "jensen, some minimizer gives them the margin 0, and so errs on all of them."
    )


def dual_in_words(dual: DualProof[Expr], values: Values) -> str:
    trees = dual.a, dual.kappa, dual.t, dual.mu
    is_at_a_point = all(isinstance(values.get(name), fmpq) for x in trees for name in x.names())
    numbers = (
        number(evaluate(x, values)) if is_at_a_point else latex.expression(tidied(x)) for x in trees
    )
    equations = map(latex.equation, ("a", r"\kappa", "t", r"\mu"), numbers)
    return (
        f"the numbers {inline(*equations)} meet the inequality of the lemma reduction, which "
        "bounds the guarantee by $a + \\kappa\\nu$."
    )


def scaled_reference_bound(setting: Setting, phi: Expr, refutes: Callable[[Number], bool]) -> str:
    """An upper bound that takes one line, if one is low enough to refute the claim.

    A minimizer's risk is at least phi(0) times its error, and at most that of t times the predictor
    whose margins lie in [1, K] on the clean mass and in [-K, K] on the rest.
    """
    if setting.loss is None or not is_nonnegative(setting.loss):
        return ""
    shape, K, nu = shape_of(setting.loss), setting.K, setting.nu
    for t in [*(z for z in (shape.breaks if shape else ()) if z > 0), *_SCALES]:
        at_zero, near, far, wrong = (evaluate(phi, {"z": z}) for z in (ZERO, t, t * K, -t * K))
        with suppress(Rejected):
            clean = max(near, far)
            bound = ((1 - nu) * clean + nu * wrong) / at_zero
            if near < at_zero and clean <= wrong and refutes(bound):
                peak = r"\tau" if clean is near else r"\tau K"
                return (
                    "By the lemma reduction, some predictor has its margins in $[-K, K]$, and at "
                    rf"least 1 outside a mass $\nu$, where $K = {number(K)}$. Multiply it by "
                    rf"$\tau = {number(t)}$. A minimizer has no more risk than that, and each "
                    r"error costs at least $\phi(0)$, so $\mathrm{EG} \le "
                    rf"\bigl((1 - \nu)\,\phi({peak}) + \nu\,\phi(-\tau K)\bigr)/\phi(0) "
                    f"{latex.equation('', number(bound))}$."
                )
    return ""
