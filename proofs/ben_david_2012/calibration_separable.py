"""Sections 3 and 4: calibration and the separable case."""

from verifier import Claim, Distribution, Dual, ErrorGuarantee, Statement, Witness

from .setting import CALIBRATED

SEPARABLE = Distribution([(-1, -1, "3/10"), ("3/5", -1, "1/10"), (1, +1, "3/5")])
KINKED = "max(0, 1 - {0}, 1 - 2*{0})"

equivalence = Claim(
    "calibration-separable",
    "On separable data, `EG == 0` just for the calibrated losses",
    Statement(
        "EG == 0",
        "B >= 1, k > 0, C >= 0",
        every="convex loss",
        guarantees={"EG": ErrorGuarantee("phi(z)", 0, witnesses=[Witness(SEPARABLE, (5, -4))])},
        premises=[CALIBRATED],
        counterexample={"B": 5, "k": 2, "C": 1},
        phi="squared",
    ),
    expected="refuted",
    fault="substance",
    says="""A convex loss makes no error on separable data if and only if it has a negative
    derivative at 0. The formal statement is a special case of the “if” part: its premise gives the
    derivative `-k`, and its data are separable with a margin.""",
    remark="Least squares also penalises large margins, which moves its boundary across a point.",
)

repair = Claim(
    "calibration-separable/repair",
    "The “if” part holds for nonincreasing losses",
    [
        Statement("a >= b", "z < 0, f0 >= f + a*z, f >= f0 - b*z"),
        Statement("a*u > 0", "a > 0, u > 0"),
    ],
    assumes=["reduction"],
    argument="""Let the loss be nonincreasing, with every pull `b` at 0 positive, as for a
    calibrated loss. Let a separating predictor have the margins `u > 0`. At a minimizer, the mean
    of `a*u` is 0
    for some choice of pulls `a >= 0`. By (2), almost every pull is then 0. The tangent inequalities
    between the values `f` at `z` and `f0` at 0 give (1), so every pull at a margin `z <= 0` is
    positive. Such margins therefore have no mass.""",
)

only_if = Claim(
    "calibration-separable/kink",
    "The “only if” part fails too: a loss with a kink at 0 has `EG == 0`",
    [
        Statement(f"{KINKED.format('x')} + {KINKED.format('(-x)')} - 2 == x", "0 <= x <= 1"),
        Statement(
            "EG == 0",
            "B >= 0",
            guarantees={
                "EG": ErrorGuarantee(KINKED.format("z"), 0, duals=[Dual(a=0, kappa=0, t=1, mu=0)])
            },
        ),
    ],
    assumes=["calibration-separable/repair"],
    argument="""By (1), the slopes of this loss on the two sides of 0 differ by 1, so it is not
    calibrated. By (2), it makes no error on data that are separable with any margin. It is
    nonincreasing and its pulls at 0 are positive, so the repair covers data without a margin.""",
)
