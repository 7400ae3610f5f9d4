"""Answers from z3 and mpmath. Nothing here uses the package."""

from fractions import Fraction

import mpmath
import z3

# Each loss is the greatest of these lines (slope, intercept).
LINES = {
    "hinge": [(0, 0), (-1, 1)],
    "absolute": [(1, -1), (-1, 1)],
    "perceptron": [(0, 0), (-1, 0)],
    "max(0, 1 - z, 1 - 3*z)": [(0, 0), (-1, 1), (-3, 1)],
}


def _fraction(value):
    return Fraction(value.as_string())


def exact_answer(atoms, loss, bias=True):
    """The optimum, the best and the worst error, and whether the minimizer is unique."""
    v = [z3.Real(f"v{j}") for j in range(len(atoms[0][0]) + bias)]
    margins = [
        y * z3.Sum([z3.RealVal(c) * entry for c, entry in zip([*x, 1], v, strict=False)])
        for x, y, _ in atoms
    ]
    masses = [z3.RealVal(p) for *_, p in atoms]
    costs = [z3.Real(f"cost{i}") for i in range(len(atoms))]
    above = [c >= a * z + b for c, z in zip(costs, margins, strict=True) for a, b in LINES[loss]]
    risk = z3.Sum([p * c for p, c in zip(masses, costs, strict=True)])
    error = z3.Sum([z3.If(z <= 0, p, z3.RealVal(0)) for p, z in zip(masses, margins, strict=True)])

    program = z3.Optimize()
    program.add(above)
    program.minimize(risk)
    assert program.check() == z3.sat
    first = program.model()
    optimum = first.eval(risk, True)
    solver = z3.Solver()
    solver.add(*above, risk <= optimum)

    def extreme(sign):
        record = first.eval(error, True)
        while solver.check(sign * error > sign * record) == z3.sat:
            record = solver.model().eval(error, True)
        return _fraction(record)

    unique = solver.check(z3.Or([x != first.eval(x, True) for x in v])) == z3.unsat
    return _fraction(optimum), extreme(-1), extreme(1), unique


def mp(number):
    number = Fraction(number)
    return mpmath.mpf(number.numerator) / number.denominator


# Written from the textbook definitions, and not from the package's formulas.
LOSS_VALUES = {
    "hinge": lambda z: 1 - z if z < 1 else 0 * z,
    "squared-hinge": lambda z: (1 - z) ** 2 if z < 1 else 0 * z,
    "squared": lambda z: (1 - z) ** 2,
    "logistic": lambda z: mpmath.log1p(mpmath.exp(-z)),
    "exponential": lambda z: mpmath.exp(-z),
    "modified-huber": lambda z: -4 * z if z < -1 else (1 - z) ** 2 if z < 1 else 0 * z,
    "smooth-hinge": lambda z: (1 - 2 * z) / 2 if z < 0 else (1 - z) ** 2 / 2 if z < 1 else 0 * z,
    "absolute": lambda z: abs(1 - z),
    "perceptron": lambda z: -z if z < 0 else 0 * z,
    "unhinged": lambda z: 1 - z,
}


def risk_of(atoms, loss, v, ridge=0, noise=0):
    phi, features = LOSS_VALUES[loss], len(atoms[0][0])
    total = mp(ridge) * sum(w * w for w in v[:features]) / 2
    for x, y, p in atoms:
        z = y * sum(mp(c) * entry for c, entry in zip([*x, 1], v, strict=False))
        total += mp(p) * ((1 - mp(noise)) * phi(z) + mp(noise) * phi(-z))
    return total


def smooth_minimizer(atoms, loss, start, **options):
    def gradient(*v):
        def risk(*u):
            return risk_of(atoms, loss, u, **options)

        return [mpmath.diff(risk, v, [int(i == j) for i in range(len(v))]) for j in range(len(v))]

    return list(mpmath.findroot(gradient, start))
