"""Proving a claim on every loss from the lemma that its cells give.

The library finds values for that lemma's unknowns in each case: at a minimizer, where the optimum
is only approached, and where there is none.
"""

from functools import reduce

from verifier.kernel import (
    All,
    RangeProof,
)

from .interpolation import Interpolation
from .leaf import Leaf
from .script import SETTLED, Script
from .statements import (
    Alternatives,
    Claim,
    Conjunction,
    Minimizers,
    Result,
    Translated,
    both,
    is_in,
)
from .terms import name


class EveryLoss:
    def __init__(self, translated: Translated, proof: RangeProof, leaf: Leaf):
        self.claim, self.script = translated.claim, leaf.script
        self.lemma = lemma = Interpolation(translated, proof, leaf)
        # What the cases share is proved before they part.
        self.convex = lemma.loss.convex
        self.floor = lemma.loss.bounded_below if lemma.kind.is_bounded_below else ""

    def prove(self) -> None:
        script = self.script
        self.lemma.state()
        if not self.lemma.problem:
            script.add(f"exact {self.lemma.instance('attained', [], script)}")
            return
        self.lemma.sound()
        script.add("split; [exact (proj1 Sound)|]")
        script.add("destruct (Classical_Prop.classic (has_minimizer problem)) as [Has|Never]")
        with script.subgoal() as steps:
            self._walk(self.claim, "attained", "Has", steps, set())
        either = "has_optimum problem \\/ unbounded problem"
        script.add(f"destruct (finite_or_unbounded _ _ : {either}) as [Finite|Endless]")
        for status, known in (("not-attained", "(conj Finite Never)"), ("unbounded", "Endless")):
            with script.subgoal() as steps:
                self._walk(self.claim, status, known, steps, set())

    def _walk(self, claim: Claim, status: str, known: str, steps: Script, named: set[str]) -> None:
        """`named` are the results that have been introduced."""
        match claim:
            case Alternatives(parts):
                k = next((k for k, (state, _) in enumerate(parts) if is_in(state, status)), None)
                steps.add(
                    *(
                        ["exfalso"]
                        if k is None
                        else ["right"] * k + (["left"] if k + 1 < len(parts) else [])
                    )
                )
                self._walk(All() if k is None else both(*parts[k]), status, known, steps, named)
            case Conjunction(parts):
                steps.add(
                    f"split; [by_state problem {known}|]"
                    if parts[1:]
                    else f"by_state problem {known}"
                )
                for then in parts[1:]:
                    self._walk(then, status, known, steps, named)
            case Result(_, noun, then, _):
                steps.add(f"intros {name(noun)} Is_{noun}")
                self._walk(then, status, known, steps, named | {noun})
            case Minimizers(_, _, then, _):
                steps.add(f"intros {' '.join(self.lemma.point)} Is_point")
                self._walk(then, status, known, steps, named | {"point"})
            case _ if status == "attained":
                self._at_a_minimizer(steps, named)
            case _:
                self._without_one(status, steps, named)

    def _at_a_minimizer(self, steps: Script, named: set[str]) -> None:
        for error in sorted({"best_error", "worst_error"} - named):
            steps.add(f"destruct ({error}_exists sample Has) as [{name(error)} Is_{error}]")
        parts, entries = (
            self.lemma.parts("attained"),
            [name(f"entry.{j}") for j in range(len(self.lemma.point))],
        )
        if not parts:
            steps.add("exact I")
        for k, part in enumerate(parts):
            steps.add(*(["split"] if k + 1 < len(parts) else []))
            with steps.subgoal() as inner:
                point, noun = entries, self.lemma.exact_error(part)
                if noun:
                    pattern = " & ".join([*point, "Least", "Equal"])
                    inner.add(f"destruct ({noun}_is_reached Has Is_{noun}) as ({pattern})")
                    inner.add("rewrite <- Equal")
                elif "point" in named:
                    point = self.lemma.point
                    inner.add("pose proof Is_point as Least")
                else:
                    inner.add(f"destruct (listed_minimizer Has) as ({' & '.join(point)} & Least)")
                inner.add(
                    *(
                        ["rewrite <- (optimum_is_attained Is_optimum Least)"]
                        if "optimum" in part.names()
                        else []
                    )
                )
                holds = f"(proj1 {self.lemma.instance('attained', point, inner)} Rlt_0_1)"
                inner.add(f"exact (proj1 {reduce(lambda x, _: f'(proj2 {x})', range(k), holds)})")

    def _without_one(self, status: str, steps: Script, named: set[str]) -> None:
        point = ["0"] * len(self.lemma.point)
        if self.floor:
            point = [name(f"entry.{j}") for j in range(len(point))]
            separation = f"separation {self.convex} {self.lemma.about} {self.floor} Never"
            steps.add(f"destruct ({separation}) as (Floor & {' & '.join(point)} & Separates)")
            if status == "unbounded":
                steps.add("destruct (Floor Endless)")
                return
        if status == "not-attained" and "optimum" not in named:
            steps.add(f"destruct Finite as [{name('optimum')} Is_optimum]")
        side = "proj1" if status == "not-attained" else "proj2"
        steps.add(f"exact ({side} (proj2 {self.lemma.instance(status, point, steps)}) {SETTLED})")
