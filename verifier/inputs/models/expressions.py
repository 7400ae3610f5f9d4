"""A cvxpy expression as an array of combinations. Any atom that is not listed here is refused."""

import math
import numbers
from collections.abc import Callable, Sequence, Set
from functools import partial, reduce
from itertools import pairwise
from operator import mul, neg

import cvxpy as cp
import numpy as np
from flint import fmpq

from verifier.kernel import (
    LIMITS,
    ONE,
    ZERO,
    Expr,
    InputError,
    Symmetric,
    evaluate,
    expect,
    keeps_sign,
    operator,
    time_left,
    timed,
    within,
)

from ..floats import rational_of, rationals_of
from ..formulas import Formula
from ..trees import applied, joined, raised, tree_of
from . import affine
from .approximations import refuse_approximation
from .assembly import Assembly
from .combinations import Combination, Entries, array_of, constant, flat, summed
from .conic_atoms import ConicAtoms, exponent_of

# Later versions of cvxpy renamed some classes.
_ALIASES = {
    "PowerApprox": "power",
    "Power": "power",
    "PnormApprox": "Pnorm",
    "GeoMean": "geo_mean",
    "GeoMeanApprox": "geo_mean",
    "HuberAtom": "huber",
    "Trace": "trace",
    "conv": "convolve",
}
_ELEMENTWISE = {
    "maximum": "max",
    "minimum": "min",
    "exp": "exp",
    "log": "log",
    "entr": "entr",
    "rel_entr": "rel_entr",
}
_REDUCING = {"max": "max", "min": "min", "log_sum_exp": "logsumexp"}
_UNIT = constant(ONE)
_LONGEST_CALL = 100_000  # characters; past this, each argument gets a name


class ExpressionReader:
    """`domains` has each function that is defined only where some arguments are not negative."""

    def __init__(self, assembly: Assembly):
        self.assembly, self.namer, self.known = assembly, assembly.namer, dict[int, Entries]()
        self.alive: list[cp.Expression] = []  # so that no id in `known` is used again
        self.leaves: dict[int, Entries] = {}  # variables and parameters, by cvxpy's own ids
        self.signs: set[tuple[Expr, int]] = set()  # of the variables and functions that have one
        self.shown_signs: set[tuple[Expr, int]] = set()  # those that need no variable's attribute
        self.domains: dict[Expr, Sequence[Expr]] = {}
        self.conic = ConicAtoms(assembly, self.read)

    def read(self, expression: cp.Expression) -> Entries:
        if isinstance(expression, cp.Variable | cp.Parameter) and expression.id in self.leaves:
            return self.leaves[expression.id]
        if id(expression) not in self.known:
            time_left()
            self.alive.append(expression)
            within("terms of a program", expression.size)
            entries = np.asarray(self._entries(expression), dtype=object)
            self.known[id(expression)] = entries.reshape(expression.shape)
        return self.known[id(expression)]

    def _entries(self, atom: cp.Expression) -> Entries:
        name = _ALIASES.get(type(atom).__name__, type(atom).__name__)
        refuse_approximation(atom)
        if name in ("Constant", "Parameter", "CallbackParam"):
            expect(atom.value is not None, "the parameter {} has no value", atom)
            return affine.constants(atom.value, atom.shape)
        if name == "MulExpression" and all(1 <= arg.ndim <= 2 for arg in atom.args):
            return self._matrix_product(*atom.args)
        if name == "MulExpression" and all(arg.ndim for arg in atom.args):
            return affine.stacked_product(*map(self.read, atom.args))
        if name in affine.REARRANGING:
            return affine.rearranged(atom, list(map(self.read, atom.args)))
        if name in _ELEMENTWISE:
            return self._each(atom, partial(self.call, _ELEMENTWISE[name]))
        if name in _REDUCING:
            return affine.along_axes(
                atom, self.read(atom.args[0]), lambda xs: self.call(_REDUCING[name], *xs)
            )
        found = self._linear(name, atom)
        found = self._of_sizes(name, atom) if found is None else found
        return self._other(name, atom) if found is None else found

    def _linear(self, name: str, atom: cp.Expression) -> Entries | None:
        match name:
            case "AddExpression":
                return self._each(atom, lambda *terms: summed(terms))
            case "NegExpression":
                return self._each(atom, neg)
            case "multiply":
                return self._each(atom, mul)
            case "DivExpression":
                return self._each(atom, self._quotient)
            case "Sum":
                return affine.along_axes(atom, self.read(atom.args[0]), summed)
            case "cumsum":
                within("terms of a program", atom.size * max(atom.shape, default=1) // 2)
                return np.cumsum(np.atleast_1d(self.read(atom.args[0])), axis=atom.axis)
            case "trace":
                return np.trace(self.read(atom.args[0]), axis1=-2, axis2=-1)
            case "kron":
                return np.kron(*map(self.read, atom.args))
            case "convolve":
                return np.convolve(self.read(atom.args[0]).ravel(), self.read(atom.args[1]).ravel())
        return None

    def _of_sizes(self, name: str, atom: cp.Expression) -> Entries | None:
        """Atoms that depend on their argument only through its absolute value."""
        if not atom.args or not (function := self._function_of_sizes(name, atom)):
            return None
        if name in ("abs", "power", "huber"):
            return array_of((function([x]) for x in flat(self._signed(atom.args[0]))), atom.shape)
        return affine.along_axes(atom, self._signed(atom.args[0]), function)

    def _function_of_sizes(
        self, name: str, atom: cp.Expression
    ) -> Callable[[list[Combination]], Combination] | None:
        match name:
            case "abs" | "norm1":
                return lambda xs: summed(self.call("abs", x) for x in xs)
            case "power" if _exponent(atom) in (2, 4, 8, 16, 32, 64):
                return lambda xs: self.power(int(_exponent(atom)), *xs)
            case "huber" if atom.M.is_constant() and atom.M.is_scalar():
                return partial(self._huber, self.read(atom.M).item())
            case "norm_inf":
                return lambda xs: self.call("max", *(self.call("abs", x) for x in xs))
            case "Pnorm" if atom.original_p == 2:
                return lambda xs: self.call("norm2", *xs)
            case "quad_over_lin":
                return partial(self._squares_over, self.read(atom.args[1]).item())
        return None

    def _other(self, name: str, atom: cp.Expression) -> Entries:
        match name:
            case "logistic":
                return self._each(atom, self._softplus)
            case "log1p":
                return self._each(atom, lambda x: self.call("log", _UNIT + x))
            case "kl_div":
                return self._each(atom, lambda x, y: self.call("rel_entr", x, y) - x + y)
            case "power" if _exponent(atom) == 1:
                return self.read(atom.args[0])
            case "power" if _exponent(atom) == 0.5:
                return self._each(atom, partial(self.call, "sqrt"))
            case "power" if _exponent(atom) == -1:
                return self._each(atom, lambda x: self.call("quad_over_lin", _UNIT, x))
            case "sum_largest" if isinstance(atom.k, numbers.Real):
                largest = partial(self._largest, rational_of(float(atom.k)))
                return affine.along_axes(atom, self.read(atom.args[0]), largest)
            case "QuadForm":
                matrix, vector = self._matrix(atom.args[1]), flat(self.read(atom.args[0]))
                return np.array(self._quadratic(matrix, vector))
            case "power" if _exponent(atom) == 0:
                return affine.constants(np.ones(atom.shape), atom.shape)
            case "cummax":
                running = np.frompyfunc(partial(self.call, "max"), 2, 1)
                return running.accumulate(self.read(atom.args[0]), atom.axis)
            case "dotsort" if not atom.args[1].parameters():
                return np.array(self._sorted_product(*map(flat, map(self.read, atom.args))))
        is_fixed = all(x.constant is not None for arg in atom.args for x in flat(self.read(arg)))
        found = self._of_constants(name, atom) if is_fixed else None
        found = self.conic.entries(name, atom) if found is None else found
        if found is None:
            raise InputError(f"the atom {name} is not covered. The manual lists those that are")
        return found

    def _of_constants(self, name: str, atom: cp.Expression) -> Entries | None:
        """Powers of numbers, which need no cone."""

        def mean(xs: list[Combination]) -> Combination:
            weights = [ONE] * len(xs) if atom._p_orig is None else rationals_of(atom._p_orig)
            powers = (
                self._raised(w / sum(weights, ZERO), x) for w, x in zip(weights, xs, strict=True)
            )
            return reduce(mul, powers)

        def norm(xs: list[Combination]) -> Combination:
            p = exponent_of(atom.original_p)
            return self._raised(1 / p, summed(self._raised(p, self.call("abs", x)) for x in xs))

        if name == "power":
            return self._each(atom, partial(self._raised, exponent_of(atom._p_orig)))
        reducing = {"geo_mean": mean, "Pnorm": norm}.get(name)
        return reducing and affine.along_axes(atom, self.read(atom.args[0]), reducing)

    def _raised(self, p: fmpq, x: Combination) -> Combination:
        if p.q == 1 and 0 < p <= LIMITS["degree"]:
            return self.power(int(p), x)
        if not p or (p > 0 and not x.terms):
            return x if p else _UNIT
        return self.call("exp", constant(p) * self.call("log", x))

    def _sorted_product(self, xs: list[Combination], weights: list[Combination]) -> Combination:
        """Each step between two of the sorted weights multiplies a sum of the largest entries."""
        given = [x.constant for x in weights if isinstance(x.constant, fmpq)]
        expect(len(given) == len(weights), "the weights of dotsort must be rational numbers")
        steps = sorted([*given, *[ZERO] * (len(xs) - len(given))], reverse=True)
        drops = enumerate((a - b for a, b in pairwise([*steps, ZERO])), 1)
        return Combination.of((drop, self._largest(fmpq(k), xs)) for k, drop in drops if drop)

    def call(self, function: str, *args: Combination) -> Combination:
        if function in ("max", "min") and len(args) == 1:
            return args[0]
        trees = list(map(self.assembly.tree, args))
        if sum(len(tree.text) for tree in trees) > _LONGEST_CALL:
            trees = list(map(self.namer.named, trees))
        limited = [
            trees[k] for k in operator(function).nonnegative_arguments if args[k].constant is None
        ]
        return self._function(applied(function, *trees), args, limited)

    def power(self, exponent: int, base: Combination) -> Combination:
        return self._function(raised(self.assembly.tree(base), exponent), [base])

    def _function(
        self, tree: Expr, args: Sequence[Combination], limited: Sequence[Expr] = ()
    ) -> Combination:
        if all(arg.constant is not None for arg in args):
            value = None if tree.names() else evaluate(tree, {})
            return constant(value if isinstance(value, fmpq) else Formula(tree))
        key = self.namer.shared(tree)
        for known in self.signs, self.shown_signs:
            known.update((key, sign) for sign in _signs_of_call(tree, args, known))
        if limited:
            self.domains[key] = limited
        return Combination({key: ONE})

    def _each(self, atom: cp.Expression, function: Callable[..., Combination]) -> Entries:
        columns = (np.broadcast_to(self.read(arg), atom.shape).flat for arg in atom.args)
        return array_of(timed(map(function, *columns)), atom.shape)

    def _signed(self, arg: cp.Expression) -> Entries:
        """A variable's attribute may give a convex argument its sign. The formula must show it."""

        def shown(x: Combination) -> Combination:
            is_affine = all(key is None or key not in self.namer.shared_nodes for key in x.terms)
            for sign, function in () if is_affine else ((1, "max"), (-1, "min")):
                if _has_sign(x, sign, self.signs) and not _has_sign(x, sign, self.shown_signs):
                    return self.call(function, constant(ZERO), x)
            return x

        return array_of(map(shown, flat(self.read(arg))), arg.shape)

    def _matrix_product(self, left: cp.Expression, right: cp.Expression) -> Entries:
        if isinstance(left, cp.Constant):
            return affine.numbers_times(left.value, self.read(right))
        if isinstance(right, cp.Constant):
            return affine.numbers_times(right.value.T, self.read(left).T).T
        return affine.matrix_product(self.read(left), self.read(right))

    def _quotient(self, top: Combination, bottom: Combination) -> Combination:
        divisor = bottom.constant
        if divisor is None:
            raise InputError("the model is not shown convex: it divides by a variable. Use inv_pos")
        expect(isinstance(divisor, Formula) or divisor != 0, "the model divides by zero")
        return top * constant(1 / divisor)

    def _squares_over(self, y: Combination, xs: list[Combination]) -> Combination:
        if isinstance(y.constant, fmpq) and y.constant > 0:
            return self._quotient(summed(self.power(2, x) for x in xs), y)
        return self.call("quad_over_lin", self.call("norm2", *xs) if xs[1:] else xs[0], y)

    def _huber(self, knee: Combination, xs: list[Combination]) -> Combination:
        return self.call("huber", *xs, knee) if knee.terms else constant(ZERO)

    def _softplus(self, x: Combination) -> Combination:
        growth = applied("exp", self.assembly.tree(x))
        return self._function(applied("log", joined(tree_of(ONE), "+", growth)), [x])

    def _largest(self, count: fmpq, xs: list[Combination]) -> Combination:
        """Between two whole counts, it is linear in the count."""
        if count >= len(xs):
            return summed(xs)
        if count.q == 1:
            return self.call("sum_largest", constant(count), *xs) if count else constant(ZERO)
        below = fmpq(count.floor())
        shares = (below + 1 - count, below), (count - below, below + 1)
        return Combination.of((share, self._largest(whole, xs)) for share, whole in shares)

    def _matrix(self, matrix: cp.Expression) -> Symmetric:
        """Of a quadratic form. A sparse one is never filled in."""
        while type(matrix).__name__.endswith("_wrap"):
            matrix = matrix.args[0]
        if isinstance(matrix, cp.Constant):
            return affine.symmetric_part(matrix.value)
        entries = [[c.constant for c in row] for row in np.atleast_2d(self.read(matrix))]
        rows = [{j: c for j, c in enumerate(row) if isinstance(c, fmpq)} for row in entries]
        is_numeric = sum(map(len, rows)) == matrix.size
        expect(is_numeric, "the matrix of a quad_form must hold only numbers")
        return affine.symmetrized(rows)

    def _quadratic(self, matrix: Symmetric, vector: list[Combination]) -> Combination:
        found = self.assembly.quadratic(matrix, vector)
        for key in filter(None, found.terms):
            form = self.assembly.forms.get(key.token)
            for known in self.signs, self.shown_signs:
                known.add((key, form.side if form else 1))
        return found


def _exponent(atom: cp.Expression) -> float:
    return float(atom.p.value) if isinstance(atom.p, cp.Constant) else math.nan


def _has_sign(x: Combination, sign: int, known: Set[tuple[Expr, int]]) -> bool:
    """Whether the known signs show that no term of sign * x is ever negative."""
    return all(
        not isinstance(c, Formula)
        and (sign * c >= 0 if key is None else (key, sign if c > 0 else -sign) in known)
        for key, c in x.terms.items()
    )


def _signs_of_call(
    call: Expr, args: Sequence[Combination], known: Set[tuple[Expr, int]]
) -> list[int]:
    def keeps(sign: int) -> bool:
        return keeps_sign(call, sign, lambda k: _has_sign(args[k], sign, known))

    return list(filter(keeps, (1, -1)))
