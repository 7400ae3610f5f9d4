"""Certificate format 3: format 2, with sparse matrices in programs and a loss for premises."""

from dataclasses import replace
from functools import partial

from ..certificate import Certificate, lacks_a_loss
from ..claims.statement import Posed
from ..claims.verdicts import ExampleLoss, RangeProof
from ..models.model import Model
from ..refusals import require
from ..syntax.parser import parse
from .matrices import read_matrix, write_matrix
from .proofs import read_cases
from .strict import Json, keyed, listed, optional, present, typed
from .version_2 import Format2


class Format3(Format2):
    version = 3

    def read(self, value: object) -> Certificate:
        certificate = super().read(value)
        require(not lacks_a_loss(certificate), "the proof names no loss that meets the premises")
        return certificate

    def read_problem(self, value: object) -> Posed:
        keys = dict(typed(value, dict))
        matrices = keys.pop("matrices", []) if "variables" in keys else []
        problem = super().read_problem(keys)
        if not isinstance(problem, Model) or matrices == []:
            return problem
        read = partial(read_matrix, width=len(problem.variables))
        return replace(problem, matrices=listed(matrices, read))

    def write_problem(self, problem: Posed) -> Json:
        matrices = problem.matrices if isinstance(problem, Model) else ()
        return super().write_problem(problem) | present(matrices=list(map(write_matrix, matrices)))

    def read_range_proof(self, value: object) -> RangeProof:
        parts = keyed(value, "cells example", "over loss")
        proof = super().read_range_proof({key: x for key, x in parts.items() if key != "loss"})
        return replace(proof, loss=optional(parts, "loss", _read_loss))


def _read_loss(value: object) -> ExampleLoss:
    loss = keyed(value, "premises", "phi")
    phi = optional(loss, "phi", lambda text: parse(typed(text, str)))
    return ExampleLoss(phi, listed(loss["premises"], read_cases))
