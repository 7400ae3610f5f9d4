"""cvxpy problems rewritten as others that the reader takes. No number is rounded on the way."""

from collections.abc import Sequence

import cvxpy as cp
import numpy as np

from verifier.kernel import InputError, excerpt, expect

from .affine import REARRANGING
from .attributes import attributes_of
from .shapes import UsersConstraint


def as_written(
    parts: Sequence[UsersConstraint], problem: cp.Problem, imaginary: dict[int, int]
) -> list[UsersConstraint]:
    """The real problem's constraints, joined into those of the complex one."""
    owners = {key: x for x in problem.constraints for key in (x.id, imaginary.get(x.id))}
    joined: dict[int, UsersConstraint] = {}
    for k, part in enumerate(parts):
        owner = None if part.is_attribute else owners.get(getattr(part.subject, "id", 0))
        if owner is None:
            joined[~k] = part._replace(is_attribute=True)
        elif owner.is_complex():
            first = joined.get(owner.id, UsersConstraint(owner, [], [], []))
            rows, defining = [*first.rows, *part.rows], [*first.defining, *part.defining]
            joined[owner.id] = first._replace(rows=rows, defining=defining)
        else:
            joined[owner.id] = part._replace(subject=owner)
    return list(joined.values())


def in_logarithms(problem: cp.Problem) -> tuple[cp.Problem, dict[int, cp.Variable]]:
    """A geometric program as a convex one, and the logarithm of each variable, by its id."""
    expect(isinstance(problem, cp.Problem), "gp is for cvxpy problems")
    expect(problem.is_dgp(), "the model is no geometric program by cvxpy's rules (DGP)")
    logarithms = _Logarithms(problem)
    objective = type(problem.objective)(logarithms.of(problem.objective.expr))
    constraints = [x.copy(list(map(logarithms.of, x.args))) for x in problem.constraints]
    return cp.Problem(objective, constraints), logarithms.variables


class _Logarithms:
    def __init__(self, problem: cp.Problem):
        self.variables = {}
        for x in problem.variables():
            expect(attributes_of(x) == ["pos"], "the variable {} must be only pos=True", x.name())
            self.variables[x.id] = cp.Variable(x.shape, name=f"log_{x.name()}")

    def of(self, atom: cp.Expression) -> cp.Expression:
        if isinstance(atom, cp.Variable):
            return self.variables[atom.id]
        if not atom.variables():
            return cp.log(atom)
        name, args = type(atom).__name__.removesuffix("Approx"), list(map(self.of, atom.args))
        match name:
            case "multiply":
                return args[0] + args[1]
            case "DivExpression":
                return args[0] - args[1]
            case "power" | "Power":
                return atom.p * args[0]
            case "AddExpression":
                terms = [cp.vec(x + np.zeros(atom.shape), order="C") for x in args]
                return cp.reshape(cp.log_sum_exp(cp.vstack(terms), axis=0), atom.shape, order="C")
            case "Sum":
                return cp.log_sum_exp(args[0], axis=atom.axis, keepdims=atom.keepdims)
            case "Prod":
                return cp.sum(args[0], axis=atom.axis, keepdims=atom.keepdims)
            case "MulExpression" if all(1 <= x.ndim <= 2 for x in args):
                left, right = (
                    cp.reshape(args[0], (-1, args[0].shape[-1]), "C"),
                    cp.reshape(args[1], (args[1].shape[0], -1), "C"),
                )
                sums = [
                    cp.log_sum_exp(left[i] + right[:, j])
                    for i in range(left.shape[0])
                    for j in range(right.shape[1])
                ]
                return cp.reshape(cp.hstack(sums), atom.shape, "C")
            case "Pnorm" if atom.p > 0:
                p = atom.original_p
                return cp.log_sum_exp(p * args[0], axis=atom.axis, keepdims=atom.keepdims) / p
            case "exp":
                return cp.exp(args[0])
            case "log":
                return cp.log(args[0])
            case "one_minus_pos":
                return cp.log(1 - cp.exp(args[0]))
        is_monotone = name in ("maximum", "minimum", "max", "min")
        if is_monotone or (name in REARRANGING and name not in ("diag_vec", "upper_tri")):
            return atom.copy(args)
        raise InputError(f"the atom {excerpt(name)} is not covered in a geometric program")
