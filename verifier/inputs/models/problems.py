"""A cvxpy problem as a model: its variables with their attributes, and its constraints."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import cvxpy as cp
import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verifier.kernel import (
    EXPONENTIAL,
    ONE,
    SECOND_ORDER,
    ZERO,
    Expr,
    InputError,
    Model,
    PowerCone,
    excerpt,
    expect,
    operator,
    require_unreserved,
    timed,
    within,
)

from ..floats import Reading, rationals_of, reading_floats
from ..formulas import Formula
from ..trees import joined, tree_of
from .assembly import Assembly
from .attributes import attributes_of, declarations_of, structured
from .combinations import Combination, Entries, array_of, constant, flat
from .expressions import ExpressionReader
from .infinities import Infinities
from .names import Namer, entry_names, name_node
from .real_parts import in_real_numbers
from .rewriting import as_written
from .shapes import Array, Arrays, UsersConstraint

_SIGNS = {"nonneg": ">=", "pos": ">=", "nonpos": "<=", "neg": "<="}
_SHAPING = ("symmetric", "diag", "sparsity", "bounds", "PSD", "NSD")
_KINDS = {"boolean": "integer (boolean)"}
_RELATIONS = {"Inequality": "<=", "NonPos": "<=", "NonNeg": ">=", "Equality": "==", "Zero": "=="}


def read_problem(problem: object, keeps_parameters: bool, floats: Reading) -> tuple[Model, Arrays]:
    """Without `keeps_parameters`, each parameter is its present value."""
    expect(isinstance(problem, cp.Problem), "expected a cvxpy Problem, a PEP or the path of a file")
    real, parts = in_real_numbers(problem)
    try:
        with reading_floats(floats):
            model, arrays = _ProblemReader(real, keeps_parameters).model()
        if parts:
            arrays.constraints = as_written(arrays.constraints, problem, parts.imaginary)
        return model, replace(arrays, floats=floats, real_parts=parts)
    except RecursionError:
        raise InputError("the model is past the limit on nesting") from None


class _ProblemReader:
    def __init__(self, problem: cp.Problem, keeps_parameters: bool):
        self.problem, variables = problem, problem.variables()
        self.arrays = Arrays(objective=problem.objective)
        within("variables", sum(variable.size for variable in variables))
        parameters = [p for p in problem.parameters() if keeps_parameters and _is_named(p)]
        has_callback = any(isinstance(p, cp.CallbackParam) for p in problem.parameters())
        expect(not (keeps_parameters and has_callback), "a CallbackParam hides what it depends on")
        self.namer = Namer(
            name
            for x in filter(_is_named, (*parameters, *variables))
            for name in {x.name(), *entry_names(x.name(), x.shape)}
        )
        self.assembly = Assembly(self.namer, keeps_formulas=keeps_parameters)
        self.reader = ExpressionReader(self.assembly)
        self.arrays.constants = {p.id: copy.copy(p.value) for p in problem.parameters()}
        self.infinities = Infinities({parameter.id for parameter in parameters})
        for parameter in parameters:
            self._add_parameter(parameter)
        for variable in sorted(variables, key=lambda variable: not _is_named(variable)):
            self._add_variable(variable)
        for variable in variables:  # a bound may need auxiliary variables, which come last
            self._add_attributes(variable)

    def model(self) -> tuple[Model, Arrays]:
        objective = self.assembly.tree(self.reader.read(self.problem.objective.expr).item())
        for constraint in {x.id: x for x in self.problem.constraints}.values():
            before = self.assembly.counts
            self._add_constraint(constraint)
            own = self.arrays.constraints[-1]
            defining = set(self.assembly.rows_since(before)).difference(own.rows)
            self.arrays.constraints[-1] = own._replace(defining=sorted(defining))
        is_convex = not self.reader.conic.is_used or self.problem.is_dcp()
        expect(is_convex, "the model is not shown convex: it does not follow cvxpy's rules (DCP)")
        self._keep_domains(objective)
        maximizes = isinstance(self.problem.objective, cp.Maximize)
        return self.assembly.model(objective, maximizes, self.arrays), self.arrays

    def _add_parameter(self, parameter: cp.Parameter) -> None:
        require_unreserved([parameter.name()])
        names = self.namer.claim(parameter.name(), parameter.shape)
        if names is None or parameter.is_complex():
            mistake = "must be real, with a name of its own in ASCII letters"
            raise InputError(f"the parameter {excerpt(parameter.name())} {mistake}")
        entries = (constant(Formula(name_node(name))) for name in names)
        self.reader.leaves[parameter.id] = array_of(entries, parameter.shape)
        self.arrays.parameters[parameter.name()] = Array(parameter.shape, names)
        self.arrays.declarations += declarations_of(parameter, names)
        del self.arrays.constants[parameter.id]

    def _add_variable(self, variable: cp.Variable) -> None:
        attributes = set(attributes_of(variable))
        for attribute in sorted(attributes - {*_SIGNS, *_SHAPING}):
            kind = _KINDS.get(attribute, attribute)
            raise InputError(
                f"the variable {excerpt(variable.name())} is {kind}, which is not covered"
            )
        names = self.namer.claim(variable.name(), variable.shape) if _is_named(variable) else None
        listed = structured(variable, names or self.namer.made_up("x", variable.shape))
        entries = self.assembly.add_variables(listed)
        self.reader.leaves[variable.id] = array_of(entries, variable.shape)
        for key in variable.id, variable.name():
            is_repeated = key in self.arrays.variables
            self.arrays.variables[key] = None if is_repeated else Array(variable.shape, listed)

    def _add_attributes(self, variable: cp.Variable) -> None:
        attributes, matrix = set(attributes_of(variable)), self.reader.leaves[variable.id]
        for attribute in attributes & {"PSD", "NSD"}:
            self._add_semidefinite(matrix if attribute == "PSD" else -matrix)
        limits: list[tuple[str, object]] = [
            (_SIGNS[x], 0) for x in sorted(attributes & _SIGNS.keys())
        ]
        for relation, _ in limits:
            keys = (key for entry in flat(matrix) for key in entry.terms if key)
            self.reader.signs |= {(key, 1 if relation == ">=" else -1) for key in keys}
        limits += zip((">=", "<="), variable.attributes.get("bounds") or (), strict=False)
        for relation, bound in limits:
            if bound is not None:
                rows = self._compare(variable, relation, bound)
                self._record(variable, rows, [variable.shape], is_attribute=True)

    def _add_constraint(self, constraint: cp.Constraint) -> None:
        name, args = type(constraint).__name__, constraint.args
        if name in _RELATIONS:
            rows = self._compare(args[0], _RELATIONS[name], args[1] if args[1:] else 0)
            self._record(
                constraint, rows, [constraint.shape], -1 if _RELATIONS[name] == "==" else 1
            )
            return
        if name == "PSD":
            cells = self._add_semidefinite(self.reader.read(args[0]))
            own = UsersConstraint.of_a_matrix(constraint, args[0].shape[-1], cells)
            is_single = args[0].ndim == 2
            self.arrays.constraints.append(own if is_single else own._replace(shapes=[]))
            return
        if name in ("RSOC", "PowConeND"):
            self._add_as_other_cones(name, constraint)
            self._record(constraint, [], [])
            return
        name = name.removesuffix("Approx")
        expect(name in ("SOC", "ExpCone", "PowCone3D"), f"a {name} constraint is not covered")
        # The place of each entry of the arguments, with a row for each cone.
        slacks = [x for arg in args for x in flat(self.reader.read(arg))]
        places = np.split(np.arange(len(slacks)), np.cumsum([arg.size for arg in args[:-1]]))
        if name == "SOC":
            vectors = places[1].reshape(args[1].shape)
            places[1] = (vectors.T if constraint.axis == 0 else vectors).reshape(args[0].size, -1)
        runs, rows = np.column_stack(places), [None] * len(slacks)
        exponents = self._exponents(constraint) if name == "PowCone3D" else [None] * len(runs)
        has_multipliers = True
        for run, exponent in zip(timed(runs.tolist()), exponents, strict=True):
            added = self._add_cone(name, exponent, [slacks[k] for k in run])
            has_multipliers = has_multipliers and len(added) == len(run)
            for k, row in zip(run, added, strict=False):
                rows[k] = row
        self._record(constraint, rows, [arg.shape for arg in args] if has_multipliers else [])

    def _add_cone(self, name: str, exponent: fmpq | None, slacks: list[Combination]) -> list[int]:
        """As its own rows where it can be, and otherwise as one comparison."""
        if exponent is not None:
            return self.assembly.confine(PowerCone(exponent), slacks)
        cone = SECOND_ORDER if name == "SOC" else EXPONENTIAL
        has_interior = name == "SOC" or bool(slacks[1].terms)
        has_rows = has_interior and not self.assembly.keeps_formulas
        if has_rows and (rows := self.assembly.add_in_a_cone(cone, slacks)):
            return rows
        first, *others = slacks
        function, limit = ("norm2", first) if name == "SOC" else ("rel_entr", -first)
        return [self.assembly.add_comparison(self.reader.call(function, *others), "<=", limit)]

    def _add_semidefinite(self, stack: Entries) -> list[int]:
        matrices = stack.reshape(-1, *stack.shape[-2:])
        return [row for matrix in matrices for row in self.reader.conic.semidefinite(matrix)]

    def _add_as_other_cones(self, name: str, constraint: cp.Constraint) -> None:
        def runs(array: NDArray[np.generic]) -> list[list[Combination]]:
            """One for each cone."""
            turned = array.T if constraint.axis == 0 else array
            return turned.reshape(constraint.args[1].size, -1).tolist()

        first, second, *third = map(self.reader.read, constraint.args)
        if name == "RSOC":  # 2 t u >= |x|^2
            for t, u, xs in zip(flat(first), flat(second), runs(third[0]), strict=True):
                half = constant(ONE / 2) * u
                self.assembly.confine(SECOND_ORDER, [t + half, t - half, *xs])
            return
        expect(not constraint.alpha.parameters(), "a power cone's exponent cannot be a parameter")
        weights = runs(np.asarray(constraint.alpha.value, float))
        for xs, own, z in zip(runs(first), weights, flat(second), strict=True):
            self.reader.conic.mean_above(xs, rationals_of(np.array(own)), z)

    @staticmethod
    def _exponents(constraint: cp.Constraint) -> Sequence[fmpq | None]:
        expect(not constraint.alpha.parameters(), "a power cone's exponent cannot be a parameter")
        shape = constraint.args[0].shape or (1,)
        return rationals_of(np.broadcast_to(constraint.alpha.value, shape))

    def _record(
        self,
        subject: object,
        rows: list[int | None],
        shapes: Sequence[tuple[int, ...]],
        sign: int = 1,
        is_attribute: bool = False,
    ) -> None:
        signs = [sign] * len(rows)
        self.arrays.constraints.append(UsersConstraint(subject, rows, signs, shapes, is_attribute))

    def _compare(self, left: object, relation: str, right: object) -> list[int | None]:
        """An infinite bound, on the side where it always holds, is no constraint."""
        sides = [x if isinstance(x, cp.Expression) else cp.Constant(x) for x in (left, right)]
        (a, low), (b, high) = map(self.infinities.split, sides)
        sign, is_finite = {"<=": 1, ">=": -1}.get(relation, 0), (low == 0) & (high == 0)
        is_harmless = is_finite | ((sign != 0) & (sign * low <= 0) & (sign * high >= 0))
        expect(bool(is_harmless.all()), "the model holds an infinite bound that no point can meet")
        arrays = np.broadcast_arrays(self.reader.read(a), self.reader.read(b), is_finite)
        entries = timed(zip(*(array.ravel().tolist() for array in arrays), strict=True))
        add = self.assembly.add_comparison
        return [add(x, relation, y) if is_posed else None for x, y, is_posed in entries]

    def _keep_domains(self, objective: Expr) -> None:
        """cvxpy keeps a function's domain even where an index or a factor of 0 drops its value."""
        unused = dict(self.reader.domains)
        pending = [objective, *(side for a, _, b in self.assembly.comparisons for side in (a, b))]
        seen = set[str]()
        while pending and unused:
            node = pending.pop()
            unused.pop(node, None)
            if node.token in self.namer.definitions and node.token not in seen:
                seen.add(node.token)
                pending.append(self.namer.definitions[node.token])
            pending += node.args
        zero = tree_of(ZERO)
        for function, arguments in unused.items():
            op = self.namer.definitions.get(function.token, function).op
            if operator(op).positive_argument is not None:
                self.assembly.add_formulas(joined(zero, "*", function), "<=", zero)
            else:
                for argument in arguments:
                    self.assembly.add_formulas(argument, ">=", zero)


def _is_named(leaf: cp.Variable | cp.Parameter) -> bool:
    return leaf.name() not in (f"var{leaf.id}", f"param{leaf.id}")
