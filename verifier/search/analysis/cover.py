"""A cover whose cells take exponentials, and get signs by the mean value theorem."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from flint import fmpq

from verifier.inputs.trees import tree_of
from verifier.kernel import (
    ANY_SIGN,
    Cases,
    Cell,
    Derived,
    EmptyCellProof,
    Expr,
    FormalStatement,
    Infimum,
    InputError,
    LogSum,
    Model,
    Number,
    OutOfTime,
    PointProof,
    Polynomial,
    RationalFunction,
    Rejected,
    Space,
    Undefined,
    Unsettled,
    Values,
    cell_for,
    ends,
    evaluate,
    parse,
    signs_of,
    time_left,
    time_limited,
)

from ..budget import OutOfBudget
from ..cells.absurdity import sign_certificate
from ..cells.cover import Branch, FailsOn, Revisit, SymbolicCover
from ..cells.smt import Decider, Fact, Sample, negated
from ..cells.splitting import choose_split, require_exact_sign
from .arguments import Arguments
from .infima import infimum_proofs
from .points import Place, Points

SPACE = Space(roots=6, exponentials=True)
_DEEPEST = 6  # arguments, one within another
_TRIED = 3  # arguments for one sign
_PATIENCE = 1.0  # seconds for a sign certificate, before a derivative is tried in its place


class AnalyticCover(SymbolicCover):
    """`suspect` is told of each point at which the claim may be false, and may raise."""

    def __init__(
        self,
        statement: FormalStatement,
        decider: Decider,
        propose: Callable[[Values], PointProof[Expr]] = lambda _: PointProof(),
        fixed: Values | None = None,
        space: Space = SPACE,
    ):
        super().__init__(statement, decider, propose, fixed, space)
        self.suspect: Callable[[Place], None] | None = None
        self.depth = 0

    def proposal(self, branch: Branch) -> tuple[Sample, PointProof[Expr]]:
        sample, proof = super().proposal(branch)

        def infima(cell: Cell) -> dict[str, Infimum]:
            values = {**self.values(cell), **self.statement.settings}
            models = {k: x for k, x in self.statement.posed.items() if isinstance(x, Model)}
            return {k: infimum_proofs(x, values)[0] for k, x in models.items() if x.is_nonconvex}

        proofs = {**proof.by_prefix, **self.forced(branch, infima, sample)}
        return sample, PointProof.of(proofs, proof.guarantees)

    def trees_for(self, obligations: Sequence[FormalStatement], cell: Cell) -> list[Cases]:
        fixed = {**self.fixed, **self.statement.settings}
        try:
            trees, trusted = shown(obligations, cell, fixed, self.decider, self.depth)
        except OutOfBudget:
            if self.suspect:
                for place in points_of(cell, self.decider).places[:4]:
                    self.suspect(place)
            raise
        self.trusted += trusted
        return trees

    def resolve(self, branch: Branch, doubt: Unsettled, sample: Sample | None) -> None:
        if isinstance(doubt.number, LogSum) and not isinstance(
            doubt.number.algebraic(), RationalFunction
        ):
            return self._resolve_logarithms(branch, doubt.number, doubt.signs, sample)
        if (fact := choose_split(doubt, branch.cell, sample)) is None:
            raise doubt
        cell, (polynomial, signs) = branch.cell, fact
        rest = cell.where(*negated(fact))
        if self.decider.is_empty(rest):
            proof = self.quick_certificate(rest)
            if not proof and signs in ({1}, {-1}, {0, 1}, {-1, 0}):
                self._derive(branch, cell.number(polynomial) * sum(signs), 0 not in signs)
            other = self.split(branch, fact)
            if proof:
                self.pending.pop()
                other.leaf = proof
            return None
        if _is_transcendental(polynomial, cell):
            self._try_one_sign(branch, cell.number(polynomial), signs)
        self.split(branch, fact)
        return None

    def _resolve_logarithms(
        self, branch: Branch, number: LogSum, wanted: frozenset[int], sample: Sample | None
    ) -> None:
        """By the bounds 1 - 1/x <= log(x) <= x - 1, by derivatives, or by an exponential."""
        for side, end in zip((1, -1), ends(number.algebraic()), strict=True):
            signs = frozenset({side} if (0 in wanted) != (side in wanted) else {0, side})
            if isinstance(end, RationalFunction) and not self._may_break(branch.cell, end, signs):
                with suppress(Unsettled):
                    return super().resolve(branch, Unsettled("", end, signs), sample)
        self._try_one_sign(branch, number, wanted)
        require_exact_sign(number)
        raise OutOfBudget("the sign of a sum of logarithms was not shown")

    def _may_break(self, cell: Cell, number: RationalFunction, signs: frozenset[int]) -> bool:
        broken: Fact = number.numerator * number.denominator, ANY_SIGN - signs
        return self.decider.sample(cell, [broken]) is not None

    def _try_one_sign(self, branch: Branch, number: Number, wanted: frozenset[int]) -> None:
        """Raises Revisit if the cell gets a sign for the number, which it has at all its points."""
        points, tree = points_of(branch.cell, self.decider), tree_of(number)
        signs = {x for x in points.signs(tree) if x is not None}
        if self.suspect:
            scale = number.rest if isinstance(number, LogSum) else 0 * number
            measure = f"({tree.text})" + (f"/abs({scale})" if str(scale) != "0" else "")
            moves = self._arguments(branch, number, points).approaches()
            for side in sorted(signs - {0}):
                self.suspect(points.lowest(parse(f"{side}*{measure}"), moves))
        for side in (x for x in (1, -1) if signs and -x not in signs):
            is_strict = signs != {0} and (0 in wanted) != (side in wanted)
            if is_strict or -side in signs_of(number):
                self._derive(branch, side * number, is_strict, points)

    def _derive(
        self, branch: Branch, number: Number, is_strict: bool, points: Points | None = None
    ) -> None:
        """Raises Revisit if it shows that the number is not negative."""
        points = points or points_of(branch.cell, self.decider)
        if self.depth >= _DEEPEST or not points.places:
            return
        for argument in self._arguments(branch, number, points).promising(is_strict)[:_TRIED]:
            with suppress(OutOfBudget, Undefined):
                if argument.strict == "slope":
                    self._part_from_the_anchor(branch, argument.start, argument.end)
                obligations = argument.obligations()
                trees, trusted = shown(obligations, branch.cell, {}, self.decider, self.depth + 1)
                if not trusted or isinstance(number, LogSum):
                    self.trusted += trusted
                    branch.take(Derived(argument, trees))
                    raise Revisit

    def _part_from_the_anchor(self, branch: Branch, start: Expr, end: Expr) -> None:
        """At the anchor itself the slope shows nothing, so that is a cell of its own."""
        while True:
            time_left()
            values = branch.cell.parameters()
            try:
                if evaluate(start, values) != evaluate(end, values):
                    return
                raise Revisit
            except Unsettled as doubt:  # a plain split, or this would ask for the same argument
                super().resolve(branch, doubt, branch.sample)

    def _arguments(self, branch: Branch, number: Number, points: Points) -> Arguments:
        sample = self.decider.sample(branch.cell)
        assert sample is not None
        return Arguments(evaluate(tree_of(number), sample.parameters()), sample, points)

    def quick_certificate(self, cell: Cell) -> EmptyCellProof | None:
        try:
            with time_limited(min(time_left(), _PATIENCE)):
                terms = sign_certificate(cell, self.decider, list(self.squares.values()))
        except OutOfTime:
            time_left()
            return None
        return EmptyCellProof(terms) if terms else None


def points_of(cell: Cell, decider: Decider) -> Points:
    sample = decider.sample(cell)
    start = sample.values() if sample else dict.fromkeys(cell.given, fmpq(0))
    return Points(cell, {name: _short(x) for name, x in start.items()})


def shown(
    obligations: Sequence[FormalStatement],
    cell: Cell,
    fixed: Values,
    decider: Decider,
    depth: int = 0,
) -> tuple[list[Cases], list[str]]:
    """A tree for each, and the formulas on which z3 is trusted. Raises OutOfBudget if one fails."""
    trees, trusted = list[Cases](), list[str]()
    for statement in obligations:
        cover = AnalyticCover(statement, decider, fixed=fixed, space=Space())
        cover.root, cover.depth = Branch(cell_for(statement, cell, fixed)), depth
        cover.pending, cover.patience = deque([cover.root]), 4 * _PATIENCE
        try:
            cover.build(until_a_gap=True)
        except (FailsOn, InputError, Rejected):
            raise OutOfBudget("a step of the proof seems to fail") from None
        if cover.gaps:
            raise OutOfBudget(cover.gaps[0].reason)
        trusted += cover.certify_empty_cells()
        trees.append(cover.root.cases())
    return trees, trusted


def _is_transcendental(polynomial: Polynomial, cell: Cell) -> bool:
    return any(polynomial.degrees()[place] for place in cell.exponents)


def _short(x: fmpq) -> fmpq:
    return x if x.height_bits() < 200 else fmpq(round(x * 2**100), 2**100)
