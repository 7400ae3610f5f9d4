"""The proofs that settle one program.

N is Number in a proof that a rule checks, and Expr in one that is stored for a range of parameters.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar, cast

from flint import fmpq

from verifier.kernel.arithmetic.numbers import Number, Uncertain, Vector
from verifier.kernel.syntax.trees import Expr

N = TypeVar("N", covariant=True)


class HoldsNumbers(Generic[N]):
    """A part of a proof whose numbers may be formulas in parameters."""


@dataclass(frozen=True)
class Split(HoldsNumbers[N]):
    """Goes on with this row on the side `errs`. `otherwise` is the tree for the other side."""

    row: int
    errs: bool
    otherwise: "Branches[N]"


@dataclass(frozen=True)
class Branches(HoldsNumbers[N]):
    """A branch-and-bound tree. `empty` holds Farkas multipliers for what its splits leave."""

    splits: Sequence[Split[N]] = ()
    empty: Mapping[int, N] | None = None


@dataclass(frozen=True)
class OptimalSetProof(HoldsNumbers[N]):
    """Further minimizers, multipliers that show there are none, and a tree for each error."""

    others: Sequence[Sequence[N]] = ()
    pinned: Mapping[int, N] | None = None
    best: Branches[N] = Branches()
    worst: Branches[N] = Branches()


@dataclass(frozen=True)
class Stationary(HoldsNumbers[N]):
    """A row that has no negative subgradient listed takes minus the slope on its left."""

    point: Sequence[N]
    negative_subgradients: Mapping[int, N]
    multipliers: Sequence[N] = ()
    optimal_set: OptimalSetProof[N] | None = None


@dataclass(frozen=True)
class Curvature:
    """`flat` directions move no row. `curved`, `kinks` and `zero` name rows."""

    point: Sequence[fmpq]
    radius: fmpq
    precision: int
    flat: Sequence[Sequence[fmpq]] = ()
    curved: Sequence[int] = ()
    kinks: Mapping[int, fmpq] = field(default_factory=dict)
    multipliers: Sequence[fmpq] = ()
    zero: Sequence[int] = ()


@dataclass(frozen=True)
class Newton:
    """Each variable of the minimizer is within its radius of the point."""

    point: Sequence[fmpq]
    radii: Sequence[fmpq]
    precision: int


@dataclass(frozen=True)
class Ellipsoid:
    """The minimizer is in the ellipsoid with these radii."""

    point: Sequence[fmpq]
    radii: Sequence[fmpq]


@dataclass(frozen=True)
class Ridge:
    """The minimizer is within this Euclidean distance of the point."""

    point: Sequence[fmpq]
    radius: fmpq


@dataclass(frozen=True)
class Gap:
    """A feasible point and a dual one.

    Each listed negative subgradient belongs to a level within `step` of its row's. Any other row
    takes minus its slope. Rows are confined by their slopes at a distance `reach`, and at the
    `probes`. Those in `confined` enclose the minimizers.
    `radius` bounds the move of each variable in whose column the dual does not balance exactly.
    Errors are counted between and at the `cuts`, which are values of the last variable.
    """

    point: Sequence[fmpq]
    negative_subgradients: Mapping[int, fmpq]
    multipliers: Sequence[fmpq]
    precision: int
    step: fmpq
    reach: fmpq
    radius: fmpq
    confined: Sequence[int] = ()
    probes: Sequence[fmpq] = ()
    flat: Sequence[Sequence[fmpq]] = ()
    cuts: Sequence[fmpq] = ()


@dataclass(frozen=True)
class Duality(HoldsNumbers[N]):
    """A feasible point, and multipliers that balance a linear objective exactly.

    Each of `exposing` is a further set of multipliers, which confines the slacks to a face.
    """

    point: Sequence[N]
    multipliers: Sequence[N]
    exposing: Sequence[Sequence[N]] = ()


@dataclass(frozen=True)
class Feasible(HoldsNumbers[N]):
    """Any one point bounds the optimum from above."""

    point: Sequence[N]


@dataclass(frozen=True)
class Infeasible(HoldsNumbers[N]):
    multipliers: Sequence[N]


@dataclass(frozen=True)
class Unbounded(HoldsNumbers[N]):
    start: Sequence[N]
    direction: Sequence[N]


@dataclass(frozen=True)
class Curve(HoldsNumbers[N]):
    """The objective falls along `direction`. Going far enough along `aid` keeps that feasible."""

    start: Sequence[N]
    direction: Sequence[N]
    aid: Sequence[N]


@dataclass(frozen=True)
class Escape(HoldsNumbers[N]):
    """`rest` minimizes the rows that the direction leaves alone. Without it, the origin does."""

    direction: Sequence[N]
    rest: Stationary[N] | Curvature | Gap | None = None


@dataclass(frozen=True)
class Minorant:
    """`rest` is about the program in which a tangent at `centre` stands for the quadratic form.

    The diagonal matrix `floor` is taken out of the form first, and stays as a sum of squares.
    """

    centre: Sequence[fmpq]
    floor: Mapping[int, fmpq]
    rest: Stationary[Number] | Gap

    @property
    def point(self) -> Vector:
        return self.rest.point

    @property
    def multipliers(self) -> Vector:
        return self.rest.multipliers


Proof: TypeAlias = (
    Stationary[N]
    | Curvature
    | Newton
    | Ellipsoid
    | Ridge
    | Gap
    | Duality[N]
    | Feasible[N]
    | Infeasible[N]
    | Unbounded[N]
    | Curve[N]
    | Escape[N]
    | Minorant
)
WithDual = Stationary | Gap | Duality | Minorant  # these have a point and multipliers
A = TypeVar("A")
B = TypeVar("B")


def converted(part: object, convert: Callable[[A], B]) -> object:
    """A copy of a proof, or of a part of one, with each of its numbers converted."""
    match part:
        case Expr() | fmpq() | Uncertain():
            return convert(cast(A, part))
        case HoldsNumbers():
            return type(part)(*(converted(x, convert) for x in vars(part).values()))
        case list() | tuple():
            return [converted(x, convert) for x in part]
        case dict():
            return {key: converted(x, convert) for key, x in part.items()}
    return part
