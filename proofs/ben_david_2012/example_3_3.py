"""Example 3.3 (Section 3.2): the exponential loss. E, F and e are exp(s), exp(c) and exp(1)."""

from verifier import Claim, ErrorGuarantee, Statement, parameters

from . import in_coq
from .samples import HALF_BALANCED

s, c, m, E, F = parameters("s c m E F")
tied, right = m * s * E * (2 - 1 / c), m * s * E * F / c
share = (2 * s + 1) / (4 * s)
clean_pull = tied + right / F
positive, negative = "(3/2 - s)", "(s + 1/2)"
RANGE = "s > 1, c >= 1, E >= 1, F >= 1"

example = Claim(
    "example-3.3",
    "The lower bound for the exponential loss",
    [
        Statement(
            "EG >= min(nu/2, 1/8)",
            "0 <= nu <= 1, 0 <= B <= 2",
            guarantees={"EG": ErrorGuarantee("exponential", witnesses=HALF_BALANCED)},
        ),
        Statement(
            f"m + {tied} + {right} == 1, {tied} > 0, 0 < {share} < 1",
            f"{RANGE}, m == 1/(1 + s*E*(2 + (F - 1)/c))",
        ),
        Statement(
            f"{positive}^2 < (s + 1)^2, {negative}^2 < (s + 1)^2, "
            f"{positive} + (s - 1/2) == 1, {negative} - (s - 1/2) == 1",
            "s > 1",
        ),
        Statement(
            f"{clean_pull} == 2*m*s*E, 2*m*s*E*(2*{share} - 1) == m*E, c*{right}/F == s*m*E, "
            f"2*m*s*E*({share}*{positive} + (1 - {share})*{negative}) == m*E*{negative}",
            f"{RANGE}, m > 0",
        ),
        Statement(
            "(1 + s*E)/(1 + s*E*(1 + e)) >= 1/8, 1 + s*E*(2 - 1/c) >= (e*E - 1)/(2*(e^2 - 1))",
            "s > 1, c >= 1, E >= 1, 2 < e < 3",
        ),
    ],
    place="Example 3.3 (Section 3.2)",
    says="""For `0 <= nu <= 1` and `B >= 0`, the exponential loss has
    `EG >= min(nu*(exp(B) - 1)/(2*(exp(2) - 1)), 1/8)`.""",
    argument=f"""For `B <= 2` the bound is at most `min(nu/2, 1/8)`, which (1) gives. Otherwise let
    `nu > 0` and `s == B - 1`, take `c >= 1`, and write `E == exp(s)` and `F == exp(c)`. Build a
    sample in the plane with `x2 == eps*y*z`, so that the predictor `x2/eps` has the margins `z`.
    A noisy atom has mass `m`, label -1, `x1 == {negative}/B` and `z == -s`. The clean mass is
    `{tied!s}` at `z == 0` and `{right!s}` at `z == c`. The share `{share!s}` of each has label +1
    and `x1 == {positive}/B`; the rest has label -1 and `x1 == -{negative}/B`. By (2) this is a
    distribution. By (3) it lies in the unit ball for small `eps`, and `B*x1 + s - 1/2` has margin 1
    on the clean atoms. The slope at `z` is `-exp(-z)`, so (4) says that the gradient vanishes at
    `x2/eps`, whose error is `m*(1 + s*E*(2 - 1/c))`. If `m <= nu` at `c == 1`, the first
    inequality of (5) ends the proof. If not, `m` falls continuously to 0 as `c` grows, so some `c`
    has `m == nu`, and the second one does.""",
    coq=in_coq.EXPONENTIAL,
    remark="""Equation (4), which the paper cites here, would give the exponent `(B - 1)/4` and not
    `B`. The bound is true all the same, but it relies on the bias.""",
)
