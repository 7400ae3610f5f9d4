"""A claim with parameters: where it applies, whether it has a meaning there, and its truth."""

from collections.abc import Iterable
from typing import NamedTuple

from .evaluation import LOSS, Values, evaluate, holds, plain
from .fields import Json, fields, typed, vector
from .findings import Findings
from .formula import NAME, Comparison, parse, parse_comparisons
from .grammar import read_loss
from .guarantee import ANY_LOSS, Question, check_guarantee, read_question
from .instance import Instance, coordinates, read_problem, table, with_settings
from .numbers import Number, satisfies
from .refusals import Undefined, Unsettled, excerpt, expect, require
from .solution import check_solution
from .tails import is_bounded_below

EVERY = {"convex loss": False, "convex loss bounded below": True}
ERRORS = ("best_error", "worst_error")


class Subjects(NamedTuple):
    instance: Instance | None
    questions: dict[str, Question]


class Statement:
    """For all parameters that meet `given` (and losses phi that meet `premises`), `claim` holds."""

    def __init__(self, text: Json, phi: str | None = None):
        fields(text, "given claim", "problem guarantees every premises regions")
        self.given = parse_comparisons(typed(text["given"], str))
        self.claim = parse_comparisons(typed(text["claim"], str))
        self.phi, self.every = phi, text.get("every")
        # Any other name in phi would become a parameter, and could pin a premise's variable.
        expect(phi is None or parse(phi).names() <= {"z"}, "phi mentions more than z")
        expect(self.every in (None, *EVERY), f"'every' is not one of {', '.join(EVERY)}")
        self.problem = self._named(text["problem"]) if "problem" in text else None
        listed = typed(text.get("guarantees", {}), dict)
        self.guarantees = {name: self._named(question) for name, question in listed.items()}
        expect(all(map(NAME.fullmatch, listed)), "a guarantee's name is not a name")
        self.regions = list(map(_region, typed(text.get("regions", []), list)))
        expect(bool(self.claim or self.regions), "the claim is empty")
        expect(self.problem is not None or not self.regions, "regions need a problem")
        self.coordinates = self._coordinates()
        own = ["optimum", *ERRORS, *self.coordinates] if self.problem else []
        expect(not set(own) & set(self.guarantees), "a guarantee is named as another quantity")
        self.quantities = {*own, *self.guarantees}
        self.constants = dict(with_settings(self.problem or {}, {}))
        self.parameters = sorted(self._parameters() - set(self.constants))
        if phi is not None:
            self.constants[LOSS] = self._checked_loss(phi)

    def _named(self, subject: Json) -> Json:
        if typed(subject, dict).get("loss") != ANY_LOSS:
            return subject
        expect(self.every is not None, "phi needs 'every' to say which losses it ranges over")
        return subject if self.phi is None else {**subject, "loss": self.phi}

    def _checked_loss(self, phi: str) -> Json:
        expect(self.every is not None, "the statement does not range over losses")
        loss = read_loss(phi, {})
        require(not EVERY[self.every] or is_bounded_below(loss), "phi is not bounded below")
        return parse(phi)

    def _coordinates(self) -> list[str]:
        if self.problem is None:
            return []
        fields(self.problem, "atoms loss bias", "ridge noise subject_to set")
        features = len(table(self.problem["atoms"])[0]) - 2
        return coordinates(features, typed(self.problem["bias"], bool))

    def _parameters(self) -> set[str]:
        inputs = _names(self.given)
        for question in self.guarantees.values():
            fields(question, "loss nu B bias")
            inputs |= _names_in([question["nu"], question["B"]])
            inputs |= _names_in([question["loss"]]) - {"z"}
        if self.problem is not None:
            inputs |= _names_of(self.problem) | set(self.constants)
        clash = inputs & self.quantities
        expect(not clash, f"{min(clash, default='')} is a result, and can stand only in the claim")
        return inputs | _names(self.claim) - self.quantities

    def applies(self, values: Values) -> bool:
        return all_hold(self.given, {**values, **self.constants})

    def subjects(self, values: Values, boxed: bool = False) -> Subjects:
        """The problem and the guarantees in numbers. An InputError says they have no meaning."""
        values = {**values, **self.constants}
        for node in (n for c in self.claim for side in (c.left, c.right) for n in side.walk()):
            if node.op == "inverse" and node.names().isdisjoint(self.quantities):
                evaluate(node, values)
        bounded = EVERY.get(self.every, False)
        questions = {name: read_question(q, values, bounded) for name, q in self.guarantees.items()}
        return Subjects(self.problem and read_problem(self.problem, values, boxed), questions)

    def holds(self, values: Values, proof: Json, lemmas: set[str], boxed: bool = False) -> bool:
        """Whether the claim is true here. The lemmas that the proof uses are added to `lemmas`."""
        instance, questions = self.subjects(values, boxed)
        fields(proof, "solution" * bool(instance) + " guarantees" * bool(questions))
        known = {**values, **self.constants}
        proofs = typed(proof.get("guarantees", {}), dict)
        require(set(proofs) == set(questions), "the proof is about other guarantees")
        for name, question in questions.items():
            known[name], used = check_guarantee(question, proofs[name], values)
            lemmas |= used
        if instance is None:
            return all_hold(self.claim, known)
        found = check_solution(instance, proof["solution"], values)
        lemmas |= found.lemmas
        return self._holds_of(found, self.claim, known) and self._regions_hold(found, known)

    def _holds_of(self, found: Findings, claim: list[Comparison], known: Values) -> bool:
        about = _names(claim) & self.quantities - set(self.guarantees)
        if found.minimizer is None and about - {"optimum"}:
            return False
        if found.optimum is None:
            finite = [c for c in claim if "optimum" not in c.names()]
            infinite = (_holds_of_minus_infinity(c, known) for c in claim if c not in finite)
            return all(infinite) and all_hold(finite, known)
        results: dict[str, Number] = {name: getattr(found, name) for name in ("optimum", *ERRORS)}
        results.update(zip(self.coordinates, found.minimizer or [], strict=False))
        true = all_hold(claim, {**known, **results})
        if true and found.unique is not True and about & set(self.coordinates):
            raise Unsettled("the claim holds for one minimizer, but there may be others")
        return true

    def _regions_hold(self, found: Findings, known: Values) -> bool:
        """Some region contains this point, and each one that does describes it."""
        here = [r for r in self.regions if all_hold(parse_comparisons(r["where"]), known)]
        is_covered = bool(here) or not self.regions
        return is_covered and all(self._describes(region, found, known) for region in here)

    def _describes(self, region: Json, found: Findings, known: Values) -> bool:
        listed = region["minimizer"] and vector(region["minimizer"], len(self.coordinates), known)
        return (
            (region["status"], listed) == (found.status, found.minimizer)
            and region["unique"] is found.unique
            and self._holds_of(found, parse_comparisons(region["claim"]), known)
        )


def _names_of(problem: Json) -> set[str]:
    """The names in a problem, set or not."""
    rows = table(problem["atoms"])
    texts = {cell for row in rows for cell in row}
    texts |= {typed(problem.get(key, "0"), str) for key in ("ridge", "noise")}
    constraints = parse_comparisons(typed(problem.get("subject_to", ""), str))
    names = _names_in(texts) | _names_in([problem["loss"]]) - {"z"}
    return names | _names(constraints) - set(coordinates(len(rows[0]) - 2, problem["bias"]))


def all_hold(comparisons: list[Comparison], values: Values) -> bool:
    """One false comparison decides, even where another is unsettled or has no value."""
    doubts: list[Exception] = []
    for comparison in comparisons:
        try:
            if not holds(comparison, values):
                return False
        except (Unsettled, Undefined) as doubt:
            doubts.append(doubt)
    if doubts:
        raise min(doubts, key=lambda doubt: isinstance(doubt, Undefined))
    return True


def _region(region: Json) -> Json:
    """Read in full even where no cell reaches it, since the checker prints it."""
    fields(region, "where status claim minimizer unique")
    for key in ("where", "claim"):
        parse_comparisons(typed(region[key], str))
    require(region["status"] in ("attained", "not-attained", "unbounded"), "unknown status")
    _names_in([] if region["minimizer"] is None else typed(region["minimizer"], list))
    return region


def _holds_of_minus_infinity(comparison: Comparison, values: Values) -> bool:
    left, relation, right = comparison
    for side, other, sign in (left, right, -1), (right, left, 1):
        if side.op == "name" and "optimum" not in other.names():
            evaluate(other, values)  # it must have a value
            return satisfies(sign, relation)
    raise Unsettled(f"the risk is unbounded, so {excerpt(comparison.text)} has no value")


def _names(comparisons: Iterable[Comparison]) -> set[str]:
    return {name for comparison in comparisons for name in comparison.names()}


def _names_in(texts: Iterable[Json]) -> set[str]:
    formulas = (text for text in texts if plain(typed(text, str)) is None)
    return {name for formula in formulas for name in parse(formula).names()}
