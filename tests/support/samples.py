"""Small distributions that several tests use."""

from fractions import Fraction

from verifier import Distribution

THREE_POINTS = Distribution([(-1, +1, "nu"), ("-M", -1, "beta"), ("M", +1, "1 - beta - nu")])
BELOW_THE_THRESHOLD = "0 < M < 1, 0 < nu < M/(1+M), 0 < beta < nu*(1+M)/(2*M)"
UP_TO_THE_THRESHOLD = "0 < M < 1, 0 < nu < M/(1+M), 0 < beta <= nu*(1+M)/(2*M)"
THREE_POINTS_CSV = "x,label,mass\n-1,+1,nu\n-M,-1,beta\nM,+1,1-beta-nu\n"
LONG_SERVEDIO = Distribution(
    [((1, 0), +1, "1/4"), (("g", "-g"), +1, "1/2"), (("g", "5*g"), +1, "1/4")]
)
WORST_INSIDE_A_FACE = Distribution(
    [((1, 0), -1, "0.01"), ((-1, 0), -1, "0.04"), (("-0.6", 0), +1, "0.05"), ((0, 1), +1, "0.9")]
)
BALANCED = Distribution([(0, +1, "1/3"), (1, -1, "1/2"), (3, +1, "1/6")])
COLLINEAR = Distribution(
    [(("0.1", "0.3"), +1, "1/3"), (("0.2", "0.6"), -1, "1/3"), (("0.3", "0.9"), +1, "1/3")]
)
NEARLY_COLLINEAR = Distribution(
    [((0, 0), +1, "1/3"), ((1, "1.000000001"), -1, "1/3"), ((2, 2), +1, "1/3")]
)
NARROW_GAP = Distribution([(1, -1, "1/3"), ("1.000000001", +1, "2/3")])
QUASI_SEPARATED = Distribution([(0, -1, "1/4"), (0, +1, "1/4"), (1, +1, "1/2")])
BARELY_ATTAINED = Distribution([(0, +1, "1/4"), ("1e-12", -1, "1/4"), (1, +1, "1/2")])
SEPARABLE = Distribution([(-1, -1, "3/10"), ("3/5", -1, "1/10"), (1, +1, "3/5")])
OVERLAPPING = Distribution([(-2, -1, "3/10"), (-1, +1, "1/10"), (1, -1, "1/5"), (3, +1, "2/5")])


def random_atoms(random, count, dimension, reach=2):
    """Few distinct coordinates and masses, so that ties are common."""
    weights = [random.choice([1, 1, 1, 2, 3]) for _ in range(count)]
    return [
        (
            [Fraction(random.randint(-reach, reach)) for _ in range(dimension)],
            random.choice([-1, 1]),
            Fraction(weight, sum(weights)),
        )
        for weight in weights
    ]
