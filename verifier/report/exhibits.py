"""What a reader needs to check a counterexample by hand, recomputed from its certificate."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from verifier.kernel.evaluation import Values, evaluate, read
from verifier.kernel.fields import Json
from verifier.kernel.guarantee import check_guarantee
from verifier.kernel.numbers import Number, dot
from verifier.kernel.refusals import InputError, Rejected
from verifier.kernel.solution import check_solution
from verifier.kernel.statement import Statement
from verifier.model import latex
from verifier.model.display import decimal, exact
from verifier.model.quantity import quantity


class Sample(NamedTuple):
    """Atoms as text, with named predictors."""

    atoms: list[list[str]]
    values: Values
    predictors: dict[str, list[Number]]

    def table(self) -> list[list[str]]:
        """For each atom: x, label, mass, and its margin under each predictor."""
        rows = []
        for *x, label, mass in ([read(cell, self.values) for cell in row] for row in self.atoms):
            margins = [label * dot([*x, 1][: len(v)], v) for v in self.predictors.values()]
            rows.append([*map(shown, x), f"{int(label):+}", *map(shown, [mass, *margins])])
        return rows

    def shown_predictors(self) -> dict[str, str]:
        return {name: r",\ ".join(map(shown, v)) for name, v in self.predictors.items()}


@dataclass
class Exhibit:
    """Everything is LaTeX for math mode."""

    point: list[str]
    results: list[str] = field(default_factory=list)
    sides: list[str] = field(default_factory=list)
    duals: list[str] = field(default_factory=list)
    sample: Sample | None = None


def shown(x: Number) -> str:
    """A short fraction or a terminating decimal as it is, and anything else rounded."""
    value = quantity(x)
    assert value is not None
    if not value.is_exact:
        ends = [latex.scientific(decimal(end, 6)) for end in (value.lower, value.upper)]
        return rf"{{\approx}}\,{ends[0]}" if ends[0] == ends[1] else f"[{ends[0]}, {ends[1]}]"
    text = exact(value.lower)
    if len(text) <= 4:
        return text
    rounded = decimal(value.lower, 7)
    if Fraction(rounded) == value.lower:
        return latex.scientific(rounded)
    return text if len(text) <= 13 else r"{\approx}\," + latex.scientific(rounded)


def exhibit_of(certificate: Json) -> Exhibit:
    stated, proof = dict(certificate["statement"]), certificate["proof"]["point"]
    point = {name: read(text, {}) for name, text in stated.pop("counterexample").items()}
    del stated["verdict"]
    phi = stated.pop("phi", None)
    statement = Statement(stated, phi)
    exhibit = Exhibit([f"{latex.math(name)} = {latex.math(str(x))}" for name, x in point.items()])
    exhibit.point += [rf"\phi(z) = {latex.math(phi)}"] if phi else []
    values, results = {**point, **statement.constants}, dict[str, Number]()
    instance, questions = statement.subjects(point)
    if instance and statement.problem:
        found = check_solution(instance, proof["solution"], point)
        named = {name for comparison in statement.claim for name in comparison.names()}
        results = {
            n: getattr(found, n) for n in ("optimum", "best_error", "worst_error") if n in named
        }
        exhibit.sample = Sample(
            statement.problem["atoms"], values, minimizers(proof["solution"], values)
        )
    for name, question in questions.items():
        part = proof["guarantees"][name]
        results[name] = check_guarantee(question, part, point)[0]
        if witness := part.get("witness"):
            predictors = {"reference": [read(x, values) for x in witness["reference"]]}
            exhibit.sample = Sample(
                witness["atoms"], values, predictors | minimizers(witness["proof"], values)
            )
        if dual := part.get("dual"):
            exhibit.duals += [
                f"{latex.math(k)} = {shown(read(dual[k], values))}"
                for k in ("a", "kappa", "t", "mu")
            ]
    results = {name: x for name, x in results.items() if x is not None}
    exhibit.results = [_equation(name, x) for name, x in results.items()]
    exhibit.sides = _sides(statement, {**values, **results})
    return exhibit


def _equation(name: str, x: Number) -> str:
    text = shown(x)
    relation = r"\in" if text[0] == "[" else "" if "approx" in text else "="
    return f"{latex.math(name)} {relation} {text}"


def minimizers(proof: Json, values: Values) -> dict[str, list[Number]]:
    listed = [proof["predictor"]] if "predictor" in proof else []
    listed += proof.get("minimizers", {}).get("others", [])[1:]
    names = ("minimizer", "second minimizer", "third minimizer")
    return {name: [read(x, values) for x in v] for name, v in zip(names, listed, strict=False)}


def _sides(statement: Statement, values: Values) -> list[str]:
    try:
        return [
            f" {latex.relation(relation)} ".join(shown(evaluate(side, values)) for side in (a, b))
            for a, relation, b in statement.claim
        ]
    except (InputError, Rejected):  # the claim speaks of a minimizer that does not exist
        return []
