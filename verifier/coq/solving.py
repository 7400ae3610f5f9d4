"""Which replay settles a problem, given the rule of its proof."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from verifier.kernel import (
    Curvature,
    Escape,
    FormalProblem,
    Gap,
    Infeasible,
    Model,
    Newton,
    NoExactForm,
    Number,
    Posed,
    Program,
    Proof,
    Stationary,
    Unbounded,
)

from .endless import escape, unbounded
from .layouts import Layout, lowering_of_table, of_table
from .leaf import Leaf
from .models import Lowered
from .outcomes import Outcome
from .script import SETTLED
from .smooth import smooth
from .stationary import Exact
from .terms import NotCovered, listed, number


class Solved(NamedTuple):
    """`state` proves the library's words for the status. `optimum` proves that each
    one is between two ends, and `outcome` is for a problem with a minimizer."""

    status: str
    state: str
    optimum: str | None = None
    outcome: Outcome | None = None


def solved(
    problem: Posed, prefix: str, program: Program, proof: Proof[Number], leaf: Leaf
) -> Solved:
    lowering: Callable[[str], str]
    if isinstance(problem, Model):
        lowered = Lowered(problem, prefix, leaf)
        layout, lowering = lowered.layout, lowered.lowering
    else:
        assert isinstance(problem, FormalProblem)
        layout = of_table(problem, prefix, program, leaf)
        lowering = partial(lowering_of_table, layout, leaf=leaf)
    if isinstance(proof, Unbounded):
        try:
            return Solved("unbounded", unbounded(problem, layout, proof, leaf))
        except NoExactForm:
            raise NotCovered("its ray is not along quadratic pieces") from None
    if isinstance(proof, Infeasible):
        lowers = lowering(
            leaf.script.define("constraints", f"{layout.constraints} : list linear_fact")
        )
        sums = listed(f"By {k} {number(x)}" for k, x in enumerate(proof.multipliers))
        return Solved(
            "infeasible", leaf.script.have("Infeasible", "infeasibility", lowers, sums, SETTLED)
        )
    if isinstance(proof, Escape):
        shown = escape(layout, proof, leaf)
        return Solved("not-attained", f"(proj1 {shown})", f"(proj2 {shown})")
    outcome = attained(layout, lowering, proof, leaf)
    return Solved("attained", outcome.state, outcome.optimum(), outcome)


def attained(
    layout: Layout, lowering: Callable[[str], str], proof: Proof[Number], leaf: Leaf
) -> Outcome:
    if isinstance(proof, Stationary):
        return Exact(layout, lowering, proof, leaf)
    if isinstance(proof, Curvature | Newton | Gap):
        return smooth(layout, proof, leaf)
    raise NotCovered(f"the rule {type(proof).__name__.lower()} has no replay")
