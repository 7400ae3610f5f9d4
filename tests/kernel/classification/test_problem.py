import random

import pytest
from flint import fmpq, fmpq_mat

from tests.support.certificates import lowered, problem, refused, span
from verifier.kernel.arithmetic.balls import from_ball
from verifier.kernel.arithmetic.matrices import IntegerMatrix, ListedMatrix, matrix_of, null_space
from verifier.kernel.arithmetic.numbers import between, dot
from verifier.kernel.arithmetic.signs import Cell
from verifier.kernel.formats.strict import keyed, read_rational, sparse, typed
from verifier.kernel.formats.versions import read_problem
from verifier.kernel.functions.pieces import pieces_of


def test_rows_are_signed_and_atoms_without_mass_are_left_out():
    program = lowered(problem("2 +1 1/4; 9 +1 0; a -1 3/4", bias=True, set={"a": "3"}))
    assert program.rows.rows() == [[2, 1], [-3, -1]]
    assert (program.weights, list(program.events)) == ([fmpq(1, 4), fmpq(3, 4)], [0, 1])


def test_the_ridge_is_a_block_that_leaves_the_bias_alone():
    program = lowered(
        problem("2 5 +1 1", bias=True, ridge="r", subject_to="w1 >= 0"), {"r": fmpq(6)}
    )
    start, block = program.blocks[1]
    assert (start, block.rows.rows(), list(program.events)) == (2, [[1, 0, 0], [0, 1, 0]], [0])
    assert pieces_of(block.function).polynomials == [[0, 0, 3]]
    assert len(lowered(problem("2 +1 1", ridge="0")).parts) == 1


def test_constraints_become_half_spaces():
    text = "a*w1 + 1 >= w0 - 3, w2 == 5, w2/2 <= w1"
    program = lowered(problem("1 1 +1 1", bias=True, subject_to=text), {"a": fmpq(2)})
    assert {i: (program.rows.row(i), bound) for i, bound in program.bounds.items()} == {
        1: ([2, 0, -1], -4),
        2: ([0, 1, 0], 5),
        3: ([0, -1, 0], -5),
        4: ([1, fmpq(-1, 2), 0], 0),
    }
    assert read_problem(problem("1 +1 1", bias=True)).coordinates == ["w", "w0"]
    assert read_problem(problem("1 1 +1 1")).coordinates == ["w1", "w2"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"atoms": []}, "at least one atom"),
        ({"atoms": [["+1", "1"]]}, "differ"),
        ({"atoms": [["1", "+1", "1/2"], ["1", "2", "+1", "1/2"]]}, "differ"),
        ({"atoms": [["1", "0", "1"]]}, "label"),
        ({"atoms": [[1, "+1", "1"]]}, "string"),
        ({"atoms": ["1+1"]}, "list"),
        ({"atoms": [["1", "+1", "0.99"]]}, "sum to '99/100'"),
        ({"atoms": [["1", "+1", "2"], ["1", "+1", "-1"]]}, "atom 2 is negative"),
        ({"atoms": [["1", "+1", "-1"], ["1", "+1", "2"]]}, "atom 1 is negative"),
        ({"atoms": [["exp(1)", "+1", "1"]]}, "not an exact number"),
        ({"bias": 1}, "bool"),
        ({"ridge": "-1e-40"}, "ridge"),
        ({"noise": "-1e-40"}, "noise"),
        ({"noise": "1 + 1e-40"}, "noise"),
        ({"set": {"1x": "1"}}, "not a name"),
        ({"set": {"z": "1"}}, "the margin"),
        ({"set": {"w": "1"}, "subject_to": "w >= 0"}, "named as a coordinate"),
        ({"set": {"a": "1", "b": "a"}}, "no value"),
        ({"subject_to": "w > 0"}, "'w > 0' is not a linear constraint"),
        ({"subject_to": "w*w >= 1"}, "linear"),
        ({"subject_to": "1 >= abs(w)"}, "linear"),
        ({"ridges": "1"}, "unknown key 'ridges'"),
    ],
)
def test_meaningless_problems_are_refused(change, message):
    with refused(message):
        lowered({**problem("1 +1 1"), **change})


@pytest.mark.parametrize("noise", ["0", "1"])
def test_noise_may_be_at_either_end(noise):
    weights = [
        weight for weight, _ in lowered(problem("1 +1 1", noise=noise)).parts[0].function.terms
    ]
    assert weights == [1 - int(noise), int(noise)]


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        (lambda: typed(True, int), "expected a JSON int, found 'True'"),
        (lambda: keyed({"a": 1}, "a b"), "missing key 'b'"),
        (lambda: keyed({"a": 1, "XXXX": 1}, "a"), "unknown key"),
        (lambda: keyed([], ""), "dict"),
        (lambda: read_rational(0.5), "str"),
        (lambda: read_rational("exp(1)"), "not an exact number"),
        (lambda: sparse([[0, "1"], [0, "2"]], read_rational), "twice"),
        (lambda: sparse([[0]], read_rational), "pairs"),
    ],
)
def test_json_is_read_strictly(reading, message):
    with refused(message):
        reading()


def test_integer_rows_agree_with_plain_ones():
    draw = random.Random(0).randint
    entries = [[fmpq(draw(-9, 9), draw(1, 9)) for _ in range(3)] for _ in range(20)]
    quick, plain = matrix_of(entries, 3), ListedMatrix(entries, 3)
    assert type(quick) is IntegerMatrix
    point, weights = [fmpq(1, 2), fmpq(-2, 3), fmpq(5)], [fmpq(k, 11) for k in range(20)]
    assert quick.times(point) == plain.times(point) == [dot(row, point) for row in entries]
    assert quick.combine(weights) == plain.combine(weights)
    assert quick.select([5, 2]).rows() == [entries[5], entries[2]]
    point[0] = weights[0] = between(fmpq(0), fmpq(1))
    assert list(map(span, quick.times(point))) == list(map(span, plain.times(point)))
    assert list(map(span, quick.combine(weights))) == list(map(span, plain.combine(weights)))
    for matrix, factor in (quick.balls(), plain.balls()):
        ball = from_ball(matrix[7, 1] * factor - entries[7][1])
        assert all(abs(end) < 1e-12 for end in span(ball))


@pytest.mark.parametrize("symbolic", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_null_spaces(seed, symbolic):
    draw, cell = random.Random(seed).randint, Cell(["x"])
    x = cell.parameters()["x"]
    rows = [[fmpq(draw(-1, 1) * draw(1, 3), 2) for _ in range(4)] for _ in range(seed % 6)]
    basis = null_space([[x - x + c if symbolic else c for c in row] for row in rows], 4)
    assert len(basis) == 4 - (fmpq_mat(rows).rank() if rows else 0)
    assert all(dot(row, direction) == 0 for row in rows for direction in basis)
    assert not basis or fmpq_mat([[fmpq(str(c)) for c in d] for d in basis]).rank() == len(basis)
