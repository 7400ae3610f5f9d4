"""The costs of Section 6, derived by sympy from the distribution and the predictors alone.

s stands for sin(theta), and d for the paper's c'.
"""

from verifier import Problem, minimize, parameters

from .setting import GAMMA_HINGE, HYPOTHESES, THREE_POINTS, M

s, c, d = parameters("s c d")
M_HINGE = Problem(THREE_POINTS, "max(0, 1 - z/M)")

constant_cost = M_HINGE.risk(0, M, given=HYPOTHESES)

# Case 1: the predictor rises through -c, and the points at M are outside the margin.
CROSSING_1 = f"{HYPOTHESES}, 0 <= c <= M"
RANGE_1 = f"{CROSSING_1}, M/(M + c) <= s <= 1"
risk_1 = M_HINGE.risk(s, s * c, given=RANGE_1)
angle_1 = minimize(risk_1, s, (M / (M + c), 1), CROSSING_1)
cost_1 = minimize(angle_1.value, c, (0, M), HYPOTHESES)

# Case 2: the predictor falls through -c. First with the points at -M outside the margin.
CROSSING_OUTSIDE = f"{HYPOTHESES}, M < c <= (1 + M)/2"
RANGE_OUTSIDE = f"{CROSSING_OUTSIDE}, s >= M/(c - M)"
risk_outside = M_HINGE.risk(-s, -s * c, given=RANGE_OUTSIDE)
angle_outside = minimize(risk_outside, s, (M / (c - M), 1 / (c - M)), CROSSING_OUTSIDE)
cost_outside = minimize(angle_outside.value, c, (M, (1 + M) / 2), HYPOTHESES)

# Then with those points inside it, and the points at -1 still outside.
CROSSING_2 = f"{HYPOTHESES}, 0 <= d < (1 - M)/2"
RANGE_2 = f"{CROSSING_2}, s >= M/(1 - d - M), s*d <= M"
risk_2 = M_HINGE.risk(-s, -s * (d + M), given=RANGE_2)
angle_2 = minimize(risk_2, s, (M / (1 - d - M), 2 * M / (1 - M)), CROSSING_2)
cost_2 = minimize(angle_2.value, d, (0, (1 - M) / 2), HYPOTHESES)

# The same two cases as constrained programs, for every gamma.
GLOBAL = Problem(THREE_POINTS, GAMMA_HINGE)
CASE_1 = GLOBAL.subject_to("w0 >= 0, w*M - w0 >= 0, w*M + w0 >= gamma")
CASE_2 = GLOBAL.subject_to("w <= 0, w0 - w*M <= 0, w0 - w*(1 + M)/2 >= 0, w0 - w >= gamma")


def risk_of(w, w0):
    """The program whose only feasible point is this predictor."""
    return M_HINGE.subject_to(f"w == {w!s}, w0 == {w0!s}")
