"""A float that was typed is the number that was typed, wherever it comes in."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
import sympy
from flint import arb, fmpq
from scipy import sparse

from tests.support.certificates import cells_of, exactly
from verifier import Distribution, InputError, Problem, Program, certify, check, formula
from verifier.inputs.floats import rationals_of
from verifier.kernel import ListedMatrix, in_balls, working_precision
from verifier.kernel.arrays import meant_matrix


def by_the_rule(x):
    """One float at a time, with the standard library."""
    if float(text := f"{x:.9g}") == x and abs(x) > 1e-307:
        return Fraction(text)
    near = Fraction(x).limit_denominator(99_999)
    is_simple = len(f"{abs(near.numerator)}{near.denominator}") <= 6 and float(near) == x
    return near if is_simple else Fraction(x)


def test_the_rule_on_every_sort_of_float():
    random = np.random.default_rng(0)

    def integers(most):
        return random.integers(1, 10 ** random.integers(1, most + 1, 3000))

    powers = random.integers(-40, 40, 3000)
    decimals = [float(f"{m}e{e}") for m, e in zip(integers(10), powers, strict=True)]
    edges = [0.0, 5e-324, 1e308, 2.0**53, 2.0**70, 999 / 998, 1 / 99_999, 1 / 100_001, 99_998 / 3]
    floats = np.r_[decimals, integers(5) / integers(5), 10.0 ** np.arange(-30, 30), edges]
    floats = np.r_[floats, -floats, np.nextafter(floats, 0), random.normal(size=3000)]
    assert list(map(exactly, rationals_of(floats))) == list(map(by_the_rule, floats.tolist()))


@pytest.mark.parametrize(
    ("given", "meant"),
    [(0.1, "1/10"), (1 / 3, "1/3"), (np.float64(1e-30), f"1/{10**30}"), (sympy.Float(0.1), "1/10")],
)
def test_a_single_value(given, meant):
    assert formula(given).text == meant
    assert Program("x", minimize="x", subject_to="x >= c").at(c=given).solve().optimum == meant


def test_a_table_is_the_same_through_arrays_as_from_its_file(tmp_path):
    (path := tmp_path / "line.csv").write_text("a,b,label\n0.1,0.3,1\n0.2,0.6,-1\n0.3,0.9,1\n")
    frame = pd.read_csv(path)
    X, y = frame[["a", "b"]], frame["label"]
    solution = Problem(Distribution.from_arrays(X, y), "hinge").solve()
    assert (solution.optimum, solution.worst_error) == ("2/3", "1/3")
    assert check(solution.certificate, table=Distribution.from_file(path))
    binary = Problem(Distribution.from_arrays(X, y, floats="binary"), "hinge").solve()
    assert (binary.optimum, bool(check(binary.certificate))) == (0, True)


def test_weights_rates_and_wide_tables():
    table = Distribution.from_arrays([[1], [2]], [0, 1], [0.1, 0.2], noise_column=[0.1, 1 / 3])
    assert [row[-1] for row in cells_of(table)] == ["1/3", "2/3"]
    assert [rate.text for rate in table._flips] == ["1/10", "1/3"]
    X = sparse.eye_array(2, 2000, format="csr") * 0.1
    for floats, entry in ("typed", Fraction(1, 10)), ("binary", Fraction(0.1)):
        wide = Distribution.from_arrays(X, [1, 1], floats=floats)._table
        assert exactly(wide.rows(False, {})[0].entries(0)[0]) == entry
        assert Fraction(wide.listed[0][0].text) == entry


@pytest.mark.parametrize("height", [7, 10_000])
def test_a_matrix_of_typed_and_computed_columns(height):
    random = np.random.default_rng(height)
    X = random.normal(size=(height, 5))
    X[:, 0], X[:, 1], X[::3, 2] = X[:, 0].round(3), random.integers(256, size=height) / 255, 0.1
    X[:, 3] = random.choice([1e-30, 0.7, 1e25 / 1e12], height)
    matrix = meant_matrix(X)
    plain = ListedMatrix(
        [[fmpq(*by_the_rule(x).as_integer_ratio()) for x in row] for row in X.tolist()], 5
    )
    v, weights = [fmpq(k + 1, 7) for k in range(5)], [fmpq(k % 9, 11) for k in range(height)]
    assert (
        matrix.select([3, 0]).rows()
        == plain.select([3, 0]).rows()
        == [matrix.row(3), matrix.row(0)]
    )
    exact = [*plain.times(v), *plain.combine(weights)]
    assert [*matrix.times(v), *matrix.combine(weights)] == exact
    with working_precision(160):
        balls = in_balls(matrix)
        found = [*balls.times(list(map(arb, v))), *balls.combine(list(map(arb, weights)))]
        assert all(
            b.overlaps(arb(x)) and b.rad() < 1e-20 for b, x in zip(found, exact, strict=True)
        )


def test_typed_models():
    x, z = cp.Variable(10), cp.Variable(100)
    tenths = cp.Problem(cp.Minimize(cp.sum_squares(x)), [cp.sum(x) == 1, x >= 0.1])
    assert (certify(tenths).optimum, certify(tenths, floats="binary").status) == (
        "1/10",
        "infeasible",
    )
    assert Program.from_cvxpy(tenths).prove("optimum == 1/10")
    assert Program.from_cvxpy(tenths, floats="binary").prove("optimum > 10^9")
    worst = cp.Problem(cp.Minimize(cp.sum_largest(z, 2.5)), [z == np.arange(100)])
    assert certify(worst).optimum == 99 + 98 + Fraction(97, 2)
    with pytest.raises(InputError, match="floats is 'decimal'"):
        certify(tenths, floats="decimal")


def test_columns_keep_their_places_in_a_table_that_is_read_in_strips():
    X = np.random.default_rng(0).normal(size=(30_000, 5))
    X[:, 2], X[:, 4], X[7, 3] = X[:, 2].round(2), np.arange(30_000) / 3, 0.1
    expected = [*map(Fraction, X[7, :2]), Fraction(str(X[7, 2])), Fraction(1, 10), Fraction(7, 3)]
    assert [Fraction(str(x)) for x in meant_matrix(X).row(7)] == expected
