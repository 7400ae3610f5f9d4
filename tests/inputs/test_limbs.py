"""Products made from limbs enclose the exact ones, which rationals give."""

import numpy as np
import pytest
from flint import arb, fmpq

from verifier.inputs import limbs
from verifier.inputs.float_matrices import FloatMatrix
from verifier.kernel import ends, from_ball, in_balls, matrix_of, working_precision


@pytest.fixture(autouse=True)
def short_strips(monkeypatch):
    monkeypatch.setattr(limbs, "_STRIP", 16)


def table(random):
    floats = random.normal(size=(50, 4)) * 10.0 ** random.integers(-9, 10, size=4)
    floats[random.random(floats.shape) < 0.1] *= 1e-200
    floats[random.random(floats.shape) < 0.1] = 0
    floats[16:32] *= random.integers(2)
    return floats, matrix_of(FloatMatrix(floats).rows(), 4)


def vector(random, count):
    scale, spread = fmpq(2) ** int(random.integers(-200, 200)), int(random.choice([1, 30, 300]))
    tops, bits = random.integers(-9, 10, count).tolist(), random.integers(spread, size=count)
    return [scale * top / 7 / 2**k for top, k in zip(tops, bits.tolist(), strict=True)]


@pytest.mark.parametrize("precision", [32, 128, 158, 500])
@pytest.mark.parametrize("seed", range(12))
def test_products_hold_the_exact_ones_and_those_of_a_saved_table(seed, precision):
    random = np.random.default_rng(seed)
    floats, exact = table(random)
    for product, count in ("times", 4), ("combine", 50):
        centre = vector(random, count)
        radii = [abs(x) / 10**9 * (seed % 2) for x in vector(random, count)]
        corner = [x + r * int(random.choice([-1, 1])) for x, r in zip(centre, radii, strict=True)]
        with working_precision(precision):
            balls = [arb(x) + arb(0, arb(r).upper()) for x, r in zip(centre, radii, strict=True)]
            ours = getattr(limbs.in_limbs(floats), product)(balls)
            saved = getattr(in_balls(exact), product)(balls)
        with working_precision(3000):
            for ball, x, other in zip(ours, getattr(exact, product)(corner), saved, strict=True):
                low, high = ends(from_ball(ball))
                assert low <= x <= high
                assert ball.contains(other)


def test_products_are_tight_and_keep_exact_zeros():
    matrix = limbs.in_limbs(np.array([[0.1, 0], [0, 0.3], [0, 0]] * 9))
    with working_precision(128):
        levels = matrix.times([1 / arb(3), arb(0)])
        sums = matrix.combine([1 / arb(3), arb(0), arb(5)] * 9)
    assert [x.is_zero() for x in (*levels[:3], *sums)] == [False, True, True, False, True]
    assert max(x.rad() for x in (*levels, *sums)) < 1e-29


@pytest.mark.parametrize("entry", [arb.nan(), arb.pos_inf(), arb(2) ** 500, arb(2) ** 5000])
def test_numbers_beyond_floats_are_left_to_flint(entry):
    with working_precision(128):
        assert limbs.in_limbs(np.ones((3, 2))).times([arb(1), entry]) is None


def test_a_number_too_small_for_a_float_is_in_the_radius():
    with working_precision(128):
        (level,) = limbs.in_limbs(np.ones((1, 1))).times([arb(2) ** -5000])
    assert level.contains(arb(2) ** -5000)


@pytest.mark.parametrize("entry", [1e-260, -5e-324, 2.0**53])
def test_a_table_that_scaling_could_round_has_no_limbs(entry):
    assert limbs.in_limbs(np.array([[1.0], [entry]])) is None
