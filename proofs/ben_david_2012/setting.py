"""What several results share: the paper's ranges, its named losses and its three points."""

from verifier import Distribution, parameters

nu, beta, M, B, gamma = parameters("nu beta M B gamma")

ALL_NU_AND_B = "0 <= nu <= 1, B >= 0"
NAMED_LOSSES = ("hinge", "squared-hinge", "squared", "exponential", "logistic")
BOUNDED_BELOW = "convex loss bounded below"
NONNEGATIVE = ("", "phi(x) >= 0")
# phi is differentiable at 0 with slope -k, so with k > 0 it is calibrated.
CALIBRATED = ("-1 <= x <= 1", "0 <= phi(x) - phi(0) + k*x <= C*x^2")

THREE_POINTS = Distribution([(-1, +1, nu), (-M, -1, beta), (M, +1, 1 - beta - nu)])
# What Section 6 assumes of them, with M = 1/B.
HYPOTHESES = "0 < M < 1, 0 < nu < M/(1 + M), nu < beta < nu*(1 + M)/(2*M), 1 - beta > 2*nu"
EVERY_GAMMA = f"gamma > 0, {HYPOTHESES}"
GAMMA_HINGE = "max(0, 1 - z/gamma)"
