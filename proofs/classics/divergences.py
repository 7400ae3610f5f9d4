"""Inequalities with logarithms, over open ranges."""

from verifier import Claim, Program, Statement

DIVERGENCE = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"

pinsker = Claim(
    "pinsker",
    "Pinsker's inequality for two coins",
    Statement(f"{DIVERGENCE} >= 2*(p - q)^2", "0 < p < 1, 0 < q < 1"),
    place="Information theory",
    says=f"For `0 < p < 1` and `0 < q < 1`, we have `{DIVERGENCE} >= 2*(p - q)^2`.",
)

proper = Claim(
    "proper",
    "The log loss is proper",
    Statement(
        "q == eta",
        "0 < eta < 1",
        problem=Program("q", minimize="-eta*log(q) - (1 - eta)*log(1 - q)"),
    ),
    place="Scoring rules",
    says="For `0 < eta < 1`, the expected log loss is least at `q == eta`, and only there.",
)
