"""The loss grammar, and the three things that are read off it: pieces, jets and tails."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq

from tests.support.certificates import exactly, lowered, problem, read, read_loss, refused, span
from tests.support.oracles import mp
from verifier.kernel.arithmetic.balls import from_ball
from verifier.kernel.functions.convex import mirrored
from verifier.kernel.functions.jets import jet_of
from verifier.kernel.functions.pieces import NoExactForm, pieces_of, value_at
from verifier.kernel.functions.tails import asymptote, is_bounded_below

POLYNOMIAL = {
    "1 - z/2": "",
    "max(0, 1 - z)": "1",
    "-min(0, z - 2)": "2",
    "max(0, 1 - z, 1 - 3*z, -7)": "0 1",
    "3*abs(1 - 2*z)/4 + z": "1/2",
    "abs(max(0, z))": "0",
    "-2*min(z, 1)": "1",
    "-(-abs(z))^1": "0",
    "(1 - z)^2": "",
    "z^4": "",
    "2*(1 - z)*(1-z)": "",
    "max(0, 1 - z)^3": "1",
    "abs(z - 1)^3": "1",
    "max(z - 1, 1 - z)^3": "1",
    "max(z - 1, 3 - z)^2": "2",
    "(abs(z) + 1)^2": "0",
    "(z^2)^3": "",
    "max(z^2, 4)": "-2 2",
    "max(4*z^2, 3*z + 1)": "-1/4 1",
    "max(z^2, 2*z - 1)": "",
    "max(z^2, -1)": "",
    "max(2*(z - 1/3)^2, 0)": "",
    "max(2*(z - 1/2)^2, 0)": "",
    "max(2*(z - 1/15)^2, 0)": "",
    "max(2*(z - 3)^2, 0)": "",
    "max(z^2, 1/16)": "-1/4 1/4",
    "max(0*z + 1, 0*z - 5, z)^2 + max(0*z + 1, 0*z - 5)^2": "1",
    "-(min(z, 1) + min(z, 2))": "1 2",
    "max(z^2 + z, z^2 + 1)": "1",
    "huber(z - 1, 2)": "-1 3",
    "huber(max(0, 1 - z), 1/2)": "1/2 1",
    "abs(z) - z + max(0, z) + max(0, -z) - 0*z": "0",
}
SMOOTH = [
    "exp(-2*z)",
    "log(1 + exp(1 - 3*z))/2",
    "exp(z^2/4)",
    "exp(-z)^3",
    "log(exp(abs(z)) + 1)",
    "huber(exp(z), 2)",
    "max(exp(z), 1/2) + max(z^2, 1 - z)",
    "exp(1)*max(0, 1 - z)",
]
POINTS = [fmpq(k, 7) + fmpq(1, 100) for k in range(-27, 28, 3)]


def loss(text):
    return read_loss(text, {})


@pytest.mark.parametrize(
    ("text", "culprit"),
    [
        ("min(1, max(0, 1 - z))", "min"),
        ("1 - max(0, z)", "'max\\(0, z\\)' concave"),
        ("-2*abs(z)", "abs"),
        ("-exp(z)", "exp"),
        ("-(abs(z) + 1)", "abs"),
        ("exp(-z^2)", "z\\^2"),
        ("-log(1 + exp(z))", "log"),
        ("log(z)", "log"),
        ("log(2 + exp(z))", "log"),
        ("log(1 + abs(z))", "log"),
        ("z^3", "'z\\^3' convex"),
        ("z*z*z", "z\\*z\\*z"),
        ("-z*z", "z"),
        ("z*z*-1", "z"),
        ("z*(1 - z)", "z"),
        ("z^2 - 2*z^2", "z"),
        ("z*(z + 1)*z", "z"),
        ("z*(z + 1) + abs(z)", "z"),
        ("(z^2 - 1)^2", "z"),
        ("(z^2 + z)^2", "z"),
        ("max(-1, z)^2", "max"),
        ("max(-1, z, 2*z)^2", "max"),
        ("max(z - 1, -z)^2", "max"),
        ("max(z + 1, 2*z)^2", "max"),
        ("abs(z^2 - 1)", "abs"),
        ("1/z", "z"),
        ("(x*z)^0", "\\^0"),
        ("huber(z, 0)", "huber"),
        ("huber(z, z)", "huber"),
        ("-huber(z, 1)", "huber"),
        ("huber(z^2 - 1, 1)", "huber"),
    ],
)
def test_what_is_not_shown_convex_is_named(text, culprit):
    with refused(f"not shown convex.*{culprit}"):
        loss(text)


def test_a_quadratic_is_convex_by_its_leading_coefficient():
    assert pieces_of(loss("z*(z + 1)")).polynomials == [[0, 1, 1]]
    assert pieces_of(loss("(3*(1 - z)^2 - (1 + z)^2)/2")).polynomials == [[1, -4, 1]]


def test_parameters_reach_every_part_of_a_loss():
    text = "c*max(0, 1 - z/c) + exp(c*z) + log(1 + exp(c*z)) + (z - c)^2 - -abs(z + c)^1"
    text += " + huber(z - c, c) + (z + c)*(z + c)"
    assert read_loss(text, {"c": fmpq(2)}) == loss(text.replace("c", "2"))


@pytest.mark.parametrize(("text", "breaks"), POLYNOMIAL.items())
def test_pieces_are_the_formula(text, breaks):
    pieces = pieces_of(loss(text))
    assert list(map(str, pieces.breaks)) == breaks.split()
    for z in POINTS + pieces.breaks:
        for k in pieces.around(z):
            low, high = pieces.span(k)
            assert (z if low is None else low) <= z <= (z if high is None else high)
            assert value_at(pieces.polynomials[k], z) == read(text, {"z": z})


@pytest.mark.parametrize(
    "text",
    [
        *SMOOTH,
        "max(z^2, 1 - z)",
        "max(z^4, 1)",
        "max(2*z^2, 1)",
        "max(abs(z)^3, 1)",
        "max(z^2, 1/8)",
    ],
)
def test_other_losses_have_no_pieces(text):
    with pytest.raises(NoExactForm, match="piecewise polynomial"):
        pieces_of(loss(text))


def mp_value(text):
    def value(z):
        mantissa, exponent = z.man_exp
        exact = fmpq(int(mantissa) * (-1 if z < 0 else 1)) * fmpq(2) ** int(exponent)
        return mp(span(read(text, {"z": exact}))[0])

    return value


@pytest.mark.parametrize("text", [*POLYNOMIAL, *SMOOTH])
def test_jets_agree_with_numerical_derivatives(text):
    with ctx.workprec(200), mpmath.workdps(40):
        for z in POINTS[::2]:
            jet = jet_of(loss(text))(arb(z))
            for order, ball in enumerate(jet):
                expected = mpmath.diff(mp_value(text), mp(exactly(z)), order)
                assert all(abs(mp(end) - expected) < 1e-25 for end in span(from_ball(ball)))


@pytest.mark.parametrize("text", [*POLYNOMIAL, *SMOOTH])
def test_a_jet_over_a_ball_contains_those_at_its_points(text):
    jet = jet_of(loss(text))
    for centre in range(-3, 4):
        whole = jet(arb(centre, 0.25))
        for offset in (-0.125, 0.125):
            assert all(map(arb.contains, whole, jet(arb(centre + offset))))


def test_at_a_kink_a_jet_holds_both_slopes_and_no_curvature():
    value, slope, bend = jet_of(loss("max(-z, 2*z)"))(arb(0))
    assert (value == 0, slope.contains(-1), slope.contains(2)) == (True, True, True)
    assert bend.is_nan()


@pytest.mark.parametrize(
    ("text", "left", "right"),
    [
        ("max(0, 1 - z)", "1 1 reached", "0 0 reached"),
        ("log(1 + exp(2 - 3*z))", "3 2 above", "0 0 above"),
        ("2*exp(-z) + 5", None, "0 5 above"),
        ("0*exp(z) + 3*abs(z - 1)", "3 3 reached", "3 -3 reached"),
        ("max(0, exp(-z))", None, "0 0 above"),
        ("max(1, exp(-z))", None, "0 1 reached"),
        ("max(1 - z, 3 - z, z)", "1 3 reached", "1 0 reached"),
        ("exp(max(0, -z))", None, "0 1 reached"),
        ("exp(exp(-z))", None, "0 1 above"),
        ("(exp(-z) + 2)^3", None, "0 8 above"),
        ("max(0, 1 - z)^2", None, "0 0 reached"),
        ("huber(2*z - 1, 3)", "12 -3 reached", "12 -15 reached"),
        ("huber(exp(-z) + 3, 2)", None, "0 8 above"),
        ("huber(log(1 + exp(z)), 1)", "0 0 above", "2 -1 above"),
        ("z^2", None, None),
        ("exp(z/2)", "0 0 above", None),
    ],
)
def test_asymptotes(text, left, right):
    lines = [asymptote(loss(text), side) for side in (-1, 1)]
    words = [a and f"{a.slope} {a.intercept} {'reached' if a.reached else 'above'}" for a in lines]
    assert words == [left, right]


def test_the_limit_of_a_softplus_that_levels_off():
    lower, upper = span(
        asymptote(loss("log(1 + exp(max(0, -z))) + (log(3) - log(3))"), 1).intercept
    )
    assert Fraction("0.693147") < lower < upper < Fraction("0.693148")


@pytest.mark.parametrize(
    ("text", "bounded"),
    [
        ("1 - z", False),
        ("exp(z) + z/2", False),
        ("exp(-z)", True),
        ("abs(z)", True),
        ("exp(-z) + exp(1)", True),
    ],
)
def test_which_losses_are_bounded_below(text, bounded):
    assert is_bounded_below(loss(text)) is bounded


def test_noise_mixes_a_loss_with_its_mirror_image():
    squared_hinge = loss("2*max(0, 1 - z)^2")
    assert mirrored(squared_hinge) == loss("2*max(0, 1 + z)^2")
    mixed = loss("3/2*max(0, 1 - z)^2 + max(0, 1 + z)^2/2")
    (noisy,) = lowered(problem("1 +1 1", "2*max(0, 1 - z)^2", noise="1/4")).parts
    assert pieces_of(noisy.function) == pieces_of(mixed)
