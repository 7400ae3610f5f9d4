"""Replaying cells that range over a loss's values and slopes.

The cells give a lemma about those unknowns. The library then finds values for them in each case:
at a minimizer, where the optimum is only approached, and where there is none.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, product
from typing import NamedTuple

from verifier.kernel import (
    EVERY,
    All,
    AnyOf,
    Comparison,
    FormalProblem,
    Kind,
    RangeProof,
    Unknowns,
    ends_at_zero,
    is_bounded_below,
    is_calibrated,
    is_nonnegative,
    own_names,
    parse,
)

from .cells import cover
from .leaf import Leaf
from .losses import is_algebraic
from .posing import definitions, in_the_margin
from .script import SETTLED, Script
from .statements import (
    Alternatives,
    Claim,
    Conjunction,
    Minimizers,
    Result,
    Translated,
    both,
    in_states,
    is_in,
    text,
)
from .terms import NotCovered, argument, formula, listed, name, number, proposition, sides

_VACUOUS = "ltac:(vacuous)"
_REACHED = {"attained": "1", "not-attained": "0", "unbounded": "(-1)"}


class _Relation(NamedTuple):
    """A hypothesis of the lemma, with its proof in each status in which it is not vacuous."""

    text: str
    proofs: Mapping[str, str]


def _always(text: str, proof: str) -> _Relation:
    return _Relation(text, dict.fromkeys(_REACHED, proof))


class EveryLoss:
    def __init__(self, translated: Translated, proof: RangeProof, leaf: Leaf):
        self.translated, self.proof, self.leaf = translated, proof, leaf
        self.statement = statement = translated.statement
        self.problem = statement.problem if isinstance(statement.problem, FormalProblem) else None
        self.unknowns = unknowns = Unknowns(statement)
        self.loss = leaf.loss(in_the_margin(self.problem.loss if self.problem else parse("phi(z)")))
        self._require_covered()
        self.kind = (
            EVERY[statement.every]
            if statement.every
            else Kind(is_bounded_below(self.loss.function), is_calibrated(self.loss.function))
        )
        self.point, self.slopes = list(map(name, unknowns.point)), list(map(name, unknowns.slopes))
        self.values = list(
            map(name, unknowns.values or (f"value.{k}" for k in range(len(self.slopes))))
        )
        noise = self.problem and self.problem.noise
        self.rows = f"(noisy_rows {argument(noise)} sample)" if noise else "(sample_rows sample)"
        same = (
            f"noisy_is_total {self.loss.text} {argument(noise)}"
            if noise
            else f"risk_is_total {self.loss.text}"
        )
        self.about = f"({same} sample) (proj2 Sound)"

    def prove(self) -> None:
        script = self.leaf.script
        if self.problem:
            script.add(
                f"assert (Sound : {text(self.translated.masses[0])} /\\ each (fun '(p, _) => 0 <= p) {self.rows})"
            )
            with script.subgoal() as steps:
                unknowns = list(map(name, self.unknowns.names))
                steps.add(
                    f"do {len(unknowns)} refine ((_ : R -> _) 0)", f"intros {' '.join(unknowns)}"
                )
                steps.add(*(f"also_over {x}" for x in unknowns))
                self._cover(steps)
        # What the cases share is proved before they part.
        self.convex = self.loss.convex
        self.floor = self.loss.bounded_below if self.kind.is_bounded_below else ""
        self._lemma()
        if not self.problem:
            script.add(f"exact {self._instance('attained', [], script)}")
            return
        script.add(
            "split; [exact (proj1 Sound)|]",
            "destruct (classic (has_minimizer problem)) as [Has|Never]",
        )
        with script.subgoal() as steps:
            self._walk(self.translated.claim, "attained", "Has", steps, set())
        script.add(
            "destruct (finite_or_unbounded _ _ : has_optimum problem \\/ unbounded problem) as [Finite|Endless]"
        )
        for status, known in (("not-attained", "(conj Finite Never)"), ("unbounded", "Endless")):
            with script.subgoal() as steps:
                self._walk(self.translated.claim, status, known, steps, set())

    def _require_covered(self) -> None:
        problem, parameters = self.problem, set(self.statement.parameters)
        if problem and problem.penalties:
            raise NotCovered("it is about every loss, with a ridge")
        if not self.loss.formula.names().isdisjoint(parameters):
            raise NotCovered("it uses only the convexity of a loss that has parameters")
        formulas = [*self.unknowns.calls, *(chain(*problem.table.points) if problem else ())]
        is_quotient = any(x.op == "inverse" and x.names() for expr in formulas for x in expr.walk())
        if is_quotient or not all(map(is_algebraic, [*formulas, *sides(self.statement.claim)])):
            raise NotCovered("it is about every loss, at points that are not polynomials")

    def _points(self, point: Sequence[str]) -> list[str]:
        def levels(entries: Sequence[str]) -> list[str]:
            return [
                f"(level_of {self.rows} {i} {listed(entries)})" for i in range(self.unknowns.rows)
            ]

        found = ["0", *levels(point)]
        for call in self.unknowns.calls:
            found += (
                [argument(call.args[0])]
                if call.op == "phi"
                else levels(list(map(formula, call.args)))
            )
        return found

    def _relations(self, point: Sequence[str]) -> Iterator[_Relation]:
        """The proofs use the hypotheses that `_instance` names."""
        points = self._points(point)
        triples = listed(
            f"({z}, {s}, {f})" for z, s, f in zip(points, self.slopes, self.values, strict=True)
        )
        yield _always(f"interpolable {triples}", "(interpolation _ _ Slopes)")
        if self.kind.is_calibrated:
            pairs = listed(f"({z}, {s})" for z, s in zip(points[1:], self.slopes[1:], strict=True))
            yield _always(
                f"descends {self.slopes[0]} {pairs}",
                f"(calibrated_slopes {self.loss.calibrated} _ _ Slopes)",
            )
        for k, premise in enumerate(self.statement.premises, 1):
            names = own_names(premise, self.statement)
            for chosen in product(points, repeat=len(names)) if len(names) < 3 else ():
                lets = "".join(
                    f"let {name(x)} := {z} in " for x, z in zip(names, chosen, strict=True)
                )
                given = f"{proposition(premise.given)} -> " * bool(premise.given.parts)
                yield _always(
                    lets + given + proposition(premise.claim), f"(Premise{k} {' '.join(chosen)})"
                )
        if self.problem:
            yield from self._of_the_problem(point)
        if self.problem and not self.statement.every and self.unknowns.values:
            yield from self._of_the_named_loss(self.problem)

    def _of_the_problem(self, point: Sequence[str]) -> Iterator[_Relation]:
        reached, infimum, n = name(self.unknowns.reached), name(self.unknowns.infimum), len(point)
        slopes, ones = (
            listed(x) for x in (self.slopes[1 : 1 + self.unknowns.rows], ["1"] * self.unknowns.rows)
        )
        yield _Relation(
            f"0 < {reached} -> agree {n} (gradient {self.rows} {slopes}) []",
            {"attained": "(fun _ => Balance)"},
        )
        without = ("not-attained", "unbounded")
        unbalanced = f"(fun _ => unbalanced {self.loss.convex} {self.about} Never)"
        yield _Relation(
            f"{reached} <= 0 -> ~ agree {n} (gradient {self.rows} {ones}) []",
            dict.fromkeys(without, unbalanced),
        )
        scored = (
            listed(map(formula, call.args)) for call in self.unknowns.calls if call.op == "risk"
        )
        for rival in [listed(["0"] * n), *scored] if self.unknowns.values else ():
            cost, feasible = f"objective problem {rival}", f"{rival} (conj eq_refl I)"
            least = f"0 < {reached} -> objective problem {listed(point)} <= {cost}"
            yield _Relation(least, {"attained": f"(fun _ => no_better Least {feasible})"})
            yield _Relation(
                f"{reached} = 0 -> {infimum} < {cost}",
                {"not-attained": f"(fun _ => never_reached Is_optimum Never {feasible})"},
            )
        if self.kind.is_bounded_below:
            separates = (
                f"{reached} <= 0 -> 0 <= {reached} /\\ separates {self.rows} {listed(point)}"
            )
            yield _Relation(separates, {"not-attained": "(fun _ => conj (Rle_refl 0) Separates)"})

    def _of_the_named_loss(self, problem: FormalProblem) -> Iterator[_Relation]:
        low, high = map(number, ends_at_zero(problem.loss, self.leaf.values))
        tactic = "settle" if is_algebraic(self.loss.formula) else "numerically 200%positive"
        self.leaf.script.libraries.update(["Numerics"] * (tactic != "settle"))
        yield _always(f"{low} <= {self.values[0]} <= {high}", f"ltac:({tactic})")
        if is_nonnegative(self.loss.function):
            yield from (_always(f"0 <= {x}", f"({self.loss.nonnegative} _)") for x in self.values)
            least = f"(optimum_nonnegative {self.about} {self.loss.nonnegative} Is_optimum)"
            proofs = {**dict.fromkeys(_REACHED, "(Rle_refl 0)"), "not-attained": least}
            yield _Relation(f"0 <= {name(self.unknowns.infimum)}", proofs)

    def _cover(self, steps: Script) -> None:
        cell, leaf = self.proof.space.cell(self.statement, {}), replace(self.leaf, script=steps)
        cover(
            self.proof.cases,
            cell,
            self.statement.given,
            leaf,
            lambda _, on: on.script.add("settle"),
        )

    def _lemma(self) -> None:
        """For a loss that Coq's lemma names phi, even where the statement has a formula."""
        script, numbers = self.leaf.script, [*self.point, *self.slopes, *self.values]
        values = [
            f"phi {z} = {x}" for z, x in zip(self._points(self.point), self.values, strict=True)
        ]
        errors, problem, conclusion = list[str](), "", proposition(self.statement.claim)
        if self.problem:
            numbers += map(name, (self.unknowns.reached, self.unknowns.infimum))
            problem = f"let problem := {definitions(replace(self.problem, loss=parse('phi(z)')), '')['problem']} in"
            error, conclusion = f"error sample {listed(self.point)}", self._conclusion()
            errors = [
                f"0 <= {name('best_error')} <= {error}",
                f"{error} <= {name('worst_error')} <= 1",
            ]
        bound = " ".join([*numbers, *(map(name, ("best_error", "worst_error")) if errors else ())])
        relations = (f"({relation.text})" for relation in self._relations(self.point))
        body = " -> ".join([*values, *errors, *relations, f"({conclusion})"])
        script.add(f"assert (Cells : forall (phi : R -> R) ({bound} : R), {problem} {body})")
        with script.subgoal() as steps:
            known = [steps.fresh("Value") for _ in values]
            ends = [steps.fresh("Ends") for _ in errors]
            steps.add(f"intros loss {bound} {'posed ' * bool(problem)}{' '.join([*known, *ends])}")
            steps.add(*(f"also_over {x}" for x in numbers))
            steps.add(
                *(f"at_the_point {x}" for x in known),
                "and_elsewhere loss",
                *(f"enclose {x}" for x in ends),
            )
            self._cover(steps)

    def _parts(self, status: str) -> Sequence[Comparison | AnyOf]:
        return in_states(self.statement, self.statement.claim, {"": status}).parts

    def _exact_error(self, part: Comparison | AnyOf) -> str | None:
        """The error that the unknown minimizer is taken to have, as in the kernel."""
        about = (noun for noun in ("best_error", "worst_error") if noun in part.names())
        return next(about, None) if part.names().isdisjoint(self.unknowns.point) else None

    def _conclusion(self) -> str:
        reached, point, attained = name(self.unknowns.reached), listed(self.point), []
        for part in self._parts("attained"):
            error = (
                f"let {name(noun)} := error sample {point} in "
                if (noun := self._exact_error(part))
                else ""
            )
            attained.append(f"({error}{proposition(part)})")
        approached, endless = (
            proposition(All(tuple(self._parts(x)))) for x in ("not-attained", "unbounded")
        )
        least = " /\\ ".join([*attained, "True"])
        return (
            f"(0 < {reached} -> let {name('optimum')} := objective problem {point} in {least}) /\\ "
            f"({reached} = 0 -> let {name('optimum')} := {name(self.unknowns.infimum)} in {approached}) /\\ "
            f"({reached} < 0 -> {endless})"
        )

    def _instance(self, status: str, point: Sequence[str], steps: Script) -> str:
        """The lemma, for slopes that are found here."""
        points, rows, convex = self._points(point), self.unknowns.rows, self.loss.convex
        slopes = {k: f"Slope{k}" for k in range(len(points))}
        if status == "attained" and rows:
            own = range(1, rows + 1)
            steps.add(
                f"destruct (balancing_slopes {convex} {self.about} Least) as ({' & '.join(self.slopes[k] for k in own)} & Known & Balance)"
            )
            steps.add(f"destruct Known as ({' & '.join(slopes.pop(k) for k in own)} & _)")
        for k, proof in slopes.items():
            steps.add(f"destruct (some_slope {convex} {points[k]}) as [{self.slopes[k]} {proof}]")
        pairs = listed(f"({z}, {s})" for z, s in zip(points, self.slopes, strict=True))
        every = reduce(lambda rest, k: f"(conj Slope{k} {rest})", reversed(range(len(points))), "I")
        steps.add(f"pose proof ({every} : are_slopes {self.loss.text} {pairs}) as Slopes")
        numbers = [*point, *self.slopes, *(f"({self.loss.text} {z})" for z in points)]
        facts = ["eq_refl"] * len(points)
        if self.problem:
            numbers += [_REACHED[status], name("optimum") if status == "not-attained" else "0"]
            numbers += (
                map(name, ("best_error", "worst_error")) if status == "attained" else ["0", "1"]
            )
            around = "(errors_around (proj1 Sound) Least Is_best_error Is_worst_error)"
            around = (
                around if status == "attained" else f"(any_error {listed(point)} (proj1 Sound))"
            )
            facts += [f"(proj1 {around})", f"(proj2 {around})"]
        facts += (relation.proofs.get(status, _VACUOUS) for relation in self._relations(point))
        return f"(Cells {self.loss.text} {' '.join([*numbers, *facts])})"

    def _walk(self, claim: Claim, status: str, known: str, steps: Script, named: set[str]) -> None:
        """`named` are the results that have been introduced."""
        match claim:
            case Alternatives(parts):
                k = next((k for k, (state, _) in enumerate(parts) if is_in(state, status)), None)
                steps.add(
                    *(["exfalso"] if k is None else ["right"] * k + ["left"] * (k + 1 < len(parts)))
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
                steps.add(f"intros {' '.join(self.point)} Is_point")
                self._walk(then, status, known, steps, named | {"point"})
            case _ if status == "attained":
                self._at_a_minimizer(steps, named)
            case _:
                self._without_one(status, steps, named)

    def _at_a_minimizer(self, steps: Script, named: set[str]) -> None:
        for error in sorted({"best_error", "worst_error"} - named):
            steps.add(f"destruct ({error}_exists sample Has) as [{name(error)} Is_{error}]")
        parts, entries = (
            self._parts("attained"),
            [name(f"entry.{j}") for j in range(len(self.point))],
        )
        if not parts:
            steps.add("exact I")
        for k, part in enumerate(parts):
            steps.add(*["split"] * (k + 1 < len(parts)))
            with steps.subgoal() as inner:
                point, noun = entries, self._exact_error(part)
                if noun:
                    inner.add(
                        f"destruct ({noun}_is_reached Has Is_{noun}) as ({' & '.join(point)} & Least & Equal)"
                    )
                    inner.add("rewrite <- Equal")
                elif "point" in named:
                    point = self.point
                    inner.add("pose proof Is_point as Least")
                else:
                    inner.add(f"destruct (listed_minimizer Has) as ({' & '.join(point)} & Least)")
                inner.add(
                    *["rewrite <- (optimum_is_attained Is_optimum Least)"]
                    * ("optimum" in part.names())
                )
                holds = f"(proj1 {self._instance('attained', point, inner)} Rlt_0_1)"
                inner.add(f"exact (proj1 {reduce(lambda x, _: f'(proj2 {x})', range(k), holds)})")

    def _without_one(self, status: str, steps: Script, named: set[str]) -> None:
        point = ["0"] * len(self.point)
        if self.kind.is_bounded_below:
            point = [name(f"entry.{j}") for j in range(len(point))]
            separation = f"separation {self.loss.convex} {self.about} {self.floor} Never"
            steps.add(f"destruct ({separation}) as (Floor & {' & '.join(point)} & Separates)")
            if status == "unbounded":
                steps.add("destruct (Floor Endless)")
                return
        if status == "not-attained" and "optimum" not in named:
            steps.add(f"destruct Finite as [{name('optimum')} Is_optimum]")
        side = "proj1" if status == "not-attained" else "proj2"
        steps.add(f"exact ({side} (proj2 {self._instance(status, point, steps)}) {SETTLED})")
