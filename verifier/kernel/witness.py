"""The lower end of the error guarantee: a sample that meets its hypotheses, and errs this much."""

from .evaluation import Values
from .fields import Json, fields, typed, vector
from .grammar import Convex
from .instance import Instance, read_atoms
from .numbers import ZERO, Number, dot, ends
from .refusals import Rejected, require
from .rows import Rows, Vector
from .solution import check_solution


def read_witness(
    witness: Json, nu: Number, B: Number, bias: bool, values: Values
) -> tuple[Rows, Vector]:
    """The sample, once it is in the unit ball and its reference has norm B and margin error nu."""
    fields(witness, "atoms reference proof")
    rows, masses = read_atoms(witness["atoms"], bias, values)
    features = rows.width - bias
    for i in range(len(masses)):
        x = rows.row(i)[:features]
        require(dot(x, x) <= 1, f"atom {i} of the witness is outside the unit ball")
    reference = vector(witness["reference"], rows.width, values)
    w = reference[:features]
    require(dot(w, w) <= B * B, "the reference is longer than B")
    noisy = sum((p for p, u in zip(masses, rows.times(reference), strict=True) if u < 1), ZERO)
    require(noisy <= nu, "the reference has more margin error than nu")
    return rows, masses


def witnessed_error(
    rows: Rows, masses: Vector, loss: Convex | None, bias: bool, proof: Json, values: Values
) -> tuple[Number, frozenset[str]]:
    """An error that some minimizer reaches, and the lemmas used. None stands for every loss."""
    if typed(proof, dict).get("rule") == "jensen":
        return _balanced_mass(rows, masses, proof, values), frozenset({"jensen"})
    if loss is None:
        raise Rejected("only Jensen's inequality speaks of every loss")
    found = check_solution(Instance(rows, masses, loss, bias), proof, values)
    require(found.status == "attained", "the witness has no minimizer")
    return ends(found.worst_error)[0], found.lemmas


def _balanced_mass(rows: Rows, masses: Vector, proof: Json, values: Values) -> Number:
    """Where sum p A = 0, zero margins are optimal for every convex loss.

    One point with both labels may lie off those atoms, along `direction`. For a loss that is
    bounded below, its own risk has a minimizer there.
    """
    fields(proof, "rule", "direction")
    rates = [ZERO] * len(masses)
    if "direction" in proof:
        rates = rows.times(vector(proof["direction"], rows.width, values))
        pair = [rows.row(i) for i, rate in enumerate(rates) if rate != 0]
        opposite = len(pair) == 2 and pair[0] == [-x for x in pair[1]]
        require(opposite, "the direction does not move exactly one point with both labels")
    balanced = [p if rate == 0 else ZERO for p, rate in zip(masses, rates, strict=True)]
    require(all(x == 0 for x in rows.combine(balanced)), "the atoms do not balance")
    return sum(balanced, ZERO)
