"""Where a formula's gradient vanishes, by sympy. With u for exp(x), that is a rational equation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

import sympy

from verifier.inputs.algebra import from_sympy, symbol, to_sympy
from verifier.kernel import (
    ZERO,
    Expr,
    FirstOrder,
    InputError,
    LogSum,
    Model,
    NeedsExponential,
    NeedsRoot,
    Number,
    Rejected,
    Unsettled,
    Values,
    check_first_order,
    differentiated,
    evaluate,
    on_the_cell,
    time_left,
    written_out,
)

from ..budget import OutOfBudget, by_the_deadline
from ..cells.splitting import require_exact_sign
from ..linear import solve_any, transposed

_MOST_INEQUALITIES = 8


def first_order_proof(model: Model, values: Values) -> FirstOrder[Number]:
    """The first closed form that the kernel takes, with ever more constraints tight."""
    (objective, slacks), names = written_out(model), model.variables
    if not all(slack.is_affine_in(names) for slack in slacks):
        raise OutOfBudget("with curved constraints, a smooth program has no closed form here")
    equations = [k for k, (_, relation, _) in enumerate(model.constraints) if relation == "=="]
    others = [k for k in range(len(slacks)) if k not in equations]
    for size in range(len(names) + 1 if len(others) <= _MOST_INEQUALITIES else 1):
        for held in ((*equations, *chosen) for chosen in combinations(others, size)):
            for formulas in _candidates(model, held):
                try:
                    point = [on_the_cell(evaluate(x, values), values) for x in formulas]
                    at = {**values, **dict(zip(names, point, strict=True))}
                    gradient, *normals = (
                        [evaluate(differentiated(f, x), at) for x in names]
                        for f in (objective, *(slacks[k] for k in held))
                    )
                    found = solve_any(transposed(normals, len(names)), gradient, len(held))
                    own = dict(zip(held, found or (), strict=False))
                    proof = FirstOrder(point, [own.get(k, ZERO) for k in range(len(slacks))])
                    check_first_order(model, values, proof, needs_all=False)
                    return proof
                except (NeedsRoot, NeedsExponential):
                    raise
                except (Rejected, InputError) as fault:
                    if isinstance(fault, Unsettled) and isinstance(fault.number, LogSum):
                        require_exact_sign(fault.number)
    raise OutOfBudget("the stationarity equations have no closed form here")


@lru_cache(maxsize=256)
def _candidates(model: Model, held: tuple[int, ...]) -> list[list[Expr]]:
    objective, slacks = written_out(model)
    variables = list(map(symbol, model.variables))
    planes = (
        sympy.solve([to_sympy(slacks[k]) for k in held], variables, dict=True) if held else [{}]
    )
    found = []
    for plane in planes:
        free, function = (
            [x for x in variables if x not in plane],
            to_sympy(objective).xreplace(plane),
        )
        for zero in zeros([function.diff(x) for x in free], free):
            with suppress(InputError):
                found.append([from_sympy(x.xreplace(plane).xreplace(zero)) for x in variables])
    return found


def zeros(
    formulas: Sequence[sympy.Expr], variables: Sequence[sympy.Symbol]
) -> Iterator[dict[sympy.Symbol, sympy.Expr]]:
    """Some points at which they all vanish. A variable that they leave free is 0."""
    time_left()
    exponents = [x.args[0] for formula in formulas for x in formula.atoms(sympy.exp)]
    forms, defaults = dict[sympy.Symbol, sympy.Expr](), dict[sympy.Symbol, int]()
    for x in variables:
        rates = [rate for exponent in exponents if (rate := exponent.diff(x)) != 0]
        if rates and all(rate.is_Rational for rate in rates):
            u = sympy.Dummy(positive=True)
            forms[x], defaults[u] = sympy.log(u) / sympy.gcd([*map(abs, rates)]), 1
        else:
            forms[x], defaults[x] = x, 0
    rational = (
        sympy.together(sympy.expand(f.xreplace(forms), multinomial=False)) for f in formulas
    )
    equations = [x for x in (sympy.factor_terms(sympy.numer(f)) for f in rational) if x != 0]
    solutions = [dict[sympy.Symbol, sympy.Expr]()]
    if equations:
        try:
            solutions = by_the_deadline(
                lambda: sympy.solve(
                    equations, list(defaults), dict=True, simplify=False, check=False
                )
            )
        except NotImplementedError:
            return
    for solution in solutions:
        rest = {u: sympy.Integer(x) for u, x in defaults.items() if u not in solution}
        yield {x: form.xreplace(solution).xreplace(rest) for x, form in forms.items()}
