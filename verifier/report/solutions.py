"""The proof of one problem's solution, in words and a table, as its certificate holds it."""

from collections.abc import Sequence
from math import ceil

from verifier.kernel import (
    ZERO,
    Curvature,
    Escape,
    Number,
    Program,
    Proof,
    Stationary,
    Unbounded,
    Vector,
    check_solution,
    signs_of,
    supports_of,
)
from verifier.printing import latex
from verifier.printing.numbers import as_fraction, decimal
from verifier.printing.text import in_prose

from .layout import Document, fits_a_page
from .sheets import Sheet, number


def solution_in_words(
    sheet: Sheet, program: Program, proof: Proof[Number], caption: str, document: Document
) -> str:
    """The sheet may already have columns, such as a reference's margins."""
    found = check_solution(program, proof).findings
    if isinstance(proof, Unbounded | Escape):
        sheet.add_margins("Margin of the ray", proof.direction)
        end = "without bound" if found.optimum is None else f"towards ${number(found.optimum)}$"
        return (
            f"No minimizer exists: along the ray ${sheet.vector(proof.direction)}$ the risk falls "
            f"{end} ({_placed(sheet, caption, document)})."
        )
    assert found.minimizer is not None
    assert found.optimum is not None
    sheet.add_margins("Margin", found.minimizer)
    name = "$(w, w_0)$" if sheet.bias else "$w$"
    if isinstance(proof, Curvature):
        radius = latex.scientific(decimal(as_fraction(proof.radius), 1, ceil))
        return (
            "Interval arithmetic, by the lemma curvature, puts a minimizer "
            f"{name} within ${radius}$ of "
            f"a point near ${sheet.vector(proof.point)}$, with the risk ${number(found.optimum)}$ "
            f"and the margins in {_placed(sheet, caption, document)}."
        )
    if fits_a_page(sheet.table):
        sheet.add_weights(program, proof)
    sentences = [
        f"Take {name}${{}} = {sheet.vector(proof.point)}$. Its margins and the dual weights "
        rf"$\lambda_i$ are in {_placed(sheet, caption, document)}.",
        _identity(program, proof, sheet),
        f"So the duality gap is 0, and the least risk is ${number(found.optimum)}$.",
    ]
    if found.unique is True:
        sentences.append("These weights allow no other minimizer.")
    elif found.unique is False:
        sentences.append("There are other minimizers too.")
    return " ".join(sentences)


def further_minimizers(proof: Proof[Number]) -> Sequence[Vector]:
    """Those that reach the best and the worst error, where the first does not."""
    return proof.survey.others[1:] if isinstance(proof, Stationary) and proof.survey else ()


def _placed(sheet: Sheet, caption: str, document: Document) -> str:
    return sheet.placed(caption, document) if fits_a_page(sheet.table) else "the certificate"


def _identity(program: Program, proof: Stationary[Number], sheet: Sheet) -> str:
    row = "(x_i, 1)" if sheet.bias else "x_i"
    terms = [rf"\sum_i \lambda_i y_i {row}"]
    active = [
        (mu, c)
        for mu, c in zip(proof.multipliers, program.constraints.values(), strict=True)
        if signs_of(mu) != {0}
    ]
    terms += [rf"\left({sheet.shown(mu)}\right){sheet.vector(c.row)}" for mu, c in active]
    supports = supports_of(program, proof)[0]
    forces = [
        ZERO if i < program.blocks[0][1].rows.height or i in program.constraints else -s.pull
        for i, s in enumerate(supports)
    ]
    right = sheet.vector(program.rows.combine(forces)) if len(program.blocks) > 1 else "0"
    notes = [
        *[
            "the further terms are multipliers, none negative, times the normals "
            "of tight constraints"
        ]
        * bool(active),
        *["the right side is a subgradient of the penalty"] * (len(program.blocks) > 1),
    ]
    return (
        f"They satisfy ${' + '.join(terms)} = {right}$"
        + f", where {in_prose(notes)}" * bool(notes)
        + "."
    )
