import pytest
from flint import fmpq

from tests.support.certificates import (
    FIXTURES,
    check,
    curvature,
    findings,
    lowered,
    problem,
    read,
    read_loss,
    refused,
    statement_of,
    stationary,
    stored,
)
from verifier.kernel.arithmetic.signs import Cell
from verifier.kernel.claims.ranges import Space
from verifier.kernel.classification.table import SparseTable, within_table
from verifier.kernel.formats.strict import load
from verifier.kernel.functions.pieces import pieces_of
from verifier.kernel.limits import LIMITS, within_digits, within_total
from verifier.kernel.syntax.parser import parse
from verifier.kernel.syntax.trees import Expr

HUGE = "1e10000^19"


def symbolic(text, names="a"):
    return read(text, Cell(list(names)).parameters())


def table(rows, columns, cell):
    return problem("; ".join([f"{cell} " * columns + f"+1 1/{rows}"] * rows))


PAST_A_LIMIT = [
    ("digits", lambda: read("1" * 200_001, {})),
    ("digits", lambda: read("(1e10000^100)^100", {})),
    ("digits", lambda: read(f"1/({HUGE} + 1) + 1/({HUGE} + 2)", {})),
    ("digits", lambda: read("exp(1e9)", {})),
    ("digits", lambda: symbolic(f"(a*{HUGE})^2")),
    ("digits", lambda: pieces_of(read_loss(f"(z + {HUGE})^2", {}))),
    ("digits", lambda: findings(problem("1 +1 1", "z^100"), stationary(HUGE))),
    ("decimal exponent", lambda: read("1e999999999", {})),
    ("decimal exponent", lambda: read("1e-10001", {})),
    ("degree", lambda: parse("z^101")),
    ("degree", lambda: read_loss("*".join("z" * 102), {})),
    ("degree", lambda: symbolic("a^100*a")),
    ("degree", lambda: pieces_of(read_loss("(z^2)^51", {}))),
    ("digits", lambda: findings(problem("1 +1 1", "abs(z)^3"), stationary(HUGE))),
    ("nesting", lambda: parse("(1 + " * 50 + "1" + ")" * 50)),
    ("terms", lambda: symbolic("(a + b + c + d + e + f + g + h + 1)^16", "abcdefgh")),
    ("terms", lambda: symbolic("((a + b + c + 1)^30)^2", "abc")),
    ("nesting", lambda: parse("(" * 50 + "1" + ")" * 50)),
    ("formula length", lambda: parse(" " * 1_000_001)),
    ("loss length", lambda: read_loss("z" + " + z" * 500, {})),
    (
        "constraints",
        lambda: lowered(problem("1 +1 1", subject_to="w" + " <= 1" * 1001)),
    ),
    ("parameters", lambda: statement_of({"given": "", "claim": " < ".join("abcdefghijklmnopq")})),
    ("unknowns", lambda: Cell([f"p{k}" for k in range(61)])),
    ("roots", lambda: Space(roots=7).cell(statement_of({"given": "", "claim": "0 < 1"}), {})),
    ("rows", lambda: within_table(5_000_001, 1)),
    ("columns", lambda: SparseTable([{}], 2_000_001, [1], [Expr("number", (), "1")])),
    ("nonzeros", lambda: within_table(10_001, 50_000, 10_000_001)),
    ("cells", lambda: within_table(50_001, 1000)),
    ("digits in a table", lambda: lowered(table(20, 1000, HUGE), {})),
    ("digits in a table", lambda: findings(table(6000, 1, "1"), stationary(HUGE))),
    ("digits in a table", lambda: findings(table(6000, 1, "1"), stationary(f"1/{HUGE}"))),
    ("precision", lambda: findings(table(1, 1, "1"), curvature("0") | {"precision": 10**9})),
]


@pytest.mark.parametrize(("limit", "past_it"), PAST_A_LIMIT, ids=range(len(PAST_A_LIMIT)))
def test_past_a_limit_the_refusal_names_it(limit, past_it):
    with refused(f"the limit on {limit} is {LIMITS[limit]:,}"):
        past_it()


def test_up_to_a_limit_all_is_well():
    assert read("(" * 49 + "1e10000" + ")" * 49 + " + 0" * 60, {}) == fmpq(10) ** 10000
    assert str(symbolic("a^100")) == "a^100"
    assert len(pieces_of(read_loss("z^100", {})).polynomials[0]) == 101
    assert lowered(table(1, 1000, "1"), {}).rows.width == 1000
    within_digits(664_388)
    within_total(3_321_928, fmpq(2**999))
    with refused("digits"):
        within_digits(664_389)
    with refused("digits"):
        within_total(3_321_929, fmpq(2**999))


def test_a_common_denominator_cannot_grow_without_bound(monkeypatch):
    rows = problem("; ".join(f"1/{10**9 + k} 0 +1 1/20" for k in range(20)))
    for limit, value in ("digits", 100), ("digits in a table", 3000):
        with monkeypatch.context() as patch:
            patch.setitem(LIMITS, limit, value)
            with refused(f"limit on {limit} is"):
                lowered(rows, {})


@pytest.mark.parametrize(
    ("limit", "value", "name"),
    [
        ("branch depth", 2, "solution-face"),
        ("branch depth", 0, "range-threshold"),
        ("bisections", 3, "guarantee-logistic"),
        ("breakpoints", 0, "solution-unique"),
    ],
)
def test_lowered_limits_stop_real_certificates(monkeypatch, limit, value, name):
    monkeypatch.setitem(LIMITS, limit, value)
    with refused(f"limit on {limit} is"):
        check(stored(name))
    if limit == "branch depth":
        monkeypatch.setitem(LIMITS, limit, value + 1)
        assert check(stored(name))


def test_a_large_file_is_not_read(monkeypatch):
    monkeypatch.setitem(LIMITS, "certificate size", 100)
    with refused("certificate size"):
        load(FIXTURES / "samples.json")
