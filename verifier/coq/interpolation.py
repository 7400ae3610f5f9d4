"""Cells that range over a loss's values and slopes, as one lemma about those unknowns."""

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
from .script import Script
from .statements import (
    Translated,
    in_states,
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


class Interpolation:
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

    def sound(self) -> None:
        """The cells also show that the masses are a distribution, and no weight is negative."""
        weights = f"each (fun '(p, _) => 0 <= p) {self.rows}"
        self.leaf.script.add(f"assert (Sound : {text(self.translated.masses[0])} /\\ {weights})")
        with self.leaf.script.subgoal() as steps:
            unknowns = list(map(name, self.unknowns.names))
            steps.add(f"do {len(unknowns)} refine ((_ : R -> _) 0)", f"intros {' '.join(unknowns)}")
            steps.add(*(f"also_over {x}" for x in unknowns))
            self._cover(steps)

    def _require_covered(self) -> None:
        problem, parameters = self.problem, set(self.statement.parameters)
        if problem and problem.penalties:
            raise NotCovered("it is about every loss, with a ridge")
        if not self.loss.formula.names().isdisjoint(parameters):
            raise NotCovered("it uses only the convexity of a loss that has parameters")
        formulas = [*self.unknowns.calls, *(chain(*problem.table.points) if problem else ())]
        is_quotient = any(x.op == "inverse" and x.names() for expr in formulas for x in expr.walk())
        for part in (self.statement.claim, *chain(*self.statement.conditions)):
            formulas += sides(part)
        if is_quotient or not all(map(is_algebraic, formulas)):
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
        """The proofs use the hypotheses that `instance` names."""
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
        for k, premise in enumerate(self.statement.conditions, 1):
            names = own_names(premise, self.statement)
            for chosen in product(points, repeat=len(names)) if len(names) < 3 else ():
                lets = "".join(
                    f"let {name(x)} := {z} in " for x, z in zip(names, chosen, strict=True)
                )
                given = f"{proposition(premise.given)} -> " if premise.given.parts else ""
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
        self.leaf.script.libraries.update(["Numerics"] if tactic != "settle" else [])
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
            self.statement.range,
            leaf,
            lambda _, on: on.script.add("settle"),
        )

    def state(self) -> None:
        """For a loss that Coq's lemma names phi, even where the statement has a formula."""
        script, numbers = self.leaf.script, [*self.point, *self.slopes, *self.values]
        values = [
            f"phi {z} = {x}" for z, x in zip(self._points(self.point), self.values, strict=True)
        ]
        errors, problem, conclusion = list[str](), "", proposition(self.statement.claim)
        if self.problem:
            numbers += map(name, (self.unknowns.reached, self.unknowns.infimum))
            posed = definitions(replace(self.problem, loss=parse("phi(z)")), "")["problem"]
            problem = f"let problem := {posed} in"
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
            steps.add(
                f"intros loss {bound} {'posed ' if problem else ''}{' '.join([*known, *ends])}"
            )
            steps.add(*(f"also_over {x}" for x in numbers))
            steps.add(
                *(f"at_the_point {x}" for x in known),
                "and_elsewhere loss",
                *(f"enclose {x}" for x in ends),
            )
            self._cover(steps)

    def parts(self, status: str) -> Sequence[Comparison | AnyOf]:
        return in_states(self.statement, self.statement.claim, {"": status}).parts

    def exact_error(self, part: Comparison | AnyOf) -> str | None:
        """The error that the unknown minimizer is taken to have, as in the kernel."""
        about = (noun for noun in ("best_error", "worst_error") if noun in part.names())
        return next(about, None) if part.names().isdisjoint(self.unknowns.point) else None

    def _conclusion(self) -> str:
        reached, point, attained = name(self.unknowns.reached), listed(self.point), []
        for part in self.parts("attained"):
            error = (
                f"let {name(noun)} := error sample {point} in "
                if (noun := self.exact_error(part))
                else ""
            )
            attained.append(f"({error}{proposition(part)})")
        approached, endless = (
            proposition(All(tuple(self.parts(x)))) for x in ("not-attained", "unbounded")
        )
        least, optimum = " /\\ ".join([*attained, "True"]), f"let {name('optimum')} :="
        return (
            f"(0 < {reached} -> {optimum} objective problem {point} in {least}) /\\ "
            f"({reached} = 0 -> {optimum} {name(self.unknowns.infimum)} in {approached}) /\\ "
            f"({reached} < 0 -> {endless})"
        )

    def instance(self, status: str, point: Sequence[str], steps: Script) -> str:
        """The lemma, for slopes that are found here."""
        points, rows, convex = self._points(point), self.unknowns.rows, self.loss.convex
        slopes = {k: f"Slope{k}" for k in range(len(points))}
        if status == "attained" and rows:
            own = range(1, rows + 1)
            pattern = " & ".join([*(self.slopes[k] for k in own), "Known", "Balance"])
            steps.add(f"destruct (balancing_slopes {convex} {self.about} Least) as ({pattern})")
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
