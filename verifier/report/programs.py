"""The proof of any program's solution in words, for those that are no plain table of margins."""

from itertools import starmap
from math import ceil

from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    All,
    Constraints,
    Curve,
    Duality,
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
    Program,
    Proof,
    Stationary,
    Values,
    check_first_order,
    check_solution,
    signs_of,
    supports_of,
)
from verifier.printing import latex
from verifier.printing.numbers import decimal, fraction_ends
from verifier.printing.text import in_prose

from .layout import Document, inline, tabular
from .plainer import plainer
from .sheets import number

_MOST_ROWS, _MOST_VARIABLES = 24, 8


def program_in_words(
    problem: Posed, program: Program, proof: Proof[Number], caption: str, document: Document
) -> str:
    found, names = check_solution(program, proof).findings, problem.coordinates
    if isinstance(proof, Infeasible):
        return "No point is feasible: a weighted sum of the constraints is a contradiction."
    if found.optimum is None:
        path = "curve" if isinstance(proof, Curve) else "ray"
        return f"The objective improves without bound along a feasible {path}."
    optimum, sentences = number(found.optimum), list[str]()
    if isinstance(proof, Escape):
        return f"The objective tends to ${optimum}$ along a ray, and no point attains that."
    if found.minimizer and len(names) <= _MOST_VARIABLES:
        entries = (
            latex.equation(latex.name(n), number(x))
            for n, x in zip(names, found.minimizer, strict=True)
        )
        sentences.append(f"An optimal point has {inline(*entries)}.")
    if isinstance(proof, Stationary):
        is_small = program.rows.height <= _MOST_ROWS and program.width <= 2 * _MOST_VARIABLES
        if is_small and not program.hessian:
            table = document.table(caption + _legend(program), _rows(problem, program, proof))
            sentences.append(f"With the dual weights of {table}, the rows sum to a constant.")
        sentences.append(f"The duality gap is 0, and the optimum is ${optimum}$.")
    elif isinstance(proof, Duality) and found.minimizer:
        sentences.append(f"A dual point has the same value, so the optimum is ${optimum}$.")
    elif isinstance(proof, Gap | Minorant | Duality):
        sentences.append(gap_in_words(found))
    else:
        sentences.append(f"By the lemma curvature, the optimum is ${optimum}$.")
    uniqueness: dict[object, str] = {
        True: "No other point is optimal.",
        False: "Other points are optimal too.",
    }
    return " ".join(filter(None, [*sentences, uniqueness.get(found.unique)]))


def model_proof_in_words(model: Model, values: Values, proof: FirstOrder[Number] | Infimum) -> str:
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


def gap_in_words(found: Findings) -> str:
    assert found.gap is not None
    assert found.optimum is not None
    gap = latex.scientific(decimal(fraction_ends(found.gap)[1], 1, ceil))
    return (
        f"A feasible point and a dual point have a duality gap of at most ${gap}$, "
        f"so the optimum is ${number(found.optimum)}$."
    )


def _legend(program: Program) -> str:
    return " Each row is a term's argument or a constraint." + (
        r" The $\tau_k$ are auxiliary variables." if program.auxiliary > 1 else ""
    )


def _rows(problem: Posed, program: Program, proof: Stationary[Number]) -> str:
    """A model's last variable is held at 1, so it is shown as a constant."""
    names = [
        *map(latex.name, problem.coordinates),
        *(rf"\tau_{{{k}}}" for k in range(1, program.auxiliary)),
        "",
    ]
    supports, levels = supports_of(program, proof)[0], program.rows.times(proof.point)
    rows = []
    for start, part in program.numbered:
        for i in range(start, start + part.rows.height):
            entries = program.rows.entries(i)
            if not any(names[j] for j in entries):
                continue
            form = " + ".join(_term(x, names[j]) for j, x in sorted(entries.items())).replace(
                "+ -", "- "
            )
            if isinstance(part, Constraints):
                relation = {NONNEGATIVE: r"\ge", EQUAL_TO_ZERO: "="}.get(part.cone)
                form += (
                    f" {relation} {number(program.bounds[i])}"
                    if relation
                    else r"\text{ (in a cone)}"
                )
            weight = program.weights[i] * supports[i].pull
            rows.append([inline(text) for text in (form, number(levels[i]), number(weight))])
    return tabular(["Row", "Level", "Dual weight"], rows, "lcc")


def _term(coefficient: Number, name: str) -> str:
    text = number(coefficient)
    if not name:
        return text
    if text in ("1", "-1"):
        return text[:-1] + name
    return rf"{text}\,{name}" if isinstance(coefficient, fmpq) else rf"\left({text}\right){name}"
