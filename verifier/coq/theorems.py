"""One certificate as a Coq file: its theorem, and the replay of its cells."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from textwrap import indent
from typing import NamedTuple

from verifier.kernel import (
    LOSS,
    SEMIDEFINITE,
    BoundCertificate,
    Cases,
    Cell,
    Certificate,
    ClaimCertificate,
    ExampleLoss,
    Findings,
    FormalStatement,
    GuaranteeCertificate,
    Holds,
    Model,
    MulticlassProblem,
    NearbyCertificate,
    Number,
    Point,
    PointProof,
    Posed,
    RangeProof,
    Refutation,
    RegretProof,
    SolutionCertificate,
    lacks_a_loss,
    own_names,
    softplus_argument,
)
from verifier.printing.matrices import with_linear_formulas

from .cells import cover
from .claims import Replay, needed_of
from .every_loss import EveryLoss
from .every_minimizer import every_minimizer
from .exponentials import Exponentials
from .leaf import Leaf
from .posing import in_the_margin
from .script import Script
from .semidefinite import semidefinite_optimum
from .statements import (
    Conjunction,
    Translated,
    example_text,
    of_claim,
    of_guarantee,
    of_solution,
    premise_text,
    properties,
    text,
)
from .terms import (
    NotCovered,
    name,
    number,
    proposition,
    reals,
    sides,
    with_identifiers,
)

EXAMPLE = "the_hypotheses_can_hold"
_MOST_ENTRIES = 2000


class Theorem(NamedTuple):
    """`example` says that its hypotheses can hold, and is empty if it has none.

    `source` is the whole file, which proves both.
    """

    title: str
    statement: str
    example: str
    source: str


def theorem_of(certificate: Certificate, stem: str) -> Theorem:
    """`stem` must be an identifier."""
    script, title = Script(), f"{stem}_holds"
    certificate, example, example_script = _in_formulas(certificate), "", Script(script)
    match certificate:
        case SolutionCertificate(Model() as model) if _is_semidefinite(model):
            claim = semidefinite_optimum(certificate, script)
        case BoundCertificate():
            raise NotCovered("it bounds the optimum on one side only")
        case SolutionCertificate():
            claim = _at_a_point(
                of_solution(certificate), PointProof(certificate.proof), certificate.stated, script
            )
        case GuaranteeCertificate():
            claim = _at_a_point(
                of_guarantee(certificate), PointProof(None, {"EG": certificate.proof}), 0, script
            )
        case ClaimCertificate(_, RegretProof()):
            raise NotCovered("it is a regret bound")
        case ClaimCertificate(statement, RangeProof() as proof):
            if lacks_a_loss(certificate):
                raise NotCovered("it lacks a loss that meets its premises")
            claim = _over_a_range(of_claim(statement), proof, script)
            if example := example_text(statement):
                _prove_example(statement, proof, example_script)
        case ClaimCertificate(statement, Refutation() as refutation):
            claim = _refuted(of_claim(statement, is_refuted=True), refutation, script)
            title = f"{stem}_is_false"
        case NearbyCertificate():
            raise NotCovered("it is about a model that was moved")
        case _:
            raise NotCovered("samples prove no claim")
    head = f"Theorem {title} :\n{indent(claim, '  ')}."
    imports = " ".join(["Replay", *sorted(script.libraries)])
    source = f"From Verifier Require Import {imports}.\n\n{_with_proof(head, script)}"
    if example:
        example = f"Example {EXAMPLE} :\n{indent(example, '  ')}."
        source += f"\n{_with_proof(example, example_script)}"
    return Theorem(title, *with_identifiers(head, example, source))


def _in_formulas(certificate: Certificate) -> Certificate:
    """With each row of a program's matrices written as a comparison."""
    if isinstance(certificate, SolutionCertificate) and not _is_semidefinite(certificate.problem):
        return replace(certificate, problem=_without_matrices(certificate.problem))
    if isinstance(certificate, ClaimCertificate):
        statement = certificate.statement
        problem = statement.problem and _without_matrices(statement.problem)
        problems = {name: _without_matrices(x) for name, x in statement.problems.items()}
        return replace(
            certificate, statement=replace(statement, problem=problem, problems=problems)
        )
    return certificate


def _is_semidefinite(problem: Posed) -> bool:
    return isinstance(problem, Model) and any(x.cone == SEMIDEFINITE for x in problem.matrices)


def _without_matrices(problem: Posed) -> Posed:
    if isinstance(problem, MulticlassProblem):
        raise NotCovered("its table has several classes")
    if not isinstance(problem, Model):
        return problem
    if problem.is_nonconvex:
        raise NotCovered("its loss is not convex")
    if problem.is_conic or problem.auxiliary:
        raise NotCovered("its program is written with cones")
    if problem.forms:
        raise NotCovered("its program has a large quadratic form")
    rows = (part.rows.entries(i) for part in problem.matrices for i in range(part.rows.height))
    if sum(map(len, (*rows, *problem.affines.values()))) > _MOST_ENTRIES:
        raise NotCovered(f"its program has more than {_MOST_ENTRIES:,} coefficients")
    for part in problem.matrices:
        if part.cone.is_curved:
            raise NotCovered(f"its program uses the {part.cone.name} cone")
    return with_linear_formulas(problem)


def _with_proof(head: str, script: Script) -> str:
    steps = "\n".join(script.lines)
    return f"{head}\nProof.\n{indent(steps, '  ')}\nQed.\n"


def _introduce(translated: Translated, script: Script) -> None:
    statement = translated.statement
    names = list(map(name, (*statement.parameters, *statement.settings)))
    if statement.every:
        names += ["phi", *(word.partition("_")[0].title() for word in properties(statement))]
    names += (f"Premise{k}" for k, _ in enumerate(statement.conditions, 1))
    names += [*(["Given"] if statement.range.parts else []), *translated.definitions]
    script.add(
        *([f"intros {' '.join(names)}"] if names else []),
        f"range_over {_values(statement.parameters)}",
    )


def _digits(statement: FormalStatement, point: Point | None = None) -> int:
    numbers = [*(x.value for x in statement.claim.walk()), *(point or {}).values()]
    return max((len(str(x.q)) for x in numbers), default=0)


def _values(tokens: Iterable[str]) -> str:
    return reals(map(name, tokens))


def _prove(translated: Translated, proof: PointProof[Number], leaf: Leaf) -> None:
    steps = Script(leaf.script)
    Replay(translated.statement, proof, leaf).prove(
        Conjunction([*translated.masses, translated.claim]), steps
    )
    leaf.script.lines += steps.lines


def _at_a_point(
    translated: Translated, proof: PointProof[Number], needs: Findings | int, script: Script
) -> str:
    claim = translated.text()
    _introduce(translated, script)
    _prove(translated, proof, Leaf(translated.statement.settings, script, needs=needs))
    return claim


def _over_a_range(translated: Translated, proof: RangeProof, script: Script) -> str:
    claim, statement = translated.text(), translated.statement
    leaf = Leaf(statement.settings, script, needs=_digits(statement))
    _introduce(translated, script)
    if proof.space.exponentials or _has_exact_logarithms(statement, proof.cases):
        if statement.posed or statement.every:
            raise NotCovered("it solves a problem with exp or log of a parameter")
        leaf.exponentials = Exponentials.begun(script)
        _cover(translated, proof.cases, proof.space.cell(statement, {}), leaf)
    elif proof.space.losses:
        EveryLoss(translated, proof, leaf).prove()
    elif proof.space.minimizers:
        every_minimizer(translated, proof, leaf)
    else:
        _cover(translated, proof.cases, Cell(statement.parameters), leaf)
    return claim


def _has_exact_logarithms(statement: FormalStatement, cases: Cases) -> bool:
    """Boxes enclose a logarithm instead, and so does the lemma `softplus`."""
    nodes = (x for x in (*statement.range.walk(), *statement.claim.walk()) if x.names())
    has_logs = any(x.op in ("log", "entr", "rel_entr") and not softplus_argument(x) for x in nodes)
    return has_logs and not any(isinstance(x, Holds) and x.box for x in cases.parts())


def _cover(translated: Translated, cases: Cases, cell: Cell, fixed: Leaf) -> None:
    statement = translated.statement

    def claim(holds: Holds, leaf: Leaf) -> None:
        if holds.box is None:
            _prove(translated, needed_of(statement, holds.proof, leaf, True), leaf)
            return
        if statement.posed or statement.guarantees:
            raise NotCovered("it solves a problem on boxes of parameters")
        for token, (low, high) in holds.box.items():
            ends = f"{number(low)} <= {name(token)} <= {number(high)}"
            leaf.script.add(f"enclose {leaf.script.show('Box', ends, 'settle')}")
        _prove(translated, PointProof(), replace(leaf, free=frozenset()))

    cover(cases, cell, statement.range, fixed, claim)


def _prove_example(statement: FormalStatement, proof: RangeProof, script: Script) -> None:
    if proof.example is None:
        raise NotCovered("it lacks a point that meets its hypotheses")
    loss = proof.loss if proof.loss and statement.conditions else ExampleLoss(None)
    _, facts = _admitted(statement, proof.example, loss, script)
    if statement.parameters:
        script.add(f"exists {', '.join(map(name, statement.parameters))}")
    if loss.phi:
        script.add("exists phi")
    script.add(f"exact {reduce(lambda rest, fact: f'(conj {fact} {rest})', reversed(facts))}")


def _admitted(
    statement: FormalStatement, point: Point, example: ExampleLoss, script: Script
) -> tuple[Leaf, list[str]]:
    """Defines the point and the loss, and gives the proofs that they meet the hypotheses."""
    numbers, phi, facts = {**point, **statement.settings}, example.phi, list[str]()
    leaf = Leaf(
        {**numbers, **({LOSS: phi} if phi else {})},
        script,
        phi=phi,
        needs=_digits(statement, point),
    )
    script.add("range_over (@nil R)")
    for token, x in numbers.items():
        script.add(f"pose ({name(token)} := {number(x)})")
    if phi:
        loss = leaf.loss(in_the_margin(phi))
        script.add(f"pose (phi := {loss.text})")
        facts += (getattr(loss, word) for word in properties(statement))
    trees = [*example.premises]
    if len(statement.conditions) > len(statement.premises):
        trees.append(Cases((), Holds(PointProof())))  # the hypotheses on phi hold by evaluation
    for premise, cases in zip(statement.conditions, trees, strict=True):
        inner, names = FormalStatement(*premise), own_names(premise, statement)
        if names != [token for token in inner.parameters if token not in point]:
            raise NotCovered("a premise names a parameter that a problem sets")
        script.add(
            f"assert ({(proof := script.fresh('Premise'))} : {premise_text(premise, statement)})"
        )
        facts.append(proof)
        with script.subgoal() as steps:
            given = [*map(name, names), *(["Given"] if premise.given.parts else [])]
            steps.add(
                *([f"intros {' '.join(given)}"] if given else []), f"range_over {_values(names)}"
            )
            _cover(of_claim(inner), cases, Cell(names), replace(leaf, script=steps))
    if statement.range.parts:
        tactic = leaf.settling(sides(statement.range))
        facts.append(script.show("Given", proposition(statement.range), tactic))
    return leaf, facts


def _refuted(translated: Translated, refutation: Refutation, script: Script) -> str:
    claim, statement = translated.text(), translated.statement
    script.add("intros Claim")
    loss = ExampleLoss(refutation.phi, refutation.premises)
    leaf, facts = _admitted(statement, refutation.point, loss, script)
    arguments = [*map(name, statement.parameters), *(["phi"] if loss.phi else []), *facts]
    for key, term in translated.definitions.items():
        script.add(f"pose ({key} := {term})")
    arguments += (script.show("Masses", text(masses), "settle") for masses in translated.masses)
    steps = Script(script)
    steps.add(
        *([f"specialize (Claim {' '.join(arguments)})"] if arguments else []), "cbv zeta in Claim"
    )
    Replay(statement, needed_of(statement, refutation.proof, leaf, False), leaf).refute(
        translated.claim, steps
    )
    script.lines += steps.lines
    return claim
