"""Every convex loss at once: its values and slopes at finitely many points are unknowns.

They belong to some convex function just when each value lies above each tangent.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, permutations, product
from typing import TypeAlias, cast

from flint import fmpq

from ..arithmetic.matrices import ListedMatrix, Matrix
from ..arithmetic.numbers import (
    ONE,
    ZERO,
    Enclosure,
    Number,
    Vector,
    dot,
    ends,
    satisfies,
    total,
)
from ..arithmetic.radicals import as_constant
from ..arithmetic.signs import CELL_ONE, unused
from ..classification.problem import FormalProblem
from ..classification.question import is_any_loss
from ..functions.convex import Convex, is_nonnegative, loss_function
from ..functions.smooth import is_calibrated
from ..functions.tails import is_bounded_below
from ..refusals import NoClosedForm, Undefined, expect, require
from ..syntax.evaluation import LOSS, Values, any_is, evaluate, exact_value, holds
from ..syntax.parser import SCORES
from ..syntax.trees import AnyOf, Comparison, Expr
from .facts import Facts
from .statement import EVERY, RESULTS, FormalStatement, Kind, Premise

Test: TypeAlias = Callable[[], bool]


def is_interpolable(statement: FormalStatement) -> bool:
    """Whether it is about phi alone, or about one table with no options but noise and a ridge."""
    problem = statement.problem
    is_alone = not (statement.problems or statement.guarantees or statement.regions)
    premised = {name for premise in statement.premises for part in premise for name in part.names()}
    if not is_alone or not premised.isdisjoint(statement.results):
        return False
    if problem is None:
        return statement.every is not None
    if not isinstance(problem, FormalProblem) or not problem.options <= {"noise", "ridge"}:
        return False
    if statement.every is None:
        return not (statement.mentions_phi or statement.premises)
    return is_any_loss(problem.loss)


class Unknowns:
    """The names of a minimizer, of how the optimum is reached, and of each slope and value.

    The points are 0, each margin, and each argument that phi or risk is given.
    """

    def __init__(self, statement: FormalStatement):
        require(
            is_interpolable(statement), "this statement cannot be proved for every loss at once"
        )
        problem = statement.problem if isinstance(statement.problem, FormalProblem) else None
        taken = {*statement.parameters, *statement.settings, *statement.results}
        closed = [p for p in statement.conditions if not own_names(p, statement)]
        nodes = chain(
            statement.claim.walk(), *(part.walk() for premise in closed for part in premise)
        )
        self.calls = list({x.text: x for x in nodes if x.op in ("phi", "risk")}.values())
        self.rows = problem.table.size * (2 if problem.noise else 1) if problem else 0
        count = 1 + self.rows + sum(1 if call.op == "phi" else self.rows for call in self.calls)
        has_values = bool(self.calls or statement.premises) or "optimum" in statement.claim.names()
        self.slopes = [unused(f"slope{k}", taken) for k in range(count)]
        self.values = [unused(f"value{k}", taken) for k in range(count * has_values)]
        self.point = problem.coordinates if problem else []
        # The sign of `reached` says: attained (1), only approached (0), or unbounded (-1).
        self.reached, self.infimum = unused("reached", taken), unused("infimum", taken)
        further = (
            [self.reached, *([self.infimum] if has_values else [])] if problem is not None else []
        )
        self.names = [*self.point, *self.slopes, *self.values, *further]


def own_names(premise: Premise, statement: FormalStatement) -> list[str]:
    names = premise.given.names() | premise.claim.names()
    return sorted(names - {*statement.parameters, *statement.settings})


class AnyLoss:
    """The claim holds for the loss that the unknowns describe, or they describe none.

    Where no minimizer exists, the unknown point is a direction along which the risk never rises.
    """

    def __init__(self, statement: FormalStatement, unknowns: Unknowns, values: Values):
        self.statement, self.unknowns = statement, unknowns
        self.at = {name: x for name, x in {**values, **statement.settings}.items() if name != LOSS}
        self.kind, self.named = EVERY.get(statement.every or "", Kind()), cast(Convex | None, None)
        self.point, self.slopes, self.values = (
            list(map(self._unknown, names))
            for names in (unknowns.point, unknowns.slopes, unknowns.values)
        )
        self.rows: Matrix = ListedMatrix([], 0)
        self.weights, self.masses, self.ridge = list[Number](), list[Number](), cast(Number, ZERO)
        if isinstance(statement.problem, FormalProblem):
            self._read(statement.problem)
        self.margins = self.rows.times(self.point)
        self.points: list[Number] = [ZERO, *self.margins]
        for call in unknowns.calls:
            args = self._arguments(call)
            self.points += args if call.op == "phi" else self.rows.times(args)

    def alternatives(self) -> list[Test]:
        """One of these must be true."""
        tests = [self._claim_holds, *self._contradictions_of_convexity(), *self._broken_premises()]
        if self.statement.problem is None:
            return tests
        is_attained = self._unknown(self.unknowns.reached) > 0
        further = self._signs_of_no_minimizer() if is_attained else self._signs_of_a_minimizer()
        return [tests[0], *further, *tests[1:]]

    def _unknown(self, name: str) -> Number:
        return cast(Number, self.at[name])

    def _read(self, problem: FormalProblem) -> None:
        if self.statement.every is None:
            self.named = loss_function(problem.loss, self.at)
            self.kind = Kind(is_bounded_below(self.named), is_calibrated(self.named))
        table, number = problem.table, partial(exact_value, values=self.at)
        atoms = zip(table.points, table.labels, strict=True)
        rows = [
            [y * x for x in (*map(number, point), *([ONE] if problem.bias else []))]
            for point, y in atoms
        ]
        self.masses = self.weights = list(map(number, table.masses))
        if problem.noise:
            rate, rows = number(problem.noise), [*rows, *([-x for x in row] for row in rows)]
            self.weights = [share * mass for share in (1 - rate, rate) for mass in self.masses]
        self.rows = ListedMatrix(rows, len(self.point))
        self.ridge = number(problem.penalties["ridge"]) if problem.penalties else ZERO
        self.dimension = table.dimension

    def _arguments(self, call: Expr) -> Vector:
        results = call.names() & self.statement.results - set(self.unknowns.point)
        inner = (node for arg in call.args for node in arg.walk() if node.op in ("phi", *SCORES))
        require(not results and not any(inner), "{} has a result in its argument", call.text)
        count = 1 if call.op == "phi" else len(self.point)
        expect(len(call.args) == count, f"{{}} must have {count} argument(s)", call.text)
        return [exact_value(arg, self.at) for arg in call.args]

    def _phi(self, args: Vector) -> Number:
        for point, value in zip(self.points, self.values, strict=True):
            if isinstance(difference := as_constant(args[0] - point), fmpq) and not difference:
                return value
        raise NoClosedForm("phi has no unknown at this point")

    def _risk(self, point: Vector) -> Number:
        w = point[: self.dimension]
        return (
            dot(self.weights, (self._phi([z]) for z in self.rows.times(point)))
            + self.ridge * dot(w, w) / 2
        )

    def _error(self, point: Vector) -> Number:
        expect(len(point) == len(self.point), f"error takes {len(self.point)} argument(s)")
        return total(p for p, z in zip(self.masses, self.rows.times(point), strict=False) if z <= 0)

    def _claim_holds(self) -> bool:
        facts = Facts(self.statement.results, {**self.at, LOSS: self._phi})
        if self.statement.problem is None:
            return facts.hold(self.statement.claim)
        facts.values |= {"risk()": self._risk, "error()": self._error}
        reached = self._unknown(self.unknowns.reached)
        facts.values["attained"] = ONE if reached > 0 else ZERO
        if reached > 0:
            facts.values |= {"optimum": self._risk(self.point)} if self.values else {}
            return not any_is(
                False,
                (
                    partial(self._holds_with_errors, facts, part)
                    for part in self.statement.claim.parts
                ),
            )
        facts.absent = {*RESULTS[1:], *self.unknowns.point}
        if "optimum" in self.statement.claim.names():
            if reached < 0:
                facts.infinite["optimum"] = -ONE
            else:
                facts.values["optimum"] = self._unknown(self.unknowns.infimum)
        return facts.hold(self.statement.claim)

    def _holds_with_errors(self, facts: Facts, part: Comparison | AnyOf) -> bool:
        """The unknown minimizer may be taken for the best or the worst, unless it is named too."""
        about = [name for name in RESULTS[1:] if name in part.names()]
        if not about:
            return facts.hold(part)
        error = self._error(self.point)
        errors: dict[str, Number] = {
            "best_error": Enclosure(ZERO, error),
            "worst_error": Enclosure(error, ONE),
        }
        if part.names().isdisjoint(self.unknowns.point):
            errors[about[0]] = error
        return facts.given(errors).hold(part)

    def _contradictions_of_convexity(self) -> Iterator[Test]:
        z, g, f = self.points, self.slopes, self.values
        if self.kind.is_calibrated:
            yield partial(satisfies, g[0], ">=")
            yield from (partial(_both, z[i], "==", g[i] - g[0], "!=") for i in range(1, len(z)))
        for i, j in permutations(range(len(z)), 2):
            yield partial(self._are_out_of_order, i, j)
            if f:
                yield partial(self._is_below_the_tangent, i, j)
        if f and self.named and isinstance(self.statement.problem, FormalProblem):
            low, high = ends_at_zero(self.statement.problem.loss, self.at)
            yield from (partial(satisfies, f[0] - low, "<"), partial(satisfies, f[0] - high, ">"))
            if is_nonnegative(self.named):
                yield from (
                    partial(satisfies, x, "<") for x in (*f, self._unknown(self.unknowns.infimum))
                )

    def _are_out_of_order(self, i: int, j: int) -> bool:
        return self.points[i] < self.points[j] and self.slopes[i] > self.slopes[j]

    def _is_below_the_tangent(self, i: int, j: int) -> bool:
        return self.values[j] < self.values[i] + self.slopes[i] * (self.points[j] - self.points[i])

    def _broken_premises(self) -> Iterator[Test]:
        """Each premise is tried with its own names at the points, in every way."""
        for premise in self.statement.conditions:
            names = own_names(premise, self.statement)
            for chosen in product(self.points, repeat=len(names)) if len(names) < 3 else ():
                at = {**self.at, **dict(zip(names, chosen, strict=True)), LOSS: self._phi}
                yield partial(_is_broken, premise, at)

    def _rivals(self) -> list[Vector]:
        """The predictors whose risk has unknowns: zero, and those that the claim scores."""
        scored = (self._arguments(call) for call in self.unknowns.calls if call.op == "risk")
        return [[ZERO] * len(self.point), *scored] if self.values else []

    def _signs_of_no_minimizer(self) -> Iterator[Test]:
        """Each of these shows that the unknown point is none."""
        yield from (
            partial(satisfies, self._risk(self.point) - self._risk(v), ">") for v in self._rivals()
        )
        duals = [p * g for p, g in zip(self.weights, self.slopes[1:], strict=False)]
        for j, x in enumerate(self.rows.combine(duals)):
            yield partial(
                satisfies, x + (self.ridge * self.point[j] if j < self.dimension else 0), "!="
            )

    def _signs_of_a_minimizer(self) -> Iterator[Test]:
        """Each of these shows that a minimizer exists after all, or that the direction is none."""
        reached, balance = self._unknown(self.unknowns.reached), self.rows.combine(self.weights)
        yield lambda: not any_is(False, (partial(satisfies, x, "==") for x in balance))
        for rival in self._rivals():
            yield partial(
                _both, reached, "==", self._unknown(self.unknowns.infimum) - self._risk(rival), ">="
            )
        if self.kind.is_bounded_below:
            yield partial(satisfies, reached, "<")
            yield from (
                partial(_both, p, ">", z, "<")
                for p, z in zip(self.weights, self.margins, strict=True)
            )
            yield partial(satisfies, dot(self.weights, self.margins), "<=")
            yield from (
                partial(_both, self.ridge, ">", w, "!=") for w in self.point[: self.dimension]
            )


def _both(x: Number, relation: str, y: Number, other: str) -> bool:
    return satisfies(x, relation) and satisfies(y, other)


def _is_broken(premise: Premise, values: Values) -> bool:
    try:
        return holds(premise.given, values) and not holds(premise.claim, values)
    except (NoClosedForm, Undefined):
        return False


def ends_at_zero(loss: Expr, values: Values) -> tuple[Number, Number]:
    plain = {name: x for name, x in values.items() if name != CELL_ONE}
    low, high = ends(evaluate(loss, {**plain, "z": ZERO}))
    return _rounded(low, -1), _rounded(high, 1)


def _rounded(x: Number, side: int) -> Number:
    """A long end of an enclosure, made short and no tighter."""
    if not isinstance(x, fmpq) or x.height_bits() < 64:
        return x
    return side * fmpq((side * x * 10**12).ceil(), 10**12)
