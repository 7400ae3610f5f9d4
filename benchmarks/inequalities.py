"""Inequalities and regret bounds from textbooks and papers: python -m benchmarks.inequalities

Each is true at e = 0, and false at e = 1e-9. The run fails if any verdict is wrong.
"""

import re
import sys
import time

from verifier import Regret, Statement, prove

BINARY_KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
PROBABILITIES = "0 < p < 1, 0 < q < 1"
ABSTAINING = Regret(
    "max(0, 1 - z, 1 - 3*z)",
    target=[[0, 1], [1, 0], ["1/4", "1/4"]],
    link=["z >= 1/2", "z <= -1/2", "-1/2 <= z <= 1/2"],
)
COSTLY = Regret("squared", target=[[0, 1], [3, 0]], link=["z >= -1/2", "z <= -1/2"])

# A name, a claim, its hypotheses, and the setting of a regret bound.
CLAIMS = [
    ("tangent of exp", "exp(x) >= 1 + (1 + e)*x", "", None),
    ("tangent of log", "log(x) <= x - 1 - e", "x > 0", None),
    ("log from below", "log(1 + x) >= (1 + e)*x/(1 + x)", "x > -1", None),
    ("Padé bound on log", "log(1 + x) >= (2 + e)*x/(2 + x)", "x >= 0", None),
    ("Taylor bound on exp", "exp(x) >= 1 + x + (1 + e)*x^2/2", "x >= 0", None),
    ("exp(-x) from above", "exp(-x) <= 1 - x + (1 - e)*x^2/2", "x >= 0", None),
    ("logarithmic mean", "(1 - e)*(x - 1)/sqrt(x) >= log(x)", "x >= 1", None),
    ("Bennett to Bernstein", "(1 + x)*log(1 + x) - x >= (1 + e)*x^2/(2 + 2*x/3)", "x >= 0", None),
    ("Chernoff's lower tail", "(1 - x)*log(1 - x) + x >= (1 + e)*x^2/2", "0 <= x < 1", None),
    ("Hoeffding on a coin", "(exp(x) + exp(-x))/2 <= exp((1 - e)*x^2/2)", "", None),
    ("tanh", "(exp(2*x) - 1)/(exp(2*x) + 1) <= (1 - e)*x", "x >= 0", None),
    ("Fenchel and Young", "x*y + e <= exp(x) + y*log(y) - y", "y > 0", None),
    ("Pinsker", f"{BINARY_KL} >= (2 + e)*(p - q)^2", PROBABILITIES, None),
    ("KL below chi squared", f"{BINARY_KL} + e <= (p - q)^2/(q*(1 - q))", PROBABILITIES, None),
    ("binary entropy", "entr(p) + entr(1 - p) <= log(2) - e", "0 < p < 1", None),
    (
        "log-sum",
        "a*log(a/c) + b*log(b/d) >= (a + b)*log((a + b)/(c + d)) + e",
        "a > 0, b > 0, c > 0, d > 0",
        None,
    ),
    ("logistic above its tangent", "log(1 + exp(-x)) >= log(2) - (1 + e)*x/2", "", None),
    ("Böhning's bound", "log(1 + exp(x)) <= log(2) + x/2 + (1 - e)*x^2/8", "", None),
    ("squared loss", "surrogate >= (1 + e)*target^2", "", Regret("squared")),
    ("squared hinge", "surrogate >= (1 + e)*target^2", "", Regret("squared-hinge")),
    ("sigmoid", "surrogate >= (1 + e)*target/2", "", Regret("sigmoid")),
    ("exponential, as a root", "target <= sqrt((2 - e)*surrogate)", "", Regret("exponential")),
    ("abstaining", "surrogate >= (2 + e)*target", "", ABSTAINING),
    ("unequal costs", "surrogate >= (1 + e)*target^2/4", "", COSTLY),
    ("Lee, Lin and Wahba", "surrogate >= (1 + e)*target", "", Regret("lee-lin-wahba", 3)),
]


def main(seconds: float = 30, *names: str) -> int:
    wrong = 0
    for name, claim, given, regret in (x for x in CLAIMS if not names or x[0] in names):
        cells = []
        for e, opposite in ("0", "refuted"), ("1e-9", "proved"):
            start, text = time.perf_counter(), re.sub(r"\be\b", e, claim)
            verdict = prove(Statement(text, given, regret=regret), time_limit=float(seconds))
            wrong += verdict.verdict == opposite
            cells.append(f"{verdict.verdict:10}{time.perf_counter() - start:5.1f} s")
        print(f"{name:28}{'   '.join(cells)}", flush=True)
    return wrong


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
