"""Wide, sparse and degenerate tables. Each fast route is held against a plain one."""

import numpy as np
import pytest
from flint import fmpz, fmpz_mat
from scipy import sparse

from tests.support.awkward import awkward
from tests.support.certificates import check
from verifier import Distribution, InputError, Problem
from verifier.kernel.arithmetic.matrices import IntegerMatrix
from verifier.kernel.programs.minimizers import Polyhedron
from verifier.search.floats.scaling import Scaled

PLACES = [3, 700, 1500, 1999]
NARROW = np.array([[1, 0, 2, 0], [0, 1, 0, -1], [1, 1, 0, 0], [0, 0, -1, 3], [2, 0, 0, 1.5]])
LABELS = [1, -1, -1, 1, 1]


def spread():
    wide = np.zeros((len(NARROW), 2000))
    wide[:, PLACES] = NARROW
    return sparse.csr_array(wide)


def overlap(one, other):
    return one.lower <= other.upper and other.lower <= one.upper


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge", "logistic"])
def test_empty_columns_change_no_answer(loss):
    wide, narrow = (
        Problem(Distribution.from_arrays(X, LABELS), loss, ridge="1/4").solve()
        for X in (spread(), NARROW)
    )
    assert wide.status == narrow.status == "attained"
    assert overlap(wide.optimum, narrow.optimum)
    assert wide.optimum.upper - wide.optimum.lower < 1e-20
    assert (wide.best_error, wide.worst_error) == (narrow.best_error, narrow.worst_error)
    assert all(map(overlap, (wide.minimizer.w[j] for j in PLACES), narrow.minimizer.w))
    assert check(wide.certificate)


def test_wide_libsvm_text_is_the_same_table_as_the_matrix(tmp_path):
    lines = [
        f"{label:+} " + " ".join(f"{j + 1}:{x:g}" for j, x in zip(PLACES, row, strict=True) if x)
        for row, label in zip(NARROW, LABELS, strict=True)
    ]
    (tmp_path / "wide.svm").write_text("\n".join(lines))
    read, given = (
        Problem(table, "hinge", ridge=1).solve()
        for table in (
            Distribution.from_file(tmp_path / "wide.svm"),
            Distribution.from_arrays(spread(), LABELS),
        )
    )
    assert overlap(read.optimum, given.optimum)
    assert read.certificate["statement"]["problem"]["atoms"]["features"][0] == [
        [3, "1"],
        [1500, "2"],
    ]


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="limit on columns"):
        Distribution.from_arrays(sparse.csr_array((2, 10**9)), [1, -1])


@pytest.mark.parametrize("seed", range(24))
def test_routes_agree_on_awkward_tables(seed):
    X, y, loss, ridge = awkward(seed, most_rows=14)
    problem = Problem(Distribution.from_arrays(X, y), loss, ridge=ridge)
    fast, plain = problem.solve(route="direct"), problem.solve(route="cvxpy", exact=True)
    assert fast.status == plain.status != "undecided"
    assert overlap(fast.optimum, plain.optimum)
    if fast.status == "attained":
        assert overlap(fast.best_error, plain.best_error)
        assert overlap(fast.worst_error, plain.worst_error)
    assert check(fast.certificate)


def test_a_long_optimum_is_enclosed_unless_the_exact_one_is_asked_for():
    random = np.random.default_rng(0)
    X, y = random.standard_normal((150, 70)), random.choice([-1, 1], 150)
    problem = Problem(Distribution.from_arrays(X, y), "squared-hinge", ridge=1)
    quick, exact = problem.solve(route="direct"), problem.solve(route="direct", exact=True)
    assert exact.optimum.is_exact
    assert overlap(quick.optimum, exact.optimum)
    assert quick.worst_error == exact.worst_error


def test_the_time_limit_keeps_what_was_certified(monkeypatch):
    from verifier.kernel import OutOfTime

    def too_late(*_):
        raise OutOfTime

    monkeypatch.setattr("verifier.search.context.with_optimal_set", too_late)
    table = Distribution([(-1, +1, "1/10"), ("-1/2", -1, "3/20"), ("1/2", +1, "3/4")])
    solution = Problem(table, "hinge").solve(time_limit=100)
    assert (solution.status, str(solution.optimum)) == ("attained", "3/10")
    assert solution.worst_error.lower <= 0.25 <= solution.worst_error.upper
    assert not solution.worst_error.is_exact
    assert check(solution.certificate)


def test_a_ridge_does_not_hold_the_bias():
    """No row is at its kink, so the bias moves although every weight is held."""
    solution = Problem(Distribution.from_arrays(spread()[:2], [1, -1]), "hinge", ridge=100).solve()
    assert solution.unique is False


def test_free_directions_past_the_limit_are_not_allocated():
    table = Distribution.from_arrays(sparse.eye_array(2, 20_000, format="csr"), [1, -1])
    program = Problem(table, "hinge")._formal().lowered({})
    with pytest.raises(InputError, match="limit on cells"):
        _ = Polyhedron(program, [(None, None)] * 2, [], []).directions


@pytest.mark.parametrize("largest", [5, 2**61, 2**62, 2**64, 10**30])
def test_integers_of_any_length_round_to_their_floats(largest):
    entries = [[largest, -1, 0], [3, -largest, 1]]
    scaled = Scaled(IntegerMatrix(fmpz_mat(entries), fmpz(1)))
    assert (scaled.matrix * list(map(float, scaled.scales)) == np.array(entries, float)).all()


def test_scales_that_floats_cannot_follow():
    X, y, loss, ridge = awkward(400)
    solution = Problem(Distribution.from_arrays(X, y), loss, ridge=ridge).solve(route="direct")
    assert (loss, solution.status, solution.worst_error) == ("squared-hinge", "attained", 0)
    assert check(solution.certificate)
