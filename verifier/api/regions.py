"""The piecewise closed form of a problem with parameters, found without hints and then proved."""

from typing import Any, NamedTuple

from verifier.kernel.evaluation import Values, read
from verifier.kernel.fields import Json
from verifier.kernel.findings import Findings
from verifier.kernel.formula import parse_comparisons
from verifier.kernel.numbers import Enclosure
from verifier.kernel.ranges import Walk
from verifier.kernel.refusals import expect, require
from verifier.kernel.signs import Cell
from verifier.kernel.solution import check_solution
from verifier.kernel.statement import all_hold
from verifier.model.formulas import Formula
from verifier.model.regions import RESULTS, Region, Regions
from verifier.model.results import Verdict, predictor_of
from verifier.numeric.exact import exact_shape
from verifier.symbolic.algebra import tidy_text
from verifier.symbolic.cover import Counterexample, Cover, SymbolicCover
from verifier.symbolic.merging import Merger, readable
from verifier.symbolic.smt import Decider, Fact, OutOfTime

from .problem import Problem, Progress
from .proposals import symbolic_solution
from .proving import formalised, proved, validated


class _Answer(NamedTuple):
    status: str
    results: tuple[str | None, ...]
    minimizer: tuple[str, ...]
    unique: bool | None


class _Discovery(SymbolicCover):
    def __init__(self, walk: Walk, decider: Decider):
        super().__init__(walk, decider)
        self.cells: dict[_Answer, list[list[Fact]]] = {}

    def propose(self, values: Values) -> Json:
        instance = self.statement.subjects(values).instance
        assert instance is not None
        return {"solution": symbolic_solution(instance, values, survey=True)}

    def concludes(self, cell: Cell, proof: Json) -> bool:
        values = self.walk.values(cell)
        instance = self.statement.subjects(values).instance
        assert instance is not None
        answer = _answer(check_solution(instance, proof["solution"], values))
        self.cells.setdefault(answer, []).append(list(cell.facts.values()))
        return True


class _Confirmation(SymbolicCover):
    """Starts each solve at the minimizer that its region lists, so that ties go the same way."""

    def propose(self, values: Values) -> Json:
        instance = self.statement.subjects(values).instance
        assert instance is not None
        here = (
            r for r in self.statement.regions if all_hold(parse_comparisons(r["where"]), values)
        )
        near = [read(x, values) for x in next(here, {"minimizer": None})["minimizer"] or []]
        return {"solution": symbolic_solution(instance, values, True, near)}


def find_regions(problem: Problem, given: str, time_limit: float, progress: Progress) -> Regions:
    text = {"given": given, "claim": "0 == 0", "problem": problem._json()}
    formal, decider = formalised(text), Decider(time_limit)
    regions: list[Region] = []
    try:
        example = validated(formal, decider)
        instance = formal.subjects(example.parameters()).instance
        expect(
            bool(instance and exact_shape(instance)),
            "regions need a piecewise linear or quadratic loss",
        )
        progress("finding the cells")
        discovery = _Discovery(Walk(formal), decider)
        discovery.build()
        progress("joining cells")
        regions = _merged(discovery, problem.bias)
        progress("proving the regions")
        verdict = _confirmed(
            {**text, "claim": "", "regions": list(map(_stated, regions))}, example, decider
        )
    except OutOfTime:
        verdict = Verdict("undecided", notes=(f"The time limit of {time_limit:g} s was reached.",))
    return Regions(tuple(regions), verdict, given, tuple(formal.parameters))


def _answer(found: Findings) -> _Answer:
    results = [getattr(found, name) for name in RESULTS]
    require(
        not any(isinstance(x, Enclosure) for x in results),
        "the search over the minimizers spent its budget",
    )
    texts = tuple(None if x is None else str(x) for x in results)
    return _Answer(found.status, texts, tuple(map(str, found.minimizer or [])), found.unique)  # type: ignore[arg-type]


def _merged(discovery: _Discovery, bias: bool) -> list[Region]:
    domain = Cover(discovery.walk, discovery.decider)
    domain.build()
    merger = Merger(
        discovery.decider, domain.root.cell.names, [list(c.facts.values()) for c in domain.inside]
    )
    found = [
        (facts, answer)
        for answer, cells in discovery.cells.items()
        for facts in merger.merged(cells)
    ]
    found.sort(key=lambda pair: sum(signs == {0} for _, signs in pair[0]))
    return [_region(facts, answer, bias) for facts, answer in found]


def _region(facts: list[Fact], answer: _Answer, bias: bool) -> Region:
    optimum, best, worst = (None if x is None else Formula(tidy_text(x)) for x in answer.results)
    entries = [Formula(tidy_text(x)) for x in answer.minimizer]
    minimizer = predictor_of(entries, bias) if entries else None
    return Region(
        ", ".join(map(readable, facts)),
        answer.status,
        optimum,
        best,
        worst,
        minimizer,
        answer.unique,
    )


def _stated(region: Region) -> Json:
    claim = ", ".join(f"{name} == {x}" for name in RESULTS if (x := getattr(region, name)))
    minimizer = list(map(str, region._entries())) or None
    return {
        "where": region.where,
        "status": region.status,
        "claim": claim,
        "minimizer": minimizer,
        "unique": region.unique,
    }


def _confirmed(text: Json, example: Any, decider: Decider) -> Verdict:
    gap = Verdict("undecided", notes=("The regions found are not shown to cover the range.",))
    if not text["regions"]:
        return gap
    cover = _Confirmation(Walk(formalised(text)), decider)
    try:
        cover.build()
    except Counterexample:
        return gap
    return gap if cover.gaps else proved(cover, text, example)
