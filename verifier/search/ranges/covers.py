"""The ways to cover a statement's range, in the order in which they are tried."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, count

from verifier.kernel import (
    Comparison,
    FormalProblem,
    FormalStatement,
    Point,
    Program,
    Space,
    Unknowns,
    Values,
    is_interpolable,
    softplus_argument,
    subjects,
    unused,
)

from ..shapes import shapes_of
from .boxes import bounded, bounding_box
from .cover import Cover, SymbolicCover
from .goals import Goal
from .losses import LossCover
from .proposals import propose, solved_directly, solved_problems
from .smt import Decider
from .subdividing import Subdivision

ROOTS = 4
_MOST_UNKNOWNS = 12  # in a minimizer over which a claim ranges
_SHARE = 1 / 6  # of the time left, for a way that may not suit the statement


def roots_in(statement: FormalStatement) -> int:
    """How many square roots its own formulas may need. Room for them makes logarithms exact too."""
    tables = (p.table for p in statement.posed.values() if isinstance(p, FormalProblem))
    nodes = chain(statement.given.walk(), statement.claim.walk())
    is_exact = (
        x.op == "sqrt" or (x.op == "log" and x.names() and not softplus_argument(x)) for x in nodes
    )
    return ROOTS * (any(is_exact) or any(table.names() and table.roots for table in tables))


def covers_for(
    goal: Goal, example: Point, decider: Decider, fixed: Values
) -> Iterator[tuple[Cover, float]]:
    """Each with its share of the time left. One that comes again goes on where it stopped."""
    statement, roots = goal.statement, roots_in(goal.statement)
    if statement.every and _needs_a_loss(statement):
        if is_interpolable(statement):
            yield LossCover(statement, decider, fixed, roots), 1
        return
    programs, is_fixed = (
        subjects(statement, {**example, **fixed}).programs,
        not statement.parameters,
    )
    solved = [programs[prefix] for prefix in solved_problems(statement)]
    is_smooth = any(shapes_of(program) is None for program in programs.values())
    is_rational = not is_smooth and all(program.is_polyhedral for program in solved)

    def symbolic(space: Space, at_one_point: bool = False) -> Cover:
        proposal = partial(propose, goal, solve=solved_directly if at_one_point else None)
        return SymbolicCover(statement, decider, proposal, space=space)

    if is_fixed:
        yield symbolic(Space(), at_one_point=True), 1
    elif is_rational or statement.guarantees:
        yield symbolic(Space(roots=roots)), 1
    if statement.guarantees:
        return
    if (is_fixed and (roots or is_smooth)) or not (is_fixed or is_rational):
        yield symbolic(Space(roots=ROOTS)), _SHARE
    if (names := _minimizer_names(statement, programs)) and not is_smooth:
        yield symbolic(Space(names, roots=roots), at_one_point=is_fixed and not roots), 1
    has_enclosures = not is_rational or any(
        x.op in ("exp", "log", "sqrt") for x in statement.claim.walk()
    )
    boxes = Subdivision(statement, decider) if has_enclosures and not is_fixed else None
    if (
        is_smooth
        and is_interpolable(statement)
        and len(Unknowns(statement).names) <= 2 * _MOST_UNKNOWNS
    ):
        if boxes and _is_closed(statement, decider):
            yield boxes, _SHARE / 4
        yield LossCover(statement, decider, {}, roots), 2 * _SHARE
    if boxes and not any(x.op == "sqrt" for x in statement.given.walk()):
        yield boxes, 1


def _needs_a_loss(statement: FormalStatement) -> bool:
    """Whether phi appears anywhere but as the loss of a guarantee."""
    losses = (p.loss.walk() for p in statement.posed.values() if isinstance(p, FormalProblem))
    return any(
        node.op == "phi" for node in chain(statement.given.walk(), statement.claim.walk(), *losses)
    )


def _minimizer_names(
    statement: FormalStatement, programs: Mapping[str, Program]
) -> dict[str, list[str]]:
    taken, numbers = {*statement.parameters, *statement.settings, *statement.results}, count(1)
    names = {
        prefix: [unused(f"entry{next(numbers)}", taken) for _ in range(programs[prefix].width)]
        for prefix, problem in statement.posed.items()
        if not statement.claim.names().isdisjoint(prefix + name for name in problem.coordinates)
    }
    return names if next(numbers) <= _MOST_UNKNOWNS + 1 else {}


def _is_closed(statement: FormalStatement, decider: Decider) -> bool:
    is_weak = all(isinstance(c, Comparison) and "=" in c.relation for c in statement.given.parts)
    if roots_in(statement) or not is_weak:
        return False
    (cover := Cover(statement, decider)).build()
    return all(bounded(bounding_box(cell)) for cell in cover.inside)
