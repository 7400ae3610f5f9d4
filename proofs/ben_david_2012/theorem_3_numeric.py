"""Theorem 3's derived closed forms against cvxpy's certified minimizers, point by point."""

from fractions import Fraction
from itertools import cycle, product

from verifier import Claim, Statement

from . import theorem_3_derivation as derived
from .setting import HYPOTHESES

HAIR = Fraction(1, 10**21)
GAMMAS = [1, Fraction(1, 5), 2, Fraction(1, 100), 1, 30, Fraction(3, 7), 1, HAIR, 1, 1000]


def shares(steps):
    """Evenly through an interval, and next to both of its ends."""
    near = [HAIR, Fraction(1, 10**9)]
    return [*near, *(Fraction(k, steps) for k in range(1, steps)), *(1 - x for x in near)]


def inside():
    for M, nu_share, beta_share in product(shares(8), shares(7), shares(7)):
        nu = nu_share * min(M / (1 + M), Fraction(1, 3))
        largest = min(nu * (1 + M) / (2 * M), 1 - 2 * nu)
        yield M, nu, nu + beta_share * (largest - nu)


def outside():
    """Just past the threshold for beta, and far past it."""
    for M, share in product(shares(8)[2:-2], shares(5)[2:-2]):
        nu = share * M / (1 + M)
        yield M, nu, nu * (1 + M) / (2 * M) + HAIR
        yield M, nu, (1 - nu) * Fraction(99, 100)


POINTS = [
    {"M": M, "nu": nu, "beta": beta, "gamma": gamma}
    for (M, nu, beta), gamma in zip([*inside(), *outside()], cycle(GAMMAS))
]


def comparison(name, subject, problem, claim, **options):
    statement = Statement(claim, f"gamma > 0, {HYPOTHESES}", problem=problem)
    title = f"{subject}, numeric against symbolic"
    return Claim(
        f"theorem-3/numeric/{name}",
        title,
        statement,
        expected="undecided",
        samples=POINTS,
        **options,
    )


# The derivation is for the M-hinge, so its predictors scale by gamma/M.
comparisons = [
    comparison(
        "global",
        "All predictors",
        derived.GLOBAL,
        f"optimum == {derived.constant_cost}, w == 0, w0 == gamma, worst_error == beta",
        remark="""The points run through the ranges of `M`, `nu`, `beta` and `gamma`, and come
        within `1e-21` of each boundary. Those outside lie beyond the threshold for `beta`, half of
        them by only `1e-21`. These comparisons cross-check the proofs above, and replace none.""",
    ),
    comparison(
        "case-1",
        "Case 1",
        derived.CASE_1,
        f"optimum == {derived.cost_1.value}, "
        f"w == gamma/(M + {derived.cost_1.at}), w0 == w*{derived.cost_1.at}",
    ),
    comparison(
        "case-2",
        "Case 2",
        derived.CASE_2,
        f"optimum == {derived.cost_2.value}, w == -gamma/(1 - M), w0 == w*M",
    ),
]
