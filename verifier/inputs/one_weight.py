"""The risk of a table with one weight, as a formula that need not be convex."""

from verifier.kernel import (
    PENALTIES,
    Expr,
    FormalProblem,
    Model,
    evaluate,
    expect,
    filled,
    parse,
    parse_proposition,
)

from .trees import bracketed

_MOST_ATOMS = 20


def as_a_formula(problem: FormalProblem) -> Model:
    table, (w,) = problem.table, problem.coordinates
    is_plain = problem.options <= {*PENALTIES, "constraints", "ball", "negative_loss", "noise"}
    expect(is_plain, "a loss that is not convex takes no test table and no column of flip rates")
    expect(table.size <= _MOST_ATOMS, f"a loss that is not convex takes up to {_MOST_ATOMS} atoms")
    losses = {1: problem.loss, -1: problem.negative_loss or problem.loss}

    def loss_at(x: Expr, label: int) -> str:
        score = w if not x.names() and evaluate(x, {}) == 1 else f"{bracketed(x)}*{w}"
        return f"({filled(losses[label].text, {'z': score if label > 0 else f'-{score}'})})"

    terms = []
    for (x,), label, mass in zip(table.points, table.labels, table.masses, strict=True):
        loss = loss_at(x, label)
        if rate := problem.noise and bracketed(problem.noise):
            loss = f"((1 - {rate})*{loss} + {rate}*{loss_at(x, -label)})"
        terms.append(f"{bracketed(mass)}*{loss}")
    terms += (
        filled(PENALTIES[k].text, {"z": w, "c": c.text}) for k, c in problem.penalties.items()
    )
    limits = [*problem.constraints.comparisons]
    if radius := problem.ball and bracketed(problem.ball):
        limits += parse_proposition(f"-{radius} <= {w} <= {radius}").comparisons
    objective = parse(" + ".join(terms))
    return Model([w], objective, False, limits, settings=problem.settings, is_nonconvex=True)
