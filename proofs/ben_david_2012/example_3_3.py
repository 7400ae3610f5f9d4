"""Example 3.3 (Section 3.2): the exponential loss."""

from verifier import Claim, Distribution, ErrorGuarantee, Statement, Witness, formula

from .samples import partly_balanced
from .setting import B, nu

s, e, half = B - 1, formula("exp(1)"), formula("1/2")
SLOPE = s * formula("exp(B - 1)")  # the margin -s times the loss's slope there


def sample(noisy, clean, scale, when):
    """The predictor along x2 is optimal. It gives the mass `noisy` the margin -s.

    `clean` has its other margins, with their masses. Each is shared between the two labels so that
    the gradient vanishes along x1 and the bias too. `scale` keeps the atoms in the unit ball.
    """
    positive, negative = (1 + half - s) / B, (s + half) / B
    atoms = [((negative, s / scale), -1, noisy)]
    for margin, mass in clean:
        height = margin / scale if margin != 0 else 0
        atoms.append(((-negative, -height), -1, (2 * s - 1) / (4 * s) * mass))
        atoms.append(((positive, height), +1, (2 * s + 1) / (4 * s) * mass))
    return Witness(Distribution(atoms), (B, 0, s - half), when=when, minimizer=(0, scale, 0))


# With the clean margins 0 and 2 alone, the masses sum to 1 at this noise.
ENOUGH = 2 / (2 + SLOPE * (3 + e**2))
saturated = sample(
    ENOUGH,
    [(0, 3 * ENOUGH * SLOPE / 2), (2, ENOUGH * SLOPE / 2 * e**2)],
    4 * B**2,
    f"B > 2, nu >= {ENOUGH}, {ENOUGH * (1 + 3 * SLOPE / 2)} >= 1/8",
)

# With less noise, the mass that is left goes to the far margin c, and the margin 1 makes up for it.
c, far = 2 / nu**2, formula("exp(1/nu^2)^2")
rest = (1 - nu / ENOUGH) / (far + (c - 2) * e - (c - 1) * e**2)
spread = sample(
    nu,
    [
        (0, 3 * nu * SLOPE / 2),
        (1, (c - 2) * rest * e),
        (2, (nu * SLOPE / 2 - (c - 1) * rest) * e**2),
        (c, rest * far),
    ],
    4 * B**2 / nu**2,
    f"B > 2, 0 < nu < {ENOUGH}, {SLOPE} >= 1, nu <= 1/6, {nu * (far - 1)} >= {3 * c}, "
    f"{nu * SLOPE} <= 1/5, {SLOPE} >= (exp(B) - 1)/3",
)
# The last conditions of each sample follow from the first ones. They guide the proof, as lemmas.
narrow = partly_balanced(nu / 2, "nu > 0, B <= 2, exp(B) <= exp(2)")

example = Claim(
    "example-3.3",
    "The lower bound for the exponential loss",
    Statement(
        "EG >= min(nu*(exp(B) - 1)/(2*(exp(2) - 1)), 1/8)",
        "0 <= nu <= 1, B >= 0",
        guarantees={"EG": ErrorGuarantee("exponential", witnesses=[saturated, spread, *narrow])},
    ),
    place="Example 3.3 (Section 3.2)",
    says="""For `0 <= nu <= 1` and `B >= 0`, the exponential loss has
    `EG >= min(nu*(exp(B) - 1)/(2*(exp(2) - 1)), 1/8)`.""",
    remark="""Equation (4), which the paper cites here, would give the exponent `(B - 1)/4` and not
    `B`. The bound is true all the same, but it relies on the bias.""",
)
