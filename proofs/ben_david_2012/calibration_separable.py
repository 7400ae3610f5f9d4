"""Sections 3 and 4: calibration and the separable case."""

from verifier import Claim, Distribution, Dual, ErrorGuarantee, Statement, Witness

from . import in_coq
from .setting import CALIBRATED

SEPARABLE = Distribution([(-1, -1, "3/10"), ("3/5", -1, "1/10"), (1, +1, "3/5")])
KINKED = "max(0, 1 - {0}, 1 - 2*{0})"

equivalence = Claim(
    "calibration-separable",
    "Separable data",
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
    place="Calibration, first remark (Section 4)",
    weight="substance",
    says="""A convex loss has `EG == 0` at `nu == 0` if and only if it is calibrated, which is to
    have a negative derivative at 0. The formal statement is a special case of the “if” part, for
    `B >= 1`.""",
    instead="""Least squares is calibrated, but it also penalises large margins, and that can move
    its boundary across a point. The “if” part holds for nonincreasing losses.""",
)

repair = Claim(
    "calibration-separable/repair",
    "The repair",
    [
        Statement("a >= b", "z < 0, f0 >= f + a*z, f >= f0 - b*z"),
        Statement("a*u > 0", "a > 0, u > 0"),
    ],
    place="In place of that remark",
    says="A nonincreasing, calibrated convex loss makes no error on separable data.",
    assumes=["reduction"],
    argument="""Write `-a` for a slope of the loss at a margin `z`, and `-b` for one at 0, so that
    `a >= 0` and `b > 0`. Let a separating predictor have the margins `u > 0`. At a minimizer, the
    mean of `a*u` is 0 for some choice of slopes, so by (2) almost every `a` is 0. The tangent
    inequalities between the values `f` at `z` and `f0` at 0 give (1), so `a > 0` wherever `z <= 0`.
    Such margins therefore have no mass.""",
    coq=in_coq.SEPARABLE,
)

only_if = Claim(
    "calibration-separable/kink",
    "The “only if” part",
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
    place="In place of that remark",
    says=f"It fails too: `{KINKED.format('z')}` is not calibrated, and has `EG == 0` at `nu == 0`.",
    assumes=["calibration-separable/repair"],
    argument="""By (1), the slopes of this loss on the two sides of 0 differ by 1, so it is not
    calibrated. By (2), it makes no error on data that are separable with any margin. It is
    nonincreasing and its slopes at 0 are negative, so the repair covers data without a margin.""",
    coq=in_coq.KINK,
)
