"""Statements that are known to be false, each made from a true one."""

from fractions import Fraction

from .certificates import replaced
from .oracles import LINES, exact_answer

_STEPS = [Fraction(1, 10**k) for k in (40, 40, 20, 6, 1)]
_FORMULAS = {"max(0, 1 - z)": "hinge", "abs(1 - z)": "absolute", "max(0, -z)": "perceptron"}
_STRICT, _WEAK = "beta < nu*(1+M)/(2*M)", "beta <= nu*(1+M)/(2*M)"
_BELOW = f"0 < M < 1, 0 < nu < M/(1+M), 0 < {_STRICT}"

# Changes to the stored statements. Beside each is why it is false.
_CLAIMS = {
    "range-threshold": [
        {"given": _BELOW.replace(_STRICT, _WEAK)},  # at the threshold, the best error can be nu
        {"given": _BELOW.replace("(2*M)", "(2*M) + 1e-40")},  # beyond it, the optimum is less
        {"given": _BELOW.replace(" < M/(1+M)", "")},  # the third mass goes negative
        {"given": _BELOW.replace("0 < M", "0 <= M").replace("0 < nu <", "0 <= nu <=")},  # 0/0
        {"given": f"{_BELOW}, nu > 1", "claim": "optimum == 7"},  # no point meets these
        {"claim": "optimum == 2*beta + 1e-40"},
        {"claim": "best_error > beta"},
        {"claim": "optimum == 2*beta*(2*M - 1)/(2*M - 1)"},  # no value at M = 1/2
    ],
    "range-regions": [
        {"given": "0 < beta < 9/10"},
        {"claim": "worst_error <= 1/5"},
    ],  # a third vertex; the tie
    "range-boxes": [
        {"given": "0 <= eta <= 0.1005"},
        {"claim": "best_error < 1/2"},
    ],  # separable at 0
    "range-guarantee": [
        {"claim": "EG == (B + 1)*nu"},  # an error is at most 1
        {"claim": "EG < min(1, (B + 1)*nu)"},
        {"given": "0 <= nu <= 1, B >= 1"},  # B = 1 has no meaning
    ],
    "range-every-loss": [
        {"given": "B >= 1, 0 <= nu <= 1"},
        {"claim": "EG < 1"},
    ],  # the hinge at nu = 0
    "counterexample-boundary": [
        {"claim": "worst_error >= beta"},  # this is true
        {"given": _BELOW},  # and so is this
        {"counterexample": {"M": "1/2", "nu": "1/6", "beta": "1/4 - 1e-40"}},
    ],
    "counterexample-premises": [
        {"claim": "worst_error <= 2*nu"},  # true at this point
        {"phi": "max(0, 1 - z)^2 + abs(z)"},  # a kink at 0 breaks the premise
        {"counterexample": {"C": "1", "k": "2 + 1e-40", "nu": "1/10"}},  # not the slope at 0
    ],
    "range-program": [
        {"given": "0 < c < 2 + 1e-40"},  # from 2 on, x stays at 1
        {"claim": "x < c/2"},
    ],
    "range-every-minimizer": [{"claim": "w > c"}, {"claim": "w >= c, w <= 9*c"}],
    "range-premises": [
        {"claim": "phi(-a) + phi(1) > 0"},
        {"given": "a >= -1, phi(0) == 0"},
        {"given": "a >= 0, phi(0) == 0, phi(0) == 1"},  # true, but of no loss
    ],
    "range-calibration": [
        {"every": "convex loss"},
        {"given": "1/2 <= eta < 1"},
        {"claim": "w > 0"},
    ],
    "range-inherited": [{"given": "1/2 < eta <= 1"}, {"claim": "w > 1e-40"}],  # separable at 1
    "range-closed-form": [
        {"claim": "optimum == 2*sqrt(eta*(1 - eta)) + 1e-40"},
        {"claim": "w == log(eta/(1 - eta))"},
    ],
    "range-newton": [{"given": "0 <= r <= 1/5"}, {"claim": "w > 2"}],  # separable at 0
    "range-feasible": [{"claim": "optimum < 1/2"}, {"claim": "attained == 0"}],
    "range-named": [
        {"claim": "H.optimum < A.optimum"},
        {"claim": "A.risk(a) <= H.risk(a) or a < 1"},
    ],
    "range-mean-value": [
        {"claim": "log(1 + x) >= (2 + 1e-40)*x/(2 + x)"},
        {"claim": "log(1 + x) > 2*x/(2 + x)"},
        {"given": "x > -1"},  # it is the other way round below 0
    ],
    "range-exponential": [
        {"claim": "1/(1 + exp(a)) + 1/(1 + exp(-a)) > 1"},
        {"claim": "1/(1 + exp(a)) + 1/(1 + exp(-2*a)) == 1"},
    ],
    "range-first-order": [{"claim": "q > eta"}, {"given": "0 < eta <= 1"}],  # 1 is not attained
    **{
        name: [
            {"claim": "surrogate >= (1 + 1e-40)*target"},
            {"claim": "target <= 2^-1*surrogate"},
            {"claim": "surrogate >= sqrt(target)"},
        ]
        for name in ("regret-hinge", "regret-ramp")
    },
    "counterexample-regret": [{"claim": "surrogate >= target/2"}, {"given": "eta > 1/2"}],
    "samples": [
        {"claim": "optimum == 1/5"},
        {"given": "", "points": [{"M": "1/2", "nu": "1/10", "beta": b} for b in ("1/10", "1/5")]},
    ],
}


def falsehood(random, name, certificate):
    statement = certificate["statement"]
    if name in _CLAIMS:
        return {**statement, **random.choice(_CLAIMS[name])}
    if certificate["kind"] == "guarantee":
        return _moved(random, statement, ("guarantee",))
    if random.random() < 0.2 and (other := _of_another_problem(random, statement)):
        return other
    paths = [(key,) for key in ("optimum", "dual", "best_error", "worst_error") if statement[key]]
    if statement["unique"] is True and statement["minimizer"]:
        paths += [("minimizer", "w", 0)] if "w" in statement["minimizer"] else []
    if paths and random.random() < 0.7:
        return _moved(random, statement, random.choice(paths))
    if isinstance(statement["unique"], bool) and random.random() < 0.5:
        return {**statement, "unique": not statement["unique"]}
    others = sorted({"attained", "not-attained", "unbounded", "infeasible"} - {statement["status"]})
    return {**statement, "status": random.choice(others)}


def _moved(random, statement, path):
    """Everything on one side of the certified enclosure, from a small step beyond it."""
    quantity = statement
    for key in path:
        quantity = quantity[key]
    lower, upper, step = (
        Fraction(quantity["lower"]),
        Fraction(quantity["upper"]),
        random.choice(_STEPS),
    )
    ends = random.choice([(upper + step, upper + 1000), (lower - 1000, lower - step)])
    return replaced(statement, path, dict(zip(("lower", "upper"), map(str, ends), strict=True)))


def _of_another_problem(random, statement):
    """One atom is dropped, and z3 shows that the stated optimum is no longer right."""
    problem = statement["problem"]
    loss = _FORMULAS.get(problem.get("loss"))
    if loss not in LINES or set(problem) != {"atoms", "loss", "bias"}:
        return None
    kept = random.sample(problem["atoms"], len(problem["atoms"]) - 1)
    total = sum(Fraction(row[-1]) for row in kept)
    rows = [[*row[:-1], str(Fraction(row[-1]) / total)] for row in kept]
    atoms = [(list(map(Fraction, x)), int(y), Fraction(p)) for *x, y, p in rows]
    optimum = exact_answer(atoms, loss, problem["bias"])[0]
    differs = optimum != Fraction(statement["optimum"]["lower"])
    return replaced(statement, ("problem", "atoms"), rows) if differs else None
