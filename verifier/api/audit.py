"""How a given predictor fares on a problem."""

from dataclasses import dataclass
from fractions import Fraction

from verifier.kernel import InputError, Json, Program, Rejected, Vector, score
from verifier.printing.numbers import fraction_ends

from .quantity import Quantity, quantity, rounded_outwards
from .solution import Solution


@dataclass(frozen=True)
class Audit:
    """`excess` is the risk minus the optimum, and None where no finite optimum was certified."""

    risk: Quantity
    excess: Quantity | None
    error: Quantity
    feasible: bool

    def to_json(self) -> Json:
        quantities = {name: getattr(self, name) for name in ("risk", "excess", "error")}
        written = {name: None if x is None else x.to_json() for name, x in quantities.items()}
        return {**written, "feasible": self.feasible}


def audit_of(program: Program, point: Vector, solution: Solution, digits: int) -> Audit:
    try:
        found = score(program, point, 4 * digits + 128).findings
    except Rejected as fault:
        raise InputError(f"this predictor cannot be scored: {fault}") from None
    risk, optimum, excess = quantity(rounded_outwards(found.value, digits)), solution.optimum, None
    if optimum is not None:
        lower = risk.lower - optimum.upper
        excess = Quantity(
            max(lower, Fraction(0)) if found.is_feasible else lower, risk.upper - optimum.lower
        )
    return Audit(
        risk, excess, Quantity(*fraction_ends(found.error), _is_settled=False), found.is_feasible
    )
