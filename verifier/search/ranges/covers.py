"""The methods that may cover a statement's range, and how they share the time."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, count

from verifier.kernel import (
    SEMIDEFINITE,
    Comparison,
    Expr,
    FormalProblem,
    FormalStatement,
    Model,
    MulticlassProblem,
    Point,
    Posed,
    Program,
    Space,
    Unknowns,
    Values,
    is_interpolable,
    softplus_argument,
    subjects,
    unused,
)

from ..analysis.cover import SPACE, AnalyticCover
from ..cells.cover import Cover, SymbolicCover
from ..cells.smt import Decider
from ..shapes import shapes_of
from .boxes import bounded, bounding_box
from .goals import Goal
from .hinted import HintedCover
from .losses import LossCover
from .proposals import (
    is_smooth_model,
    propose,
    solved_directly,
    solved_problems,
)
from .refuting import refute
from .subdividing import Subdivision

ROOTS = 4
_MOST_UNKNOWNS = 12  # in a minimizer over which a claim ranges
_LONG_TURN, _SHORT_TURN, _BRIEF_TURN = 1 / 5, 1 / 20, 1 / 60  # of the time limit


@dataclass
class Method:
    """Covers that are tried one after another. Methods take turns, and go on where they stopped.

    `turn` is the share of the time limit that its next turn may take. A method that cannot end in
    a proof, but only in a counterexample, keeps to short turns.
    """

    covers: deque[Cover]
    turn: float = _LONG_TURN
    may_prove: bool = True

    def end_turn(self) -> None:
        self.turn = _LONG_TURN if self.may_prove else _SHORT_TURN


def roots_in(statement: FormalStatement) -> int:
    """How many square roots its own formulas may need. Room for them makes logarithms exact too."""
    tables = (p.table for p in statement.posed.values() if isinstance(p, FormalProblem))
    nodes = chain(statement.given.walk(), statement.claim.walk())
    is_exact = (
        x.op == "sqrt" or (x.op == "log" and x.names() and not softplus_argument(x)) for x in nodes
    )
    return ROOTS * (any(is_exact) or any(table.names() and table.roots for table in tables))


def space_of_the_range(statement: FormalStatement) -> Space:
    """In which its hypotheses and its problems have exact values."""
    return SPACE if _poses_exponentials(statement) else Space(roots=roots_in(statement))


def _poses_exponentials(statement: FormalStatement) -> bool:
    """Whether exp or log of a parameter stands in a hypothesis, or exp in a problem's data."""
    names = set(statement.parameters)
    formulas = [x for problem in statement.posed.values() for x in _formulas_of(problem)]
    data = (node for x in formulas for node in x.walk() if node.op == "exp")
    given = (node for node in statement.range.walk() if node.op in ("exp", "log"))
    return any(node.names() and node.names() <= names for node in chain(data, given))


def _formulas_of(problem: Posed) -> list[Expr]:
    if isinstance(problem, Model):
        return problem.formulas
    formulas = [
        *(problem.table.cells if problem.table.names() else ()),
        *problem.penalties.values(),
    ]
    if isinstance(problem, MulticlassProblem):
        return [*formulas, *problem.losses]
    options = filter(None, [problem.loss, problem.negative_loss, problem.noise, problem.ball])
    return [*formulas, *options, *problem.flips, *problem.constraints.walk()]


def methods_for(goal: Goal, example: Point, decider: Decider, fixed: Values) -> Iterator[Method]:
    """The analytic method comes first where no other one can be exact, and otherwise second."""
    statement = goal.statement
    if statement.every and _needs_a_loss(statement):
        yield from _algebraic_methods(goal, example, decider, fixed)
        return
    programs = subjects(statement, {**example, **fixed}).programs
    models = [(x, programs.get(k)) for k, x in statement.posed.items() if isinstance(x, Model)]
    is_nonconvex = any(program is None for _, program in models)
    is_smooth = any(program and is_smooth_model(model, program) for model, program in models)
    is_smooth = is_smooth and bool(statement.parameters)
    analytic = deque[Cover]()
    unknowns = _minimizer_names(statement, programs) if is_smooth else {}
    for names in [{}, unknowns] if unknowns else [{}]:
        space = SPACE._replace(minimizers=names)
        analytic.append(
            cover := AnalyticCover(statement, decider, partial(propose, goal), space=space)
        )
        cover.suspect = partial(refute, goal, decider)
    others = [] if is_nonconvex else list(_algebraic_methods(goal, example, decider, fixed))
    if is_nonconvex or is_smooth or _poses_exponentials(statement):
        others = [x for x in others if isinstance(x.covers[0], Subdivision)]
        yield from (Method(analytic, 1 / 2), *others)
        return
    has_functions = any(
        x.op in ("exp", "log", "entr", "rel_entr", "logsumexp") for x in statement.claim.walk()
    )
    is_curved = any(shapes_of(program) is None for program in programs.values())
    has_exponential = any("exp" in x.loss.text for x in statement.guarantees.values())
    is_needed = statement.parameters and (has_functions or is_curved or has_exponential)
    # Coq replays the boxes of a claim without a problem, so they get a brief turn first.
    sooner = 2 if others[1:] and others[1].may_prove and not statement.posed else 1
    for boxes in others[1:sooner]:
        boxes.turn = _BRIEF_TURN
    if is_needed and any(goal.witnesses.values()):
        analytic.appendleft(HintedCover(goal, decider))
    yield from (*others[:sooner], *([Method(analytic)] if is_needed else []), *others[sooner:])


def _algebraic_methods(
    goal: Goal, example: Point, decider: Decider, fixed: Values
) -> Iterator[Method]:
    statement, roots = goal.statement, roots_in(goal.statement)
    if statement.every and _needs_a_loss(statement):
        if is_interpolable(statement):
            yield Method(deque([LossCover(statement, decider, fixed, roots)]))
        return
    programs, is_fixed = (
        subjects(statement, {**example, **fixed}).programs,
        not statement.parameters,
    )
    solved = [programs[prefix] for prefix in solved_problems(statement)]
    is_smooth = any(shapes_of(program) is None for program in programs.values())
    is_rational = not is_smooth and all(x.is_polyhedral or SEMIDEFINITE in x.cones for x in solved)

    def symbolic(space: Space, at_one_point: bool = False) -> Cover:
        proposal = partial(propose, goal, solve=solved_directly if at_one_point else None)
        return SymbolicCover(statement, decider, proposal, space=space)

    exact = deque[Cover]()
    if is_fixed:
        exact.append(symbolic(Space(), at_one_point=True))
    elif is_rational or statement.guarantees:
        exact.append(symbolic(Space(roots=roots)))
    if statement.guarantees:
        yield Method(exact)
        return
    if (is_fixed and (roots or is_smooth)) or not (is_fixed or is_rational):
        exact.append(symbolic(Space(roots=ROOTS)))
    if (names := _minimizer_names(statement, programs)) and not is_smooth:
        exact.append(symbolic(Space(names, roots=roots), at_one_point=is_fixed and not roots))
    yield Method(exact)

    has_enclosures = not is_rational or any(
        x.op in ("exp", "log", "sqrt") for x in statement.claim.walk()
    )
    boxes = None
    is_polynomial = all(x.op != "sqrt" for x in statement.given.walk())
    if has_enclosures and not is_fixed and is_polynomial and not _poses_exponentials(statement):
        is_closed = _is_closed(statement, decider)
        boxes = Method(deque([Subdivision(statement, decider)]), _SHORT_TURN, is_closed)
    if boxes and boxes.may_prove:
        yield boxes
    if (
        is_smooth
        and is_interpolable(statement)
        and len(Unknowns(statement).names) <= 2 * _MOST_UNKNOWNS
    ):
        yield Method(deque([LossCover(statement, decider, {}, roots)]))
    if boxes and not boxes.may_prove:
        yield boxes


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
    if not is_weak:
        return False
    (cover := Cover(statement, decider, space=space_of_the_range(statement))).build()
    boxes = map(bounding_box, cover.inside)
    return all(bounded({name: box[name] for name in statement.parameters}) for box in boxes)
