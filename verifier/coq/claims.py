"""Proving or refuting a translated claim on one leaf, from what the certificate shows there."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import assert_never

from verifier.kernel import (
    All,
    Expr,
    FirstOrder,
    FormalProblem,
    FormalStatement,
    GuaranteeProof,
    Infimum,
    InputError,
    Number,
    PointProof,
    Rejected,
    Subjects,
    holds,
    proof_at,
    scores_in,
    subjects,
    truth_at,
)

from .guarantees import guarantee_ends
from .leaf import Leaf
from .outcomes import Outcome
from .posing import groups
from .scores import replace_scores
from .script import Script
from .solving import Solved, solved
from .statements import (
    Alternatives,
    Claim,
    Conjunction,
    Guarantee,
    Masses,
    Minimizers,
    Provided,
    Result,
    State,
    Unique,
    both,
    guarantee_of,
    is_in,
)
from .terms import MARGIN, NotCovered, name, own, sides, substituted


class Replay:
    """Facts go to the leaf's script when they are first needed, and so come before `steps`."""

    def __init__(self, statement: FormalStatement, proof: PointProof[Number], leaf: Leaf):
        self.statement, self.proof, self.leaf = statement, proof, leaf
        self.solutions: dict[str, Solved] = {}

    def prove(self, claim: Claim, steps: Script) -> None:
        match claim:
            case All():
                if scores_in(claim):
                    replace_scores(claim, self._subjects, self.leaf, steps)
                steps.add(self._settling(claim))
            case Masses():
                steps.add("settle")
            case State(prefix, _):
                steps.add(f"by_state {own('problem', prefix)} {self._solved(prefix).state}")
            case Unique(prefix, is_unique):
                steps.add(f"exact {self.outcome(prefix).unique(is_unique)}")
            case Conjunction(parts):
                for part in parts[:-1]:
                    steps.add("split")
                    with steps.subgoal() as inner:
                        self.prove(part, inner)
                self.prove(parts[-1], steps)
            case Alternatives(parts):
                k = next((k for k, (state, _) in enumerate(parts) if self._is_in(state)), 0)
                if turns := ["right"] * k + (["left"] if k + 1 < len(parts) else []):
                    steps.add(*turns)
                self.prove(both(*parts[k]), steps)
            case Provided(condition, then):
                steps.add(f"intros {(given := steps.fresh('Region'))}")
                if holds(condition, self.leaf.values):
                    self.prove(then, steps)
                else:
                    steps.add(f"outside {given}")
            case Result(_, _, then, _):
                self.introduce(claim, steps)
                self.prove(then, steps)
            case Guarantee(label, _, then):
                steps.add(f"intros {name(label)} {(meaning := steps.fresh('Is'))}")
                steps.add(f"enclose ({self._guarantee(claim)} _ {meaning})")
                self.prove(then, steps)
            case Minimizers(prefix, coordinates, then, True):
                names = [name(prefix + x) for x in coordinates]
                steps.add(f"intros {' '.join(names)} {(meaning := steps.fresh('Is'))}")
                self._enclose_entries(claim, names, meaning, steps)
                self.prove(then, steps)
            case Minimizers(prefix, _, then, _):
                entries, proof = self._one_minimizer(claim, steps)
                steps.add(f"exists {', '.join(entries)}", f"split; [exact {proof}|]")
                self.prove(then, steps)
            case _:
                assert_never(claim)

    def introduce(self, result: Result, steps: Script) -> None:
        token, meaning = name(result.prefix + result.noun), steps.fresh("Is")
        steps.add(f"intros {token} {meaning}", f"enclose {self._ends(result, meaning)}")

    def refute(self, claim: Claim, steps: Script) -> None:
        """The hypothesis Claim says that it holds."""
        match claim:
            case All():
                steps.add("revert Claim", self._settling(claim))
            case Alternatives(parts):
                for k, (state, then) in enumerate(parts, 1):
                    if k < len(parts):
                        steps.add("destruct Claim as [Claim|Claim]")
                    with steps.subgoal() as inner:
                        self._refute_in(state, then, inner)
            case Result(prefix, noun, then, is_negated):
                token, meaning, known = (
                    name(prefix + noun),
                    steps.fresh("Is"),
                    self._solved(prefix).state,
                )
                exists = f"{noun}_exists {own('sample', prefix)} {known}"
                if noun == "optimum":
                    problem = own("problem", prefix)
                    exists = f"ltac:(by_state {problem} {known}) : has_optimum {problem}"
                    exists = f"as_a_maximum ({exists})" if is_negated else exists
                steps.add(
                    f"destruct ({exists}) as [{token} {meaning}]", f"specialize (Claim _ {meaning})"
                )
                steps.add(f"enclose {self._ends(claim, meaning)}")
                self.refute(then, steps)
            case Guarantee(label, question, then):
                exists, meaning = f"guarantee_exists {guarantee_of(question)}", steps.fresh("Is")
                steps.add(
                    f"destruct ({exists}) as [{name(label)} {meaning}]",
                    f"specialize (Claim _ {meaning})",
                )
                steps.add(f"enclose ({self._guarantee(claim)} _ {meaning})")
                self.refute(then, steps)
            case Minimizers(_, _, then, _):
                entries, proof = self._one_minimizer(claim, steps)
                steps.add(f"specialize (Claim {' '.join(entries)} {proof})")
                self.refute(then, steps)
            case _:
                raise NotCovered("only a claim on results has a counterexample")

    def _refute_in(self, state: State, then: Claim, steps: Script) -> None:
        has_more, held = len(both(state, then).parts) > 1, "Claim"
        if has_more:
            steps.add(f"destruct Claim as [{(held := steps.fresh('State'))} Claim]")
        if has_more and self._is_in(state):
            self.refute(then, steps)
        else:
            proof = f"(conj {held} {self._solved(state.prefix).state})"
            steps.add(f"by_state {own('problem', state.prefix)} {proof}")

    def _settling(self, claim: All) -> str:
        formulas = sides(claim)
        for call in scores_in(claim):
            problem = self.statement.posed[call.token.removesuffix(call.op)]
            if call.op == "risk" and isinstance(problem, FormalProblem):
                rows = Expr("sum", (*call.args, *problem.table.cells), "")
                formulas += (substituted(g.loss, {MARGIN.token: rows}) for g in groups(problem, ""))
        return self.leaf.settling(formulas)

    def _is_in(self, state: State) -> bool:
        return is_in(state, self._solved(state.prefix).status)

    @cached_property
    def _subjects(self) -> Subjects:
        return subjects(self.statement, self.leaf.values)

    def _solved(self, prefix: str) -> Solved:
        if prefix not in self.solutions:
            program, proof = self._subjects.programs[prefix], self.proof.by_prefix.get(prefix)
            if proof is None:
                raise NotCovered("its claim names a result of a problem that it does not solve")
            if isinstance(proof, FirstOrder | Infimum):
                raise NotCovered("it differentiates the formulas of a program")
            self.solutions[prefix] = solved(
                self.statement.posed[prefix], prefix, program, proof, self.leaf
            )
        return self.solutions[prefix]

    def outcome(self, prefix: str) -> Outcome:
        if (outcome := self._solved(prefix).outcome) is None:
            raise NotCovered("it states a result that its proof does not have")
        return outcome

    def _ends(self, result: Result, meaning: str) -> str:
        if result.noun == "optimum" and (ends := self._solved(result.prefix).optimum):
            proof = f"({ends} _ {meaning})"
            return f"(opposite_between {proof})" if result.is_negated else proof
        outcome = self.outcome(result.prefix)
        if result.noun == "best_error":
            ends = f"{outcome.all_err(False)} {outcome.one_errs(True)}"
        else:
            ends = f"{outcome.one_errs(False)} {outcome.all_err(True)}"
        return f"({result.noun}_between {ends} _ {meaning})"

    def _guarantee(self, claim: Guarantee) -> str:
        setting, proof = self._subjects.settings[claim.label], self.proof.guarantees[claim.label]
        return guarantee_ends(claim.question, setting, proof, self.leaf)

    def _one_minimizer(self, claim: Minimizers, steps: Script) -> tuple[list[str], str]:
        if known := self.outcome(claim.prefix).minimizer():
            return known
        names, meaning = [name(claim.prefix + x) for x in claim.coordinates], steps.fresh("Is")
        pattern = " & ".join([*names, meaning])
        steps.add(f"destruct (listed_minimizer {self._solved(claim.prefix).state}) as ({pattern})")
        self._enclose_entries(claim, names, meaning, steps)
        return names, meaning

    def _enclose_entries(
        self, claim: Minimizers, names: list[str], meaning: str, steps: Script
    ) -> None:
        for j, token in enumerate(names):
            ends = self.outcome(claim.prefix).entry(j)
            steps.add(f"enclose ({ends} _ {meaning})" if ends else f"also_over {token}")


def needed_of(
    statement: FormalStatement, stored: PointProof[Expr], leaf: Leaf, truth: bool
) -> PointProof[Number]:
    """The proof in numbers, without the ends of guarantees that the verdict does not need."""
    for label in stored.guarantees:
        whole = stored.guarantees[label]
        for part in (GuaranteeProof(dual=whole.dual), GuaranteeProof(whole.witness)):
            fewer = replace(stored, guarantees={**stored.guarantees, label: part})
            with suppress(Rejected, InputError):
                if (
                    whole.witness
                    and whole.dual
                    and truth_at(statement, leaf.values, fewer).holds == truth
                ):
                    stored = fewer
                    break
    return proof_at(stored, leaf.values)
