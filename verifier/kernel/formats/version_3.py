"""Certificate format 3: format 2, with sparse programs, moved models and a loss for premises."""

from dataclasses import replace
from functools import partial

from ..answers import Status
from ..certificate import BoundCertificate, Certificate, NearbyCertificate, lacks_a_loss
from ..claims.statement import FormalStatement, Posed
from ..claims.verdicts import ExampleLoss, RangeProof
from ..classification.multiclass import MulticlassProblem
from ..models.model import Model
from ..models.nearby import Moves
from ..programs.duality import Bound
from ..programs.proofs import Duality, converted
from ..refusals import Rejected, require
from ..syntax.evaluation import exact_value
from ..syntax.parser import parse
from .claims import read_cases
from .classes import read_multiclass, read_regret, write_multiclass, write_regret
from .matrices import read_affine, read_form, read_matrix, write_form, write_matrix
from .proofs import read_proof, write_proof
from .strict import (
    Json,
    keyed,
    listed,
    named,
    optional,
    pairs_of,
    present,
    read_rational,
    sparse,
    typed,
)
from .version_2 import Format2

_SPARSE = ("matrices", "affines", "forms", "auxiliary", "conic", "nonconvex")


class Format3(Format2):
    version = 3

    def read(self, value: object) -> Certificate:
        if typed(value, dict).get("kind") == "nearby":
            return self._read_nearby(keyed(value, "format kind statement proof"))
        if typed(value, dict).get("kind") == "bound":
            return self._read_bound(keyed(value, "format kind statement proof"))
        certificate = super().read(value)
        require(not lacks_a_loss(certificate), "the proof names no loss that meets the premises")
        return certificate

    def write(self, certificate: Certificate) -> Json:
        if isinstance(certificate, BoundCertificate):
            relation, value = certificate.stated
            problem = self.write_problem(certificate.problem)
            stated: Json = {"problem": problem, "relation": relation, "bound": str(value)}
            return self._envelope("bound", stated, write_proof(certificate.proof))
        if not isinstance(certificate, NearbyCertificate):
            return super().write(certificate)
        envelope, moves = super().write(certificate.solution), certificate.moves
        shifts = {name: str(x) for name, x in moves.shifts.items()}
        moved = present(
            loosened=pairs_of(moves.loosened), tilts=pairs_of(moves.tilts), shifts=shifts
        )
        statement = typed(envelope["statement"], dict) | {
            "status": str(Status.ATTAINED_NEARBY),
            "perturbation": str(certificate.perturbation),
            "moves": moved,
        }
        return envelope | {"kind": "nearby", "statement": statement}

    def _read_bound(self, envelope: Json) -> BoundCertificate:
        statement = keyed(envelope["statement"], "problem relation bound")
        stated = Bound(typed(statement["relation"], str), read_rational(statement["bound"]))
        proof = converted(read_proof(envelope["proof"]), partial(exact_value, values={}))
        if not isinstance(proof, Duality):
            raise Rejected("a bound needs the rule duality")
        return BoundCertificate(self.read_problem(statement["problem"]), stated, proof)

    def _read_nearby(self, envelope: Json) -> NearbyCertificate:
        statement = dict(typed(envelope["statement"], dict))
        is_nearby = statement.get("status") == Status.ATTAINED_NEARBY
        require(is_nearby, f"this kind has the status {Status.ATTAINED_NEARBY}")
        moved = keyed(statement.pop("moves", None), "", "loosened tilts shifts")
        perturbation = read_rational(statement.pop("perturbation", None))
        loosened, tilts = (
            sparse(moved.get(key, []), read_rational) for key in ("loosened", "tilts")
        )
        moves = Moves(loosened, tilts, named(moved.get("shifts", {}), read_rational))
        statement["status"] = str(Status.ATTAINED)
        solution = self._read_solution(statement, envelope["proof"])
        return NearbyCertificate(solution, moves, perturbation)

    def read_statement(self, value: object) -> FormalStatement:
        keys = dict(typed(value, dict))
        if "regret" not in keys:
            return super().read_statement(keys)
        regret = read_regret(keys.pop("regret"))
        return self.statement_with(keys, {}, regret)

    def write_statement(self, statement: FormalStatement) -> Json:
        regret = statement.regret and write_regret(statement.regret)
        return super().write_statement(statement) | present(regret=regret)

    def read_problem(self, value: object) -> Posed:
        keys = dict(typed(value, dict))
        if "classes" in keys:
            return read_multiclass(keys)
        parts = {k: keys.pop(k) for k in _SPARSE if k in keys and "variables" in keys}
        problem = super().read_problem(keys)
        if not isinstance(problem, Model) or not parts:
            return problem
        width = len(problem.variables)
        return replace(
            problem,
            matrices=listed(parts.get("matrices", []), partial(read_matrix, width=width)),
            affines=named(parts.get("affines", {}), partial(read_affine, width=width)),
            forms=named(parts.get("forms", {}), partial(read_form, width=width)),
            auxiliary=typed(parts.get("auxiliary", 0), int),
            is_conic=typed(parts.get("conic", False), bool),
            is_nonconvex=typed(parts.get("nonconvex", False), bool),
        )

    def write_problem(self, problem: Posed) -> Json:
        if isinstance(problem, MulticlassProblem):
            return write_multiclass(problem)
        if not isinstance(problem, Model):
            return super().write_problem(problem)
        return super().write_problem(problem) | present(
            matrices=list(map(write_matrix, problem.matrices)),
            affines={name: pairs_of(form) for name, form in problem.affines.items()},
            forms={name: write_form(form) for name, form in problem.forms.items()},
            auxiliary=problem.auxiliary or None,
            conic=problem.is_conic or None,
            nonconvex=problem.is_nonconvex or None,
        )

    def read_range_proof(self, value: object) -> RangeProof:
        parts = keyed(value, "cells example", "over loss")
        proof = super().read_range_proof({key: x for key, x in parts.items() if key != "loss"})
        return replace(proof, loss=optional(parts, "loss", _read_loss))


def _read_loss(value: object) -> ExampleLoss:
    loss = keyed(value, "premises", "phi")
    phi = optional(loss, "phi", lambda text: parse(typed(text, str)))
    return ExampleLoss(phi, listed(loss["premises"], read_cases))
