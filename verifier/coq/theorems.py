"""One certificate as a Coq file: its theorem, and the replay of its cells."""

from collections.abc import Iterable
from dataclasses import replace
from textwrap import indent
from typing import NamedTuple

from verifier.kernel import (
    LOSS,
    Cases,
    Cell,
    Certificate,
    ClaimCertificate,
    Findings,
    FormalStatement,
    GuaranteeCertificate,
    Holds,
    Number,
    Point,
    PointProof,
    RangeProof,
    Refutation,
    SolutionCertificate,
    own_names,
)

from .cells import cover
from .claims import Replay, needed_of
from .every_loss import EveryLoss
from .every_minimizer import every_minimizer
from .leaf import Leaf
from .posing import in_the_margin
from .script import Script
from .statements import (
    Conjunction,
    Translated,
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


class Theorem(NamedTuple):
    """`source` is the whole file."""

    title: str
    statement: str
    source: str


def theorem_of(certificate: Certificate, stem: str) -> Theorem:
    """`stem` must be an identifier."""
    script, example, title = Script(), "", f"{stem}_holds"
    match certificate:
        case SolutionCertificate():
            claim = _at_a_point(
                of_solution(certificate), PointProof(certificate.proof), certificate.stated, script
            )
        case GuaranteeCertificate():
            claim = _at_a_point(
                of_guarantee(certificate), PointProof(None, {"EG": certificate.proof}), 0, script
            )
        case ClaimCertificate(statement, RangeProof() as proof):
            claim, example = (
                _over_a_range(of_claim(statement), proof, script),
                _example(statement, proof),
            )
        case ClaimCertificate(statement, Refutation() as refutation):
            claim = _refuted(of_claim(statement, is_refuted=True), refutation, script)
            title = f"{stem}_is_false"
        case _:
            raise NotCovered("samples prove no claim")
    imports = " ".join(["Replay", *sorted(script.libraries)])
    proof_text = "\n".join(script.lines)
    source = with_identifiers(
        f"From Verifier Require Import {imports}.\n\n"
        f"Theorem {title} :\n{indent(claim, '  ')}.\nProof.\n{indent(proof_text, '  ')}\nQed.\n"
        f"{example}\nPrint Assumptions {title}.\n"
    )
    statement_text = source[source.index("Theorem ") : source.index("\nProof.\n")]
    return Theorem(title, statement_text, source)


def _introduce(translated: Translated, script: Script) -> None:
    statement = translated.statement
    names = list(map(name, (*statement.parameters, *statement.settings)))
    if statement.every:
        names += ["phi", *(word.partition("_")[0].title() for word in properties(statement))]
    names += (f"Premise{k}" for k, _ in enumerate(statement.premises, 1))
    names += [*["Given"] * bool(statement.given.parts), *translated.definitions]
    script.add(
        *[f"intros {' '.join(names)}"] * bool(names), f"range_over {_values(statement.parameters)}"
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
    if proof.space.losses:
        EveryLoss(translated, proof, leaf).prove()
    elif proof.space.minimizers:
        every_minimizer(translated, proof, leaf)
    else:
        _cover(translated, proof.cases, Cell(statement.parameters), leaf)
    return claim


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

    cover(cases, cell, statement.given, fixed, claim)


def _example(statement: FormalStatement, proof: RangeProof) -> str:
    if not (proof.example and statement.given.parts):
        return ""
    leaf, names = Leaf({}, Script()), " ".join(map(name, proof.example))
    tactic = leaf.settling(sides(statement.given))
    if leaf.script.libraries:
        return ""
    point = ", ".join(map(number, proof.example.values()))
    settings = "".join(f"let {name(k)} := {number(x)} in " for k, x in statement.settings.items())
    return (
        f"\nExample the_hypotheses_can_hold : exists {names} : R,\n"
        f"  {settings}{proposition(statement.given)}.\n"
        f"Proof. exists {point}. range_over (@nil R). {tactic}. Qed.\n"
    )


def _refuted(translated: Translated, refutation: Refutation, script: Script) -> str:
    claim, statement, phi = translated.text(), translated.statement, refutation.phi
    numbers = {**refutation.point, **statement.settings}
    leaf = Leaf(
        {**numbers, **({LOSS: phi} if phi else {})},
        script,
        phi=phi,
        needs=_digits(statement, refutation.point),
    )
    script.add("intros Claim", "range_over (@nil R)")
    for token, x in numbers.items():
        script.add(f"pose ({name(token)} := {number(x)})")
    arguments = list(map(name, statement.parameters))
    if phi:
        loss = leaf.loss(in_the_margin(phi))
        script.add(f"pose (phi := {loss.text})")
        arguments += ["phi", *(getattr(loss, word) for word in properties(statement))]
    for premise, cases in zip(statement.premises, refutation.premises, strict=True):
        inner, names = FormalStatement(*premise), own_names(premise, statement)
        if names != [token for token in inner.parameters if token not in refutation.point]:
            raise NotCovered("a premise names a parameter that a problem sets")
        script.add(
            f"assert ({(proof := script.fresh('Premise'))} : {premise_text(premise, statement)})"
        )
        arguments.append(proof)
        with script.subgoal() as steps:
            given = [*map(name, names), *["Given"] * bool(premise.given.parts)]
            steps.add(*[f"intros {' '.join(given)}"] * bool(given), f"range_over {_values(names)}")
            _cover(of_claim(inner), cases, Cell(names), replace(leaf, script=steps))
    if statement.given.parts:
        arguments.append(
            script.show(
                "Given", proposition(statement.given), leaf.settling(sides(statement.given))
            )
        )
    for key, term in translated.definitions.items():
        script.add(f"pose ({key} := {term})")
    arguments += (script.show("Masses", text(masses), "settle") for masses in translated.masses)
    steps = Script(script)
    steps.add(*[f"specialize (Claim {' '.join(arguments)})"] * bool(arguments), "cbv zeta in Claim")
    Replay(statement, needed_of(statement, refutation.proof, leaf, False), leaf).refute(
        translated.claim, steps
    )
    script.lines += steps.lines
    return claim
