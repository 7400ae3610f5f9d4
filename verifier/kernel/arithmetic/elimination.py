"""Enclosing the solutions of sparse linear equations and inequalities whose numbers are balls.

A ball stands for some number inside it. Nothing here shows that a solution exists.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import NamedTuple, TypeAlias

from flint import arb, arb_mat

from ..limits import LIMITS, time_left, timed
from .balls import working_precision

Form: TypeAlias = Mapping[int, arb]  # a coefficient for each unknown
_RARE = 16  # an unknown in no more equations than this is eliminated before the dense solve
_DENSE_PRECISIONS = (64, 192)
_PASSES = 20


class Equation(NamedTuple):
    form: Form
    value: arb

    def given(self, known: Mapping[int, arb]) -> "Equation":
        settled = (c * known[j] for j, c in self.form.items() if j in known)
        form = {j: c for j, c in self.form.items() if j not in known}
        return Equation(form, self.value - sum(settled, arb(0)))


class Inequality(NamedTuple):
    """form . x >= bound."""

    form: Form
    bound: arb


def enclose(equations: Sequence[Equation], known: Mapping[int, arb]) -> dict[int, arb]:
    """What is known, with a ball for each further unknown that the equations determine."""
    found = _by_substitution(equations, known)
    rest = [e.given(found) for e in timed(equations) if not e.form.keys() <= found.keys()]
    pivots, core = _without_rare_unknowns(rest)
    return _by_substitution([*pivots, *core], found | _by_least_squares(core))


def _occurrences(equations: Sequence[Equation]) -> defaultdict[int, set[int]]:
    places = defaultdict(set)
    for k, equation in enumerate(timed(equations)):
        for j in equation.form:
            places[j].add(k)
    return places


def _by_substitution(equations: Sequence[Equation], known: Mapping[int, arb]) -> dict[int, arb]:
    """Solves each equation that has one unknown left, for as long as there is one."""
    found, places, unknowns = dict(known), defaultdict[int, list[int]](list), []
    for k, equation in enumerate(timed(equations)):
        missing = list(filterfalse(found.__contains__, equation.form))
        unknowns.append(len(missing))
        for j in missing:
            places[j].append(k)
    ready = [k for k, count in enumerate(unknowns) if count == 1]
    while ready:
        solved: dict[int, arb] = {}
        listed = (equations[k] for k in timed(ready))
        for form, value in (e.given(found) if len(e.form) > 1 else e for e in listed):
            for j, ball in ((j, value / c) for j, c in form.items()):
                if ball.is_finite() and (j not in solved or ball.rad() < solved[j].rad()):
                    solved[j] = ball
        found |= solved
        touched = [k for j in solved for k in places[j]]
        for k in touched:
            unknowns[k] -= 1
        ready = [k for k in dict.fromkeys(touched) if unknowns[k] == 1]
    return found


def _without_rare_unknowns(equations: list[Equation]) -> tuple[list[Equation], list[Equation]]:
    """Gaussian elimination while it is cheap. Returns its pivots, and the equations left."""
    left, places, pivots = dict(enumerate(equations)), _occurrences(equations), []
    for j in sorted(places, key=lambda j: len(places[j])):
        usable = [k for k in places[j] if left[k].form[j] != 0] if len(places[j]) <= _RARE else []
        if not usable:
            continue
        time_left()
        chosen = max(usable, key=lambda k: _share(left[k].form, j))
        pivots.append(pivot := left.pop(chosen))
        for unknown in pivot.form:
            places[unknown].remove(chosen)
        for k in list(places[j]):
            for unknown in left[k].form:
                places[unknown].remove(k)
            left[k] = _eliminated(left[k], pivot, j)
            for unknown in left[k].form:
                places[unknown].add(k)
    return pivots, [equation for equation in left.values() if equation.form]


def _share(form: Form, j: int) -> arb:
    return (abs(form[j]) / max(abs(c).upper() for c in form.values())).mid()


def _eliminated(equation: Equation, pivot: Equation, j: int) -> Equation:
    factor, form = equation.form[j] / pivot.form[j], dict(equation.form)
    for unknown, c in pivot.form.items():
        form[unknown] = form.get(unknown, arb(0)) - factor * c
    kept = {unknown: c for unknown, c in form.items() if unknown != j and not c.is_zero()}
    return Equation(kept, equation.value - factor * pivot.value)


def _by_least_squares(equations: list[Equation]) -> dict[int, arb]:
    """A solution of A x = b also solves R A x = R b. R gives narrow equations more weight."""
    unknowns = sorted(_occurrences(equations))
    if not 0 < len(unknowns) <= min(len(equations), LIMITS["dense unknowns"]):
        return {}
    zero, radii = arb(0), sorted(equation.value.rad() for equation in equations)
    typical = next((radius for radius in radii[len(unknowns) - 1 :] if radius > 0), arb(1))
    weights = [((equation.value.rad() + typical) ** -2).mid() for equation in equations]
    rows = [[equation.form.get(j, zero) for j in unknowns] for equation in timed(equations)]
    weighted = [[weight * c for c in row] for weight, row in zip(weights, rows, strict=True)]
    R, values = arb_mat(weighted).mid().transpose(), arb_mat([[e.value] for e in equations])
    for bits in _DENSE_PRECISIONS:
        time_left()
        with working_precision(bits):
            solution = (R * arb_mat(rows)).solve(R * values, nonstop=True).entries()
        if all(x.is_finite() for x in solution):
            return dict(zip(unknowns, solution, strict=True))
    return {}


def bound(inequalities: Sequence[Inequality], known: Mapping[int, arb]) -> dict[int, arb]:
    """What is known, with a ball for each further unknown that gets a bound on both sides."""
    most = {(j, side): (side * x).upper() for j, x in known.items() for side in (1, -1)}
    open_ones = [i for i in inequalities if not i.form.keys() <= known.keys()]
    for _ in range(_PASSES):
        count = len(most)
        for inequality in timed(open_ones):
            for key, limit in _implied(inequality, most):
                most[key] = min(limit, most.get(key, limit))
        if len(most) == count:
            break
    closed = {
        j: x.union(-most[j, -1]) for (j, side), x in most.items() if side > 0 and (j, -1) in most
    }
    return closed | dict(known)


def _implied(
    inequality: Inequality, most: Mapping[tuple[int, int], arb]
) -> list[tuple[tuple[int, int], arb]]:
    """most[j, side] bounds side * x_j from above. Each term is at least what the others leave."""
    highest, unbounded = {}, []
    for j, c in inequality.form.items():
        sides = [1] if c > 0 else [-1] if c < 0 else [1, -1]
        if all((j, side) in most for side in sides):
            highest[j] = max((c * side * most[j, side]).upper() for side in sides)
        else:
            unbounded.append(j)
    room = sum(highest.values(), -inequality.bound)
    implied = []
    for j in (unbounded or highest) if len(unbounded) < 2 else ():
        c = inequality.form[j]
        if (limit := (room - highest.get(j, arb(0))) / abs(c)).is_finite():
            implied.append(((j, -1 if c > 0 else 1), limit.upper()))
    return implied
