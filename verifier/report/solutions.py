"""The proof of one problem's solution, in words and a table, as its certificate holds it."""

from collections.abc import Sequence
from itertools import starmap
from math import ceil

from verifier.kernel import (
    ZERO,
    All,
    Curvature,
    Curve,
    Duality,
    Ellipsoid,
    Escape,
    Findings,
    FirstOrder,
    Gap,
    Infeasible,
    Infimum,
    Minorant,
    Model,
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
    check_first_order,
    check_solution,
    is_plain,
    signs_of,
    supports_of,
)
from verifier.printing import latex
from verifier.printing.numbers import as_fraction, decimal, fraction_ends
from verifier.printing.text import in_prose
from verifier.search.shapes import shapes_of

from .layout import Document, fits_a_page, inline
from .plainer import plainer
from .rows import point_in_words
from .sheets import Sheet, number

_UNIQUENESS: dict[object, str] = {
    True: "No other point is optimal.",
    False: "Other points are optimal too.",
}


def solution_in_words(
    subject: Sheet | Sequence[str],
    program: Program,
    proof: Proof[Number],
    caption: str,
    document: Document,
) -> str:
    """By the margins on a sheet of atoms, or by the rows of a program in these variables.

    The sheet may already have columns, such as a reference's margins.
    """
    found = check_solution(program, proof).findings
    if isinstance(proof, Infeasible):
        return "No point is feasible: a weighted sum of the constraints is a contradiction."
    if isinstance(subject, Sheet) and isinstance(proof, Unbounded | Escape):
        subject.add_margins("Margin of the ray", proof.direction)
        end = "without bound" if found.optimum is None else f"towards ${number(found.optimum)}$"
        return (
            f"No minimizer exists: along the ray ${subject.vector(proof.direction)}$ the risk "
            f"falls {end} ({_placed(subject, caption, document)})."
        )
    if found.optimum is None:
        path = "curve" if isinstance(proof, Curve) else "ray"
        return f"The objective improves without bound along a feasible {path}."
    if isinstance(proof, Escape):
        limit = number(found.optimum)
        return f"The objective tends to ${limit}$ along a ray, and no point attains that."
    if not isinstance(subject, Sheet):
        sentences = point_in_words(subject, program, proof, found.minimizer, caption, document)
    elif isinstance(proof, Stationary | Curvature) and found.minimizer is not None:
        subject.add_margins("Margin", found.minimizer)
        sentences = [_margins_in_words(subject, program, proof, caption, document)]
    else:
        sentences = []
    noun = "the least risk" if isinstance(subject, Sheet) else "the optimum"
    sentences += [_optimum_in_words(noun, proof, found), _UNIQUENESS.get(found.unique, "")]
    return " ".join(filter(None, sentences))


def _margins_in_words(
    sheet: Sheet,
    program: Program,
    proof: Stationary[Number] | Curvature,
    caption: str,
    document: Document,
) -> str:
    name, point = "$(w, w_0)$" if sheet.bias else "$w$", sheet.vector(proof.point)
    if isinstance(proof, Curvature):
        radius = latex.scientific(decimal(as_fraction(proof.radius), 1, ceil))
        return (
            f"Interval arithmetic puts a minimizer {name} within ${radius}$ of a point near "
            f"${point}$, with the margins in {_placed(sheet, caption, document)}."
        )
    if fits_a_page(sheet.table):
        sheet.add_weights(program, proof)
    return (
        rf"Take {name}${{}} = {point}$. Its margins and the dual weights $\lambda_i$ are in "
        f"{_placed(sheet, caption, document)}. {_identity(program, proof, sheet)}"
    )


def _optimum_in_words(noun: str, proof: Proof[Number], found: Findings) -> str:
    assert found.optimum is not None
    conclusion = f"{noun} is ${number(found.optimum)}$."
    if isinstance(proof, Stationary):
        return f"The duality gap is 0, and {conclusion}"
    if isinstance(proof, Duality) and found.minimizer:
        return f"A dual point has the same value, so {conclusion}"
    if isinstance(proof, Gap | Minorant | Duality):
        assert found.gap is not None
        gap = latex.scientific(decimal(fraction_ends(found.gap)[1], 1, ceil))
        return (
            f"A feasible point and a dual point have a duality gap of at most ${gap}$, "
            f"so {conclusion}"
        )
    return f"By the lemma curvature, {conclusion}"


def _model_proof_in_words(model: Model, values: Values, proof: FirstOrder[Number] | Infimum) -> str:
    """Of the rules that read a model's own formulas. What `Infimum` leaves to show comes later."""
    if isinstance(proof, Infimum):
        value, point = (latex.expression(plainer(x)) for x in (proof.value, proof.point))
        at = f"{latex.name(model.variables[0])} = {point}"
        how = "approaches" if proof.rate else "is"
        return f"At ${at}$ the objective {how} ${value}$. We show below that this is the optimum."
    optimum = check_first_order(model, values, proof, False)[0].optimum
    assert optimum is not None
    entries = zip(map(latex.name, model.variables), map(number, proof.point), strict=True)
    tight = [
        f"${number(y)}$ for ${latex.chains(All((constraint,)))[0]}$"
        for constraint, y in zip(model.constraints, proof.multipliers, strict=True)
        if signs_of(y) != {0}
    ]
    gradient = f"is balanced by the multiplier{'s' if tight[1:] else ''} {in_prose(tight)}"
    return (
        f"At {inline(*starmap(latex.equation, entries))}, the gradient "
        f"{gradient if tight else 'vanishes'}. By the lemma first-order this point is optimal, and "
        f"the optimum is ${number(optimum)}$."
    )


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
        return _model_proof_in_words(problem, values, proof)
    assert program is not None
    if (
        not is_plain(problem)
        or problem.ball
        or problem.table.roots
        or isinstance(proof, Gap | Ellipsoid | Ridge)
        or (shapes_of(program) is None and isinstance(proof, Stationary))
    ):
        return solution_in_words(problem.coordinates, program, proof, caption, document)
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
        ZERO
        if i < program.blocks[0][1].rows.height or i in program.bounds
        else -s.negative_subgradient
        for i, s in enumerate(supports)
    ]
    right = sheet.vector(program.rows.combine(gradients)) if len(program.blocks) > 1 else "0"
    notes = []
    if active:
        notes.append(
            "the further terms are multipliers, none negative, times the normals "
            "of tight constraints"
        )
    if len(program.blocks) > 1:
        notes.append("the right side is a subgradient of the penalty")
    return (
        f"They satisfy ${' + '.join(terms)} = {right}$"
        + (f", where {in_prose(notes)}" if notes else "")
        + "."
    )
