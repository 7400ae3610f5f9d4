"""The costs of Section 6, derived by sympy from the distribution and the predictors alone.

s stands for sin(theta), and d for the paper's c'.
"""

from verifier import Problem, minimize, parameters, solve_for

from .points import EXAMPLE
from .setting import GAMMA_HINGE, HYPOTHESES, THREE_POINTS, M, gamma

s, c, d = parameters("s c d")
M_HINGE = Problem(THREE_POINTS, "max(0, 1 - z/M)")
GLOBAL = Problem(THREE_POINTS, GAMMA_HINGE)


def least_slope(margin):
    """The s at which a point leaves the margin, whose width is M."""
    return solve_for(f"{margin} == M", s)


def rescaled(predictor, **best):
    """The same predictor for the gamma-hinge, at the best s and then at the best crossing."""
    entries = [x * gamma / M for x in predictor]
    for name, value in best.items():
        entries = [x.at(**{name: value}) for x in entries]
    return entries


def risk_of(w, w0):
    """The program whose only feasible point is this predictor."""
    return M_HINGE.subject_to(f"w == {w!s}, w0 == {w0!s}")


constant_cost = M_HINGE.risk(0, M, given=HYPOTHESES)
reference_cost = M_HINGE.risk(1, 0, given=HYPOTHESES)
overall = GLOBAL.derive(**EXAMPLE, gamma=1)

# Case 1: the predictor rises through -c, and the points at M are outside the margin.
RISING = s, s * c
CROSSING_1 = f"{HYPOTHESES}, 0 <= c <= M"
slope_1 = least_slope(s * (M + c))
RANGE_1 = f"{CROSSING_1}, {slope_1} <= s <= 1"
risk_1 = M_HINGE.risk(*RISING, given=RANGE_1)
angle_1 = minimize(risk_1, s, (slope_1, 1), CROSSING_1)
cost_1 = minimize(angle_1.value, c, (0, M), HYPOTHESES)
minimizer_1 = rescaled(RISING, s=angle_1.at, c=cost_1.at)

# Case 2: the predictor falls through -c. First with the points at -M outside the margin.
CROSSING_OUTSIDE = f"{HYPOTHESES}, M < c <= (1 + M)/2"
slope_outside = least_slope(s * (c - M))
RANGE_OUTSIDE = f"{CROSSING_OUTSIDE}, s >= {slope_outside}"
risk_outside = M_HINGE.risk(-s, -s * c, given=RANGE_OUTSIDE)
angle_outside = minimize(risk_outside, s, (slope_outside, slope_outside + 1), CROSSING_OUTSIDE)
cost_outside = minimize(angle_outside.value, c, (M, (1 + M) / 2), HYPOTHESES)

# Then with those points inside it, and the points at -1 still outside.
FALLING = -s, -s * (d + M)
CROSSING_2 = f"{HYPOTHESES}, 0 <= d < (1 - M)/2"
slope_2 = least_slope(s * (1 - d - M))
RANGE_2 = f"{CROSSING_2}, s >= {slope_2}, s*d <= M"
risk_2 = M_HINGE.risk(*FALLING, given=RANGE_2)
angle_2 = minimize(risk_2, s, (slope_2, slope_2.at(d=(1 - M) / 2)), CROSSING_2)
cost_2 = minimize(angle_2.value, d, (0, (1 - M) / 2), HYPOTHESES)
minimizer_2 = rescaled(FALLING, s=angle_2.at, d=cost_2.at)

# The same two cases as constrained programs, for every gamma.
CASE_1 = GLOBAL.subject_to("w0 >= 0, w*M - w0 >= 0, w*M + w0 >= gamma")
CASE_2 = GLOBAL.subject_to("w <= 0, w0 - w*M <= 0, w0 - w*(1 + M)/2 >= 0, w0 - w >= gamma")
