from fractions import Fraction
from random import Random

import pytest

from tests.support.certificates import check
from verifier import Distribution, InputError, Problem, guarantee
from verifier.inputs.losses import LOSSES

COLUMNS = ["hinge", "squared-hinge", "logistic", "exponential", "squared", "modified-huber"]
TABLE = {
    ("1/100", 5, True): "1/10 259/1150 0.1704333 0.5709448 0.504444 0.169494",
    ("1/1000", 10, True): "1/50 187/2000 0.0373854 0.6132933 0.676702 0.036996",
    ("1/100", 5, False): "3/50 0.096505 0.094066 0.348440 0.297500 0.089540",
}
BOUNDED = [name for name in LOSSES if name != "unhinged"]


def tight(*arguments, digits=7, **options):
    found = guarantee(*arguments, digits=digits, **options)
    assert (found.upper - found.lower) * 10**digits <= found.upper
    assert check(found.certificate) == set(found.assumes)
    return found


@pytest.mark.parametrize(("nu", "B", "bias"), TABLE)
@pytest.mark.parametrize("loss", COLUMNS)
def test_the_table_of_known_values(loss, nu, B, bias):
    found, known = tight(loss, nu, B, bias=bias), TABLE[nu, B, bias].split()[COLUMNS.index(loss)]
    assert "reduction" in found.assumes
    if "/" in known:
        assert found == known
    else:
        last_place = Fraction(1, 10 ** (len(known) - 2))
        assert Fraction(known) - last_place < found < Fraction(known) + last_place


@pytest.mark.parametrize("loss", BOUNDED)
def test_the_edges(loss):
    assert tight(loss, "1/10", 5) == tight(loss, "1/2", 5) == 1
    assert tight(loss, "1e-9", 1000) >= "2e-6"
    assert tight(loss, "1/100", "1/2").lower == tight(loss, "1/100", 1).lower
    at_zero = {"squared": "4/9", "absolute": "4/5", "perceptron": 1}.get(loss, 0)
    assert tight(loss, 0, 5) == at_zero


@pytest.mark.parametrize(
    ("loss", "value"),
    [
        ("max(0, 1 - z/2)", 0.1),
        ("log(1 + exp(-100*z))", 0.1704333),
        ("max(0, 1 - z, 1 - 3*z)", 0.28),
        ("max(0, 1 - z)^3", 0.3659532),
        ("max(exp(-z), 1/2)", 0.5001111),
        ("exp(z)", 1),
    ],
)
def test_typed_losses(loss, value):
    assert float(tight(loss, "1/100", 5)) == pytest.approx(value, abs=1e-7)


def test_more_digits():
    assert "0.17043334" < tight("logistic", "1/100", 5, digits=20) < "0.17043335"


def test_ends_that_stay_apart_say_so():
    found = guarantee("exp(-z) + max(0, -z)", "1/100", 5)
    assert "1/10" < found < 1
    assert "do not agree to 7 digits" in found.notes[0]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("unhinged", "1/100", 5), {}, "unbounded below"),
        (("hinge", 2, 5), {}, "nu is not between"),
        (("hinge", "1/100", 1), {"bias": False}, "B must exceed 1"),
        (("hinge", "nu", 5), {}, "not a rational number"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(InputError, match=message):
        guarantee(*arguments, **options)


def admissible_sample(random, nu, B):
    """Near the worst case: a noisy atom far from the boundary, and clean ones near it."""
    bias = Fraction(random.choice([B - 1, B - 1, random.randint(0, B)]))
    atoms, weights = [], [random.randint(1, 4) ** 3 for _ in range(4)]
    for weight in weights:
        options = [(x, y) for x in (-1, Fraction(1 - bias, B), 1) for y in (-1, 1)]
        x, y = random.choice([(x, y) for x, y in options if y * (B * x + bias) >= 1])
        height = (1 - abs(x)) * Fraction(random.randint(-2, 2), 2)
        atoms.append(((x, height), y, (1 - nu) * weight / sum(weights)))
    return Distribution([*atoms, ((random.choice([1, 1, -1, 0]), 0), -1, nu)])


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge", "squared", "logistic", "exponential"])
def test_no_random_sample_beats_the_upper_end(loss):
    random, nu, B = Random(loss), Fraction(1, 20), 3
    solutions = (
        Problem(admissible_sample(random, nu, B), loss).solve(route="direct") for _ in range(150)
    )
    worst = max(s.worst_error.lower for s in solutions if s.status == "attained")
    assert nu < worst <= guarantee(loss, nu, B).upper
