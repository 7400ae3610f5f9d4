from fractions import Fraction

import pytest

from tests.support.samples import SEPARABLE, THREE_POINTS
from verifier import (
    AtomsFigure,
    Distribution,
    InputError,
    Problem,
    UndecidedError,
    Verdict,
    formula,
    parameters,
)
from verifier.api.quantity import Quantity
from verifier.printing import files, latex
from verifier.printing.numbers import decimal
from verifier.printing.text import inert


def test_no_comparison_passes_on_ignorance():
    wide = Quantity(Fraction(1, 4), Fraction(1, 2))
    assert [wide >= "1/4", wide < 1, wide != 0, wide > 0.5] == [True, True, True, False]
    for question in (
        lambda: wide == 0.3,
        lambda: wide != 0.3,
        lambda: wide < 0.5,
        lambda: wide.exact,
    ):
        with pytest.raises(UndecidedError):
            question()
    assert (bool(Verdict("proved")), bool(Verdict("refuted"))) == (True, False)
    with pytest.raises(UndecidedError):
        bool(Verdict("undecided"))


@pytest.mark.parametrize(
    ("lower", "upper", "text"),
    [
        (Fraction(7, 100), Fraction(7, 100), "7/100"),
        (Fraction(10**5000 + 1, 3 * 10**5000), None, "about 0.333333333333 (known exactly)"),
        (Fraction(1, 3), Fraction(1, 3) + Fraction(2, 10**10), "0.333333333 +/- 1e-9"),
        (
            Fraction(1, 10) - Fraction(1, 10**60),
            1 + Fraction(1, 10**60),
            "0.0999999999999 to 1.00000000001",
        ),
    ],
    ids=["short", "long", "narrow", "wide"],
)
def test_printed_quantities_still_enclose(lower, upper, text):
    assert str(Quantity(lower, upper or lower)) == text


@pytest.mark.parametrize(
    ("number", "text"),
    [("0", "0"), ("-1/8", "-0.125"), ("0.9999999999999", "1"), ("1e-7", "1e-7"), ("1200", "1200")],
)
def test_decimals(number, text):
    assert decimal(Fraction(number)) == text


def test_formulas_keep_their_structure():
    a, b = parameters("a, b")
    assert str(-((a - (b - 1)) ** 2) / (2 * a)) == "-(a - (b - 1))^2/(2*a)"
    assert f"2*{a + b}" == "2*(a + b)"
    assert str(formula(0.5) * a) == "1/2*a"
    with pytest.raises(InputError, match="denominator"):
        Problem(Distribution([(a / a, +1, 1)]), "hinge").at(a=0).solve()


def test_results_show_in_a_terminal_and_a_notebook():
    solution = Problem(SEPARABLE, "squared").solve()
    assert "attained" in repr(solution)
    assert "worst_error=1/10" in repr(solution)
    assert r"\text{worst error} & \frac{1}{10}" in solution._repr_latex_()
    assert r"-M & -1 & \beta" in THREE_POINTS._repr_latex_()


def test_text_stays_text():
    assert latex.escaped(r"\input{x} 50%_a") == r"\textbackslash{}input\{x\} 50\%\_a"
    assert inert("a\x1b[2Jb\r") == r"a\x1b[2Jb\r"
    with pytest.raises(InputError):
        latex.prose(r"`\input{x}`")


def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    target = tmp_path / "report.tex"
    target.write_text("old")

    def disk_full(path, data):
        path.write_text("ne")
        raise OSError("No space left on device")

    monkeypatch.setattr(files.Path, "write_bytes", disk_full)
    with pytest.raises(OSError, match="No space"):
        files.write_atomically(target, "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Distribution([(1, 1, 1 - 0.7), (2, -1, 0.7)]), "write a mass as text"),
        (lambda: Problem(SEPARABLE, "hinge", bias="False"), "not True or False"),
        (lambda: Problem(SEPARABLE, "hinge").prove("optimum > 0", ["1 > 0"]), "are text"),
        (lambda: AtomsFigure("", SEPARABLE, {"mine": ((1,), 0)}), "'mine' is not a flat list"),
    ],
)
def test_slips_in_python_are_explained(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
