"""cvxpy's own values are the oracle for both the reading of a tree and its lowering."""

import math
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from flint import fmpq
from scipy import sparse

from verifier import InputError, Program, certify
from verifier.inputs.models.problems import read_problem
from verifier.kernel import ends, evaluate, write_problem
from verifier.kernel import read_problem as read_json
from verifier.printing.matrices import with_linear_formulas

RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(size=(4, 2)), RANDOM.normal(size=(3, 5))
P = np.array([[2, 1, 0], [1, 3, -1], [0, -1, 1]])

AFFINE = {
    "transpose": lambda X: X.T,
    "index": lambda X: X[::-1, 1:],
    "fancy index": lambda X: X[[1, 0, 1], [2, 2, 0]],
    "mask": lambda X: X[np.array([[True, False, True], [False, True, True]])],
    "reshape by columns": lambda X: cp.reshape(X, (3, 2), order="F"),
    "reshape by rows": lambda X: cp.reshape(X, (3, 2), order="C"),
    "three axes": lambda X: cp.sum(cp.reshape(X, (1, 3, 2), order="C"), axis=(0, 2)),
    "hstack": lambda X: cp.hstack([X, 2 * X[:, :1]]),
    "vstack": lambda X: cp.vstack([X[0], np.ones(3), X[1]]),
    "blocks": lambda X: cp.bmat([[X, X], [-X, X / 3]]),
    "concatenate": lambda X: cp.concatenate([X, -X], axis=1),
    "diag of a vector": lambda X: cp.diag(X[0]),
    "diag of a matrix": lambda X: cp.diag(X[:, 1:]),
    "upper_tri": lambda X: cp.vec(cp.upper_tri(cp.vstack([X, X[0] + 1])), order="F"),
    "trace": lambda X: cp.trace(X[:, :2]),
    "left product": lambda X: A @ X,
    "right product": lambda X: X @ B,
    "sparse product": lambda X: sparse.csr_array(A) @ X @ sparse.csc_array(B),
    "vector products": lambda X: A[0] @ X + X[0] @ B[:, :3] + B[:, :3] @ X[1],
    "inner product": lambda X: X[0] @ B[:, 0],
    "product with an expression": lambda X: (cp.Constant(A) * 2) @ X,
    "multiply": lambda X: cp.multiply(B[:2, :3], X) / B[1:, 1:4],
    "broadcast": lambda X: X - X[0] + X[:, :1] + X[1, 1],
    "kron": lambda X: cp.kron(A, X),
    "convolve": lambda X: cp.convolve(A[:, 0], X[0]),
    "diff": lambda X: cp.diff(X, axis=1),
    "outer": lambda X: cp.outer(X[0], A[:, 0]),
    **{f"cumsum {axis}": lambda X, axis=axis: cp.cumsum(X, axis=axis) for axis in (0, 1)},
}
ELEMENTWISE = [cp.abs, cp.pos, cp.neg, cp.square, cp.exp, cp.logistic, cp.huber]
POSITIVE = [cp.log, cp.log1p, cp.entr, cp.sqrt, cp.inv_pos]
REDUCING = [cp.sum, cp.mean, cp.max, cp.min, cp.log_sum_exp, cp.norm1, cp.norm_inf, cp.pnorm]
CURVED = {
    **{atom.__name__: atom for atom in ELEMENTWISE},
    **{atom.__name__: lambda X, atom=atom: atom(X + 4) for atom in POSITIVE},
    **{
        f"{atom.__name__} {axis} {keeps}": lambda X, atom=atom, axis=axis, keeps=keeps: atom(
            X, axis=axis, keepdims=keeps
        )
        for atom in REDUCING
        for axis, keeps in [(None, False), (0, False), (1, False), (1, True)]
    },
    "maximum": lambda X: cp.maximum(X, X[::-1], 0.25),
    "minimum": lambda X: cp.minimum(X, -X[0, 0]),
    "sum_largest": lambda X: cp.sum_largest(X, 4),
    "sum_smallest": lambda X: cp.sum_smallest(X[0], 2),
    "sum_squares": lambda X: cp.sum_squares(X - 1),
    "frobenius": lambda X: cp.norm(X, "fro"),
    "matrix 1-norm": lambda X: cp.norm(X, 1),
    "quad_form": lambda X: cp.quad_form(X[0] - X[1], P),
    "concave quad_form": lambda X: cp.quad_form(X[0], -P),
    "quad_over_lin": lambda X: cp.quad_over_lin(X[0], X[1, 0] + 4),
    "rel_entr": lambda X: cp.rel_entr(X[0] + 4, X[1] + 5),
    "kl_div": lambda X: cp.kl_div(X + 4, X[0, 0] + 4),
    "narrow huber": lambda X: cp.huber(X, 0.125),
    "fourth power": lambda X: cp.power(X, 4),
    "square of a hinge": lambda X: cp.square(cp.pos(X)),
    "square of a concave part": lambda X: cp.square(cp.minimum(X, 0)),
    "norm of convex parts": lambda X: cp.norm(cp.abs(X[0]) + cp.exp(X[1])),
    "log of a minimum": lambda X: cp.log(cp.min(X) + 4),
    "exp of a maximum": lambda X: cp.exp(cp.max(X, axis=0)),
    "long arguments": lambda X: cp.square(cp.pos(B.T @ X.T @ A.T)),
    "constant atoms": lambda X: X * cp.sqrt(2) + cp.max(A),
}
EXPRESSIONS = AFFINE | CURVED


def weighted(name):
    """A variable with a value, and a sum that tells the expression's entries apart."""
    X, random = cp.Variable((2, 3), name="X"), np.random.default_rng(len(name))
    X.value = random.uniform(-2, 2, (2, 3))
    expression = EXPRESSIONS[name](X)
    return X, cp.sum(cp.multiply(random.uniform(1, 2, expression.shape), expression))


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_the_saved_formula_has_cvxpy_s_value(name):
    X, total = weighted(name)
    model = read_json(
        write_problem(read_problem(cp.Problem(cp.Minimize(total)), False, "typed")[0])
    )
    values = {f"X_{i}_{j}": fmpq(*x.as_integer_ratio()) for (i, j), x in np.ndenumerate(X.value)}
    for key, formula in with_linear_formulas(model).definitions.items():
        values[key] = evaluate(formula, values)
    found = ends(evaluate(model.objective, values))[0]
    assert float(found) == pytest.approx(total.value, rel=1e-11)


@pytest.mark.parametrize("place", ["objective", "constraint"])
@pytest.mark.parametrize("name", CURVED)
def test_the_lowering_has_cvxpy_s_value(name, place):
    (X, total), t = weighted(name), cp.Variable()
    sense, bound = (cp.Minimize, total <= t) if total.is_convex() else (cp.Maximize, total >= t)
    goal, extra = (total, []) if place == "objective" else (t, [bound])
    solution = certify(cp.Problem(sense(goal), [X.value == X, *extra]))
    assert float(solution.optimum) == pytest.approx(total.value, rel=1e-11)


@pytest.mark.parametrize("axis", [0, 1])
def test_cones_keep_their_axes(axis):
    M, t = np.array([[3, 5, 8], [4, 12, 15]]), cp.Variable(3)
    solution = certify(
        cp.Problem(cp.Minimize(cp.sum(t)), [cp.SOC(t, cp.Constant(M.T if axis else M), axis)])
    )
    assert [float(x) for x in solution.value(t)] == [5, 13, 17]


def test_the_exponential_cone_keeps_its_order():
    z = cp.Variable(2)
    solution = certify(
        cp.Problem(cp.Minimize(cp.sum(z)), [cp.ExpCone(np.array([1, 6]), np.array([2, 3]), z)])
    )
    assert [float(x) for x in solution.value(z)] == pytest.approx(
        [2 * math.exp(0.5), 3 * math.exp(2)]
    )


@pytest.mark.parametrize(
    ("attributes", "nearest"),
    [
        ({"nonneg": True}, [[1, 0], [4, 0]]),
        ({"nonpos": True}, [[0, -2], [0, -8]]),
        ({"bounds": [-3, 2]}, [[1, -2], [2, -3]]),
        ({"bounds": [np.array([[2, -np.inf], [0, 0]]), np.inf]}, [[2, -2], [4, 0]]),
        ({"bounds": [None, 0]}, [[0, -2], [0, -8]]),
        ({"symmetric": True}, [[1, 1], [1, -8]]),
        ({"diag": True}, [[1, 0], [0, -8]]),
        ({"sparsity": ([0, 1], [1, 1])}, [[0, -2], [0, -8]]),
    ],
)
def test_attributes_are_constraints(attributes, nearest):
    X = cp.Variable((2, 2), **attributes)
    solution = certify(cp.Problem(cp.Minimize(cp.sum_squares(X - np.array([[1, -2], [4, -8]])))))
    assert solution.value(X).tolist() == nearest


def test_a_sign_that_an_attribute_gives():
    x = cp.Variable(nonneg=True)
    assert certify(cp.Problem(cp.Minimize(cp.square(x + cp.abs(x - 3))))).optimum == 9


def test_no_sign_is_taken_from_cvxpy():
    x = cp.Variable()
    nearly_semidefinite = 2.0**40 * cp.trace(cp.Constant(-(2.0**-40) * np.eye(2)))
    with pytest.raises(InputError, match="not shown convex"):
        certify(cp.Problem(cp.Minimize(cp.abs(cp.pos(x) + nearly_semidefinite)), [x == -1]))


def test_a_callback_is_not_frozen_beside_a_free_parameter():
    x, a = cp.Variable(), cp.Parameter(name="a", value=5)
    problem = cp.Problem(
        cp.Minimize(cp.sum(cp.cumsum(x)) + a), [x >= cp.CallbackParam(lambda: 2 * a.value)]
    )
    assert certify(problem).optimum == 15
    with pytest.raises(InputError, match="CallbackParam"):
        Program.from_cvxpy(problem)


@pytest.mark.parametrize(
    ("array", "entry", "value"), [("u", "u_0", None), ("u", "u", None), ("no good", "x1_0", 5)]
)
def test_a_claim_never_gets_another_variable(array, entry, value):
    u, w = cp.Variable(2, name=array), cp.Variable(name=entry)
    program = Program.from_cvxpy(cp.Problem(cp.Minimize(cp.sum_squares(u - 1) + cp.square(w - 5))))
    if value is None:
        with pytest.raises(InputError, match="neither a result"):
            program.prove(f"{entry} == 1")
    else:
        assert program.prove(f"{entry} == {value}")


def test_nothing_is_rounded():
    x = cp.Variable()
    assert certify(cp.Problem(cp.Minimize(x), [x / 3 >= np.pi])).optimum == 3 * Fraction(np.pi)
    assert certify(cp.Problem(cp.Minimize(x), [x >= cp.Constant(1) / 3 / 7])).optimum == Fraction(
        1, 21
    )


def test_names_stay_apart():
    a, b, c = cp.Variable(name="x1"), cp.Variable(), cp.Variable(name="x1")
    odd = cp.Variable(name="no good \\input")
    problem = cp.Problem(cp.Minimize(sum(cp.abs(x - k) for k, x in enumerate([a, b, c, odd]))))
    solution = certify(problem)
    assert [solution.value(x) for x in (a, b, c, odd)] == [0, 1, 2, 3]
    assert len(set(Program.from_cvxpy(problem).variables)) == 4
    with pytest.raises(InputError, match="exactly one"):
        solution.value("x1")


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda x: cp.Variable(boolean=True), "integer"),
        (lambda x: cp.Variable(2, integer=[(0,)])[1], "integer"),
        (lambda x: -cp.von_neumann_entr(cp.diag(x)), "von_neumann_entr"),
        (lambda x: -cp.sigma_max(cp.diag(x)), "not shown convex"),
        (lambda x: cp.geo_mean(x), "not shown convex"),
        (lambda x: x[0] * x[1], "multiplies"),
        (lambda x: 1 / x[0], "inv_pos"),
        (lambda x: cp.quad_form(x, np.array([[1, 2], [2, 1]])), "indefinite"),
        (lambda x: cp.quad_form(x, cp.psd_wrap(np.array([[0, 1], [1, 0]]))), "indefinite"),
        (lambda x: x[0] + np.inf, "finite"),
        (lambda x: cp.sum(cp.Variable(500_001)), "limit on variables"),
        (lambda x: cp.sum(np.ones((9000, 600)) @ cp.Variable(600)), "limit on terms"),
    ],
)
def test_what_is_not_covered_is_named(build, cause):
    with pytest.raises(InputError, match=cause):
        certify(cp.Problem(cp.Minimize(build(cp.Variable(2)))))


def test_only_the_symmetric_part_is_semidefinite():
    X = cp.Variable((2, 2))
    constraints = [X >> 0, cp.diag(X) == 1, X[1, 0] == -5]
    assert certify(cp.Problem(cp.Maximize(X[0, 1]), constraints)).optimum == 7
