"""A counterexample in words, with only the evidence that refutes."""

from contextlib import suppress
from functools import partial

from flint import fmpq

from verifier.kernel import (
    ONE,
    ZERO,
    All,
    Cell,
    Comparison,
    Expr,
    FormalStatement,
    InputError,
    Number,
    Program,
    Refutation,
    Rejected,
    Setting,
    Settled,
    Uncertain,
    Values,
    at_given_scores,
    between,
    ends,
    evaluate,
    holds,
    is_any_loss,
    parse,
    plain,
    proof_at,
    rank,
    subjects,
)
from verifier.printing import latex
from verifier.printing.classes import broken_bound_in_words, regrets_at
from verifier.printing.numbers import fraction_ends
from verifier.printing.text import in_prose

from .cases import obligations_on
from .conclusions import Narrator
from .guarantees import dual_in_words, scaled_reference_bound, witness_in_words
from .layout import Document, inline, typeset
from .proofs import is_one_predictor
from .sheets import number, vector
from .solutions import problem_label, proof_in_words


def refutation_in_words(theorem: Settled, name: str, document: Document) -> str:
    """`name` is the claim's, for captions."""
    statement, refutation, (truth,) = theorem.statement, theorem.proof, theorem.findings.truths
    assert isinstance(refutation, Refutation)
    if statement.regret:
        broken = regrets_at(theorem)
        ending = typeset(broken_bound_in_words(theorem), document)
        ending += " " + _contradiction(statement, broken.values) if broken else ""
        statement = at_given_scores(statement)
    else:
        ending = _contradiction(statement, truth.known)
    values = {**refutation.point, **statement.loss_values(refutation.phi), **statement.settings}
    programs, settings = subjects(statement, values)
    choices = [
        f"{latex.name(n)} = {latex.math(str(x))}"
        if len(str(x)) < 26
        else latex.equation(latex.name(n), number(x))
        for n, x in refutation.point.items()
        if n in theorem.statement.parameters
    ]
    choices += [rf"\phi(z) = {latex.expression(refutation.phi)}"] if refutation.phi else []
    sentences = [f"Take {inline(*choices)}."] if choices else []
    if statement.premises:
        sentences.append("This loss has the properties that the claim asks for.")
    caption = f"The counterexample to {name}."
    solutions = proof_at(refutation.proof, values).by_prefix
    if (
        statement.problem
        and is_one_predictor(statement.problem)
        and truth.findings
        and _is_pinned(programs[""])
    ):
        entries = vector(list(map(number, truth.findings.minimizer or ())))
        sentences.append(f"The constraints leave only the predictor ${entries}$.")
        del solutions[""]
    for prefix, solution in solutions.items():
        words = proof_in_words(
            statement.posed[prefix],
            values,
            programs.get(prefix),
            solution,
            caption,
            document,
            shows_others=True,
        )
        sentences.append(problem_label(prefix) + words)
    for quantity_name, setting in settings.items():
        sentences.append(_refuting_end(theorem, quantity_name, setting, values, caption, document))
    known, narrator = {**refutation.point, **statement.settings}, Narrator()
    left = obligations_on(Cell([]), truth.obligations, refutation.trees, known)
    sentences += map(narrator.obligation, left)
    return " ".join([ending, *sentences] if theorem.statement.regret else [*sentences, ending])


def _is_pinned(program: Program) -> bool:
    """Whether the equations among its constraints leave one point."""
    rows = [list(program.rows.row(i)) for i in program.bounds]
    return rank([row for row in rows if [-x for x in row] in rows], program.width) == program.width


def _refuting_end(
    theorem: Settled, name: str, setting: Setting, values: Values, caption: str, document: Document
) -> str:
    statement, refutation, (truth,) = theorem.statement, theorem.proof, theorem.findings.truths
    assert isinstance(refutation, Refutation)
    proof, enclosure = refutation.proof.guarantees[name], truth.known[name]
    assert isinstance(enclosure, fmpq | Uncertain)

    def refutes(lower: Number, upper: Number) -> bool:
        with suppress(Rejected, InputError):
            return not holds(statement.claim, {**truth.known, name: between(lower, upper)})
        return False

    parts, (lower, upper) = [], ends(enclosure)
    if proof.witness and not refutes(ZERO, upper):
        parts.append(_sentence(witness_in_words(proof.witness, setting, values, caption, document)))
    if proof.dual and not refutes(lower, ONE):
        loss = statement.guarantees[name].loss
        phi = refutation.phi if is_any_loss(loss) else loss
        is_closed = phi is not None and phi.names() <= {"z"}
        line = (
            scaled_reference_bound(setting, phi, partial(refutes, ZERO))
            if phi and is_closed
            else ""
        )
        parts.append(line or _sentence(dual_in_words(proof.dual, values)))
    return " ".join(parts)


def _contradiction(statement: FormalStatement, known: Values) -> str:
    """The first comparison that is false, with the value of each side that is not a numeral."""
    for part in statement.claim.parts:
        with suppress(InputError, Rejected):
            if not holds(All((part,)), known):
                if isinstance(part, Comparison):
                    values = _sides(part, known)
                else:
                    names = map(parse, sorted(part.names() & statement.results))
                    values = [_side("", x, evaluate(x, known)) for x in names]
                asked = latex.chains(All((part,)))[0]
                return (
                    f"The claim asks for ${asked}$"
                    + (f", but {in_prose(values)}" if values else "")
                    + "."
                )
    missing = statement.claim.names() & statement.problem_results - known.keys()
    reasons = {
        "The claim is false of an infinite optimum."
        if name.endswith("optimum")
        else "The claim speaks of a minimizer, and none exists."
        for name in missing
    }
    return " ".join(sorted(reasons))


def _sides(part: Comparison, known: Values) -> list[str]:
    """With their difference, where the digits that are shown do not tell them apart."""
    left, right = evaluate(part.left, known), evaluate(part.right, known)
    sides = ("left", part.left, left), ("right", part.right, right)
    words = [_side(which, x, value) for which, x, value in sides if plain(x.text) is None]
    (low, high), size = fraction_ends(left - right), abs(fraction_ends(left)[0])
    if 0 < min(abs(low), abs(high)) < size / 1000 and low * high > 0:
        words.append(f"the left side less the right is ${number(left - right)}$")
    return words


def _side(which: str, side: Expr, value: Number) -> str:
    if side.op == "name":
        return inline(latex.equation(latex.expression(side), number(value)))
    return f"its {which} side is ${number(value)}$"


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:]
