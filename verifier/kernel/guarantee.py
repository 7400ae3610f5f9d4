"""EG(phi, nu, B), the worst 0-1 error of a minimizer, between a witness and a dual."""

from typing import NamedTuple

from .dual import check_dual, reference_reach
from .evaluation import Values
from .fields import Json, fields, number, typed
from .grammar import Convex, read_loss
from .numbers import ONE, ZERO, Number, between
from .refusals import Rejected, expect, require
from .tails import is_bounded_below
from .witness import read_witness, witnessed_error

ANY_LOSS = "phi(z)"


class Question(NamedTuple):
    """A loss of None stands for every convex loss, or every one that is bounded below."""

    loss: Convex | None
    bounded_below: bool
    nu: Number
    B: Number
    bias: bool


def read_question(question: Json, values: Values, any_is_bounded: bool = False) -> Question:
    fields(question, "loss nu B bias")
    nu, B = number(question["nu"], values), number(question["B"], values)
    bias = typed(question["bias"], bool)
    expect(0 <= nu <= 1, "nu is not between 0 and 1")
    expect(B >= 0, "B is negative")
    expect(bias or B > 1, "without a bias, B must exceed 1, or no two points can have margin 1")
    if typed(question["loss"], str) == ANY_LOSS:
        return Question(None, any_is_bounded, nu, B, bias)
    loss = read_loss(question["loss"], values)
    return Question(loss, is_bounded_below(loss), nu, B, bias)


def check_guarantee(
    question: Question, proof: Json, values: Values
) -> tuple[Number, frozenset[str]]:
    """An enclosure and the lemmas used. Without a witness or a dual, that end is 0 or 1."""
    fields(proof, "", "witness dual")
    loss, bounded_below, nu, B, bias = question
    lower, upper, lemmas = ZERO, ONE, frozenset[str]()
    if "witness" in proof:
        rows, masses = read_witness(proof["witness"], nu, B, bias, values)
        inner = typed(proof["witness"]["proof"], dict)
        require(bounded_below or "direction" not in inner, "the witness needs a loss bounded below")
        lower, lemmas = witnessed_error(rows, masses, loss, bias, inner, values)
    if "dual" in proof:
        if loss is None or not bounded_below:
            raise Rejected("a dual needs one loss, which is bounded below")
        upper = min(ONE, check_dual(loss, nu, reference_reach(B, bias), proof["dual"], values))
        lemmas |= {"reduction"}
    return between(lower, upper), lemmas
