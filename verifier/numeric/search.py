"""From a problem to a proof that the kernel accepts: floats first, then rationals or balls."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from verifier.kernel.evaluation import Values
from verifier.kernel.fields import Json
from verifier.kernel.findings import Findings
from verifier.kernel.instance import Instance
from verifier.kernel.refusals import Rejected
from verifier.kernel.rows import Vector
from verifier.kernel.solution import check_solution
from verifier.kernel.stationarity import minimizers_of
from verifier.model.results import SolverRun

from .direct import direct_guess, vertex_proof
from .exact import exact_proof, exact_shape, feasible_point, with_squares
from .extremes import survey_proof
from .faces import may_have_kinks
from .floats import Risk, newton
from .linear import OutOfBudget, texts
from .program import Shape, Start, shortfall
from .recession import escape_direction, sinking_side, unbounded_proof
from .scaling import Scaled, to_float
from .smooth import Checked, after_one_step, with_rising_precision
from .starts import Guess, start_from

ROUTES = ("auto", "cvxpy", "direct")
_LARGE = 2000  # rows from which `auto` leaves cvxpy out
_TINY = 60  # entries up to which the exact solver needs no float start


@dataclass
class Search:
    """One search, with its options. `runs` collects what the float solvers returned."""

    route: str = "direct"
    digits: int = 20
    budget: int | None = None
    near: Vector | None = None  # a point known to be close to a minimizer
    quick: bool = False  # try the route for many rows first, however few there are
    progress: Callable[[str], None] = lambda message: None
    runs: list[SolverRun] = field(default_factory=list)

    def certify(self, instance: Instance) -> Checked:
        """A proof and the kernel's findings, or OutOfBudget."""
        try:
            shape = exact_shape(instance)
            return self._exactly(instance, shape) if shape else self._in_balls(instance)
        except Rejected as rejection:
            raise OutOfBudget(str(rejection)) from None

    def _uses_cvxpy(self, instance: Instance) -> bool:
        return self.route == "cvxpy" or (self.route == "auto" and len(instance.masses) <= _LARGE)

    def _cvxpy_guess(self, instance: Instance, scaled: Scaled) -> Guess | None:
        from .convex import solver_runs  # cvxpy takes a second to load

        self.progress("running the float solvers")
        results = list(solver_runs(instance, scaled))
        self.runs += [run for run, _ in results]
        ranked = sorted(results, key=lambda result: result[0].status != "optimal")
        return next((guess for _, guess in ranked if guess), None)

    def _exactly(self, instance: Instance, shape: Shape) -> Checked:
        start = Start(self.near) if self.near else None
        entries = len(instance.masses) * instance.rows.width
        # Floats may overflow or mislead. The exact solver then starts without them.
        with suppress(ArithmeticError, np.linalg.LinAlgError), np.errstate(all="ignore"):
            if self._uses_cvxpy(instance) or (entries > _TINY and not start):
                scaled = Scaled(instance.rows, len(instance.masses), instance.bias)
                if self._uses_cvxpy(instance) or instance.constraints:
                    guess = self._cvxpy_guess(instance, scaled)
                else:
                    self.progress("solving in floating point")
                    guess = direct_guess(_float_risk(instance, scaled), shape)
                    if proof := vertex_proof(instance, shape, guess):
                        with suppress(Rejected):
                            return self._surveyed(instance, proof)
                shapes = [shape] * len(instance.masses)
                shapes += [shortfall(bound, 16) for _, bound in instance.constraints]
                start = start_from(guess, scaled, shapes) if guess else None
        self.progress("pivoting exactly")
        return self._surveyed(instance, exact_proof(instance, shape, start))

    def _surveyed(self, instance: Instance, proof: Json) -> Checked:
        self.progress("checking the certificate")
        if proof["rule"] != "stationary":
            return proof, check_solution(instance, proof, {})
        proof = {**proof, "minimizers": {}}
        found = check_solution(instance, proof, {})
        if found.unique is not True:
            self.progress("searching the set of minimizers")
            proof = with_survey(instance, proof, {}, self.budget)
            found = check_solution(instance, proof, {})
        return proof, found

    def _in_balls(self, instance: Instance) -> Checked:
        check: Callable[[Json], Findings] = partial(check_solution, instance, values={})
        feasible = feasible_point(instance)
        scaled = Scaled(instance.rows, len(instance.masses), instance.bias)
        held = bool(instance.constraints) or may_have_kinks(instance.loss)
        start, guess = self.near, None
        with suppress(ArithmeticError, np.linalg.LinAlgError), np.errstate(all="ignore"):
            if instance.masses and (self._uses_cvxpy(instance) or (held and not start)):
                guess = self._cvxpy_guess(instance, scaled)
            if not held and not start:
                self.progress("running Newton's method")
                risk = _float_risk(instance, scaled)
                u, converged = newton(risk, np.zeros(instance.rows.width))
                start = scaled.exact(u, 1e-15) if converged else None
                quick = converged and (self.quick or scaled.matrix.size > _TINY)
                if quick and (
                    done := after_one_step(instance, scaled, risk, u, self.digits, check)
                ):
                    return done
        self.progress("looking for a ray along which the risk falls")
        if proof := unbounded_proof(instance) or self._escape(instance):
            return proof, check(proof)
        self.progress("refining in multiprecision")
        start = start or (scaled.exact(guess.u) if guess else feasible)
        return self._on_a_plateau(instance) or with_rising_precision(
            instance, scaled, start, self.digits, check, is_exact=bool(self.near)
        )

    def _escape(self, instance: Instance) -> Json | None:
        side = sinking_side(instance.loss)
        escape = escape_direction(instance, side) if side and instance.masses else None
        if escape is None:
            return None
        direction, resting = escape
        proof = {"rule": "escape", "direction": texts(direction)}
        if resting or instance.constraints:
            inner = replace(self, route="direct", near=None, runs=[])
            proof["rest"] = inner.certify(instance.restricted(resting))[0]
        return proof

    def _on_a_plateau(self, instance: Instance) -> Checked | None:
        """A higher power has no curvature where it vanishes, but its square vanishes there too."""
        milder = replace(instance, loss=with_squares(instance.loss))
        if shape := exact_shape(milder):
            with suppress(Rejected):
                return self._surveyed(instance, Search()._exactly(milder, shape)[0])
        return None


def with_survey(instance: Instance, proof: Json, values: Values, budget: int | None = None) -> Json:
    """A proof by `stationary`, extended to all minimizers."""
    return {**proof, "minimizers": survey_proof(minimizers_of(instance, proof, values)[0], budget)}


def _float_risk(instance: Instance, scaled: Scaled) -> Risk:
    masses = np.array(list(map(to_float, instance.masses)))
    return Risk(instance.loss, scaled.matrix, masses, scaled.ridge(instance.ridge))
