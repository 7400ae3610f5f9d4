"""Small problems on which float solvers mislead."""

from fractions import Fraction

import pytest

from tests.support import samples as s
from tests.support.certificates import cells_of, check
from verifier import Distribution, InputError, Problem

COUNTS = Distribution(
    [(-1, -1, "3/8"), (-1, +1, "1/8"), (1, +1, "3/8"), (1, -1, "1/8"), (100, -1, 0)]
)
NO_MARGIN = Distribution(
    [
        (("0.99", "0.001"), -1, "0.01"),
        (("-0.99", "0.001"), -1, "0.0385"),
        (("-0.59", "-0.001"), +1, "0.048"),
        (("-0.99", "-0.1"), -1, "0.001"),
        (("-0.59", "0.1"), +1, "0.001"),
        (("0.5", "0.1"), +1, "0.001"),
        (("0", "0.5"), +1, "0.9005"),
    ]
)
BELOW, ABOVE = "0.149999999999999999999", "0.150000000000000000001"


def three(nu, beta, M):
    return Problem(s.THREE_POINTS.at(nu=nu, beta=beta, M=M), "hinge")


def noisy(loss, g, **options):
    return Problem(s.LONG_SERVEDIO.at(g=g), loss, bias=False, noise="1/10", **options)


def solved(problem, **options):
    solution = problem.solve(**options)
    assert check(solution.certificate)
    return solution


@pytest.mark.parametrize(
    ("problem", "optimum", "best", "worst", "unique"),
    [
        (three("1/100", "1/40", "1/5"), "1/20", "1/40", "1/40", True),
        (three("1/10", "3/20", "1/2"), "3/10", "1/10", "1/4", False),
        (three("1/10", ABOVE, "1/2"), "3/10", "1/10", "1/10", True),
        (three("1/10", BELOW, "1/2"), f"2*{BELOW}", BELOW, BELOW, True),
        (three("1e-10", "1/4", "1e-9"), "0.1000000001", "1e-10", "1e-10", True),
        (three("1/20000", "1/4", "1e-4"), "1/2", "1/4", "1/4", True),
        (Problem(NO_MARGIN, "hinge"), "19493/200000", "193/2000", "193/2000", True),
        (Problem(s.WORST_INSIDE_A_FACE, "hinge"), "1/10", "1/100", "1/10", False),
        (Problem(s.COLLINEAR, "hinge"), "2/3", "1/3", "1/3", False),
        (Problem(s.NEARLY_COLLINEAR, "hinge"), 0, 0, 0, False),
        (Problem(s.NEARLY_COLLINEAR, "squared"), 0, 0, 0, True),
        (Problem(s.NARROW_GAP, "hinge"), 0, 0, 0, False),
        (Problem(s.BALANCED, "hinge"), 1, "1/6", 1, False),
        (Problem(s.SEPARABLE, "squared"), "8/35", "1/10", "1/10", True),
        (Problem(Distribution([(0, +1, "1/2"), (0, +1, "1/2")]), "hinge"), 0, 0, 0, False),
        (noisy("hinge", "1/24"), "33/50", "1/2", "1/2", True),
        (noisy("hinge", "5/96"), "131/200", 0, "1/2", False),
        (noisy("hinge", "1/60", ridge="1/100"), "79/100", "1/2", "1/2", True),
        (noisy("squared", "1/24"), "4069/5425", "1/2", "1/2", True),
    ],
)
def test_exact_answers(problem, optimum, best, worst, unique):
    solution = solved(problem)
    assert (solution.optimum, solution.dual, solution.gap) == (optimum, optimum, 0)
    assert (solution.best_error, solution.worst_error, solution.unique) == (best, worst, unique)


@pytest.mark.parametrize(
    ("problem", "optimum", "w", "error"),
    [
        (noisy("logistic", "1/24"), 0.546864409633, 2.780086195, "1/2"),
        (noisy("exponential", "1/24"), 0.844423790137, 1.239916755, "1/2"),
        (Problem(s.BARELY_ATTAINED, "exponential"), 0.500000000007, 28.324168296, "1/2"),
        (Problem(s.BALANCED, "logistic"), 0.693147180560, 0, 1),
        (Problem(COUNTS, "exponential"), 0.866025403784, 0.549306144, "1/4"),
        (Problem(COUNTS, "log(1 + exp(-z))"), 0.562335144619, 1.098612289, "1/4"),
    ],
)
def test_smooth_answers(problem, optimum, w, error):
    solution = solved(problem)
    assert float(solution.optimum) == pytest.approx(optimum, abs=1e-12)
    assert float(solution.minimizer.w[0]) == pytest.approx(w, abs=1e-9)
    assert solution.best_error == solution.worst_error == error


def test_collinear_columns_make_many_smooth_minimizers():
    solution = solved(Problem(s.COLLINEAR, "logistic"))
    assert float(solution.optimum) == pytest.approx(0.636514168295, abs=1e-12)
    assert (solution.unique, solution.worst_error) == (False, "1/3")


@pytest.mark.parametrize(
    ("sample", "loss", "infimum"),
    [
        (s.QUASI_SEPARATED, "exponential", 0.5),
        (s.NARROW_GAP, "logistic", 0),
        (Distribution([(1, +1, "1/2"), (2, +1, "1/2")]), "logistic", 0),
    ],
)
def test_no_minimizer(sample, loss, infimum):
    solution = solved(Problem(sample, loss))
    assert (solution.status, solution.worst_error) == ("not-attained", None)
    assert float(solution.optimum) == pytest.approx(infimum, abs=1e-20)
    ray = solution.direction
    rates = [int(y) * (Fraction(x) * ray.w[0] + ray.w0) for x, y, _ in cells_of(sample)]
    assert min(rates) >= 0 < max(rates)


def test_an_unbounded_risk():
    solution = solved(Problem(s.LONG_SERVEDIO.at(g="1/60"), "1 - z", bias=False))
    assert (solution.status, solution.optimum) == ("unbounded", None)


def test_more_digits():
    solution = solved(Problem(s.OVERLAPPING, "logistic"), digits=100)
    for quantity in (solution.optimum, solution.gap, solution.minimizer.w0):
        assert quantity.upper - quantity.lower < Fraction(1, 10**100)


def test_precision_rises_until_a_tiny_margin_is_settled():
    tilted = Distribution([(1, +1, "1/2 + 1e-60"), (1, -1, "1/2 - 1e-60")])
    assert solved(Problem(tilted, "logistic", bias=False)).worst_error == "1/2 - 1e-60"


def test_a_spent_budget_gives_an_enclosure_and_says_so():
    solution = solved(Problem(s.BALANCED, "hinge"), budget=0)
    best = Problem(s.BALANCED, "hinge").solve().best_error.exact
    assert solution.best_error.lower <= best < solution.best_error.upper
    assert solution.worst_error.upper == 1
    assert "budget" in solution.notes[0]


@pytest.mark.parametrize(
    "loss", ["max(z^2, 1 - z)", "max(0, 1 - z)^3", "5*max(0, 1 - z) + exp(-z)", "exp(1)*abs(1 - z)"]
)
def test_typed_losses_without_an_exact_form(loss):
    solution = solved(Problem(s.OVERLAPPING, loss))
    clarabel = next(run for run in solution.solvers if run.solver == "CLARABEL")
    assert float(solution.optimum) == pytest.approx(clarabel.value, abs=1e-6)


@pytest.mark.parametrize("loss", ["(1 - z)^4", "max(0, 1 - z)^3"])
def test_higher_powers_where_they_have_no_curvature(loss):
    solution = solved(Problem(s.NEARLY_COLLINEAR, loss))
    assert (solution.optimum, solution.worst_error) == (0, 0)


def test_constraints():
    case_1 = three("1/100", "1/40", "1/5").subject_to("w0 >= 0, w*M - w0 >= 0, w*M + w0 >= 1")
    assert solved(case_1).optimum == "1/40 + (1/100)*(6/5)/(2/5)"
    with pytest.raises(InputError, match="no predictor meets"):
        case_1.subject_to("w0 <= -1").solve()


def test_repeated_rows_cost_no_budget():
    rows = [
        ((x, 0), y, "1/300")
        for x, y, n in [(0, 1, 100), (1, -1, 150), (3, 1, 50)]
        for _ in range(n)
    ]
    solution = solved(Problem(Distribution(rows), "hinge"), budget=20)
    assert (solution.best_error, solution.worst_error) == ("1/6", 1)


def test_a_column_computed_in_floats_gets_a_note():
    points = [(0.1, 0.2), (0.7, 0.1), (0.3, 0.6), (0.9, 0.7), (0.2, 0.4), (0.6, 0.1)]

    def notes(number):
        atoms = [
            ((a, b, number(a) + number(b)), (-1) ** k, "1/6") for k, (a, b) in enumerate(points)
        ]
        return Problem(Distribution(atoms), "squared").solve().notes

    assert "rounding" in notes(float)[0]
    assert notes(lambda x: Fraction(str(x))) == ()
