"""Each exported statement means what the kernel's does. These tests need no Coq.

In a random world each comparison has an arbitrary truth value, which depends only on its relation
and on the difference of its sides. So both readings agree only if their arithmetic and logic do.
"""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq

from tests.support import gallina
from tests.support.gallina import curried
from tests.support.in_coq import random_claim, random_problem, random_program
from verifier import Distribution, ErrorGuarantee, Problem, Program, Statement
from verifier.coq.posing import definitions
from verifier.coq.statements import of_claim
from verifier.coq.terms import NotCovered, with_identifiers
from verifier.kernel import (
    Findings,
    InputError,
    Model,
    Unsettled,
    ends,
    evaluate,
    holds,
    parse,
)
from verifier.kernel.arithmetic.numbers import satisfies
from verifier.kernel.claims.facts import Facts
from verifier.kernel.claims.points import scorers
from verifier.kernel.claims.statement import EVERY
from verifier.kernel.programs.scores import error_at, objective_at
from verifier.kernel.syntax.evaluation import LOSS, decided
from verifier.kernel.syntax.trees import All
from verifier.papers.discovery import select

PHI = "max(0, 1 - z)^2 + abs(z)/3"
TRUE_OF = {
    "attained": ["has_minimizer", "has_optimum"],
    "not-attained": ["has_optimum"],
    "unbounded": ["unbounded"],
    "infeasible": ["infeasible"],
}


def fraction(x):
    low = ends(x)[0]
    return Fraction(int(low.p), int(low.q))


def rational(x):
    return fmpq(x.numerator, x.denominator)


def close(a, b):
    return abs(a - b) <= Fraction(1, 10**40) * max(1, abs(a))


class World:
    def __init__(self, statement, random):
        self.statement, self.random, self.truths, self.said = statement, random, [], []
        self.numbers, self.kinds = (
            {},
            {x: random.random() < 0.9 for x in ("bounded_below", "calibrated")},
        )
        self.statuses = {
            prefix: random.choice(["attained", *list(TRUE_OF)[: 3 + isinstance(problem, Model)]])
            for prefix, problem in statement.posed.items()
        }
        self.programs = {}

    def number(self, name):
        return self.numbers.setdefault(
            name.replace(".", "_"), Fraction(self.random.randint(1, 999), 4001)
        )

    def bound(self, name):
        if name == "phi":
            return lambda z: fraction(evaluate(parse(PHI), {"z": rational(z)}))
        return self.number(name.rstrip("'"))

    def compare(self, relation, difference):
        for other, x, truth in self.truths:
            if other == relation and close(x, difference):
                return truth
        self.truths.append((relation, difference, self.random.random() < 0.85))
        return self.truths[-1][2]

    def word(self, word):
        if word in ("True", "False", "with_bias", "without_bias"):
            return word in ("True", "with_bias")
        if word in ("convex", *self.kinds):
            return lambda phi: self.kinds.get(word, True)
        if any(word in words for words in TRUE_OF.values()):
            return lambda program: word in TRUE_OF[self.statuses[self.prefix_of(program)]]
        count = {
            "is_guarantee": 5,
            "is_best_error": 3,
            "is_worst_error": 3,
            "at_most_one_minimizer": 1,
        }
        return curried(count.get(word, 2), lambda *args: self.said.append((word, *args)) or True)

    def prefix_of(self, program):
        return self.programs.setdefault(
            id(program), list(self.statuses)[len(self.programs) % len(self.statuses)]
        )

    def kernel_values(self, names):
        numbers = {name: rational(self.number(name)) for name in names}
        return {**numbers, **self.statement.settings, LOSS: parse(PHI)}

    def holds(self, part, values):
        return decided(part, lambda c: self.compared(c, values))

    def compared(self, comparison, values):
        difference = evaluate(comparison.left, values) - evaluate(comparison.right, values)
        return self.compare(comparison.relation, fraction(difference))


class InTheWorld(Facts):
    """The kernel decides what a status decides, and the world decides the rest."""

    def _meets(self, comparison):
        names = comparison.names()
        is_plain = all(x.op in ("name", "number") for x in comparison.walk())
        is_attained = is_plain and names and all(x.endswith("attained") for x in names)
        if is_attained or not names.isdisjoint({*self.absent, *self.infinite}):
            try:
                return super()._meets(comparison)
            except Unsettled:
                return self.world.is_refuting  # what has no value supports neither verdict
        return self.world.compared(comparison, self.values)


def by_the_kernel(statement, world):
    values = world.kernel_values(statement.parameters)
    kind = EVERY[statement.every] if statement.every else (False, False)
    if any(needed and not has for needed, has in zip(kind, world.kinds.values(), strict=True)):
        return True
    for given, claim in statement.premises:
        at = world.kernel_values(given.names() | claim.names())
        if world.holds(given, at) and not world.holds(claim, at):
            return True
    if not world.holds(statement.given, values):
        return True
    facts = InTheWorld(statement.results, values | world.kernel_values(statement.guarantees))
    facts.world = world
    for prefix, problem in statement.posed.items():
        status, names = world.statuses[prefix], (*problem.results, *problem.coordinates)
        numbers = [rational(world.number(prefix + name)) for name in names]
        found = Findings(status, frozenset(), numbers[0] if "attained" in status else None)
        facts.add(prefix, problem, found)
        if status == "attained":
            facts.values |= {prefix + name: x for name, x in zip(names, numbers, strict=True)}
        if any(x.op in ("risk", "error") for x in statement.claim.walk()):
            facts.values |= scorers(prefix, lowered(problem, values))
    return facts.hold(statement.claim)


def lowered(problem, values):
    is_any = not isinstance(problem, Model) and problem.loss.op == "phi"
    return (replace(problem, loss=parse(PHI)) if is_any else problem).lowered(values, boxed=True)


def assert_same_words(statement, world):
    """Each result is that of the right problem, and each guarantee has the right question."""
    values = world.kernel_values(statement.parameters)
    for word, *args in world.said:
        if word == "is_guarantee":
            bias, loss, nu, B, number = args
            (question,) = (q for k, q in statement.guarantees.items() if world.number(k) == number)
            assert (bias, nu, B) == (
                question.bias,
                *(fraction(evaluate(x, values)) for x in (question.nu, question.B)),
            )
            for z in (Fraction(-7, 3), Fraction(1, 5), Fraction(9, 4)):
                assert close(
                    loss(z), fraction(evaluate(question.loss, values | {"z": rational(z)}))
                )
        elif word != "distribution":
            prefix = world.prefix_of(args[0])
            problem = statement.posed[prefix]
            sign = -1 if getattr(problem, "maximizes", False) else 1
            if word == "minimizer":
                assert args[-1] == [world.number(prefix + x) for x in problem.coordinates]
            else:
                assert args[-1] == sign * world.number(prefix + word.removeprefix("is_"))


def assert_means_the_same(statement, seed=0):
    random, verdicts = Random(seed), set()
    trees = [gallina.read(*with_identifiers(of_claim(statement, x).text())) for x in (False, True)]
    for _ in range(25):
        world = World(statement, random)
        for world.is_refuting, tree in zip((False, True), trees, strict=True):
            verdicts.add(expected := by_the_kernel(statement, world))
            world.programs.clear()
            world.said.clear()
            assert bool(gallina.value(tree, world)) == (expected != world.is_refuting)
            assert_same_words(statement, world)
    return verdicts


def assert_same_problem(problem, random):
    """The objective, the constraints and the error, at random points."""
    statement = type("Alone", (), {"posed": {}, "settings": problem.settings})
    world = World(statement, random)
    world.compare = lambda relation, x: satisfies(rational(x), relation)
    values, names = world.kernel_values(problem.names()), {"phi": world.bound("phi")}
    names |= {name: fraction(x) for name, x in values.items() if name != LOSS}
    for key, term in definitions(problem, "").items():
        names[key] = gallina.value(
            gallina.read(term.replace("«", "").replace("»", "")), world, names
        )
    width, objective, constraints = names["problem"]
    assert width == len(problem.coordinates)
    for _ in range(12):
        v = [Fraction(random.randint(-12, 12), random.choice([1, 2, 4])) for _ in range(int(width))]
        point = list(map(rational, v))
        if isinstance(problem, Model):
            at = values | dict(zip(problem.variables, point, strict=True))
            for name, formula in problem.definitions.items():
                at[name] = evaluate(formula, at)
            assert objective(v) == fraction(evaluate(problem.objective, at)) * (
                -1 if problem.maximizes else 1
            )
            outside = (x.cone.first_outside(x.slacks(point), x.size) for x in problem.matrices)
            is_inside = all(k is None for k in outside)
            assert constraints(v) == (holds(All(tuple(problem.constraints)), at) and is_inside)
        else:
            program = lowered(problem, values)
            assert close(objective(v), fraction(objective_at(program, point)))
            assert close(
                gallina.WORDS["error"](names["sample"])(v), fraction(error_at(program, point))
            )
            assert constraints(v) == (program.broken_row(point) is None)


def shipped(is_covered):
    for collection, ids in select([]):
        for id in ids:
            for k, statement in enumerate(collection.claims[id].statements):
                if is_covered != (id == "proper" or id.startswith("regret-")):
                    yield pytest.param(statement, id=f"{id}+{k}")


@pytest.mark.parametrize("statement", list(shipped(is_covered=False)))
def test_what_has_no_words_in_coq_is_not_translated(statement):
    with pytest.raises(NotCovered, match=r"a regret bound|its program uses log"):
        of_claim(statement._goal().statement).text()


@pytest.mark.parametrize("statement", list(shipped(is_covered=True)))
def test_each_shipped_statement(statement):
    formal = statement._goal().statement
    assert_means_the_same(formal)
    for problem in formal.posed.values():
        assert_same_problem(problem, Random(0))


@pytest.mark.parametrize("seed", range(40))
def test_claims_in_each_state_of_a_problem(seed):
    random = Random(seed)
    table = Problem(Distribution([(1, +1, "p"), (2, -1, "1 - p")]), "hinge")
    program = Program("a b", **{random.choice(["minimize", "maximize"]): "p*a + b"})
    nouns = ["optimum", "attained", "p", "2*attained", "optimum - 1"]
    if seed % 2:
        statement = Statement(random_claim(random, [*nouns, "a", "b"]), "p > 0", problem=program)
    else:
        nouns += ["best_error", "worst_error", "w", "w0", "risk(p, 1)", "error(1, -p)"]
        statement = Statement(random_claim(random, nouns), "0 < p < 1", problem=table)
    assert_means_the_same(statement._goal().statement, seed)


@pytest.mark.parametrize("role", ["guarantee", "parameter", "variable"])
@pytest.mark.parametrize("word", ["attained", "best_error", "w0", "sample", "minimizer"])
def test_a_word_that_is_given_another_meaning_keeps_it(word, role):
    guarantee = ErrorGuarantee("hinge", nu="1/10", B=2)
    statement = Statement(
        f"2*{word} <= p, optimum >= 0",
        "p > 0" + f", {word} > 1" * (role == "parameter"),
        problem=Program(word if role == "variable" else "a", minimize="p"),
        guarantees={word: guarantee} if role == "guarantee" else {},
    )
    if word == "attained" and role != "variable":
        with pytest.raises(InputError, match="word of the claim language"):
            statement._goal()
    else:
        assert assert_means_the_same(statement._goal().statement) == {True, False}


@pytest.mark.parametrize("seed", range(60))
def test_problems_with_any_options(seed):
    random = Random(seed)
    assert_same_problem((random_problem if seed % 3 else random_program)(random)._formal(), random)


@pytest.mark.parametrize(
    "options", [{}, {"noise": "1/7"}, {"negative_loss": "squared", "noise": "1/7"}]
)
def test_each_atom_with_its_own_flip_rate(options):
    table = Distribution.from_arrays([[1], [2], [-1]], [1, -1, 1], noise_column=["1/3", 0, 1])
    assert_same_problem(Problem(table, "hinge", **options)._formal(), Random(0))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("<= 1", "< 1"),
        ("/\\\nforall", "\\/\nforall"),
        ("2 * p", "p"),
        ("is_worst", "is_best"),
        ("0 < p /\\ ", ""),
    ],
)
def test_a_wrong_translation_is_noticed(right, wrong, monkeypatch):
    table = Problem(Distribution([(1, +1, "p"), (2, -1, "1 - p")]), "hinge")
    statement = Statement("worst_error + 2*p <= 1", "0 < p < 1", problem=table)._goal().statement
    assert assert_means_the_same(statement) == {True, False}
    read = gallina.read
    monkeypatch.setattr(gallina, "read", lambda text: read(text.replace(right, wrong)))
    with pytest.raises(AssertionError):
        [assert_means_the_same(statement, seed) for seed in range(5)]
