"""A proof over a range in words: what its certificate holds on each part of the range."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from verifier.inputs.losses import LOSSES, loss_name
from verifier.inputs.trees import all_of
from verifier.kernel import (
    ANY_SIGN,
    RELATIONS,
    Absurd,
    All,
    Cases,
    Cell,
    Comparison,
    Expr,
    FormalProblem,
    FormalStatement,
    Holds,
    Model,
    Open,
    Posed,
    RangeProof,
    RationalFunction,
    Root,
    Settled,
    Space,
    evaluate,
    proof_at,
    scores_in,
    split_cell,
    subjects,
    truth_at,
    with_root,
    write_point_proof,
)
from verifier.papers.claim import Claim
from verifier.printing import latex
from verifier.printing.statements import digest
from verifier.printing.text import counted
from verifier.search.ranges.goals import Goal
from verifier.search.ranges.merging import readable
from verifier.search.ranges.smt import RELATION_OF, comparison_of

from .guarantees import dual_in_words, witness_in_words
from .layout import Document, inline, tabular
from .sheets import number, vector
from .solutions import problem_label, proof_in_words

_MOST_ALTERNATIVES = 3
_MOST_CASES = 3  # different minimizers that are written out
_MOST_FACTS = 4
_EVERY_MINIMIZER = (
    "By the lemma stationarity, those weights confine every minimizer to a polyhedron, and the "
    "certificate checks the claim throughout it."
)


class _Part(NamedTuple):
    """A cell on which the claim holds. `conditions` tell it from other such cells, and `facts`
    follow from those and the hypotheses, by sign certificates."""

    cell: Cell
    leaf: Holds
    conditions: tuple[Comparison, ...]
    facts: tuple[Comparison, ...]


def proofs_in_words(
    claim: Claim, theorems: Sequence[tuple[int, Settled]], document: Document
) -> list[str]:
    """Paragraphs. Each theorem comes with the position of its statement in the claim."""
    name, paragraphs = latex.prose(claim.name), []
    at_points = [theorem for _, theorem in theorems if _is_one_solution(theorem)]
    if len(at_points) > 1:
        paragraphs.append(_solutions_table(at_points, name, document) + document.flush())
    for k, theorem in theorems:
        statement, proof = theorem.statement, theorem.proof
        if isinstance(proof, RangeProof) and not (len(at_points) > 1 and theorem in at_points):
            parts = list(_parts(proof.cases, proof.space.cell(statement, {}), (), ()))
            if proof.space.losses:
                paragraphs.append(_for_every_loss(statement, len(parts)))
                continue
            parts.sort(key=lambda part: sum(signs == {0} for _, signs in part.cell.facts.values()))
            for prefix in statement.posed:
                paragraphs += _minimizers(statement, prefix, parts, name, document)
            paragraphs += [_EVERY_MINIMIZER] * bool(proof.space.minimizers)
            paragraphs += _guarantees(claim.statements[k]._goal(), parts, name, document)
    return list(dict.fromkeys(paragraphs))


def _is_one_solution(theorem: Settled) -> bool:
    statement, proof = theorem.statement, theorem.proof
    is_more = statement.parameters or statement.problems or scores_in(statement.claim)
    is_plain_proof = isinstance(proof, RangeProof) and proof.space == Space()
    return isinstance(statement.problem, FormalProblem) and is_plain_proof and not is_more


def _parts(
    cases: Cases, cell: Cell, conditions: tuple[Comparison, ...], facts: tuple[Comparison, ...]
) -> Iterator[_Part]:
    for step in cases.splits:
        if isinstance(step, Root):
            cell = with_root(cell, step.radicand)
            continue
        test, otherwise = step
        cell, rest = split_cell(cell, test)
        others = [leaf for _, leaf in otherwise.leaves(rest)]
        if any(isinstance(leaf, Holds) for leaf in others):
            opposite = test._replace(relation=RELATION_OF[ANY_SIGN - RELATIONS[test.relation]])
            yield from _parts(otherwise, rest, (*conditions, opposite), facts)
            conditions += (test,)
        elif all(isinstance(leaf, Absurd | Open) for leaf in others):
            facts += (test,)
    if isinstance(cases.leaf, Holds):
        yield _Part(cell, cases.leaf, conditions, facts)


def _for_every_loss(statement: FormalStatement, cases: int) -> str:
    known = "its kind" if statement.every else "its convexity, its slope at 0 and its lower bound"
    return (
        f"By the lemma interpolation, only {known} is used of the loss. The unknowns are its "
        f"values and slopes at some points{', and a minimizer' * bool(statement.problem)}. "
        f"In each of {counted(cases, 'case')} the claim holds, or they break one of that lemma's "
        f"relations{' or a premise' * bool(statement.premises)}."
    )


def _minimizers(
    statement: FormalStatement, prefix: str, parts: list[_Part], name: str, document: Document
) -> Iterator[str]:
    problem = statement.posed[prefix]
    if is_one_predictor(problem) or not all(prefix in part.leaf.proof.by_prefix for part in parts):
        return
    if boxes := sum(part.leaf.box is not None for part in parts):
        yield (
            f"Interval arithmetic encloses the minimizer on each of {boxes} boxes that "
            "cover the range."
        )
        return
    distinct: dict[str, list[_Part]] = {}
    for part in parts:
        distinct.setdefault(str(write_point_proof(part.leaf.proof)), []).append(part)
    for part, *same in list(distinct.values())[:_MOST_CASES]:
        values = {**part.cell.parameters(), **statement.settings}
        program = subjects(statement, values).programs[prefix]
        solution = proof_at(part.leaf.proof, values).by_prefix[prefix]
        words = proof_in_words(
            problem, values, program, solution, f"The minimizer in {name}.", document
        )
        case = _supposition([part, *same], statement.parameters) if len(distinct) > 1 else ""
        facts = _comparisons(part.facts[-2 * _MOST_FACTS :], part.cell)
        given = f" The signs that this uses follow from the hypotheses, which give {facts}." * bool(
            facts
        )
        yield problem_label(prefix) + case + words + given + document.flush()
    if len(distinct) > _MOST_CASES:
        yield (
            f"The certificate has {counted(len(distinct) - _MOST_CASES, 'further case')} "
            "of this kind."
        )


def is_one_predictor(problem: Posed) -> bool:
    """Then the claim only evaluates a risk, and there is no minimizer to justify."""
    if isinstance(problem, Model):
        return False
    return sum(c.relation == "==" for c in problem.constraints.comparisons) >= len(
        problem.coordinates
    )


def _supposition(parts: list[_Part], parameters: Sequence[str]) -> str:
    """Where one proof serves. What its cases share would claim it for points outside them all."""

    def is_on_a_minimizer(test: Comparison) -> bool:
        """Such a split serves the claim, and does not restrict the parameters."""
        return not test.names().isdisjoint(set(parts[0].cell.given) - set(parameters))

    each = ((list(filterfalse(is_on_a_minimizer, p.conditions)), p.cell) for p in parts)
    cases = list(dict.fromkeys(_comparisons(tests, cell) for tests, cell in each))
    if len(cases) > _MOST_ALTERNATIVES or not all(cases):
        return f"This serves {len(parts)} of the certificate's cases. "
    return f"Suppose that {', or that '.join(cases)}. "


def _comparisons(tests: Sequence[Comparison], cell: Cell) -> str:
    typeset, known = {}, dict[str, frozenset[int]]()  # facts about one polynomial are joined
    for left, relation, right in tests:
        difference = evaluate(left, cell.parameters()) - evaluate(right, cell.parameters())
        assert isinstance(difference, RationalFunction)
        key = str(difference)
        signs = known[key] = known.get(key, RELATIONS[relation]) & RELATIONS[relation]
        fact = (
            comparison_of((difference.numerator, signs), cell)
            if cell.roots
            else readable((difference.numerator, signs))
        )
        (typeset[key],) = latex.chains(all_of(fact))
    return inline(*typeset.values())


def _guarantees(goal: Goal, parts: list[_Part], name: str, document: Document) -> Iterator[str]:
    """Each witness and dual once, on the first cell that uses it, with its author's condition."""
    for key in goal.statement.guarantees:
        witnesses = {digest(hint.table): hint.when for hint in reversed(goal.witnesses[key])}
        duals = {hint.dual.kappa.text: hint.when for hint in reversed(goal.duals[key])}
        below, above = dict[str, str](), dict[str, str]()
        for part in sorted(parts, key=partial(_witness_size, key), reverse=True):
            proof, values = (
                part.leaf.proof.guarantees[key],
                {**part.cell.parameters(), **goal.statement.settings},
            )
            if proof.witness and (table := digest(proof.witness.table)) not in below:
                setting = subjects(goal.statement, values).settings[key]
                words = witness_in_words(
                    proof.witness, setting, values, f"A witness for {name}.", document
                )
                below[table] = _where(witnesses.get(table), words) + document.flush()
            if proof.dual and (kappa := proof.dual.kappa.text) not in above:
                above[kappa] = _where(duals.get(kappa), dual_in_words(proof.dual, values))
        subject = f" on ${latex.name(key)}$" * (len(goal.statement.guarantees) > 1)
        for end, texts in ("Lower", below), ("Upper", above):
            if texts:
                yield rf"\textit{{{end} bound{subject}.}} " + " ".join(texts.values())


def _witness_size(key: str, part: _Part) -> int:
    """The general case has the most atoms, and should come before the edges."""
    witness = part.leaf.proof.guarantees[key].witness
    return witness.table.size if witness else 0


def _where(condition: All | None, words: str) -> str:
    if condition is None or not condition.parts:
        return words[0].upper() + words[1:]
    return f"Where {inline(*latex.chains(condition))}, {words}"


def _solutions_table(theorems: Sequence[Settled], name: str, document: Document) -> str:
    rows = []
    for theorem in theorems:
        assert isinstance(theorem.proof, RangeProof)
        leaf, problem = theorem.proof.cases.leaf, theorem.statement.problem
        assert isinstance(leaf, Holds)
        found = truth_at(theorem.statement, {}, leaf.proof).findings
        assert isinstance(problem, FormalProblem)
        assert found is not None
        numbers = (
            "-" if x is None else number(x)
            for x in (found.optimum, found.best_error, found.worst_error)
        )
        minimizer = (
            inline(vector(list(map(number, found.minimizer))))
            if found.minimizer
            else "not enclosed"
            if found.status in ("attained", "finite")
            else "none"
        )
        rows.append(
            [
                loss_in_words(problem.loss),
                minimizer + " and others" * (found.unique is False),
                *map(inline, numbers),
            ]
        )
    header = ["Loss", "Minimizer", "Least risk", "Best error", "Worst error"]
    return (
        "The certified solutions are in "
        f"{document.table(f'The solutions in {name}.', tabular(header, rows, 'lcccc'))}."
    )


def loss_in_words(loss: Expr) -> str:
    name = loss_name(loss.text)
    return name.replace("-", " ") if name in LOSSES else inline(latex.expression(loss))
