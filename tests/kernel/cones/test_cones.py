"""What every cone must do, and the power cone's own rejections."""

import copy
from fractions import Fraction
from random import Random

import cvxpy as cp
import pytest
from flint import arb, fmpq

from tests.support.certificates import check, refused
from verifier import Program, certify
from verifier.kernel import (
    CONES,
    ONE,
    Cone,
    Constraints,
    PowerCone,
    SparseMatrix,
    dot,
    working_precision,
)
from verifier.search.cones.table import GEOMETRIES, geometry_of

SAMPLES = [kind() for name, kind in CONES.items() if name != "power"]
SAMPLES += [PowerCone(fmpq(1, 4)), PowerCone(fmpq(2, 3)), PowerCone(fmpq(101, 1009))]


def points(cone, test, seed, count=60):
    random, size = Random(seed), 3 if cone.is_curved else 1
    drawn = ([fmpq(random.randint(-4, 12), 4) for _ in range(size)] for _ in range(1500))
    kept = []
    for point in drawn:
        try:
            kept += [point] if len(kept) < count and test(point) else []
        except Exception as doubt:  # a tie between logarithms is no answer
            assert "nothing shows" in str(doubt)  # noqa: PT017
    assert kept
    return kept


def at(form, point):
    return sum((c * point[k] for k, c in form.items()), arb(0))


@pytest.mark.parametrize("cone", SAMPLES, ids=repr)
def test_the_dual_cone_is_dual_and_bounds_hold_on_the_cone(cone):
    primal, dual = points(cone, cone.contains, 0), points(cone, cone.dual_contains, 1, 25)
    with working_precision(200):
        for s in primal:
            assert not any(at(form, s) < 0 for form in cone.inequalities(len(s)))
            for z in filter(any, dual):
                gap = dot(s, z)
                assert gap >= 0
                for form, value in cone.confinements(list(map(arb, z)), arb(gap)):
                    assert not at(form, s) != value  # noqa: SIM202


@pytest.mark.parametrize("cone", SAMPLES, ids=repr)
def test_what_is_inside_is_a_member(cone):
    for inner, member in (cone.is_inside, cone.contains), (cone.is_inside_dual, cone.dual_contains):
        inside = [x for x in points(cone, bool, 2, 400) if inner(list(map(arb, x)))]
        assert all(map(member, inside))
        assert inside or cone.name == "zero"


@pytest.mark.parametrize("cone", [cone for cone in SAMPLES if cone.name in GEOMETRIES], ids=repr)
def test_the_search_knows_the_same_cone(cone):
    geometry = geometry_of(cone)
    assert cone.is_inside(list(map(arb, geometry.centre(3))))
    for z in points(cone, cone.dual_contains, 3):
        assert geometry.dual_depth(list(map(float, z))) > -1e-12


def test_each_curved_cone_has_a_geometry():
    """The central path knows matrices itself."""
    curved = {name for name, kind in CONES.items() if kind.is_curved}
    assert {*GEOMETRIES, "semidefinite"} == curved


@pytest.mark.parametrize(
    ("point", "primal", "dual"),
    [
        ("1 16 8", True, True),
        ("1 16 -8", True, True),
        ("1 16 8000001/1000000", False, True),
        ("1/4 12 8", False, True),
        ("1/4 12 -8000001/1000000", False, False),
        ("0 5 0", True, True),
        ("0 5 1/1000000", False, False),
        ("-1 1 0", False, False),
        ("1 -1 0", False, False),
    ],
)
def test_the_boundary_of_a_power_cone(point, primal, dual):
    cone, numbers = PowerCone(fmpq(1, 4)), list(map(fmpq, point.split()))
    assert (cone.contains(numbers), cone.dual_contains(numbers)) == (primal, dual)


def test_the_normal_of_a_power_cone():
    cone, s = PowerCone(fmpq(1, 4)), list(map(arb, (1, 16, -8)))
    assert [float(x) for x in cone.normal(s)] == [1 / 4, 3 / 64, 1 / 8]
    assert [float(at(form, [3, 48, -24])) for form in cone.ray(s)] == [0, 0]
    assert cone.normal(list(map(arb, (0, 16, 0)))) is None


def test_an_unknown_cone_is_rejected():
    class Other(Cone):
        name = "other"

    with refused("unknown"):
        Constraints(Other(), SparseMatrix([{}], 1), [ONE])


def largest_mean(exponent):
    x, y, z = (cp.Variable(name=name) for name in "xyz")
    return cp.Problem(cp.Maximize(z), [cp.PowCone3D(x, y, z, exponent), x + y == 1])


@pytest.mark.parametrize("exponent", [0.25, 0.5, 0.3])
def test_a_power_cone_is_certified(exponent):
    solution, e = certify(largest_mean(exponent)), Fraction(str(exponent))
    assert float(solution.optimum) == pytest.approx(e**e * (1 - e) ** (1 - e), rel=1e-14)
    x = solution.value("x")
    assert x.lower <= e <= x.upper < x.lower + Fraction(1, 10**15)
    assert solution.unique is True
    assert check(solution.certificate)


def test_other_answers_with_a_power_cone():
    x, y, z = (cp.Variable() for _ in range(3))
    cone = cp.PowCone3D(x, y, z, 0.25)
    assert certify(cp.Problem(cp.Minimize(x), [cone, x + y <= 1, z >= 2])).status == "infeasible"
    assert certify(cp.Problem(cp.Maximize(z), [cone])).status == "unbounded"
    assert certify(cp.Problem(cp.Minimize(x + y), [cone])).optimum <= "1e-20"


def test_the_statement_shows_the_cone():
    words = repr(Program.from_cvxpy(largest_mean(0.25)))
    assert "with (x, y, z) in the power cone with the exponent 1/4" in words
    x, p = cp.Variable(), cp.Parameter(name="p")
    root = Program.from_cvxpy(cp.Problem(cp.Maximize(x), [cp.PowCone3D(p, 1, x, 0.5)]))
    assert float(root.at(p=9).solve().optimum) == 3


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"exponent": "1/3"}, "breaks constraint|outside the dual cone"),
        ({"exponent": "1/5"}, "breaks constraint|outside the dual cone"),
        ({"exponent": "1"}, "between 0 and 1"),
        ({"cone": "cubic"}, "is no cone"),
        ({"cone": "exponential"}, "unknown key 'exponent'"),
        ({"size": 1}, "has the size 1"),
        ({"bounds": ["0"]}, "do not fill"),
        ({"rows": [[[3, "1"]], [], []]}, "past the variables"),
        ({"rows": [], "bounds": []}, "no rows"),
    ],
)
def test_a_forged_matrix_is_rejected(edit, message):
    certificate = copy.deepcopy(certify(largest_mean(0.25)).certificate)
    certificate["statement"]["problem"]["matrices"][0] |= edit
    with refused(message):
        check(certificate)
