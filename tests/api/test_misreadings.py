"""What a user may well type, and what must not be taken for something else."""

import pytest
import sympy

from verifier import Distribution, InputError, Problem, Statement, prove

ATOMS = Distribution([(-2, -1, "3/10"), (-1, +1, "1/10"), (1, -1, "1/5"), (3, +1, "2/5")])


def solved(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    return Problem(Distribution.from_file(tmp_path / "table.csv"), "hinge").solve()


def test_format_shows_only_true_digits():
    exact, enclosed = (Problem(ATOMS, x).solve().optimum for x in ("squared-hinge", "logistic"))
    assert f"{exact:.30f}" == f"0.{(236 * 10**31 // 461 + 5) // 10}"
    assert f"{enclosed:.5f}" == "0.41243"
    assert "+/-" in f"{enclosed:.40f}"


def test_a_sympy_number_compares_from_the_left():
    optimum = Problem(ATOMS, "squared-hinge").solve().optimum
    assert sympy.Rational(236, 461) == optimum
    assert sympy.Rational(237, 461) > optimum
    assert not sympy.Rational(235, 461) > optimum


@pytest.mark.parametrize(("cell", "cause"), [("2020-01-02", "a date"), ("10-20", "a range")])
def test_text_in_an_array_is_no_subtraction(cell, cause):
    with pytest.raises(InputError, match=cause):
        Distribution.from_arrays([[cell], ["1"]], [0, 1])


def test_numpy_may_mark_the_label_s_title_as_a_comment(tmp_path):
    rows = "label,x\n1,2\n-1,1\n1,0\n"
    assert solved(tmp_path, "# " + rows).optimum == solved(tmp_path, rows).optimum == "2/3"


@pytest.mark.parametrize(("bias", "name"), [(True, "w2"), (False, "w0")])
def test_a_missing_weight_is_no_parameter(bias, name):
    with pytest.raises(InputError, match=f"{name} is no entry"):
        Problem(ATOMS, "hinge", bias=bias).prove(f"{name} > 0")


def test_every_loss_needs_phi():
    with pytest.raises(InputError, match="never uses"):
        prove(Statement("optimum >= 0", problem=Problem(ATOMS, "hinge"), every="convex loss"))
