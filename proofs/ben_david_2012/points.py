"""Points of the three atoms' range, at which numeric solutions are set beside symbolic ones."""

from fractions import Fraction
from itertools import cycle, product

HAIR = Fraction(1, 10**21)
EXAMPLE = {"nu": "1/10", "beta": "3/20", "M": "1/3"}
EVENLY = [Fraction(k, 10) for k in (1, 3, 5, 7, 9)]


def inside(shares):
    """M, nu and beta each take these shares of the interval that the hypotheses leave them."""
    for M, nu_share, beta_share in product(shares, repeat=3):
        nu = nu_share * min(M / (1 + M), Fraction(1, 3))
        largest = min(nu * (1 + M) / (2 * M), 1 - 2 * nu)
        yield {"M": M, "nu": nu, "beta": nu + beta_share * (largest - nu)}


def near_the_boundaries(distance):
    shares = [distance, Fraction(1, 2), 1 - distance]
    return [point for point in inside(shares) if point not in inside(shares[1:2])]


def past(threshold):
    """Controls, with beta just past a threshold and far past it."""
    for M, share in product(EVENLY[::2], repeat=2):
        nu = share * M / (1 + M)
        for beta in threshold(M, nu) + HAIR, (threshold(M, nu) + 1 - nu) / 2:
            yield {"M": M, "nu": nu, "beta": beta}


def with_gammas(points, *gammas):
    return [{**point, "gamma": gamma} for point, gamma in zip(points, cycle(gammas))]


def theorem_3_range(threshold):
    """The keywords of a Comparison, for a closed form that holds up to this threshold for beta."""
    extremes = [*near_the_boundaries(Fraction(1, 10**9)), *near_the_boundaries(HAIR)]
    return {
        "at": {**EXAMPLE, "gamma": 1},
        "over": with_gammas(inside(EVENLY), 1, "1/5", 2, "3/7"),
        "extremes": with_gammas(extremes, 1, 1000, "1/100", 1, HAIR),
        "controls": with_gammas(past(threshold), 1, "1/5", 2),
        "along": ("beta", "1/10", "1/5"),
    }


def constant_ties(M, nu):
    return nu * (1 + M) / (2 * M)


def case_2_turns(M, nu):
    return (1 - nu) * (1 + M) / 2
