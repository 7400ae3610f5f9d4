"""The lower end of the error guarantee: a sample that meets its hypotheses, and errs this much."""

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.kernel.arithmetic.matrices import Matrix
from verifier.kernel.arithmetic.numbers import ZERO, Number, Vector, dot, ends, total
from verifier.kernel.functions.convex import Convex
from verifier.kernel.programs.program import Block, Program
from verifier.kernel.programs.proofs import HoldsNumbers, N, Proof
from verifier.kernel.programs.rules import check_solution
from verifier.kernel.refusals import Rejected, require
from verifier.kernel.syntax.evaluation import Values

from .question import Setting
from .table import Table


@dataclass(frozen=True)
class Jensen(HoldsNumbers[N]):
    """The atoms balance, but for one point with both labels that `direction` moves."""

    direction: Sequence[N] | None = None


@dataclass(frozen=True)
class WitnessProof(HoldsNumbers[N]):
    table: Table
    reference: Sequence[N]
    proof: Proof[N] | Jensen[N]


def _check_reference(rows: Matrix, masses: Vector, v: Vector, setting: Setting) -> None:
    """The sample is in the unit ball, and the reference v has norm B and margin error nu."""
    features = rows.width - setting.bias
    for i, row in enumerate(rows.rows()):
        x = row[:features]
        require(dot(x, x) <= 1, f"atom {i} of the witness is outside the unit ball")
    require(len(v) == rows.width, f"expected {rows.width} numbers as the reference")
    require(
        dot(v[:features], v[:features]) <= setting.B * setting.B, "the reference is longer than B"
    )
    noisy = total(p for p, u in zip(masses, rows.times(v), strict=True) if u < 1)
    require(noisy <= setting.nu, "the reference has more margin error than nu")


def check_witness(
    setting: Setting, witness: WitnessProof[Number], values: Values
) -> tuple[Number, frozenset[str]]:
    """An error that some minimizer reaches, and the lemmas used."""
    rows, masses = witness.table.rows(setting.bias, values)
    _check_reference(rows, masses, witness.reference, setting)
    if isinstance(witness.proof, Jensen):
        direction = witness.proof.direction
        require(
            setting.bounded_below or direction is None, "the witness needs a loss bounded below"
        )
        return _balanced_mass(rows, masses, direction), frozenset({"jensen"})
    if setting.loss is None:
        raise Rejected("only Jensen's inequality speaks of every loss")
    found = check_solution(risk_program(setting.loss, rows, masses), witness.proof).findings
    if found.worst_error is None:
        raise Rejected("the witness has no minimizer")
    return ends(found.worst_error)[0], found.lemmas


def risk_program(loss: Convex, rows: Matrix, masses: Vector) -> Program:
    return Program(rows.width, [Block(loss, rows, masses, counts_errors=True)])


def _balanced_mass(rows: Matrix, masses: Vector, direction: Vector | None) -> Number:
    """Where sum p A = 0, zero margins are optimal for every convex loss.

    One point with both labels may lie off those atoms, along `direction`. For a loss that is
    bounded below, its own risk has a minimizer there.
    """
    rates: Vector = [ZERO] * len(masses)
    if direction is not None:
        require(len(direction) == rows.width, f"expected {rows.width} numbers as the direction")
        rates = rows.times(direction)
        pair = [list(rows.row(i)) for i, rate in enumerate(rates) if rate != 0]
        opposite = len(pair) == 2 and pair[0] == [-x for x in pair[1]]
        require(opposite, "the direction does not move exactly one point with both labels")
    balanced = [p if rate == 0 else ZERO for p, rate in zip(masses, rates, strict=True)]
    require(all(x == 0 for x in rows.combine(balanced)), "the atoms do not balance")
    return total(balanced)
