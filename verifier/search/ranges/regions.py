"""The piecewise closed form of a problem with parameters, found without hints and then proved."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from verifier.inputs.algebra import tidied
from verifier.inputs.trees import all_of
from verifier.kernel import (
    RESULTS,
    All,
    Cell,
    Comparison,
    Enclosure,
    Expr,
    Findings,
    FormalStatement,
    OutOfTime,
    Piece,
    PointProof,
    Posed,
    Space,
    Truth,
    Values,
    evaluate,
    expect,
    holds,
    parse,
    parse_proposition,
    require,
    subjects,
    time_limited,
    truth_at,
)
from verifier.search.budget import Progress
from verifier.search.shapes import shapes_of

from ..cells.cover import Cover, FailsOn, SymbolicCover
from ..cells.smt import Decider, Fact, comparison_of
from ..exact.stationary import completed
from .covers import ROOTS, roots_in
from .goals import Attempt, Goal
from .merging import Merger, readable
from .proposals import stored, symbolic_solution
from .proving import proved, require_ranges, validated


class _Discovery(SymbolicCover):
    """Collects the cells by what the kernel finds on them."""

    def __init__(self, statement: FormalStatement, decider: Decider, space: Space):
        super().__init__(statement, decider, partial(_solution, statement), space=space)
        self.rooted: list[Piece] = []  # cells that only a comparison with a root describes
        self.cells: dict[str, tuple[Findings, list[list[Fact]]]] = {}

    def concludes(self, cell: Cell, proof: PointProof[Expr]) -> Truth:
        truth = truth_at(self.statement, self.values(cell), proof)
        found = truth.findings
        assert found is not None
        numbers = [*(getattr(found, name) for name in RESULTS), *(found.minimizer or ())]
        is_exact = not any(isinstance(x, Enclosure) for x in numbers)
        require(is_exact, "the search over the minimizers spent its budget")
        answer = str([found.status, found.unique, *map(str, numbers)])
        if (facts := _without_roots(cell)) is None:
            where = all_of(*(comparison_of(fact, cell) for fact in cell.facts.values()))
            self.rooted.append(_piece([], found)._replace(where=where))
        else:
            self.cells.setdefault(answer, (found, []))[1].append(facts)
        return truth


def find_regions(
    problem: Posed, given: All, seconds: float, progress: Progress
) -> tuple[FormalStatement, Attempt]:
    """A statement with the regions that were found, and the attempt to prove it."""
    statement, decider = FormalStatement(given, parse_proposition("0 == 0"), problem), Decider()
    require_ranges(statement)
    try:
        with time_limited(seconds):
            example = validated(statement, decider)
            program = subjects(statement, example.values()).programs[""]
            is_rational = shapes_of(program) is not None and program.is_polyhedral
            space = Space(roots=roots_in(statement) if is_rational else ROOTS)
            progress("finding the cells")
            discovery = _Discovery(statement, decider, space)
            discovery.build()
            if discovery.gaps and not discovery.inside:
                reason = discovery.gaps[0].reason
                expect(
                    is_rational,
                    f"regions need a piecewise quadratic loss or a closed form: {reason}",
                )
            progress("joining cells")
            if regions := [*_merged(discovery), *discovery.rooted]:
                statement = replace(statement, claim=All(), regions=regions)
                progress("proving the regions")
                cover = SymbolicCover(
                    statement, decider, partial(_solution, statement), space=space
                )
                with suppress(FailsOn):
                    cover.build()
                    if not cover.gaps:
                        return statement, proved(Goal(statement), cover, example)
            return statement, Attempt(reason="the regions found are not shown to cover the range")
    except OutOfTime:
        return statement, Attempt(reason="the time limit was reached")


def _solution(statement: FormalStatement, values: Values) -> PointProof[Expr]:
    """Starts at the minimizer that the point's region lists, so that ties go the same way."""
    program = subjects(statement, values).program
    assert program is not None
    listed = next((r.minimizer for r in statement.regions if holds(r.where, values)), None)
    near = [evaluate(x, values) for x in listed or ()]
    return stored(
        PointProof(symbolic_solution(program, values, True, near and completed(program, near)))
    )


def _without_roots(cell: Cell) -> list[Fact] | None:
    """A root's own sign is that of its radicand. No other fact about a root is translated."""
    radicands = {cell.names[place]: radicand for place, radicand in cell.roots.items()}
    facts = [
        (radicands.get(str(polynomial), polynomial), signs)
        for polynomial, signs in cell.facts.values()
    ]
    return None if any(f.degrees()[place] for f, _ in facts for place in cell.roots) else facts


def _merged(discovery: _Discovery) -> list[Piece]:
    domain = Cover(discovery.statement, discovery.decider, space=discovery.space)
    domain.build()
    inside = [_without_roots(cell) or [] for cell in domain.inside]
    merger = Merger(discovery.decider, domain.root.cell.names, inside)
    regions = [
        (facts, found)
        for found, cells in discovery.cells.values()
        for facts in merger.merged(cells)
    ]
    regions.sort(key=lambda region: sum(signs == {0} for _, signs in region[0]))
    return [_piece(facts, found) for facts, found in regions]


def _piece(facts: list[Fact], found: Findings) -> Piece:
    results = {name: x for name in RESULTS if (x := getattr(found, name)) is not None}
    equations = (Comparison(parse(name), "==", tidied(x)) for name, x in results.items())
    minimizer = list(map(tidied, found.minimizer or ()))
    unique = None if found.unique == "unknown" else found.unique
    where = all_of(*map(readable, facts))
    return Piece(where, found.status, all_of(*equations), minimizer or None, unique)
