"""Exact minimizers, and the proof about all of them."""

from fractions import Fraction

import pytest

from tests.support.certificates import exactly, findings, problem, refused, span, stationary

# The risk is 1 for -1 <= w <= 1. At w = 0 both atoms are errors.
TIE = problem("1 +1 1/2; 1 -1 1/2")
LOPSIDED = problem("1 +1 3/4; 1 -1 1/4")
# Every -1 <= w <= 1 is a minimizer, with the error 2/3 to the left, 1 at 0 and 1/3 to the right.
SEGMENT = problem("1/2 +1 2/3; 1 -1 1/3")


def split(atom, errs, **other):
    return {"atom": atom, "errs": errs, "else": other}


def test_a_vertex():
    found = findings(LOPSIDED, stationary("1", [(0, "1/3")]))
    assert (found.status, found.unique, found.minimizer, found.gap) == ("attained", True, [1], 0)
    values = map(exactly, (found.optimum, found.best_error, found.worst_error))
    assert list(values) == [Fraction(1, 2), Fraction(1, 4), Fraction(1, 4)]
    assert found.lemmas == {"weak-duality", "stationarity", "farkas"}


def test_without_the_optimal_set_nothing_is_known_of_the_errors():
    proof = stationary("1", [(0, "1/3")])
    del proof["minimizers"]
    found = findings(LOPSIDED, proof)
    assert (found.unique, span(found.best_error), span(found.worst_error)) == (
        "unknown",
        (0, 1),
        (0, 1),
    )
    assert found.lemmas == {"weak-duality", "stationarity"}


@pytest.mark.parametrize(
    ("proof", "message"),
    [
        (stationary("1"), "do not balance"),
        (stationary("1", [(0, "1/3 + 1e-40")]), "do not balance"),
        (stationary("0", [(0, "1/3")]), "negative subgradient of row 0"),
        (stationary("1+1e-40", [(0, "1/3")]), "negative subgradient of row 0"),
        (stationary("-1", [(1, "3")]), "negative subgradient of row 1"),
        (stationary("1", [(0, "-1")]), "negative subgradient of row 0"),
        (stationary("1 0", [(0, "1/3")]), "expected 1 numbers"),
        (stationary("1", [(0, "1/3")], "0"), "expected 0 numbers"),
    ],
)
def test_a_predictor_that_is_not_stationary(proof, message):
    with refused(message):
        findings(LOPSIDED, proof)


# Enough rows to be kept as integers, whose margins are compared with the kink unreduced.
SEVENTHS = "; ".join(["3/7 +1 1/20"] * 15 + ["3/7 -1 1/20"] * 5)
SHARED = [(i, "1/3") for i in range(15)]


def test_a_kink_is_found_among_rows_over_one_denominator():
    found = findings(problem(SEVENTHS), stationary("7/3", SHARED))
    assert (exactly(found.optimum), exactly(found.worst_error)) == (Fraction(1, 2), Fraction(1, 4))


@pytest.mark.parametrize("predictor", ["7/3 + 1e-40", "7/3 - 1e-40", "1/3", "1", "7"])
def test_and_so_is_a_margin_that_misses_it(predictor):
    proof = {**stationary("0", SHARED), "predictor": [predictor]}
    with refused("negative subgradient of row 0"):
        findings(problem(SEVENTHS), proof)


def test_a_curved_piece_takes_the_true_margin_of_such_rows():
    found = findings(problem(SEVENTHS, "(1 - z)^2"), stationary("7/6"))
    assert exactly(found.optimum) == Fraction(3, 4)


def test_a_ridge_fixes_the_weights():
    found = findings(problem("1 +1 1", ridge="4"), stationary("1/4"))
    assert (exactly(found.optimum), found.unique) == (Fraction(7, 8), True)
    with refused("balance"):
        findings(problem("1 +1 1", ridge="4"), stationary("1/2"))


def test_a_ridge_leaves_the_bias_free():
    both = problem("1 +1 1/4; 1 -1 1/4; 0 +1 1/4; 0 -1 1/4", bias=True, ridge="1")
    assert findings(both, stationary("0 0", others=[["0", "1"]])).unique is False
    with refused("not a minimizer"):
        findings(both, stationary("0 0", others=[["1/2", "0"]]))


def test_curved_pieces_fix_their_margins():
    found = findings(problem("1 +1 3/4; 1 -1 1/4", "(1 - z)^2"), stationary("1/2"))
    assert (exactly(found.optimum), found.unique) == (Fraction(3, 4), True)


def test_a_flat_piece_beside_a_curved_one():
    separable = problem("1 +1 1", "max(0, 1 - z)^2")
    assert findings(separable, stationary("1", others=[["7"]])).unique is False
    with refused("not a minimizer"):
        findings(separable, stationary("1", others=[["0.999"]]))
    mirror = problem("1 +1 1", "max(0, 1 + z)^2")
    assert findings(mirror, stationary("-1", others=[["-7"]])).unique is False
    with refused("not a minimizer"):
        findings(mirror, stationary("-1", others=[["-0.999"]]))


class TestConstraints:
    held = {**LOPSIDED, "subject_to": "2*w <= 1"}  # noqa: RUF012

    def test_a_multiplier_holds_the_minimizer(self):
        found = findings(self.held, stationary("1/2", [], "1/4"))
        assert (exactly(found.optimum), found.unique) == (Fraction(3, 4), True)

    def test_without_a_multiplier_the_constraint_only_bounds_the_set(self):
        bounded = {**TIE, "subject_to": "w >= 1/2"}
        found = findings(bounded, stationary("1/2", [], "0", others=[["1"]]))
        assert found.unique is False
        with refused("not a minimizer"):
            findings(bounded, stationary("1", [], "0", others=[["1/4"]]))

    def test_a_predictor_outside(self):
        with refused("breaks constraint 0"):
            findings(self.held, stationary("1", [(0, "1/3")], "0"))

    def test_a_multiplier_on_a_slack_constraint(self):
        with refused("slack"):
            findings(self.held, stationary("0", [], "1/4"))

    def test_a_negative_multiplier(self):
        with refused("negative"):
            findings({**LOPSIDED, "subject_to": "w >= 0"}, stationary("0", [], "-1/2"))


class TestOptimalSet:
    def test_with_no_tree_the_errors_are_enclosures(self):
        found = findings(SEGMENT, stationary("1/2"))
        assert found.unique == "unknown"
        assert span(found.best_error) == (0, Fraction(1, 3))
        assert span(found.worst_error) == (Fraction(1, 3), 1)

    def test_a_tree_and_witnesses_make_them_exact(self):
        best = {"splits": [split(0, True, splits=[split(1, True, empty=[[0, "2"], [1, "1"]])])]}
        found = findings(SEGMENT, stationary("-1/2", others=[["0"], ["1"]], best=best))
        assert (exactly(found.best_error), exactly(found.worst_error)) == (Fraction(1, 3), 1)
        assert found.unique is False

    def test_a_tree_bounds_the_worst_error(self):
        apart = problem("1 +1 1/2; 1 -1 1/2", subject_to="w >= 1/2")
        worst = {"splits": [split(0, False, empty=[[0, "-1"], [2, "1"]])]}
        found = findings(apart, stationary("1", [], "0", worst=worst))
        assert exactly(found.worst_error) == Fraction(1, 2)

    def test_the_same_point_again_is_no_second_minimizer(self):
        assert findings(TIE, stationary("0", others=[["0"]])).unique == "unknown"

    def test_atoms_that_stay_on_one_side_need_no_tree(self):
        assert exactly(findings(problem("1 +1 1"), stationary("2")).worst_error) == 0
        assert span(findings(problem("1 +1 1", "max(0, -z)"), stationary("2")).worst_error) == (
            0,
            1,
        )
        assert exactly(findings(problem("1 +1 1", "max(0, z)"), stationary("-2")).best_error) == 1
        shifted = problem("1 +1 1", "max(0, z - 1/2)")
        assert span(findings(shifted, stationary("-2")).best_error) == (0, 1)
        shifted = problem("1 +1 1", "max(0, 1/2 - z)")
        assert exactly(findings(shifted, stationary("2")).worst_error) == 0
        at_the_origin = problem("0 +1 1/4; 1 +1 3/4")
        found = findings(at_the_origin, stationary("2"))
        assert exactly(found.best_error) == exactly(found.worst_error) == Fraction(1, 4)

    @pytest.mark.parametrize("other", ["1.0000001", "-1.0000001"])
    def test_a_witness_must_be_a_minimizer(self, other):
        with refused("not a minimizer"):
            findings(TIE, stationary("0", others=[[other]]))

    @pytest.mark.parametrize(
        ("tree", "message"),
        [
            ({"empty": []}, "do not show the branch empty"),
            ({"empty": [[0, "-1"], [1, "-1"]]}, "do not show the branch empty"),
            ({"empty": [[0, "-1"]]}, "do not cancel"),
            ({"empty": [[0, "1"], [1, "1"]]}, "no bound"),
            ({"empty": [[0, "0"]]}, "is zero"),
            ({"empty": [[0, "1/2"], [1, "1/2"]]}, "no bound"),
            ({"splits": [split(0, True), split(0, False)]}, "not open to a split"),
            ({"splits": [{"atom": 0, "errs": True}]}, "missing key"),
            # Both margins can be 0, so two weak inequalities are no contradiction.
            (
                {"splits": [split(0, True), split(1, True)], "empty": [[0, "-1"], [1, "-1"]]},
                "do not show the branch empty",
            ),
        ],
    )
    def test_a_branch_that_is_not_empty(self, tree, message):
        with refused(message):
            findings(TIE, stationary("1/2", worst=tree))

    @pytest.mark.parametrize(
        ("limit", "tree"),
        [
            # 0 < w <= 1/2 has points, though its slack is small.
            ("w <= 1/2", {"splits": [split(0, False)], "empty": [[0, "1"], [2, "1"]]}),
            # w <= 0 <= w has one point, and no strict inequality is used.
            ("w >= 0", {"splits": [split(0, True)], "empty": [[0, "-1"], [2, "1"]]}),
        ],
    )
    def test_a_thin_branch_is_not_empty(self, limit, tree):
        with refused("do not show the branch empty"):
            findings({**TIE, "subject_to": limit}, stationary("1/4", [], "0", worst=tree))

    def test_only_the_first_other_point_decides_uniqueness(self):
        assert findings(TIE, stationary("0", others=[["0"], ["1"]])).unique == "unknown"

    def test_a_split_on_an_atom_that_cannot_change_sides(self):
        with refused("not open to a split"):
            findings(problem("1 +1 1"), stationary("2", best={"splits": [split(0, True)]}))

    def test_inequalities_can_pin_the_minimizer(self):
        squeezed = problem("1 +1 1", subject_to="w <= 1")
        proof = stationary("1", [(0, "0")], "0", pinned=[[0, "1"], [1, "1"]])
        assert findings(squeezed, proof).unique is True
        with refused("have slack"):
            findings({**squeezed, "subject_to": "w <= 2"}, proof)
        with refused("leave a direction"):
            findings(squeezed, stationary("1", [(0, "0")], "0", pinned=[]))

    def test_equalities_after_many_parallel_ones_still_count(self):
        rows = "; ".join(["1 0 +1 1/10"] * 9 + ["0 1 +1 1/10"])
        assert findings(problem(rows, "(1 - z)^2"), stationary("1 1")).unique is True
