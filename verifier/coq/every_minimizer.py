"""Replaying cells that range over the entries of a minimizer, where there may be many."""

from dataclasses import replace

from verifier.kernel import All, FormalProblem, Holds, RangeProof, proof_at

from .cells import cover
from .claims import Replay
from .leaf import Leaf
from .script import Script
from .statements import Alternatives, Conjunction, Minimizers, Result, Translated, text
from .stationary import Exact
from .terms import NotCovered, listed, name, sides


def every_minimizer(translated: Translated, proof: RangeProof, leaf: Leaf) -> None:
    """The cells give the claim at any one point, and so at each."""
    statement, claim, script = translated.statement, translated.claim, leaf.script
    is_plain = list(statement.posed) == [""] and isinstance(statement.problem, FormalProblem)
    if not (
        is_plain
        and isinstance(claim, Alternatives)
        and [x.state for x, _ in claim.parts] == ["attained"]
    ):
        raise NotCovered("it ranges over the minimizers of a program, or of several problems")
    ((state, inner),), results = claim.parts, list[Result]()
    while isinstance(inner, Result):
        results.append(inner)
        inner = inner.then
    if not isinstance(inner, Minimizers):
        raise NotCovered("it ranges over minimizers of which it says nothing")
    unknowns, coordinates = (
        list(map(name, proof.space.minimizers[""])),
        list(map(name, inner.coordinates)),
    )
    lets = "".join(f"let {x} := {y} in " for x, y in zip(coordinates, unknowns, strict=True))
    meanings = "".join(text(replace(x, then=All())).removesuffix("True") for x in results)
    at_a_point = f"{meanings}minimizer problem {listed(unknowns)} -> {lets}{text(inner.then)}"
    guards = Conjunction([*translated.masses, state])
    lemma = f"forall {' '.join(unknowns)} : R, ({text(guards)}) /\\ ({at_a_point})"
    script.add(f"assert (Cells : {' '.join(lemma.split())})")

    def on_a_cell(holds: Holds, on: Leaf) -> None:
        replay, steps = Replay(statement, proof_at(holds.proof, on.values), on), Script(on.script)
        steps.add("split")
        with steps.subgoal() as first:
            replay.prove(guards, first)
        for result in results:
            replay.introduce(result, steps)
        if not isinstance(outcome := replay.outcome(""), Exact):
            raise NotCovered("it ranges over minimizers that are only enclosed")
        steps.add("intros Least", f"generalize (confined_here {outcome.confines} Least)")
        steps.add(
            *(f"enclose ({x} _ Least)" for j in range(len(unknowns)) if (x := outcome.entry(j)))
        )
        steps.add(on.settling(sides(statement.claim)))
        on.script.lines += steps.lines

    with script.subgoal() as steps:
        steps.add(f"intros {' '.join(unknowns)}", *(f"also_over {x}" for x in unknowns))
        cover(
            proof.cases,
            proof.space.cell(statement, {}),
            statement.range,
            replace(leaf, script=steps),
            on_a_cell,
        )
    named = [f"{name(x.noun)} Is_{x.noun}" for x in results]
    script.add(f"do 2 (split; [apply (Cells {' '.join('0' for _ in unknowns)})|])")
    script.add(f"intros {' '.join([*named, *coordinates])} Least")
    script.add(f"exact (proj2 (Cells {' '.join(coordinates)}) {' '.join([*named, 'Least'])})")
