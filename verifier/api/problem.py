"""A distribution with a loss: the object that users solve and make claims about."""

import copy
import math
from collections.abc import Iterable, Sequence

from verifier.inputs.coordinates import require_coordinates
from verifier.inputs.distribution import Distribution, settings_for
from verifier.inputs.fits import fitted_point
from verifier.inputs.formulas import Claimed, Formula, Value, as_proposition, as_tree
from verifier.inputs.losses import (
    ClassLoss,
    class_losses,
    is_multiclass,
    is_shown_convex,
    loss_name,
    loss_tree,
    sums_to_zero,
)
from verifier.inputs.models.shapes import Array, Arrays
from verifier.inputs.one_weight import as_a_formula
from verifier.inputs.trees import all_of
from verifier.kernel import (
    All,
    Expr,
    FormalProblem,
    MulticlassProblem,
    Posed,
    Program,
    Vector,
    expect,
    parse_proposition,
)

from .audit import Audit, audit_of
from .optimization import Optimization
from .solution import Solution
from .solving import Options, changed, softmax_solution

_ROUNDING = (
    "Some columns are dependent but for their last digits. The answer is exact for the numbers as "
    "given, so it may fit their rounding. If a column was computed from others, drop it."
)


class Problem(Optimization):
    """Minimize the mean of `loss` over the margins y (w . x + w0).

    `ridge` adds ridge/2 |w|^2, `l1` adds l1 |w|_1, and `ball` bounds the Euclidean norm of w. With
    `noise`, training labels flip at that rate, while errors are measured on the clean labels. Each
    may be a formula in parameters. `negative_loss` is the loss of the label -1. With `test`, errors
    are measured on that distribution.

    A loss for several classes gives each class its own weights and bias, and takes the penalties
    but no other option.
    """

    def __init__(
        self,
        distribution: Distribution,
        loss: str | ClassLoss,
        *,
        bias: bool = True,
        ridge: Value = 0,
        noise: Value = 0,
        l1: Value = 0,
        ball: Value | None = None,
        negative_loss: str | None = None,
        test: Distribution | None = None,
    ):
        expect(isinstance(distribution, Distribution), "a Problem needs a Distribution")
        expect(bias in (True, False), "bias is {}, not True or False", bias)
        self.distribution, self.bias, self.loss = distribution, bool(bias), loss
        penalties = {"ridge": ridge, "l1": l1}
        self._penalties = {name: as_tree(x) for name, x in penalties.items() if x != 0}
        self._noise, self._constraints = as_tree(noise) if noise != 0 else None, All()
        self._ball = None if ball is None else as_tree(ball)
        self._negative_loss = None if negative_loss is None else loss_tree(negative_loss)
        expect(test is None or isinstance(test, Distribution), "test must be a Distribution")
        self._test = None if test is None else distribution._as_test(test)
        others = self._noise or self._ball or self._negative_loss or test or distribution._flips
        expect(not (others and self._losses), "a loss for several classes takes only ridge and l1")

    @property
    def loss(self) -> str:
        return self._given_loss if self._losses else self._loss.text

    @loss.setter
    def loss(self, loss: str | ClassLoss) -> None:
        self._losses, self._given_loss = list[Expr](), getattr(loss, "__name__", str(loss))
        if is_multiclass(loss):
            self._losses = class_losses(loss, len(self.distribution._by_classes[1].labels))
            self._sums_to_zero = sums_to_zero(loss)
        else:
            self._loss, _ = loss_tree(loss), self.distribution._table  # which needs two classes

    def at(self, **values: Value) -> "Problem":
        """The same problem with some parameters set."""
        other = copy.copy(self)
        other.distribution = self.distribution._with(settings_for(values, self.parameters))
        return other

    def subject_to(self, constraints: Claimed) -> "Problem":
        """With further linear constraints on w (w1, w2, ... in higher dimensions) and w0."""
        other = copy.copy(self)
        other._constraints = all_of(self._constraints, as_proposition(constraints))
        for comparison in other._constraints.comparisons:
            if comparison.names().isdisjoint(self._formal().coordinates):
                require_coordinates(self._binary(), comparison.names())
        self._binary()
        return other

    def risk(self, w: Value | Sequence[Value], w0: Value = 0, *, given: str = "") -> Formula:
        """One predictor's risk, by sympy. A maximum is resolved where `given` settles it."""
        from .derivation import derive_risk  # sympy is slow to load

        weights = list(w) if isinstance(w, Iterable) and not isinstance(w, str) else [w]
        expect(
            len(weights) == self.distribution.dimension, "w must have one entry for each feature"
        )
        expect(self.bias or bool(w0 == 0), "this problem has no bias, so w0 must be 0")
        return derive_risk(
            self._binary(), list(map(as_tree, [*weights, w0])), parse_proposition(given)
        )

    def audit(
        self, w: object, w0: Value = 0, *, digits: int = 20, time_limit: float = math.inf
    ) -> Audit:
        """The risk, the excess over the optimum and the error of weights, or of a fitted model."""
        point = fitted_point(self.distribution, self._binary().bias, w, w0)
        return self._audit(point, self.solve(digits=digits, time_limit=time_limit), digits)

    def _audit(self, point: Vector, solution: Solution, digits: int) -> Audit:
        return audit_of(self._program(self._formal()), point, solution, digits)

    def __repr__(self) -> str:
        options = {**self._penalties, "noise": self._noise, "subject_to": self._constraints}
        options |= {"ball": self._ball, "negative_loss": self._negative_loss}
        listed = "".join(f", {key} {x.text}" for key, x in options.items() if x and x.text)
        return (
            f"<Problem: {loss_name(self.loss)}{listed}{', no bias' if not self.bias else ''}, on "
            f"{self.distribution!r}>"
        )

    def _formal(self) -> FormalProblem | MulticlassProblem:
        if not self._losses:
            return self._binary()
        (table, classes), settings = self.distribution._by_classes, self.distribution._settings
        options = self.bias, self._sums_to_zero, self._penalties, dict(settings)
        return MulticlassProblem(table, classes.of_atoms, self._losses, *options)

    def _solution(self, options: Options) -> Solution:
        if self._losses and not self.parameters and options.route != "cvxpy":
            problem = self._formal()
            assert isinstance(problem, MulticlassProblem)
            return softmax_solution(problem, options) or super()._solution(options)
        return super()._solution(options)

    def _claimed(self) -> Posed:
        """A loss that is not convex is taken on one weight, where the risk is one formula."""
        problem = self._formal()
        if not isinstance(problem, FormalProblem) or len(problem.coordinates) > 1:
            return problem
        is_convex = all(map(is_shown_convex, filter(None, [problem.loss, problem.negative_loss])))
        return problem if is_convex else as_a_formula(problem)

    def _binary(self) -> FormalProblem:
        expect(not self._losses, "this is only for a loss of the margin, and two classes")
        table, settings = self.distribution._table, self.distribution._settings
        return FormalProblem(
            table,
            self._loss,
            self.bias,
            self._penalties,
            self._noise,
            self._constraints,
            dict(settings),
            self._ball,
            self._negative_loss,
            self.distribution._flips,
            self._test,
        )

    def _labelled(self, solution: Solution) -> Solution:
        count, names = self.distribution.dimension, self._formal().coordinates
        features = self.distribution._titles or [f"x{j + 1}" for j in range(count)]
        arrays = Arrays({"w": Array((count,), names[:count])})
        if classes := len(self._losses):
            arrays.variables["w"] = Array((count, classes), names[: count * classes])
            arrays.variables |= {"w0": Array((classes,), names[-classes:])} if self.bias else {}
            labels = self.distribution._by_classes[1].labels
            features = [
                f"{x}, class {y}" for x in (*features, *["bias"][: self.bias]) for y in labels
            ]
        return changed(solution, features=tuple(features), _arrays=arrays)

    def _notes_on(self, program: Program) -> Sequence[str]:
        from verifier.search.floats.scaling import fits_rounding

        return (
            [_ROUNDING] if len(program.blocks) == 1 and fits_rounding(program.rows.parts[0]) else []
        )
