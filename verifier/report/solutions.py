"""The proof of one problem's solution, in words and a table, as its certificate holds it."""

from collections.abc import Sequence
from math import ceil

from verifier.kernel import (
    ZERO,
    Curvature,
    Curve,
    Duality,
    Ellipsoid,
    Escape,
    Feasible,
    FirstOrder,
    Gap,
    Infeasible,
    Infimum,
    Minorant,
    Model,
    Newton,
    Number,
    Posed,
    ProblemProof,
    Program,
    Proof,
    Ridge,
    Stationary,
    Unbounded,
    Values,
    Vector,
    check_solution,
    is_plain,
    signs_of,
    supports_of,
)
from verifier.printing import latex
from verifier.printing.numbers import as_fraction, decimal
from verifier.printing.text import in_prose
from verifier.search.shapes import shapes_of

from .layout import Document, fits_a_page
from .programs import gap_in_words, model_proof_in_words, program_in_words
from .sheets import Sheet, number


def solution_in_words(
    sheet: Sheet, program: Program, proof: Proof[Number], caption: str, document: Document
) -> str:
    """The sheet may already have columns, such as a reference's margins."""
    found = check_solution(program, proof).findings
    assert not isinstance(
        proof, Newton | Ellipsoid | Ridge | Feasible | Infeasible | Duality | Curve
    )
    if isinstance(proof, Unbounded | Escape):
        sheet.add_margins("Margin of the ray", proof.direction)
        end = "without bound" if found.optimum is None else f"towards ${number(found.optimum)}$"
        return (
            f"No minimizer exists: along the ray ${sheet.vector(proof.direction)}$ the risk falls "
            f"{end} ({_placed(sheet, caption, document)})."
        )
    if isinstance(proof, Gap | Minorant):
        return gap_in_words(found)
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


def proof_in_words(
    problem: Posed,
    values: Values,
    program: Program | None,
    proof: ProblemProof[Number],
    caption: str,
    document: Document,
    shows_others: bool = False,
) -> str:
    """By the atoms' margins where those tell all, and otherwise by the program's rows."""
    if isinstance(proof, FirstOrder | Infimum):
        assert isinstance(problem, Model)
        return model_proof_in_words(problem, values, proof)
    assert program is not None
    if (
        not is_plain(problem)
        or problem.ball
        or problem.table.roots
        or isinstance(proof, Gap | Ellipsoid | Ridge)
        or (shapes_of(program) is None and isinstance(proof, Stationary))
    ):
        return program_in_words(problem, program, proof, caption, document)
    sheet = Sheet(problem.table, problem.bias, values)
    for k, other in enumerate(further_minimizers(proof) if shows_others else (), 2):
        sheet.add_margins(f"Margin of minimizer {k}", other)
    return solution_in_words(sheet, program, proof, caption, document)


def problem_label(prefix: str) -> str:
    return rf"\textit{{Problem}} ${latex.name(prefix[:-1])}$. " if prefix else ""


def further_minimizers(proof: Proof[Number]) -> Sequence[Vector]:
    """Those that reach the best and the worst error, where the first does not."""
    return (
        proof.optimal_set.others[1:] if isinstance(proof, Stationary) and proof.optimal_set else ()
    )


def _placed(sheet: Sheet, caption: str, document: Document) -> str:
    return sheet.placed(caption, document) if fits_a_page(sheet.table) else "the certificate"


def _identity(program: Program, proof: Stationary[Number], sheet: Sheet) -> str:
    row = "(x_i, 1)" if sheet.bias else "x_i"
    terms = [rf"\sum_i \lambda_i y_i {row}"]
    multipliers = program.by_row(proof.multipliers)
    active = {i: mu for i, mu in multipliers.items() if signs_of(mu) != {0}}
    terms += [
        rf"\left({sheet.shown(mu)}\right){sheet.vector(program.rows.row(i))}"
        for i, mu in active.items()
    ]
    supports = supports_of(program, proof)[0]
    gradients = [
        ZERO if i < program.blocks[0][1].rows.height or i in program.bounds else -s.pull
        for i, s in enumerate(supports)
    ]
    right = sheet.vector(program.rows.combine(gradients)) if len(program.blocks) > 1 else "0"
    notes = [
        *(
            [
                "the further terms are multipliers, none negative, times the normals "
                "of tight constraints"
            ]
            if active
            else []
        ),
        *(["the right side is a subgradient of the penalty"] if len(program.blocks) > 1 else []),
    ]
    return (
        f"They satisfy ${' + '.join(terms)} = {right}$"
        + (f", where {in_prose(notes)}" if notes else "")
        + "."
    )
