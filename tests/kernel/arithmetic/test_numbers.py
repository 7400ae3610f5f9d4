import itertools
import operator
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq

from tests.support.certificates import exactly, read, refused, span
from tests.support.oracles import mp
from verifier.kernel.arithmetic.balls import from_ball, to_ball
from verifier.kernel.arithmetic.numbers import Enclosure, Unsettled, between, dot, signs_of
from verifier.kernel.arithmetic.signs import Cell

SPANS = [(-3, -2), (-1, 4), (0, 5), (2, 7), (3, 3), (-2, -2)]


def enclosure(lower, upper):
    return between(fmpq(lower), fmpq(upper))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_gives_the_exact_range(operation):
    for a, b in itertools.product(SPANS, repeat=2):
        if operation is operator.truediv and b[0] <= 0 <= b[1]:
            with refused():
                enclosure(*a) / enclosure(*b)
            continue
        corners = [operation(Fraction(x), y) for x in a for y in b]
        assert span(operation(enclosure(*a), enclosure(*b))) == (min(corners), max(corners))


def test_a_comparison_is_true_false_or_unsettled():
    x = enclosure(0, 5)
    assert [x >= 0, x < 6, x != -1, x < 0, x > 5, x == 6] == [True] * 3 + [False] * 3
    for compare in (operator.gt, operator.le, operator.eq, operator.ne):
        with pytest.raises(Unsettled, match=r"\[0, 5\]"):
            compare(x, 0)
    assert signs_of(enclosure(-1, 1)) == {-1, 0, 1}


def test_no_enclosure_is_inverted():
    with refused("empty"):
        enclosure(1, 0)


def test_vectors_of_different_lengths_have_no_product():
    with pytest.raises(ValueError, match="shorter"):
        dot([1, 2], [3])


@pytest.mark.parametrize("ball", [arb("nan"), arb("inf"), arb(0, "inf")])
def test_a_ball_that_is_not_finite_encloses_nothing(ball):
    with refused("finite"):
        from_ball(ball)


def test_balls_and_enclosures_contain_each_other():
    assert all(to_ball(enclosure(-1, 3)).contains(arb(end)) for end in (-1, 3))
    with ctx.workprec(64):
        lower, upper = span(from_ball(arb(1) / 3))
        assert span(from_ball(arb(2) ** -500)) == (0, Fraction(1, 2**128))
    assert lower < Fraction(1, 3) < upper < lower + Fraction(1, 2**60)
    with refused("every parameter"):
        to_ball(Cell(["x"]).parameters()["x"])


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("exp(1/3)", lambda: mpmath.exp(mp("1/3"))),
        ("log(1/2)", lambda: -mpmath.log(2)),
        ("log(1 + exp(-3))", lambda: mpmath.log1p(mpmath.exp(-3))),
        ("log(exp(2) + 1)", lambda: mpmath.log1p(mpmath.exp(2))),
        ("log(2 + exp(2))", lambda: mpmath.log(2 + mpmath.exp(2))),
        ("exp(1 + exp(2))", lambda: mpmath.exp(1 + mpmath.exp(2))),
        ("max(exp(1), 2) - min(log(3), 2)", lambda: mpmath.e - mpmath.log(3)),
    ],
)
def test_constants_agree_with_mpmath(text, reference):
    lower, upper = span(read(text, {}))
    with mpmath.workdps(700):
        assert mp(lower) < reference() < mp(upper) < mp(lower) + mp("1e-290")


def test_the_greater_of_overlapping_enclosures():
    assert span(read("max(x, y)", {"x": enclosure(0, 5), "y": enclosure(1, 2)})) == (1, 5)


class TestRationalFunctions:
    cell = Cell(["x", "y"])
    x, y = cell.ring.gens()

    @property
    def known(self):
        return self.cell.where(self.x, frozenset({1})).where(1 - self.y, frozenset({0, 1}))

    @pytest.mark.parametrize(
        ("text", "signs"),
        [
            ("x", {1}),
            ("-3/x", {-1}),
            ("y - 1", {-1, 0}),
            ("(1 - y)/(2*x)", {0, 1}),
            ("y^2", {0, 1}),
            ("x*y", {-1, 0, 1}),
            ("x + 1", {-1, 0, 1}),
            ("1/x - y/x + (y - 1)/x", {0}),
            ("x*exp(1)", {1}),
            ("x + exp(1) - x", {1}),
        ],
    )
    def test_signs_come_from_the_factors_alone(self, text, signs):
        assert signs_of(read(text, self.known.parameters())) == signs

    def test_a_denominator_must_be_known_not_to_vanish(self):
        with pytest.raises(Unsettled) as doubt:
            read("1/(1 - y)", self.known.parameters())
        assert (str(doubt.value.number), doubt.value.signs) == ("-y + 1", {0})

    def test_values_and_text(self):
        quotient = read("(x*y + x)/(2*x^2)", self.known.parameters())
        assert exactly(quotient.at([fmpq(2), fmpq(5)])) == Fraction(3, 2)
        product = read("x*(2 + log(1 + exp(x)) - x)", self.known.parameters())
        assert [str(end) for end in (product.lower, product.upper)] == ["2*x", "27/10*x"]
        assert str(quotient) == "(1/2*y + 1/2)/(x)"

    def test_which_points_a_cell_contains(self):
        points = [(1, 1), (1, 0), (0, 0), (-1, 0), (1, 2)]
        inside = [self.known.contains(list(map(fmpq, point))) for point in points]
        assert inside == [True, True, False, False, False]
        below = self.cell.where(self.x, frozenset({-1}))
        assert [below.contains([fmpq(x)] * 2) for x in (-1, 0)] == [True, False]

    def test_a_split_is_on_one_factor_and_leaves_something(self):
        for polynomial in (self.x * self.y, self.x**2, self.x - self.x + 1):
            with refused("irreducible"):
                self.cell.where(polynomial, frozenset({1}))
        with refused("contradicts"):
            self.known.where(self.x, frozenset({-1, 0}))

    def test_softplus_of_a_parameter_is_enclosed(self):
        value = read("log(1 + exp(x)) - x", self.known.parameters())
        assert isinstance(value, Enclosure)
        assert [str(end) for end in (value.lower, value.upper)] == ["0", "7/10"]
        with refused("not a rational expression"):
            read("exp(x)", self.known.parameters())
