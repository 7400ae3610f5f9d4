"""Worst-case samples and duals with parameters. They are hints: the kernel checks each use."""

from verifier import Distribution, Dual, Witness, formula

from .setting import B, nu

WIDE, NARROW = "B > 1", "B <= 1"
INNER = (2 - B) / B  # where the reference B x1 + B - 1 has the value 1
HEIGHT = (B - 1) / B**2  # leaves the point (INNER, HEIGHT) inside the unit ball


def axis(noisy):
    """Mass 2 B noisy on the first axis, with E[y (x, 1)] = 0."""
    return [((1, 0), -1, noisy), ((-1, 0), -1, (B - 1) * noisy), ((INNER, 0), +1, B * noisy)]


def origin(noisy):
    """The same for B <= 1, where the reference is the constant 1."""
    return [((0, 0), -1, noisy), ((0, 0), +1, noisy)]


def all_balanced(when):
    """The zero predictor is optimal, and errs everywhere."""
    return [
        Witness(
            Distribution(axis(1 / (2 * B))), (B, 0, B - 1), when=f"B > 1, {when}", balanced=True
        ),
        Witness(Distribution(origin("1/2")), (0, 0, 1), when=f"B <= 1, {when}", balanced=True),
    ]


def partly_balanced(mass, condition="nu > 0"):
    """For any loss bounded below: this mass is balanced, and the rest is one point off the axis.

    That point carries a trace of the other label, so that a minimizer exists.
    """
    witnesses = []
    for when, atoms, noisy, point, reference in (
        (WIDE, axis, mass / (2 * B), (INNER, HEIGHT), (B, 0, B - 1)),
        (NARROW, origin, mass / 2, (0, 1), (0, 0, 1)),
    ):
        trace = f"min({nu - noisy}, {(1 - mass) / 2})"
        sample = Distribution([*atoms(noisy), (point, -1, trace), (point, +1, 1 - mass - trace)])
        options = {"when": f"{when}, {condition}", "balanced": True, "direction": (0, 1, 0)}
        witnesses.append(Witness(sample, reference, **options))
    return witnesses


SATURATED = all_balanced("2*nu*max(B, 1) >= 1")
# Half of what the hinge loss errs on: all that Theorem 4 needs.
HALF_BALANCED = partly_balanced(formula("min(nu*max(B, 1), 1/2)"))
NEARLY_ALL = formula("(1 - eps)*min(1, 2*nu*max(B, 1))")
NEARLY_BALANCED = partly_balanced(NEARLY_ALL)

HINGE_WITNESSES = [
    *SATURATED,
    Witness(
        Distribution([*axis(nu), ((INNER, HEIGHT), +1, 1 - 2 * B * nu)]),
        (B, 0, B - 1),
        when=WIDE,
        minimizer=(0, 1 / HEIGHT, 0),
    ),
    Witness(
        Distribution([*origin(nu), ((0, 1), +1, 1 - 2 * nu)]),
        (0, 0, 1),
        when=NARROW,
        minimizer=(0, 1, 0),
    ),
]
HINGE_DUALS = [Dual(a=0, kappa="2*max(B, 1)", t=1, mu=1)]
