"""Strict inequalities, such as x > 0 where a formula holds log(x) with the coefficient 0.

Every rule is about the closure, in which they only hold with >=. If one feasible point meets them
strictly, so does the open segment from it to any other feasible point. The objective is continuous
along that segment, so the optimum is the same. A minimizer of the closure counts only if it meets
them strictly too.
"""

from verifier.kernel.answers import Status

from ..arithmetic.numbers import Number, Vector, signs_of, total
from ..limits import timed
from ..refusals import Rejected
from .findings import Findings
from .program import Constraints, Program
from .proofs import Curve, Escape, Infeasible, Proof, Unbounded


class OutsideDomain(Rejected):
    def __init__(self) -> None:
        super().__init__("the best point found makes a divisor, or the argument of a logarithm, 0")


def within_the_domain(program: Program, proof: Proof[Number], found: Findings) -> Findings:
    """What the findings about the closure say of the program itself."""
    if program.strict is None or isinstance(proof, Infeasible):
        return found
    if isinstance(proof, Unbounded | Curve):
        point = proof.start
    elif isinstance(proof, Escape):
        point = proof.rest.point if proof.rest else ()
    else:
        point = proof.point
    if not is_inside(program.strict, point):
        raise OutsideDomain
    if found.status == Status.ATTAINED and not is_inside(program.strict, found.minimizer or ()):
        return Findings(Status.FINITE, found.lemmas, found.optimum, found.gap)
    return found


def is_inside(strict: Constraints, point: Vector) -> bool:
    """`point` may lack its last entries, and may hold enclosures."""
    for i, bound in enumerate(timed(strict.bounds)):
        entries = strict.rows.entries(i)
        if any(j >= len(point) for j in entries):
            return False
        if signs_of(total(x * point[j] for j, x in entries.items()) - bound) != {1}:
            return False
    return True
