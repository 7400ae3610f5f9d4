"""One battery for every named loss. Adding a name to the table enrols it."""

from fractions import Fraction

import cvxpy as cp
import mpmath
import numpy as np
import pytest
import sympy
from flint import arb

from tests.support.certificates import cells_of, check, read_loss
from tests.support.oracles import LOSS_VALUES, mp, risk_of
from tests.support.samples import OVERLAPPING
from verifier import InputError, Problem
from verifier.inputs.algebra import to_sympy
from verifier.inputs.losses import LOSSES, loss_tree
from verifier.kernel.functions.jets import jet_of
from verifier.search.floats.risk import float_jet
from verifier.search.floats.solvers import expression

MARGINS = np.array([-3.5, -0.75, 0.25, 0.5, 1.25, 6])
ATOMS = [([x], int(y), p) for x, y, p in cells_of(OVERLAPPING)]
every_loss = pytest.mark.parametrize("name", LOSSES)


@every_loss
def test_every_form_is_the_textbook_loss(name):
    tree = read_loss(LOSSES[name], {})
    values, slopes = (
        [float(mpmath.diff(LOSS_VALUES[name], z, k)) for z in MARGINS] for k in (0, 1)
    )
    variable = cp.Variable(len(MARGINS), value=MARGINS)
    assert expression(tree, variable).is_convex()
    assert expression(tree, variable).value == pytest.approx(values)
    symbolic = (to_sympy(loss_tree(name), {"z": sympy.Rational(z)}) for z in MARGINS)
    assert list(map(float, symbolic)) == pytest.approx(values)
    for k, expected in enumerate([values, slopes]):
        assert float_jet(tree, MARGINS)[k] + 0 * MARGINS == pytest.approx(expected)
        assert [float(jet_of(tree)(arb(z))[k]) for z in MARGINS] == pytest.approx(expected)


@every_loss
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("ridge", "noise"), [(0, 0), ("1/10", 0), (0, "1/5"), ("1/10", "1/5")])
def test_the_certified_minimizer_has_the_least_risk(name, bias, ridge, noise):
    solution = Problem(OVERLAPPING, name, bias=bias, ridge=ridge, noise=noise).solve()
    assert check(solution.certificate)
    if name == "unhinged" and not ridge:
        assert solution.status == "unbounded"
        return
    assert solution.gap < Fraction(1, 10**20)
    assert solution.optimum.upper - solution.optimum.lower < Fraction(1, 10**20)
    assert solution.optimum.is_exact is (name not in ("logistic", "exponential"))
    with mpmath.workdps(50):
        v = [mp(x.lower) for x in [*solution.minimizer.w, solution.minimizer.w0][: 1 + bias]]
        assert abs(risk_of(ATOMS, name, v, ridge, noise) - mp(solution.optimum.lower)) < 1e-20
        for step in np.random.default_rng(0).normal(0, 1e-4, (10, len(v))):
            assert risk_of(ATOMS, name, v + step, ridge, noise) > mp(solution.optimum.lower) - 1e-40


@every_loss
def test_every_float_solver_gets_near_the_optimum(name):
    solution = Problem(OVERLAPPING, name, ridge="1/10").solve()
    assert {"CLARABEL", "SCS"} <= {run.solver for run in solution.solvers}
    for run in solution.solvers:
        assert run.value == pytest.approx(float(solution.optimum), abs=1e-3)
        assert abs(run.gap) < 1e-3


@every_loss
def test_spellings(name):
    assert loss_tree(f" {name.upper().replace('-', '_')} ").text == LOSSES[name]


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'hinge'"):
        loss_tree("hindge")
    with pytest.raises(InputError, match="does not mention the margin"):
        loss_tree("max(0, 1 - x)")
