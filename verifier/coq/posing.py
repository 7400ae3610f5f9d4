"""A problem in the library's words. This is part of each statement, and so is trusted."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from verifier.kernel import (
    PENALTIES,
    SEMIDEFINITE,
    All,
    Expr,
    FormalProblem,
    Model,
    Posed,
    Table,
    order_of,
    parse,
    place_in_triangle,
)
from verifier.printing.matrices import slacks_of

from .terms import (
    MARGIN,
    NotCovered,
    argument,
    formula,
    function,
    listed,
    name,
    own,
    proposition,
    substituted,
)

_MOST_CELLS = 20_000  # Coq reads a number in about a millisecond
_PIECEWISE = {"number", "name", "sum", "product", "negative", "power", "max", "min", "abs", "huber"}


class Group(NamedTuple):
    """The atoms of the table, by their numbers, that share a loss. `masses` are their weights."""

    sample: str
    loss: Expr
    atoms: Sequence[int]
    masses: Sequence[Expr]


def definitions(problem: Posed, prefix: str) -> dict[str, str]:
    """What the statement calls the problem and its samples."""
    if isinstance(problem, Model):
        return {own("problem", prefix): _program(problem)}
    assert isinstance(problem, FormalProblem)
    table = problem.test or problem.table
    found = {own("sample", prefix): _atoms(table, range(table.size), table.masses)}
    costs = []
    for group in groups(problem, prefix):
        found[group.sample] = _atoms(problem.table, group.atoms, group.masses)
        costs.append(f"risk {function(group.loss)} {group.sample}")
    costs += (f"penalty {function(f)} {table.dimension}" for f, _ in penalties(problem))
    objective = f"fun v => {' + '.join(f'{cost} v' for cost in costs)}" if costs[1:] else costs[0]
    limits = [proposition(problem.constraints)] if problem.constraints.parts else []
    if problem.ball:
        w = f"(firstn {table.dimension} v)"
        limits.append(f"dot {w} {w} <= {argument(problem.ball)} ^ 2")
    used = problem.constraints.names()
    constraints = _of_entries(problem, used, " /\\ ".join(limits)) if limits else "unconstrained"
    program = f"Minimize {len(problem.coordinates)} ({objective}) {constraints}"
    return found | {own("problem", prefix): program}


def groups(problem: FormalProblem, prefix: str) -> Iterator[Group]:
    """In the order of the kernel's blocks."""
    table, losses = problem.table, {1: problem.loss, -1: problem.negative_loss or problem.loss}
    is_whole = not (problem.negative_loss or problem.flips)
    labels = (1, -1) if problem.negative_loss else (1,)
    for label, is_flipped in product(labels, (False, True) if problem.flips else (False,)):
        atoms = [i for i, y in enumerate(table.labels) if y == label or not problem.negative_loss]
        masses = [table.masses[i] for i in atoms]
        if problem.flips:
            share = "p*rate" if is_flipped else "p*(1 - rate)"
            masses = [_filled(share, p=table.masses[i], rate=problem.flips[i]) for i in atoms]
        side = -1 if is_flipped else 1
        loss = _at(losses[side * label], side)
        if problem.noise:
            other = _at(losses[-side * label], -side)
            loss = _filled("(1 - rate)*own + rate*other", rate=problem.noise, own=loss, other=other)
        words = (["flipped"] if is_flipped else []) + [("positives", "negatives")[label < 0]] * len(
            labels[1:]
        )
        noun = "sample" if is_whole and not problem.test else "_".join(words) or "training"
        yield Group(own(noun, prefix), loss, atoms, masses)


def penalties(problem: FormalProblem) -> list[tuple[Expr, Expr]]:
    """The function and the coefficient of each."""
    chosen = (
        (f, problem.penalties[key]) for key, f in PENALTIES.items() if key in problem.penalties
    )
    return [(substituted(f, {"c": c, "z": MARGIN}), c) for f, c in chosen]


def in_the_margin(loss: Expr) -> Expr:
    return _at(loss, 1)


def sample(atoms: Sequence[tuple[Sequence[str], int, str]]) -> str:
    """From each atom's features, label and mass."""
    texts = [f"Atom {listed(x)} {'1' if y > 0 else '(-1)'} {mass}" for x, y, mass in atoms]
    return "[" + ";\n ".join(texts) + "]" if texts else "no_atoms"


def _at(loss: Expr, side: int) -> Expr:
    return substituted(loss, {"z": MARGIN if side > 0 else _filled("-z", z=MARGIN)})


def _filled(template: str, **formulas: Expr) -> Expr:
    return substituted(parse(template), formulas)


def _atoms(table: Table, atoms: Sequence[int], masses: Sequence[Expr]) -> str:
    if (table.size + table.dimension) * table.dimension > _MOST_CELLS:
        raise NotCovered("its table is too large")
    rows = zip(atoms, map(argument, masses), strict=True)
    return sample([(list(map(formula, table.points[i])), table.labels[i], p) for i, p in rows])


def _program(model: Model) -> str:
    formulas = [model.objective, *model.definitions.values()]
    formulas += (side for left, _, right in model.constraints for side in (left, right))
    varying = set(model.variables)
    for token, expr in model.definitions.items():
        varying |= {token} if not varying.isdisjoint(expr.names()) else set()
    nodes = [node for expr in formulas for node in expr.walk()]
    if len(nodes) > _MOST_CELLS:
        raise NotCovered(f"its program has more than {_MOST_CELLS:,} terms")
    # These functions have a value everywhere, so no domain is lost in Coq's total ones.
    for node in nodes:
        if node.op not in _PIECEWISE and not varying.isdisjoint(node.names()):
            words = "divides by a variable" if node.op == "inverse" else f"uses {node.op}"
            raise NotCovered(f"its program {words}")
    goal = _filled("-x", x=model.objective) if model.maximizes else model.objective
    constraints, matrices = All(tuple(model.constraints)), semidefinite_matrices(model)
    conditions = [proposition(constraints)] if model.constraints else []
    conditions += (f"semidefinite {listed(listed(map(formula, r)) for r in m)}" for m in matrices)
    entries = (x for matrix in matrices for row in matrix for x in row)
    objective, limits = (
        _of_entries(model, used, body, model.definitions)
        for used, body in [
            (goal.names(), formula(goal)),
            (constraints.names().union(*map(Expr.names, entries)), " /\\ ".join(conditions)),
        ]
    )
    limits = limits if conditions else "unconstrained"
    return f"Minimize {len(model.variables)}\n  {objective}\n  {limits}"


def semidefinite_matrices(model: Model) -> list[list[list[Expr]]]:
    matrices = []
    for part in model.matrices:
        if part.cone != SEMIDEFINITE:
            raise NotCovered(f"its program uses the {part.cone.name} cone")
        lines = range(order_of(part.size))
        for cells in slacks_of(part, model.variables):
            matrices.append([[cells[place_in_triangle(i, j)] for j in lines] for i in lines])
    return matrices


def _of_entries(
    problem: Posed, used: set[str], body: str, formulas: Mapping[str, Expr] | None = None
) -> str:
    """A function of the point v, whose body has names for its entries and for `formulas`."""
    lets = list[str]()
    variables = problem.variables if isinstance(problem, Model) else problem.coordinates
    for token, expr in reversed(dict(formulas or {}).items()):
        if token in used:
            used = used | expr.names()
            lets.insert(0, f"let {name(token)} := {formula(expr)} in ")
    entries = [f"let {name(x)} := entry {j} v in " for j, x in enumerate(variables) if x in used]
    return f"(fun v => {''.join(entries + lets)}{body})"
