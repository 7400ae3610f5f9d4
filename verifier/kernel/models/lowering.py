"""Formulas in variables, lowered by the rules of disciplined convex programming."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, NoReturn

from flint import fmpq

from ..arithmetic.numbers import ONE, ZERO, Number, Operand
from ..cones.linear import EQUAL_TO_ZERO, NONNEGATIVE
from ..functions.convex import (
    IDENTITY,
    Affine,
    Convex,
    Exp,
    Huber,
    Max,
    Power,
    Softplus,
    is_nonnegative,
)
from ..limits import time_left, timed
from ..refusals import InputError, excerpt
from ..syntax.evaluation import Values, count_of_largest, evaluate, softplus_argument
from ..syntax.operators import OPERATORS, operator
from ..syntax.signs import keeps_sign
from ..syntax.trees import Comparison, Expr
from . import epigraphs
from .affine import CONSTANT, UNIT, Linear
from .builder import Builder
from .forms import QuadraticForm

_SHAPES = {1: "convex", -1: "concave", 0: "affine"}


class _Composed(NamedTuple):
    """A convex function of one form. The name tells it from others, whatever the parameters are."""

    name: str
    function: Convex
    form: Linear


class Lowering:
    def __init__(
        self,
        variables: Sequence[str],
        definitions: Mapping[str, Expr],
        affines: Mapping[str, Linear],
        forms: Mapping[str, QuadraticForm],
        values: Values,
    ):
        self.columns = {name: j for j, name in enumerate(variables)}
        self.definitions, self.forms, self.values = definitions, forms, dict(values)
        self.affines, self.builder = affines, Builder(len(variables))
        self.varying = {*variables, *affines, *forms}
        self.scale = ONE  # about the size of a form that is squared, to condition its cone
        self.bounds: dict[tuple[str, str, int], Linear] = {}
        self.costs: dict[str, list[Expr]] = {}  # the term behind each row of each named block
        self.signs: dict[tuple[Expr, int], bool] = {}
        for name, formula in definitions.items():
            if self.varies(formula):
                self.varying.add(name)
            else:
                self.values[name] = evaluate(formula, self.values)

    def varies(self, expr: Expr) -> bool:
        return expr.token in self.varying if expr.op == "name" else any(map(self.varies, expr.args))

    def rename(self, affines: Mapping[str, Linear]) -> None:
        """The same names stand for other forms from now on."""
        self.affines, self.bounds, self.signs = affines, {}, {}

    def add_objective(self, objective: Expr, factor: Operand) -> None:
        """Functions of one form become blocks, and so need no cone."""
        linear, terms = self._split(objective, factor * ONE)
        self.builder.linear.append((1, linear))
        for weight, term in terms:
            if term.op == "form" and weight * self.forms[term.token].sign > 0:
                self.builder.quadratics.append((weight, self.forms[term.token]))
            elif weight > 0 and term.op == "logsumexp":
                self._add_log_sum_exp(weight, term)
            elif weight > 0 and (composed := self._composed(term)):
                self.builder.cost(weight, *composed)
                self.costs.setdefault(composed.name, []).append(term)
            else:
                self.builder.linear.append((weight, self._term(term, 1, weight)))

    def add_linear_objective(self, objective: Expr, sign: int) -> None:
        self.builder.linear.append((sign, self.bound(objective, sign)))

    def add_constraint(self, comparison: Comparison) -> None:
        left, relation, right = comparison
        sign = {"<=": 1, ">=": -1, "==": 0}.get(relation)
        if sign is None:
            raise InputError(f"the constraint {excerpt(comparison.text)} has no <=, >= or ==")
        limits = (evaluate(side, {}) for side in (left, right) if _is_numeral(side))
        self.scale = next((_near_root(x) for x in limits if isinstance(x, fmpq) and x), ONE)
        excess = self.bound(left, sign) - self.bound(right, -sign)
        cone = NONNEGATIVE if sign else EQUAL_TO_ZERO
        self.builder.constrain(cone, (-sign or 1) * excess, is_posed=True)

    def bound(self, expr: Expr, sign: int) -> Linear:
        """A form that is held above the formula (sign 1), below it (-1), or equal to it (0)."""
        linear, terms = self._split(expr, ONE)
        return Linear.combined([(1, linear), *((c, self._term(x, sign, c)) for c, x in terms)])

    def _split(self, expr: Expr, weight: Number) -> tuple[Linear, list[tuple[Number, Expr]]]:
        """weight * expr, as its affine part and its other terms with their weights."""
        linear, terms, pending = Linear(), list[tuple[Number, Expr]](), [(weight, expr)]
        while pending:
            weight, node = pending.pop()
            if (j := self.columns.get(node.token) if node.op == "name" else None) is not None:
                linear[j] = linear[j] + weight if j in linear else weight
            elif node.op == "sum":
                pending += [(weight, arg) for arg in timed(reversed(node.args))]
            elif not (varying := list(filter(self.varies, node.args or [node]))):
                value = weight * evaluate(node, self.values)
                linear[CONSTANT] = linear.get(CONSTANT, ZERO) + value
            elif node.op == "name" and node.token in self.affines:
                time_left()
                for j, x in self.affines[node.token].items():
                    linear[j] = linear[j] + weight * x if j in linear else weight * x
            elif node.op == "name" and node.token in self.forms:
                terms.append((weight, replace(node, op="form")))
            elif node.op == "name":
                time_left()
                formula = self.definitions[node.token]
                (pending if formula.op == "sum" else terms).append((weight, formula))
            elif node.op == "negative":
                pending.append((-weight, node.args[0]))
            elif node.op == "power" and node.value == 1:
                pending.append((weight, node.args[0]))
            elif node.op == "product":
                for factor in (arg for arg in node.args if arg not in varying):
                    weight = weight * evaluate(factor, self.values)
                pending.append((weight, _as_one_factor(node, varying)))
            else:
                terms.append((weight, node))
        return linear, terms

    def _term(self, term: Expr, sign: int, weight: Number) -> Linear:
        """A form that, times the weight, bounds weight * term. With weight 0, only its domain."""
        if weight == 0:
            self._keep_domain(term)
            return Linear()
        sign = sign if weight > 0 else -sign
        if (term.op, term.text, sign) not in self.bounds:
            self.bounds[term.op, term.text, sign] = self._applied(term, sign)
        return self.bounds[term.op, term.text, sign]

    def _applied(self, term: Expr, sign: int) -> Linear:
        builder, args, op = self.builder, term.args, term.op
        if op == "log" and (inner := softplus_argument(term)) and sign == 1:
            return epigraphs.log_sum_exp(builder, [Linear(), self.bound(inner, 1)])
        if op == "form" and self.forms[term.token].sign == sign:
            squares = self.forms[term.token].squares()
            return Linear.combined((c, self._square(base)) for c, base in squares)
        if op in ("sum", "negative", "product", "name") or (op == "power" and term.value == 1):
            return self.bound(term, sign)
        if sign == 0 or operator(op).curvature != sign:
            _refuse(term, sign)
        match op:
            case "max" | "min":
                return sign * epigraphs.maximum(builder, [sign * self.bound(x, sign) for x in args])
            case "abs":
                size = self._size(args[0], term)
                return epigraphs.maximum(builder, [size, -1 * size])
            case "power" if term.value == 2:
                return self._square(self._base(term))
            case "power":
                return epigraphs.power(builder, self._base(term), int(term.value))
            case "huber":
                return epigraphs.huber(builder, self._size(args[0], term), self._knee(term))
            case "norm2":
                return epigraphs.norm(builder, [self._size(x, term) for x in args])
            case "exp":
                return epigraphs.exponential(builder, self.bound(args[0], 1))
            case "logsumexp":
                return epigraphs.log_sum_exp(builder, [self.bound(x, 1) for x in args])
            case "sum_largest":
                terms = [self.bound(x, 1) for x in args[1:]]
                return epigraphs.sum_largest(builder, count_of_largest(term), terms)
            case "inverse":
                return epigraphs.square_over(builder, UNIT, self.bound(args[0], -1))
            case "quad_over_lin":
                return epigraphs.square_over(
                    builder, self._size(args[0], term), self.bound(args[1], -1)
                )
            case "sqrt":
                return epigraphs.root(builder, self.bound(args[0], -1))
            case "log":
                return -1 * epigraphs.relative_entropy(builder, UNIT, self.bound(args[0], -1))
            case "entr":
                return -1 * epigraphs.relative_entropy(builder, self.bound(args[0], 0), UNIT)
            case "rel_entr":
                x, y = self.bound(args[0], 0), self.bound(args[1], -1)
                return epigraphs.relative_entropy(builder, x, y)
        _refuse(term, sign)

    def _square(self, base: Linear) -> Linear:
        return self.scale * epigraphs.square_over(self.builder, base, self.scale * UNIT)

    def _add_log_sum_exp(self, weight: Number, term: Expr) -> None:
        """It is the least, over t, of t - 1 + the sum of exp(u - t)."""
        t = self.builder.variable()
        self.builder.linear.append((weight, t - UNIT))
        for arg in term.args:
            self.builder.cost(weight, "exp(z)", Exp(IDENTITY), self.bound(arg, 1) - t)

    def _composed(self, term: Expr) -> _Composed | None:
        """The term as a function of one form, where it is one."""
        if inner := term.op == "log" and softplus_argument(term):
            return _Composed("softplus(z)", Softplus(IDENTITY), self.bound(inner, 1))
        varying = list(filter(self.varies, term.args))
        match term.op:
            case "exp":
                return _Composed("exp(z)", Exp(IDENTITY), self.bound(term.args[0], 1))
            case "max" if len(varying) == 1:
                floors = [arg for arg in term.args if arg not in varying]
                lines = (Affine(ZERO, evaluate(arg, self.values)) for arg in floors)
                name = f"max({', '.join(arg.text for arg in floors)}, z)"
                return _Composed(name, Max((*lines, IDENTITY)), self.bound(varying[0], 1))
            case "abs":
                return self._magnitude(term)
            case "power" if term.value > 1:
                self._require_base(term)
                name, function, form = self._magnitude(term)
                inside = IDENTITY if name == "abs(z)" and term.value.p % 2 == 0 else function
                return _Composed(f"{name}^{term.value}", Power(inside, int(term.value)), form)
            case "huber":
                name, function, form = self._magnitude(term)
                huber = Huber(function, self._knee(term))
                return _Composed(f"huber({name}, {term.args[1].text})", huber, form)
        return None

    def _magnitude(self, term: Expr) -> _Composed:
        """The absolute value of its first argument."""
        inner = self.definitions.get(term.args[0].token, term.args[0])
        is_hinge = inner.op == "max" and self._has_sign(inner, 1)
        if is_hinge and (composed := self._composed(inner)) and is_nonnegative(composed.function):
            return composed
        return _Composed("abs(z)", Max((IDENTITY, Affine(-ONE, ZERO))), self._size(inner, term))

    def _size(self, expr: Expr, whole: Expr) -> Linear:
        """A form whose absolute value is held at or above that of the formula."""
        if not self._split(expr, ONE)[1]:
            return self.bound(expr, 0)
        sign = next((sign for sign in (1, -1) if self._has_sign(expr, sign)), 0)
        return (sign or 1) * self.bound(expr, sign)

    def _require_base(self, term: Expr) -> None:
        if term.value == 0 or (term.value.p % 2 and not self._has_sign(term.args[0], 1)):
            _refuse(term, 1)

    def _base(self, term: Expr) -> Linear:
        self._require_base(term)
        return self._size(term.args[0], term)

    def _knee(self, term: Expr) -> Number:
        if self.varies(term.args[1]) or (knee := evaluate(term.args[1], self.values)) <= 0:
            _refuse(term, 1)
        return knee

    def _has_sign(self, expr: Expr, sign: int) -> bool:
        """Whether its form shows that sign * expr is never negative."""
        if (expr, sign) not in self.signs:
            linear, terms = self._split(expr, sign * ONE)
            constant = linear.pop(CONSTANT, ZERO)
            signed = (c == 0 or self._term_has_sign(x, 1 if c > 0 else -1) for c, x in terms)
            self.signs[expr, sign] = not linear and all(signed) and constant >= 0
        return self.signs[expr, sign]

    def _term_has_sign(self, term: Expr, sign: int) -> bool:
        match term.op:
            case "sum" | "negative" | "product" | "name":
                return self._has_sign(term, sign)
            case "form":
                return self.forms[term.token].sign == sign
        return keeps_sign(term, sign, lambda k: self._has_sign(term.args[k], sign))

    def _keep_domain(self, term: Expr) -> None:
        """0 times a function still needs its constants, and keeps its arguments in its domain."""
        if term.op == "form":
            return
        if not self.varies(term):
            evaluate(term, self.values)
        elif term.op == "name" and term.token in self.definitions:
            time_left()
            self._keep_domain(self.definitions[term.token])
        elif term.op == "phi" or term.op not in ("name", "sum", "negative", "product", *OPERATORS):
            _refuse(term, 1)
        else:
            for k in () if softplus_argument(term) else operator(term.op).nonnegative_arguments:
                self.builder.constrain(NONNEGATIVE, form := self.bound(term.args[k], -1))
                if operator(term.op).positive_argument == k:
                    self.builder.positive.add(form)
            for arg in term.args:
                self._keep_domain(arg)


def _as_one_factor(node: Expr, varying: list[Expr]) -> Expr:
    """Of a product, the factors that hold variables. Equal ones make a power."""
    if len({"".join(arg.text.split()) for arg in varying}) > 1:
        raise InputError(
            f"the program is not shown convex: {excerpt(node.text)} multiplies variables"
        )
    text = f"({varying[0].text})^{len(varying)}"
    return Expr("power", (varying[0],), text, fmpq(len(varying))) if varying[1:] else varying[0]


def _is_numeral(expr: Expr) -> bool:
    return all(node.op in ("number", "product", "inverse", "negative") for node in expr.walk())


def _near_root(x: fmpq) -> fmpq:
    return fmpq(4) ** int((x.p.bit_length() - x.q.bit_length()) / 4)


def _refuse(term: Expr, sign: int) -> NoReturn:
    raise InputError(
        f"the program is not shown convex: no rule makes {excerpt(term.text)} {_SHAPES[sign]}"
    )
