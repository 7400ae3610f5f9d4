"""A cvxpy problem as a model: its variables with their attributes, and its constraints."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import cvxpy as cp
import numpy as np
from flint import fmpq

from verifier.kernel import (
    EQUAL_TO_ZERO,
    NONNEGATIVE,
    ONE,
    ZERO,
    Comparison,
    Cone,
    Constraints,
    Expr,
    InputError,
    Model,
    Number,
    PowerCone,
    SparseMatrix,
    excerpt,
    expect,
    operator,
    require_unreserved,
    timed,
    within,
)

from ..formulas import Formula
from ..trees import joined, tree_of
from .attributes import attributes_of, declarations_of, structured
from .combinations import Combination, array_of, constant, exact, flat
from .expressions import ExpressionReader
from .infinities import Infinities
from .names import Namer, entry_names, name_node
from .shapes import Array, Arrays

_SIGNS = {"nonneg": ">=", "pos": ">=", "nonpos": "<=", "neg": "<="}
_SHAPING = ("symmetric", "diag", "sparsity", "bounds")
_KINDS = {"PSD": "semidefinite", "NSD": "semidefinite", "boolean": "integer (boolean)"}
_RELATIONS = {"Inequality": "<=", "NonPos": "<=", "NonNeg": ">=", "Equality": "==", "Zero": "=="}


class _Rows(NamedTuple):
    cone: Cone
    size: int
    rows: list[dict[int, Number]]
    bounds: list[Number]

    def constraints(self, width: int) -> Constraints:
        return Constraints(self.cone, SparseMatrix(self.rows, width), self.bounds, self.size)


def read_problem(problem: object, keeps_parameters: bool) -> tuple[Model, Arrays]:
    """Without `keeps_parameters`, each parameter is its present value."""
    expect(isinstance(problem, cp.Problem), "expected a cvxpy Problem")
    try:
        return _ProblemReader(problem, keeps_parameters).model()
    except RecursionError:
        raise InputError("the model is past the limit on nesting") from None


class _ProblemReader:
    def __init__(self, problem: cp.Problem, keeps_parameters: bool):
        self.problem, self.variables, self.columns = problem, list[str](), dict[Expr, int]()
        # A claim shows its program as formulas, and a sweep's fingerprint is taken of their text.
        self.keeps_formulas, self.matrices = keeps_parameters, list[_Rows]()
        variables, self.arrays = problem.variables(), Arrays()
        within("variables", sum(variable.size for variable in variables))
        parameters = [p for p in problem.parameters() if keeps_parameters and _is_named(p)]
        has_callback = any(isinstance(p, cp.CallbackParam) for p in problem.parameters())
        expect(not (keeps_parameters and has_callback), "a CallbackParam hides what it depends on")
        self.namer = Namer(
            name
            for x in (*parameters, *variables)
            for name in {x.name(), *entry_names(x.name(), x.shape)}
        )
        self.reader, self.constraints = ExpressionReader(self.namer), list[Comparison]()
        self.infinities = Infinities({parameter.id for parameter in parameters})
        for parameter in parameters:
            self._add_parameter(parameter)
        for variable in sorted(variables, key=lambda variable: not _is_named(variable)):
            self._add_variable(variable)

    def model(self) -> tuple[Model, Arrays]:
        objective = self.namer.tree(self.reader.read(self.problem.objective.expr).item())
        for constraint in self.problem.constraints:
            self._add_constraint(constraint)
        self._keep_domains(objective)
        maximizes = isinstance(self.problem.objective, cp.Maximize)
        matrices = [rows.constraints(len(self.variables)) for rows in self.matrices]
        definitions = self.namer.definitions
        model = Model(
            self.variables, objective, maximizes, self.constraints, definitions, {}, matrices
        )
        return model, self.arrays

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

    def _add_variable(self, variable: cp.Variable) -> None:
        attributes = set(attributes_of(variable))
        for attribute in sorted(attributes - {*_SIGNS, *_SHAPING}):
            kind = _KINDS.get(attribute, attribute)
            raise InputError(
                f"the variable {excerpt(variable.name())} is {kind}, which is not covered"
            )
        names = self.namer.claim(variable.name(), variable.shape) if _is_named(variable) else None
        listed = structured(variable, names or self.namer.made_up("x", variable.shape))
        nodes = {name: name_node(name) for name in listed if name}
        self.columns |= {node: j for j, node in enumerate(nodes.values(), len(self.variables))}
        self.variables += nodes
        entries = (Combination({nodes[name]: ONE} if name else {}) for name in listed)
        self.reader.leaves[variable.id] = array_of(entries, variable.shape)
        for key in variable.id, variable.name():
            is_repeated = key in self.arrays.variables
            self.arrays.variables[key] = None if is_repeated else Array(variable.shape, listed)
        for attribute in sorted(attributes & _SIGNS.keys()):
            self._compare(variable, _SIGNS[attribute], 0)
            self.reader.signs |= dict.fromkeys(
                nodes.values(), 1 if _SIGNS[attribute] == ">=" else -1
            )
        for relation, bound in zip(
            (">=", "<="), variable.attributes.get("bounds") or (), strict=False
        ):
            if bound is not None:
                self._compare(variable, relation, bound)

    def _add_constraint(self, constraint: cp.Constraint) -> None:
        name, args = type(constraint).__name__, constraint.args
        if name in _RELATIONS:
            self._compare(args[0], _RELATIONS[name], args[1] if args[1:] else 0)
        elif name == "SOC":
            bounds, vectors = map(self.reader.read, args)
            rows = vectors.T if constraint.axis == 0 else vectors
            for t, u in zip(flat(bounds), rows.reshape(bounds.size, -1), strict=True):
                self._add(self.reader.call("norm2", *u), "<=", t)
        elif name == "ExpCone":
            for x, y, z in zip(*(self.reader.read(arg).flat for arg in args), strict=True):
                self._add(self.reader.call("rel_entr", y, z), "<=", -x)
        elif name == "PowCone3D":
            exponents = np.broadcast_to(constraint.alpha.value, args[0].shape or (1,)).flat
            for e, *slacks in zip(
                exponents, *(self.reader.read(x).flat for x in args), strict=True
            ):
                is_read = not constraint.alpha.parameters() and self._add_rows(
                    PowerCone(exact(e)), slacks
                )
                expect(
                    is_read,
                    "a power cone needs affine arguments and an exponent without parameters",
                )
        else:
            kind = "semidefinite" if "PSD" in name else name
            raise InputError(f"a {kind} constraint is not covered")

    def _compare(self, left: object, relation: str, right: object) -> None:
        sides = [x if isinstance(x, cp.Expression) else cp.Constant(x) for x in (left, right)]
        # An infinite bound, on the side where it always holds, is no constraint.
        sign = {"<=": 1, ">=": -1}.get(relation, 0)
        (a, a_signs), (b, b_signs) = map(self.infinities.split, sides)
        entries = np.broadcast(self.reader.read(a), self.reader.read(b), a_signs, b_signs)
        for x, y, low, high in timed(entries):
            if not low and not high:
                self._add(x, relation, y)
            else:
                is_harmless = sign != 0 and sign * low <= 0 <= sign * high
                expect(is_harmless, "the model holds an infinite bound that no point can meet")

    def _add(self, left: Combination, relation: str, right: Combination) -> None:
        cone = EQUAL_TO_ZERO if relation == "==" else NONNEGATIVE
        if self.keeps_formulas or not self._add_rows(
            cone, [right - left if relation == "<=" else left - right]
        ):
            sides = self.namer.tree(left), self.namer.tree(right)
            self.constraints.append(Comparison(sides[0], relation, sides[1]))

    def _add_rows(self, cone: Cone, slacks: Sequence[Combination]) -> bool:
        """Puts these in the cone together, unless one is not affine with rational coefficients."""
        terms = (term for slack in slacks for term in slack.terms.items())
        if not all(
            isinstance(x, fmpq) and (key is None or key in self.columns) for key, x in terms
        ):
            return False
        if not self.matrices or self.matrices[-1].cone != cone:
            self.matrices.append(_Rows(cone, len(slacks), [], []))
        for slack in slacks:
            numbers = cast(dict[Expr | None, fmpq], slack.terms)
            self.matrices[-1].rows.append({self.columns[k]: x for k, x in numbers.items() if k})
            self.matrices[-1].bounds.append(-numbers.get(None, ZERO))
        return True

    def _keep_domains(self, objective: Expr) -> None:
        """cvxpy keeps a function's domain even where an index or a factor of 0 drops its value."""
        unused = dict(self.reader.domains)
        pending = [objective, *(side for a, _, b in self.constraints for side in (a, b))]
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
                self.constraints.append(Comparison(joined(zero, "*", function), "<=", zero))
            else:
                self.constraints += (Comparison(x, ">=", zero) for x in arguments)


def _is_named(leaf: cp.Variable | cp.Parameter) -> bool:
    return leaf.name() not in (f"var{leaf.id}", f"param{leaf.id}")
