"""Where each row of the kernel's program is in the problem as Coq has it."""

from collections.abc import Sequence
from typing import NamedTuple

from verifier.kernel import (
    EQUAL_TO_ZERO,
    Constraints,
    Expr,
    FormalProblem,
    Program,
    evaluate,
)

from .leaf import Leaf
from .losses import Loss
from .posing import groups, penalties
from .terms import NotCovered, listed, number, own, vector


class Cost(NamedTuple):
    """A summand of the objective. `rows` has None for each term that the kernel leaves out.

    `lemma` is the library's for its kind, and takes `argument`.
    """

    loss: Loss
    lemma: str
    argument: str
    rows: Sequence[int | None]


class Layout(NamedTuple):
    """`events` has the row of each atom of `sample`, if its mass is not 0."""

    problem: str
    program: Program
    costs: Sequence[Cost]
    sample: str = ""
    events: Sequence[int | None] = ()

    @property
    def linear(self) -> list[tuple[int, Constraints, int]]:
        """Each linear constraint: its row in the program, its part, and its row in that."""
        parts = (
            (start, part) for start, part in self.program.constraints if not part.cone.is_curved
        )
        return [(start + k, part, k) for start, part in parts for k in range(part.rows.height)]

    @property
    def constraints(self) -> str:
        return listed(
            f"Fact {'exactly' if part.cone == EQUAL_TO_ZERO else 'at_least'} "
            f"{vector(part.rows.row(k))} {number(part.bounds[k])}"
            for _, part, k in self.linear
        )


def of_table(problem: FormalProblem, prefix: str, program: Program, leaf: Leaf) -> Layout:
    if problem.ball and evaluate(problem.ball, leaf.values) == 0:
        raise NotCovered("a ball of radius 0 holds its minimizer")
    blocks, costs, events = iter(program.blocks), [], dict[int, int | None]()

    def rows_of(weights: Sequence[Expr]) -> list[int | None]:
        live = [evaluate(weight, leaf.values) != 0 for weight in weights]
        numbers = iter(range(next(blocks)[0], program.rows.height) if any(live) else ())
        return [next(numbers) if is_live else None for is_live in live]

    for group in groups(problem, prefix):
        costs.append(Cost(leaf.loss(group.loss), "under_risk", group.sample, rows_of(group.masses)))
        events |= zip(group.atoms, costs[-1].rows, strict=True)
    dimension = problem.table.dimension
    for f, coefficient in penalties(problem):
        rows = rows_of([coefficient] * dimension)
        costs.append(Cost(leaf.loss(f), "under_penalty", str(dimension), rows))
    if problem.test or problem.flips:
        events = dict(enumerate(rows_of((problem.test or problem.table).masses)))
    in_order = [events[i] for i in range(len(events))]
    return Layout(own("problem", prefix), program, costs, own("sample", prefix), in_order)


def lowering_of_table(layout: Layout, constraints: str, leaf: Leaf) -> str:
    """A proof that the problem's constraints imply the listed ones."""
    if not layout.linear:
        return f"(without_constraints {layout.problem})"
    return leaf.script.have("Lowers", "as_posed", layout.problem, constraints, "ltac:(entrywise)")
