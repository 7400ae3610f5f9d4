"""A proof over a range in words: what its certificate holds on each part of the range."""

from collections.abc import Iterator, Sequence

from verifier.inputs.losses import LOSSES, loss_name
from verifier.kernel import (
    EVERYWHERE,
    REGION,
    Expr,
    FirstOrder,
    FormalProblem,
    FormalStatement,
    Holds,
    Posed,
    RangeProof,
    RegretProof,
    Settled,
    Space,
    Status,
    Values,
    convexity,
    for_each_prediction,
    proof_at,
    scores_in,
    subjects,
    truth_at,
)
from verifier.papers.claim import Claim
from verifier.printing import latex
from verifier.printing.statements import assigned, digest
from verifier.printing.text import counted, in_prose

from .cases import Case, cases_of, leaves_of
from .conclusions import Narrator, only
from .guarantees import dual_in_words, witness_in_words
from .layout import Document, inline, tabular
from .plainer import plainer_claim
from .sheets import number, vector
from .solutions import problem_label, proof_in_words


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
        if isinstance(proof, RegretProof):
            first, *rest = _regret_bound(statement, proof, name, document)
        elif isinstance(proof, RangeProof) and not (len(at_points) > 1 and theorem in at_points):
            first, *rest = _proof(statement, proof, name, document, Narrator())
            rest += _example(statement, proof)
        else:
            continue
        label = rf"\textit{{Statement ({k + 1}).}} " if len(claim.statements) > 1 else ""
        paragraphs += [label + first, *rest]
    return paragraphs


def _regret_bound(
    statement: FormalStatement, proof: RegretProof, name: str, document: Document
) -> Iterator[str]:
    everywhere, region = (latex.name(f"{k}.optimum") for k in (EVERYWHERE, REGION))
    yield (
        f"Write ${everywhere}$ for the least expected loss over all scores, and ${region}$ for "
        "the least over those that may give a prediction. By the lemma regret, it is enough to "
        "compare the two for each prediction, where each probability is positive."
    )
    if statement.regret and statement.regret.is_symmetric:
        yield (
            "Renaming the classes changes nothing. So we may take the first prediction, and put "
            "the other classes in order of probability."
        )
    parts = zip(for_each_prediction(statement), proof.predictions, strict=True)
    narrator = Narrator()
    for j, (part, own) in enumerate(parts, 1):
        yield rf"\textit{{Prediction {j}.}} We show that {inline(*latex.chains(part.claim))}."
        yield from _proof(part, own, name, document, narrator)
    if proof.convexity:
        part = convexity(statement)
        bends, cases = part.claim.parts[-1].text, cases_of(part, proof.convexity)
        is_smooth = len(part.claim.parts) > 1
        symbols = {bends: r"g''(\mathrm{target})"} if is_smooth else {}
        how = "$g''$ is not negative" if is_smooth else "$g$ lies below the middle of each chord"
        yield (
            rf"\textit{{Convexity.}} Write $g$ for the bound. We show that {how}, for "
            f"{inline(*latex.chains(plainer_claim(part.given)))}. "
            f"{narrator.conclusions(part, only(bends, cases), symbols)} "
            "So the lemma excess-risk carries the bound over to every distribution."
        )


def _proof(
    statement: FormalStatement, proof: RangeProof, name: str, document: Document, narrator: Narrator
) -> Iterator[str]:
    leaves = leaves_of(statement, proof)
    if proof.space.losses:
        yield _for_every_loss(statement, len(leaves))
    elif any(leaf.box is not None for leaf in leaves):
        boxes = "one box that covers" if len(leaves) == 1 else f"{len(leaves)} boxes that cover"
        yield f"Interval arithmetic checks the claim on {boxes} the range."
    else:
        cases = cases_of(statement, proof)
        yield from _unknown_minimizers(statement, proof)
        for prefix in statement.posed:
            yield from _minimizers(statement, prefix, cases, name, document)
        yield from _guarantees(statement, cases, name, document)
        if proof.space.minimizers:
            outside = "Then the claim holds, or the point is no minimizer."
            yield narrator.conclusions(statement, cases, fallback=outside)
        else:
            yield narrator.conclusions(statement, cases)


def _example(statement: FormalStatement, proof: RangeProof) -> Iterator[str]:
    if proof.loss:
        choices = latex.chains(assigned(proof.example or {}))
        if proof.loss.phi:
            choices.append(rf"\phi(z) = {latex.expression(proof.loss.phi)}")
        if choices:
            yield f"The premises and the hypotheses can all be met, as by {inline(*choices)}."


def _is_one_solution(theorem: Settled) -> bool:
    statement, proof = theorem.statement, theorem.proof
    is_more = statement.parameters or statement.problems or scores_in(statement.claim)
    is_plain_proof = isinstance(proof, RangeProof) and proof.space == Space()
    return isinstance(statement.problem, FormalProblem) and is_plain_proof and not is_more


def _for_every_loss(statement: FormalStatement, cases: int) -> str:
    known = "its convexity, its value and slope at 0, and its lower bound"
    if statement.every:
        known = "its kind, with any premises,"
    return (
        f"By the lemma interpolation, only {known} is used of the loss. The unknowns are its "
        f"values and slopes at some points{', and a minimizer' if statement.problem else ''}. "
        f"In each of {counted(cases, 'case')} the claim holds, or they break one of that lemma's "
        f"relations{' or a premise' if statement.conditions else ''}."
    )


def _unknown_minimizers(statement: FormalStatement, proof: RangeProof) -> Iterator[str]:
    leaves = leaves_of(statement, proof)
    for prefix, names in proof.space.minimizers.items():
        if any(isinstance(leaf.proof.by_prefix.get(prefix), FirstOrder) for leaf in leaves):
            yield (
                f"{problem_label(prefix)}By the lemma first-order, each minimizer differs from "
                "the one below by a step on which the second derivatives vanish. The claim is "
                "checked for every such step."
            )
            continue
        has_more = len(names) > len(statement.posed[prefix].coordinates)
        yield (
            f"{problem_label(prefix)}Let ${vector(list(map(latex.name, names)))}$ be any minimizer"
            f"{', with the auxiliary variables at its end' if has_more else ''}. By the lemma "
            "stationarity, the dual weights confine it to a polyhedron. In each case below, the "
            "certificate shows that the claim holds at this point, or that it is outside that "
            "polyhedron. The claim's names stand for its entries there, and not for those of the "
            "one minimizer that comes with the weights."
        )


def _values(statement: FormalStatement, case: Case) -> Values:
    return {**case.cell.parameters(), **statement.settings}


def _in_cases(numbers: Sequence[int], count: int) -> str:
    """The label of a paragraph that is about these cases alone."""
    if count == 1:
        return ""
    which = "All cases" if len(numbers) == count else _numbered(numbers)
    return rf"\textit{{{which}.}} "


def _numbered(numbers: Sequence[int]) -> str:
    return f"{'Cases' if numbers[1:] else 'Case'} {in_prose(list(map(str, numbers)))}"


def _minimizers(
    statement: FormalStatement, prefix: str, cases: list[Case], name: str, document: Document
) -> Iterator[str]:
    """Each case is put in words on its own cell. Cases share a paragraph if the words agree."""
    problem, groups, tables = statement.posed[prefix], dict[str, list[int]](), dict[str, str]()
    for k, case in enumerate(() if is_one_predictor(problem) else cases, 1):
        values = _values(statement, case)
        if solution := proof_at(case.leaf.proof, values).by_prefix.get(prefix):
            program = subjects(statement, values).programs.get(prefix)
            caption = f"A solution in {name}."
            words = proof_in_words(problem, values, program, solution, caption, document)
            groups.setdefault(words, []).append(k)
            tables[words] = tables.get(words, "") + document.flush()
    for words, numbers in groups.items():
        yield problem_label(prefix) + _in_cases(numbers, len(cases)) + words + tables[words]


def is_one_predictor(problem: Posed) -> bool:
    """Then the claim only evaluates a risk, and there is no minimizer to justify."""
    if not isinstance(problem, FormalProblem):
        return False
    return sum(c.relation == "==" for c in problem.constraints.comparisons) >= len(
        problem.coordinates
    )


def _guarantees(
    statement: FormalStatement, cases: list[Case], name: str, document: Document
) -> Iterator[str]:
    """A witness is written out for the first case that has its atoms, and for that case alone."""
    for key in statement.guarantees:
        witnesses, duals = dict[str, list[int]](), dict[str, list[int]]()
        for k, case in enumerate(cases, 1):
            proof = case.leaf.proof.guarantees[key]
            if proof.witness:
                witnesses.setdefault(digest(proof.witness.table), []).append(k)
            if proof.dual:
                duals.setdefault(dual_in_words(proof.dual, _values(statement, case)), []).append(k)
        subject = f" on ${latex.name(key)}$" if len(statement.guarantees) > 1 else ""
        for first, *others in witnesses.values():
            values, witness = (
                _values(statement, cases[first - 1]),
                cases[first - 1].leaf.proof.guarantees[key].witness,
            )
            assert witness is not None
            setting = subjects(statement, values).settings[key]
            words = witness_in_words(witness, setting, values, f"A witness for {name}.", document)
            if others:
                words += f" The same atoms serve in {_numbered(others).lower()}."
            yield _bound(f"Lower bound{subject}", [first], len(cases), words) + document.flush()
        for words, numbers in duals.items():
            yield _bound(f"Upper bound{subject}", numbers, len(cases), words)


def _bound(title: str, numbers: Sequence[int], count: int, words: str) -> str:
    where = f"In {_numbered(numbers).lower()}, " if len(numbers) < count else ""
    return rf"\textit{{{title}.}} " + (where + words if where else words[0].upper() + words[1:])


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
            if found.status in (Status.ATTAINED, Status.FINITE)
            else "none"
        )
        rows.append(
            [
                loss_in_words(problem.loss),
                minimizer + (" and others" if found.unique is False else ""),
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
