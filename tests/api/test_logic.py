"""Claims with or, on several problems, on given predictors, and on every minimizer."""

import json
import random
from fractions import Fraction

import pytest

from tests.support.samples import THREE_POINTS
from verifier import (
    Distribution,
    ErrorGuarantee,
    InputError,
    Problem,
    Program,
    Statement,
    UndecidedError,
    check,
    find,
    formula,
    parameters,
    prove,
)

RANGE = "0 < nu < 1/4, 0 < beta < 1/2"
HINGE, SQUARED = (Problem(THREE_POINTS, loss).at(M="1/2") for loss in ("hinge", "squared"))
ONE_ATOM = Distribution([(1, +1, 1)])
TIE = Problem(Distribution([(1, +1, "1/2"), (1, -1, "1/2")]), "max(0, c - z)", bias=False)


def verdict(claim, given="", **more):
    found = prove(Statement(claim, given, **more))
    assert found.evidence == "certified"
    assert check(found.certificate)
    return bool(found)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("x < 0 or x >= 0", True),
        ("x < 0 or x > 0", False),
        ("x > 1 or x < 2, x^2 >= 0", True),
        ("x > 5, x < 9 or x <= 5", False),
        ("(x > 5, x^2 > 25) or x <= 5", True),
        ("((x + 1)*2 > 0 or (x < 0)), (x - 1)^2 >= 0", True),
        ("(x < 0 or x > 1) or (0 <= x < 1)", False),
    ],
)
def test_or_binds_more_tightly_than_a_comma(claim, expected):
    assert verdict(claim) == expected


def test_or_in_the_hypotheses_but_not_in_constraints():
    assert verdict("x^2 > 1", "x < -1 or x > 1")
    assert not verdict("x > 1", "x < -1 or x > 1")
    with pytest.raises(InputError, match="'or' cannot stand"):
        HINGE.subject_to("w <= 0 or w >= 1")


@pytest.mark.parametrize("word", ["or", "risk", "error", "attained"])
def test_a_word_of_the_language_names_no_parameter(word):
    problem = Problem(ONE_ATOM, f"max(0, {word} - z)", bias=False)
    for attempt in (
        lambda: verdict(f"{word} > 0", f"{word} > 1"),
        lambda: problem.at(**{word: 1}),
        lambda: verdict("1 > 0", guarantees={word: ErrorGuarantee("hinge", "1/10", 2)}),
    ):
        with pytest.raises(InputError, match=f"{word} is a word of the claim language"):
            attempt()


def test_attained():
    problem = Problem(Distribution([(1, +1, "p"), (1, -1, "1 - p")]), "unhinged", bias=False)
    assert verdict(
        "(p == 1/2, attained == 1) or (p != 1/2, attained == 0)", "0 < p < 1", problem=problem
    )


def test_named_problems():
    problems = {"H": HINGE, "S": SQUARED}
    assert verdict(
        "H.risk(S.w, S.w0) >= H.optimum", "nu == 1/10, 0 < beta < 1/10", problems=problems
    )
    assert not verdict("S.best_error <= H.worst_error", RANGE, problems=problems)
    with pytest.raises(InputError, match="no result of a named problem"):
        verdict("A.optimum > 0", RANGE, problems=problems)
    with pytest.raises(InputError, match="one value"):
        verdict("H.optimum > 0", RANGE, problems={"H": HINGE, "G": Problem(THREE_POINTS, "hinge")})


def test_a_given_predictor():
    assert verdict(
        "risk(0, 1) == 2*beta, error(0, 1) == beta, error(0, 0) == 1", RANGE, problem=HINGE
    )
    assert not verdict("error(2, b) == nu", f"{RANGE}, -1 <= b < 1", problem=HINGE)
    with pytest.raises(InputError, match="2 argument"):
        verdict("risk(0) == 1", RANGE, problem=HINGE)
    with pytest.raises(InputError, match="only in a claim on a table"):
        verdict("risk(0) == 1")


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("-c <= w <= c", True),
        ("w < c", False),
        ("w != c/3", False),
        ("w <= 0 or error(w) == 1/2", True),
    ],
)
def test_a_claim_on_w_is_about_every_minimizer(claim, expected):
    assert verdict(claim, "c > 0", problem=TIE) == expected


def test_every_minimizer_of_a_program():
    program = Program("a b", minimize="max(0, 1 - a + b, 1 - a + 2*b)", subject_to="b >= c")
    assert verdict("a >= 1 + 2*c", "c > 0", problem=program)
    assert not verdict("a <= 100 + 2*b", "c > 0", problem=program)


def test_operators_build_the_same_claims():
    nu, beta, best, other = parameters("nu beta best_error H.optimum")
    given = (nu > 0) & (nu < Fraction(1, 4)) & (beta > 0) & (beta < "1/2")
    assert verdict((best == beta) | (best == nu), given, problem=HINGE)
    assert not verdict((best == beta) & (nu > 0) | (nu > 1), given, problem=HINGE)
    assert verdict(other <= formula("H.risk(0, 1)"), given, problems={"H": HINGE})
    assert nu in [beta, nu]
    for dropped in (
        lambda: 0 < nu < 1,
        lambda: nu == beta == 1,
        lambda: nu == beta or nu > 0,
        lambda: nu != 1 and nu > 0,
    ):
        with pytest.raises(TypeError, match="only once it is proved"):
            dropped()


@pytest.mark.parametrize("seed", range(12))
def test_random_claims_at_a_boundary(seed):
    """The least of a root and a line is known, so each claim is just true or just false."""
    draw = random.Random(seed)
    a, b, hair = draw.randint(1, 9), draw.randint(1, 9), Fraction(1, 10**30)
    least = f"2*sqrt({a * b})"
    assert prove(Statement(f"{a}*x + {b}/x >= {least}", "x > 0"))
    assert not verdict(f"{a}*x + {b}/x >= {least} + {hair}", "x > 0")
    assert verdict(f"x < {a} or x^2 >= {a * a}")
    assert not verdict(f"x < {a} - {hair} or x^2 >= {a * a}")


@pytest.mark.parametrize("claim", ["H.best_error > S.worst_error", "H.worst_error < S.best_error"])
def test_find(claim):
    losses = {"H": "hinge", "S": "squared"}
    table, again = (find(claim, losses, atoms=4, seed=3) for _ in range(2))
    problems = {name: Problem(table, loss) for name, loss in losses.items()}
    assert (len(table), table.dimension) == (4, 1)
    assert verdict(claim, problems=problems)
    assert table._repr_latex_() == again._repr_latex_()


def test_find_never_says_that_there_is_none(run):
    with pytest.raises(UndecidedError, match="may still exist"):
        find("optimum < 0", "hinge", atoms=2, time_limit=0.3)
    assert (
        run("find --loss hinge --claim 'optimum < 0' --atoms 2 --out t.csv --time-limit 0.3").status
        == 3
    )
    assert run("find --loss hinge --claim 'optimun < 0' --atoms 2 --out t.csv").status == 2


def test_a_found_table_is_a_file_like_any_other(run):
    assert (
        run("find --loss logistic --claim 'best_error > 1/3' --atoms 3 --out t.csv --json").status
        == 0
    )
    answer = json.loads(run("solve t.csv --loss logistic --json").out)
    assert Fraction(answer["best_error"]["lower"]) > Fraction(1, 3)
