"""Certificate format 1: its statements and its envelope. `docs/certificates.md` specifies it."""

from collections.abc import Mapping
from functools import partial
from typing import assert_never, cast

from verifier.kernel.answers import Ruled, Status
from verifier.kernel.arithmetic.numbers import Enclosure, Number, Vector, ends
from verifier.kernel.certificate import (
    Certificate,
    ClaimCertificate,
    GuaranteeCertificate,
    SolutionCertificate,
)
from verifier.kernel.claims.statement import FormalStatement, Piece, Premise
from verifier.kernel.claims.verdicts import Argument, Point, RangeProof, Refutation, Samples
from verifier.kernel.classification.guarantee import GuaranteeProof
from verifier.kernel.classification.problem import FormalProblem
from verifier.kernel.classification.question import Question
from verifier.kernel.programs.findings import Findings
from verifier.kernel.programs.proofs import Proof, converted
from verifier.kernel.refusals import Rejected, excerpt, require
from verifier.kernel.syntax.evaluation import exact_value
from verifier.kernel.syntax.parser import parse

from ..certificate import BoundCertificate, NearbyCertificate
from ..claims.regret_setting import RegretSetting
from ..claims.statement import Posed
from ..claims.verdicts import RegretProof
from ..classification.problem import PENALTIES
from .claims import (
    read_cases,
    read_point_proof,
    read_space,
    write_cases,
    write_point_proof,
    write_space,
)
from .proofs import read_guarantee_proof, read_proof, write_guarantee_proof, write_proof
from .strict import (
    Json,
    keyed,
    listed,
    named,
    optional,
    present,
    read_formula,
    read_list,
    read_proposition,
    read_rational,
    texts_of,
    typed,
)
from .tables import read_atoms, write_table

_QUANTITIES = ("optimum", "gap", "best_error", "worst_error")
_VERDICTS = {"range": Ruled.PROVED, "counterexample": Ruled.REFUTED, "samples": Ruled.UNDECIDED}
_VERDICTS["regret"] = Ruled.PROVED


class Format1:
    version = 1
    statuses: tuple[str, ...] = (Status.ATTAINED, Status.NOT_ATTAINED, Status.UNBOUNDED)

    def read(self, value: object) -> Certificate:
        envelope = keyed(value, "format kind statement proof")
        statement, proof = typed(envelope["statement"], dict), envelope["proof"]
        match kind := envelope["kind"]:
            case "solution":
                return self._read_solution(statement, proof)
            case "guarantee":
                question = read_question(_without(statement, "guarantee"))
                ends_proof = converted(read_guarantee_proof(proof), partial(exact_value, values={}))
                stated = _read_quantity(statement["guarantee"])
                return GuaranteeCertificate(
                    question, stated, cast(GuaranteeProof[Number], ends_proof)
                )
            case "range" | "counterexample" | "samples" | "regret":
                return self._read_claim(cast(str, kind), statement, proof)
        raise Rejected(f"{excerpt(kind)} is no kind of certificate")

    def write(self, certificate: Certificate) -> Json:
        match certificate:
            case SolutionCertificate(problem, stated, dual, proof):
                facts = write_findings(stated, dual, problem.bias)
                statement = {"problem": self.write_problem(problem), **facts}
                return self._envelope("solution", statement, write_proof(proof))
            case NearbyCertificate() | BoundCertificate():
                raise TypeError(f"format {self.version} has no such kind")
            case GuaranteeCertificate():
                statement = write_question(certificate.question)
                statement["guarantee"] = _write_quantity(certificate.stated)
                ends_proof = write_guarantee_proof(certificate.proof)
                return self._envelope("guarantee", statement, ends_proof)
            case ClaimCertificate(claim, argument):
                kind, further, written = _write_argument(argument)
                statement = {
                    **self.write_statement(claim),
                    "verdict": str(_VERDICTS[kind]),
                    **further,
                }
                return self._envelope(kind, statement, written)
        assert_never(certificate)

    def read_problem(self, value: object) -> Posed:
        return read_table_problem(value)

    def write_problem(self, problem: Posed) -> Json:
        assert isinstance(problem, FormalProblem)
        return write_table_problem(problem)

    def write_statement(self, statement: FormalStatement) -> Json:
        premises = [
            {"given": given.text, "claim": claim.text} for given, claim in statement.premises
        ]
        return {"given": statement.given.text, "claim": statement.claim.text} | present(
            problem=statement.problem and self.write_problem(statement.problem),
            guarantees={name: write_question(q) for name, q in statement.guarantees.items()},
            every=statement.every,
            premises=premises,
            regions=list(map(_write_region, statement.regions)),
        )

    def read_statement(self, value: object) -> FormalStatement:
        return self.statement_with(value, {})

    def statement_with(
        self, value: object, problems: Mapping[str, Posed], regret: RegretSetting | None = None
    ) -> FormalStatement:
        statement = keyed(value, "given claim", "problem guarantees every premises regions")
        return FormalStatement(
            read_proposition(statement["given"]),
            read_proposition(statement["claim"]),
            optional(statement, "problem", self.read_problem),
            named(statement.get("guarantees", {}), read_question),
            optional(statement, "every", partial(typed, kind=str)),
            listed(statement.get("premises", []), _read_premise),
            listed(statement.get("regions", []), partial(_read_region, statuses=self.statuses)),
            problems,
            regret,
        )

    def read_range_proof(self, value: object) -> RangeProof:
        parts = keyed(value, "cells example", "over")
        example = None if parts["example"] is None else read_point(parts["example"])
        return RangeProof(read_cases(parts["cells"]), example, read_space(parts.get("over", {})))

    def _envelope(self, kind: str, statement: Json, proof: object) -> Json:
        return {"format": self.version, "kind": kind, "statement": statement, "proof": proof}

    def _read_solution(self, statement: Json, proof: object) -> SolutionCertificate:
        keyed(statement, f"problem status dual minimizer unique {' '.join(_QUANTITIES)}")
        problem, unique = self.read_problem(statement["problem"]), statement["unique"]
        optimum, gap, best, worst, dual = (
            None if statement[key] is None else _read_quantity(statement[key])
            for key in (*_QUANTITIES, "dual")
        )
        stated = Findings(
            _read_status(statement["status"]),
            frozenset(),
            optimum,
            gap,
            _read_minimizer(statement["minimizer"], problem),
            "unknown" if unique == "unknown" else _read_uniqueness(unique),
            best,
            worst,
        )
        numbers = converted(read_proof(proof), partial(exact_value, values={}))
        return SolutionCertificate(problem, stated, dual, cast(Proof[Number], numbers))

    def _read_claim(self, kind: str, statement: Json, proof: object) -> ClaimCertificate:
        argument: Argument
        if kind == "range":
            keys, argument = ["verdict"], self.read_range_proof(proof)
        elif kind == "regret":
            keys, parts = ["verdict"], keyed(proof, "predictions", "convexity")
            predictions = listed(parts["predictions"], self.read_range_proof)
            argument = RegretProof(predictions, optional(parts, "convexity", self.read_range_proof))
        elif kind == "samples":
            keys, points = ["verdict", "points"], listed(statement.get("points"), read_point)
            argument = Samples(points, listed(proof, read_point_proof))
        else:
            keys = ["verdict", "counterexample", *(["phi"] if "every" in statement else [])]
            parts = keyed(proof, "point premises", "trees")
            argument = Refutation(
                read_point(statement.get("counterexample")),
                read_point_proof(parts["point"]),
                parse(typed(statement.get("phi"), str)) if "phi" in keys else None,
                listed(parts["premises"], read_cases),
                listed(parts.get("trees", []), read_cases),
            )
        claim, verdict = self.read_statement(_without(statement, *keys)), _VERDICTS[kind]
        require(statement["verdict"] == verdict, f"this kind has the verdict {verdict}")
        return ClaimCertificate(claim, argument)


def read_table_problem(value: object) -> FormalProblem:
    problem = keyed(value, "atoms loss bias", "ridge noise subject_to set")
    return FormalProblem(
        read_atoms(problem["atoms"]),
        parse(typed(problem["loss"], str)),
        typed(problem["bias"], bool),
        {key: read_formula(problem[key]) for key in PENALTIES if key in problem},
        optional(problem, "noise", read_formula),
        read_proposition(problem.get("subject_to", "")),
        read_point(problem.get("set", {})),
    )


def write_table_problem(problem: FormalProblem) -> Json:
    return present(
        atoms=write_table(problem.table),
        loss=problem.loss.text,
        bias=problem.bias,
        **{name: coefficient.text for name, coefficient in problem.penalties.items()},
        noise=problem.noise and problem.noise.text,
        subject_to=problem.constraints.text,
        set=write_point(problem.settings),
    )


def read_question(value: object) -> Question:
    question = keyed(value, "loss nu B bias")
    loss, nu, B = (parse(typed(question[key], str)) for key in ("loss", "nu", "B"))
    return Question(loss, nu, B, typed(question["bias"], bool))


def write_question(question: Question) -> Json:
    loss, nu, B = texts_of([question.loss, question.nu, question.B])
    return {"loss": loss, "nu": nu, "B": B, "bias": question.bias}


def write_findings(found: Findings, dual: Number | None, bias: bool) -> Json:
    entries = list(map(_write_quantity, found.minimizer or ()))
    w0 = entries.pop() if entries and bias else None
    return {
        "status": str(found.status),
        **{name: _write_quantity(getattr(found, name)) for name in _QUANTITIES},
        "dual": _write_quantity(dual),
        "minimizer": {"w": entries, "w0": w0} if entries else None,
        "unique": found.unique,
    }


def _write_argument(argument: Argument) -> tuple[str, Json, object]:
    """The kind, what it adds to the statement, and the proof."""
    match argument:
        case RangeProof(cases, example, space, loss):
            inside = None if example is None else write_point(example)
            parts: Json = {"cells": write_cases(cases), "example": inside}
            if loss:
                trees = list(map(write_cases, loss.premises))
                parts["loss"] = {**present(phi=loss.phi and loss.phi.text), "premises": trees}
            return "range", {}, parts | present(over=write_space(space))
        case Refutation(point, proof, phi, premises, further):
            stated = {"counterexample": write_point(point), **present(phi=phi and phi.text)}
            parts = {
                "point": write_point_proof(proof),
                "premises": list(map(write_cases, premises)),
            }
            return "counterexample", stated, parts | present(trees=list(map(write_cases, further)))
        case RegretProof(predictions, convexity):
            parts = {"predictions": [_write_argument(x)[2] for x in predictions]}
            return (
                "regret",
                {},
                parts | present(convexity=convexity and _write_argument(convexity)[2]),
            )
        case Samples(points, proofs):
            listing: Json = {"points": list(map(write_point, points))}
            return "samples", listing, list(map(write_point_proof, proofs))
    assert_never(argument)


def _without(statement: Json, *keys: str) -> Json:
    require(all(key in statement for key in keys), f"the statement needs {' and '.join(keys)}")
    return {key: value for key, value in statement.items() if key not in keys}


def read_point(value: object) -> Point:
    return named(value, read_rational)


def write_point(point: Point) -> dict[str, str]:
    return {name: str(x) for name, x in point.items()}


def _read_quantity(value: object) -> Number:
    quantity = keyed(value, "lower upper")
    return Enclosure(read_rational(quantity["lower"]), read_rational(quantity["upper"]))


def _write_quantity(x: Number | None) -> Json | None:
    return None if x is None else dict(zip(("lower", "upper"), texts_of(ends(x)), strict=True))


def _read_minimizer(value: object, problem: Posed) -> Vector | None:
    if value is None:
        return None
    minimizer = keyed(value, "w w0")
    w, w0 = listed(minimizer["w"], _read_quantity), minimizer["w0"]
    bias = problem.bias
    fits = len(w) + bias == len(problem.coordinates) and (w0 is not None) == bias
    require(fits, "the minimizer has the wrong dimension")
    return [*w, _read_quantity(w0)] if bias else w


def _read_status(value: object) -> Status:
    require(typed(value, str) in list(Status), "{} is no status", value)
    return Status(typed(value, str))


def _read_uniqueness(value: object) -> bool | None:
    require(value is None or isinstance(value, bool), "uniqueness is misstated")
    return cast(bool | None, value)


def _read_premise(value: object) -> Premise:
    premise = keyed(value, "given claim")
    return Premise(read_proposition(premise["given"]), read_proposition(premise["claim"]))


def _read_region(value: object, statuses: tuple[str, ...]) -> Piece:
    region = keyed(value, "where status claim minimizer unique")
    require(region["status"] in statuses, "unknown status")
    return Piece(
        read_proposition(region["where"]),
        typed(region["status"], str),
        read_proposition(region["claim"]),
        None if region["minimizer"] is None else read_list(region["minimizer"]),
        _read_uniqueness(region["unique"]),
    )


def _write_region(region: Piece) -> Json:
    return {
        "where": region.where.text,
        "status": str(region.status),
        "claim": region.claim.text,
        "minimizer": region.minimizer and texts_of(region.minimizer),
        "unique": region.unique,
    }
