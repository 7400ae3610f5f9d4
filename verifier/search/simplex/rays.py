"""Proofs that a linear or quadratic program is infeasible or unbounded, from optimal bases."""

from verifier.kernel import ONE, ZERO, Infeasible, Number, Unbounded

from ..budget import Progress
from .standard_form import Bound, Optimum, Reduction, StandardForm
from .vertices import NO_OPTIMUM, Simplex


def contradiction_or_ray(
    reduction: Reduction, progress: Progress
) -> Infeasible[Number] | Unbounded[Number] | None:
    form, width = reduction.form, reduction.program.width
    progress("looking for a contradiction")
    point, prices = least_violation(form, progress)
    if point[form.width] > 0:
        return Infeasible(reduction.multipliers(prices))
    progress("looking for a ray")
    direction = Simplex(_recession(form), progress, NO_OPTIMUM).solved().point
    if sum((c * x for c, x in zip(form.costs, direction, strict=True)), ZERO) < 0:
        return Unbounded(point[:width], direction[:width])
    return None


def least_violation(form: StandardForm, progress: Progress) -> Optimum:
    """A point whose last variable is the most by which it misses a row, and the form's own prices.

    They are a vertex of the dual. So if that variable is positive, the bounds that they press on
    contradict each other with none to spare (Gleeson and Ryan, 1990).
    """
    elastic, owners = StandardForm([ZERO] * form.width, list(form.variable_bounds)), []
    miss = elastic.add_variable(ONE, ZERO, None)
    for i, (row, (lower, upper)) in enumerate(zip(form.rows, form.row_bounds, strict=True)):
        if lower is not None:
            owners.append(i)
            elastic.add_row({**row, miss: ONE}, lower, None)
        if upper is not None:
            owners.append(i)
            elastic.add_row({**row, miss: -ONE}, None, upper)
    point, prices = Simplex(elastic, progress, NO_OPTIMUM).solved()
    of_rows = [ZERO] * len(form.rows)
    for i, price in zip(owners, prices[elastic.width :], strict=True):
        of_rows[i] += price
    return Optimum(point, [*prices[: form.width], *of_rows])


def _recession(form: StandardForm) -> StandardForm:
    """The feasible directions of no curvature, within a box."""
    box: list[tuple[Bound, Bound]] = [
        (-ONE if lower is None else ZERO, ONE if upper is None else ZERO)
        for lower, upper in form.variable_bounds
    ]
    rays = StandardForm(form.costs, box)
    for row, (lower, upper) in zip(form.rows, form.row_bounds, strict=True):
        rays.add_row(row, None if lower is None else ZERO, None if upper is None else ZERO)
    for row in form.hessian.values():
        rays.add_row(row, ZERO, ZERO)
    return rays
