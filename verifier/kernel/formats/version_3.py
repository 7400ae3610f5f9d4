"""Certificate format 3: format 2, in which a proof from premises names a loss that meets them."""

from dataclasses import replace

from ..certificate import Certificate, lacks_a_loss
from ..claims.verdicts import ExampleLoss, RangeProof
from ..refusals import require
from ..syntax.parser import parse
from .proofs import read_cases
from .strict import keyed, listed, optional, typed
from .version_2 import Format2


class Format3(Format2):
    version = 3

    def read(self, value: object) -> Certificate:
        certificate = super().read(value)
        require(not lacks_a_loss(certificate), "the proof names no loss that meets the premises")
        return certificate

    def read_range_proof(self, value: object) -> RangeProof:
        parts = keyed(value, "cells example", "over loss")
        proof = super().read_range_proof({key: x for key, x in parts.items() if key != "loss"})
        return replace(proof, loss=optional(parts, "loss", _read_loss))


def _read_loss(value: object) -> ExampleLoss:
    loss = keyed(value, "premises", "phi")
    phi = optional(loss, "phi", lambda text: parse(typed(text, str)))
    return ExampleLoss(phi, listed(loss["premises"], read_cases))
