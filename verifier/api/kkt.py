"""Closed forms by sympy, from the Karush-Kuhn-Tucker conditions that are active at one point."""

from collections.abc import Sequence
from dataclasses import replace

import sympy

from verifier.inputs.algebra import from_sympy, tidy, to_sympy
from verifier.inputs.formulas import Formula
from verifier.inputs.trees import tree_of
from verifier.kernel import (
    ONE,
    ZERO,
    All,
    FormalProblem,
    Number,
    Pieces,
    Point,
    Posed,
    Program,
    Stationary,
    derivative,
    is_plain,
    pieces_of,
    supports_of,
    value_at,
)
from verifier.search.cells.smt import Sample
from verifier.search.exact.stationary import exact_proof
from verifier.search.shapes import Start, shapes_of

from .closed_form import ClosedForm
from .derivation import derive_risk
from .predictor import predictor_of
from .quantity import UndecidedError


def derive_closed_form(problem: Posed, point: Point) -> ClosedForm:
    """The exact solver says only which piece each row is on there. Sympy does all the rest."""
    problem = replace(problem, test=None) if isinstance(problem, FormalProblem) else problem
    program = problem.lowered(Sample(list(point), list(point.values())).parameters())
    if not program.is_polyhedral:
        raise UndecidedError("no closed form is known with a curved constraint")
    at_origin = program.rows.combine(program.weights) if len(program.parts) == 1 else [ONE]
    is_balanced = all(_symbolic(x) == 0 for x in at_origin)
    if shapes_of(program) is None:
        if not is_balanced or not isinstance(problem, FormalProblem):
            raise UndecidedError(
                "no closed form is known here, since the loss is not piecewise quadratic"
            )
        # By Jensen's inequality, the zero predictor is then optimal for every convex loss.
        zero = [tree_of(ZERO)] * (problem.table.dimension + 1)
        return _closed_form(
            to_sympy(derive_risk(problem, zero, All()).tree),
            [sympy.Integer(0)] * program.width,
            [],
            problem.bias,
        )
    proof = exact_proof(program, Start([ZERO] * program.width) if is_balanced else None)
    if not isinstance(proof, Stationary):
        raise UndecidedError("no minimizer exists at this point")
    found = _Conditions(program, proof).solved(problem.bias)
    return found if is_plain(problem) else replace(found, weights=())


class _Conditions:
    """Unknowns for the point, for the slope at each kink and for each tight constraint."""

    def __init__(self, program: Program, proof: Stationary[Number]):
        self.v = [sympy.Dummy(real=True) for _ in proof.point]
        self.known = dict(zip(self.v, proof.point, strict=True))  # the exact solver's values
        self.equations, self.duals, self.risk = (
            list[sympy.Expr](),
            list[sympy.Expr](),
            sympy.Integer(0),
        )
        rows = [list(map(_symbolic, row)) for row in program.rows.rows()]
        levels, supports = program.rows.times(proof.point), supports_of(program, proof)[0]
        pieces = {
            i: pieces_of(b.function) for k, b in program.blocks for i in range(k, k + b.rows.height)
        }
        for i, row in enumerate(rows):
            z, negative_subgradient = (
                sum(a * x for a, x in zip(row, self.v, strict=True)),
                supports[i].negative_subgradient,
            )
            if i in pieces:
                self._add_term(
                    _symbolic(program.weights[i]), pieces[i], z, levels[i], negative_subgradient
                )
            elif levels[i] == (bound := program.bounds[i]):
                self.duals.append(self._held(z - _symbolic(bound), negative_subgradient))
            else:
                self.duals.append(sympy.Integer(0))
        for column in zip(*rows, strict=True):
            self.equations.append(sum(f * a for f, a in zip(self.duals, column, strict=True)))
        self.program = program

    def solved(self, bias: bool) -> ClosedForm:
        """An unknown that the conditions leave free keeps the exact solver's value."""
        unknowns = list(self.known)
        solutions = sympy.linsolve(list(map(sympy.expand, self.equations)), unknowns)
        if not solutions:
            raise UndecidedError(
                "this point lies on a boundary between two closed forms: take another"
            )
        free = {unknown: _symbolic(x) for unknown, x in self.known.items()}
        values = {u: x.xreplace(free) for u, x in zip(unknowns, next(iter(solutions)), strict=True)}
        weights = [self.duals[i].xreplace(values) for i in self.program.events]
        optimum = self.risk.xreplace(values) * (-1 if self.program.is_negated else 1)
        return _closed_form(
            optimum, [values[x] for x in self.v[: self.program.visible]], weights, bias
        )

    def _add_term(
        self,
        weight: sympy.Expr,
        pieces: Pieces,
        z: sympy.Expr,
        level: Number,
        negative_subgradient: Number,
    ) -> None:
        left, right = pieces.around(level)
        polynomial = list(map(_symbolic, pieces.polynomials[left]))
        self.risk += weight * sum(c * z**k for k, c in enumerate(polynomial))
        slopes = {
            value_at(derivative(pieces.polynomials[k]), level) == -negative_subgradient
            for k in (left, right)
        }
        if left != right and slopes != {True}:
            self.duals.append(
                weight * self._held(z - _symbolic(pieces.breaks[left]), negative_subgradient)
            )
        else:
            self.duals.append(
                -weight * sum(k * c * z ** (k - 1) for k, c in enumerate(polynomial) if k)
            )

    def _held(self, slack: sympy.Expr, multiplier: Number) -> sympy.Expr:
        unknown = sympy.Dummy(real=True)
        self.known[unknown] = multiplier
        self.equations.append(slack)
        return unknown


def _symbolic(x: Number) -> sympy.Expr:
    return to_sympy(tree_of(x))


def _closed_form(
    optimum: sympy.Expr, v: Sequence[sympy.Expr], weights: Sequence[sympy.Expr], bias: bool
) -> ClosedForm:
    def derived(expression: sympy.Expr) -> Formula:
        return Formula(from_sympy(tidy(sympy.cancel(expression))), True)

    minimizer = predictor_of(list(map(derived, v)), bias)
    assert minimizer is not None
    return ClosedForm(derived(optimum), minimizer, tuple(map(derived, weights)))
