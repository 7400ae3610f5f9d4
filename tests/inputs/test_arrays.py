from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tests.support.certificates import cells_of, check
from verifier import Distribution, InputError, Problem
from verifier.printing.numbers import as_fraction


def rows(distribution):
    matrix, masses = distribution._table.rows(False, {})
    return [list(map(as_fraction, matrix.row(i))) for i in range(len(masses))]


@pytest.mark.parametrize("seed", range(10))
def test_floats_are_their_exact_binary_values(seed):
    random = np.random.default_rng(seed)
    X = random.standard_normal((20, 3)) * 10.0 ** random.integers(-3 * seed**2, 10, (20, 3))
    X[0] = [0, 5e-324 * (seed % 2), -1]
    assert rows(Distribution.from_arrays(X, np.ones(20))) == [list(map(Fraction, x)) for x in X]


def test_large_integers_are_not_rounded():
    frame = pd.DataFrame({"count": [2**60 + 1], "share": [0.5]})
    assert rows(Distribution.from_arrays(frame, [1])) == [[2**60 + 1, Fraction(1, 2)]]


def test_frames_labels_and_weights():
    frame = pd.DataFrame({"x": [-1, 0.5, 1, 9], "y": ["no", "no", "yes", "no"], "n": [3, 1, 6, 0]})
    sample = Distribution.from_arrays(frame[["x"]], frame["y"], frame["n"])
    plain = Distribution([(-1, -1, "3/10"), ("1/2", -1, "1/10"), (1, +1, "3/5")])
    solution = Problem(sample, "squared").solve()
    assert solution.optimum == Problem(plain, "squared").solve().optimum
    assert check(solution.certificate)
    assert rows(Distribution.from_arrays([2], ["no"], positive="no")) == [[2]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2], [3, np.nan]], [0, 1]), r"X\[1, 1\] is nan"),
        (([[np.inf], [1]], [0, 1]), r"X\[0, 0\] is inf"),
        ((pd.DataFrame({"x": pd.array([1, None], "Int64")}), [0, 1]), r"X\[1, 0\]"),
        (([[1], [2]], [0, np.nan]), r"y\[1\] is nan"),
        (([[1], [2]], [0, 1], [1, np.inf]), r"sample_weight\[1\] is inf"),
        (([[1], [2]], [0, 1], [1, -1]), r"sample_weight\[1\] is negative"),
        (([[1], [2]], [0, 1], [0, 0]), "every sample weight"),
        (([[1], [2]], [0, 1, 1]), "2 rows, but y has 3"),
        (([[1], [2, 3]], [0, 1]), "differ in length"),
        (([["a"], ["b"]], [0, 1]), r"X\[0, 0\]"),
        (([], []), "shape"),
        ((np.ma.masked_equal([[1], [-999]], -999), [0, 1]), r"X\[1, 0\] is masked"),
    ],
)
def test_bad_entries_are_refused_by_position(arguments, message):
    with pytest.raises(InputError, match=message):
        Distribution.from_arrays(*arguments)


def test_polars_columns_keep_their_own_types():
    import polars

    frame = polars.DataFrame({"count": [2**53 + 1, 0], "share": [0.5, 0.25]})
    assert cells_of(Distribution.from_arrays(frame, [0, 1]))[0][:2] == [str(2**53 + 1), "1/2"]


def test_a_missing_label_is_no_class_but_a_word_is():
    with pytest.raises(InputError, match="not a finite number"):
        Distribution.from_arrays([[1], [2]], ["a", float("nan")])
    assert len(Distribution.from_arrays([[1], [2]], ["None", "Some"])) == 2


def test_a_huge_sparse_matrix_is_not_filled_in():
    from scipy.sparse import csr_array

    with pytest.raises(InputError, match="limit on"):
        Distribution.from_arrays(csr_array((10_000, 10**9)), [0, 1] * 5000)
