"""Running Coq from tests, and seeded certificates of every kind for it."""

import shutil
from fractions import Fraction

import pytest

from tests.support.samples import random_atoms
from verifier import Distribution, Problem, Program, Statement, prove
from verifier.api.exporting import modules_of
from verifier.coq.checking import Coq
from verifier.coq.modules import Module

needs_coq = pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")

PIECEWISE = [
    *["hinge", "squared-hinge", "squared", "modified-huber", "smooth-hinge"],
    *["absolute", "perceptron", "unhinged", "max(0, 1 - z, 1 - 2*z)", "z^2 - 3*z + 1"],
    *["-min(0, z - 1)/3 + abs(z - 2)", "max(z^2, 4)", "(1 - z)*(1 - z)", "max(1/2, 1 - z)^2"],
]
TERMS = [
    *["abs({0})", "max({0}, {1})", "max(0, {0})", "({0})^2", "huber({0}, 1)", "max(0, {0})^2"],
    *["-min({0}, {1}, 2)", "{0}", "max(abs({0}), {1}, 1)", "min(0, {0})^2", "({0})*({0})"],
]
LIMITS = ["{0} <= 2", "{0} == 1", "abs({0}) <= 3", "max({0}, {1}) <= 1", "min({0}, {1}) >= -1"]


def judged(certificates):
    """By Coq alone: the kernel's check does not run."""
    return Coq().judge(list(modules_of(certificates, 120)), 120, jobs=1)


def judged_by_hand(source):
    """`source` must prove `claim : True`, from whatever is to be judged."""
    return Coq().judge([Module("By_hand", "claim", "Theorem claim : True.", source)], 120)[0]


TRUE_INEQUALITIES = [
    *["exp({0}) >= 1 + {0}", "exp({0}) > {0}", "max(exp({0}), exp(-{0})) >= 1"],
    *["log(1 + {0}^2) <= {0}^2", "exp({0}) + exp(-{0}) >= 2", "log(1 + exp({0})) > {0}"],
    *["entr({0}^2) <= 1 - {0}^2", "log(2 + {0}^2) >= log(2)", "{0}*exp({0}) >= {0}"],
    *["log(1 + {0}^2) >= {0}^2/(1 + {0}^2)", "exp({0}) > 1 + {0} or {0} == 0"],
]


def random_analytic_verdict(random):
    argument = random.choice(["x", "(2*x)", "(x - 1)", "(x/3)", "(-x)", "(x + y)"])
    given = random.choice(["", "x >= 0", "x < 2", "x == 0", "0 < x <= 1", "x != 1"])
    return prove(Statement(random.choice(TRUE_INEQUALITIES).format(argument), given), time_limit=5)


def random_problem(random, loss=None):
    """Small and full of ties, with a few of the options."""
    dimension = random.choice([1, 2])
    atoms = random_atoms(random, random.randint(2, 6), dimension)
    if random.random() < 0.2:
        atoms.insert(random.randrange(len(atoms)), ([1] * dimension, 1, 0))
    choices = {
        "bias": False,
        "ridge": Fraction(1, 3),
        "l1": Fraction(1, 5),
        "noise": Fraction(1, 10),
        "ball": 10,
        "negative_loss": random.choice(PIECEWISE),
        "test": Distribution(random_atoms(random, 3, dimension)),
    }
    options = {key: x for key, x in choices.items() if random.random() < 0.2}
    problem = Problem(Distribution(atoms), loss or random.choice(PIECEWISE), **options)
    w = "w" if dimension == 1 else "w1"
    if random.random() < 0.3:
        problem = problem.subject_to(random.choice([f"{w} >= 1", f"2*{w} == 1", f"-1 <= {w} <= 0"]))
    return problem


def random_program(random):
    def line():
        return " + ".join(f"({random.randint(-2, 2)}){x}" for x in ("*a", "*b", ""))

    terms = (random.choice(TERMS).format(line(), line()) for _ in range(random.randint(1, 3)))
    objective = " + ".join(f"{random.randint(1, 3)}*({term})" for term in terms)
    limits = [random.choice(LIMITS).format(line(), line()) for _ in range(random.randint(0, 3))]
    goal = {"maximize": f"1 - ({objective})"} if random.random() < 0.3 else {"minimize": objective}
    return Program("a b", subject_to=", ".join(limits), **goal)


def random_claim(random, nouns):
    def comparison():
        relation = random.choice(["<", "<=", "==", "!=", ">=", ">"])
        return (
            f"{random.choice(nouns)} {relation} {random.choice(['0', '1', '1/2', 'p', '2*p - 1'])}"
        )

    return random.choice(["{}", "{}", "{} or {}", "{}, {}", "({}, {}) or {}"]).format(
        comparison(), comparison(), comparison()
    )


def random_verdict(random):
    """Of a claim on a table in which one mass, and perhaps one point, has a parameter."""
    x = [random.choice([-1, 0, 1, 2, "p", "1 - p"]) for _ in range(3)]
    atoms = [(x[0], +1, "p/2"), (x[1], -1, "1/2"), (x[2], random.choice([1, -1]), "(1 - p)/2")]
    options = random.choice([{}, {}, {"bias": False}, {"noise": "1/5"}, {"ridge": "p"}])
    problem = Problem(Distribution(atoms), random.choice(PIECEWISE[:9]), **options)
    nouns = ["optimum", "best_error", "worst_error", "w", "attained"]
    given = random.choice(["0 < p < 1", "0 <= p <= 1", "1/2 < p < 1", "0 <= p < 1/3"])
    return problem.prove(random_claim(random, nouns), given, time_limit=20)


def random_regret_verdict(random):
    """Of a bound on one point's excess risk, with kinks in the claim, the loss and the limits."""
    atoms = [(1, +1, "(1 + t)/2"), (1, -1, "(1 - t)/2")]
    problem = Problem(Distribution(atoms), random.choice(PIECEWISE[:7]), bias=False)
    given = [random.choice(["0 < t < 1", "0 <= t <= 1", "-1 < t < 1", "-1 <= t <= 1/2"])]
    given.append(random.choice(["a*t <= 0", "a <= 0", "-2 <= a <= 2", "a*a >= 1", "a != 1"]))
    bounds = ["0", "t^2/4", "abs(t)/2", "t*t", "-a*t/4", "min(abs(a), 1)*t/4", "max(t, 0)^2/2"]
    if random.random() < 0.4:
        problem = problem.subject_to("-B <= w <= B")
        given.append(random.choice(["B > 0, -B <= a <= B", "B >= 0, -B <= a <= 0", "0 < B <= 1"]))
        bounds += ["min(B, 1)*t"] * 3
    claim = f"risk(a) - optimum {random.choice(['>=', '>=', '>'])} {random.choice(bounds)}"
    return problem.prove(claim, ", ".join(given), time_limit=20)


def random_inequality_verdict(random):
    """Of a claim without a problem, on formulas with kinks, products and quotients."""

    def term():
        x, y = (random.choice(["x", "y", "x - y", "1", "2*x + 1", "x*y", "0"]) for _ in range(2))
        forms = ["abs({0})", "max({0}, {1})", "min({0}, {1})", "({0})^2", "({0})*({1})", "{0}"]
        return random.choice([*forms, "huber({0}, 1)", "({0})/(1 + y^2)"]).format(x, y)

    def comparison():
        return f"{term()} + {term()} {random.choice(['>=', '>=', '>', '!='])} {term()}"

    claim = random.choice(["{}", "{} or {}"]).format(comparison(), comparison())
    given = random.choice(["", "x >= 0, y >= 0", "x*y <= 0", "0 <= x <= y", "x == y or x > 1"])
    return prove(Statement(claim, given), time_limit=20)


def random_verdict_with_vanishing_masses(random):
    """On a closed range, at whose ends some atoms have no mass."""
    x = [random.choice([-1, 1, 2, "q", "1 - q", "p + q"]) for _ in range(3)]
    atoms = [(x[0], +1, "p/2"), (x[1], -1, "1/2"), (x[2], random.choice([1, -1]), "(1 - p)/2")]
    options = random.choice([{}, {"noise": "1/5"}, {"ridge": 1}, {"l1": "1/4"}])
    problem = Problem(Distribution(atoms), random.choice(PIECEWISE[:9]), bias=False, **options)
    claims = ["optimum <= risk(q)", "best_error <= worst_error", "error(q) <= 1", "optimum >= 0"]
    claims += ["risk(w) <= risk(0)", "error(w) >= best_error", "risk(max(q, 1)) >= optimum"]
    return problem.prove(random.choice(claims), "0 <= p <= 1, 0 <= q <= 2", time_limit=20)
