"""Certified answers to questions about surrogate losses in linear classification."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api.certificates import check as check
    from .api.derivation import minimize as minimize
    from .api.derivation import solve_for as solve_for
    from .api.exporting import export as export
    from .api.finding import find as find
    from .api.guarantee import Dual as Dual
    from .api.guarantee import ErrorGuarantee as ErrorGuarantee
    from .api.guarantee import Witness as Witness
    from .api.guarantee import guarantee as guarantee
    from .api.method import register as register
    from .api.problem import Problem as Problem
    from .api.program import Program as Program
    from .api.program import certify as certify
    from .api.program import exact_pepit as exact_pepit
    from .api.quantity import UndecidedError as UndecidedError
    from .api.regret import Regret as Regret
    from .api.solution import Solution as Solution
    from .api.statement import Statement as Statement
    from .api.statement import prove as prove
    from .api.verdict import Verdict as Verdict
    from .inputs.distribution import Distribution as Distribution
    from .inputs.formulas import formula as formula
    from .inputs.formulas import parameters as parameters
    from .kernel import InputError as InputError
    from .papers.claim import Claim as Claim
    from .papers.claim import Paper as Paper
    from .papers.comparison import Comparison as Comparison
    from .papers.figures import AtomsFigure as AtomsFigure
    from .papers.figures import CurvesFigure as CurvesFigure
    from .papers.figures import GuaranteeFigure as GuaranteeFigure
    from .sweeps.sweep import sweep as sweep

# Each name loads its module on first use, so that `verifier check` loads no solver.
_EXPORTS = {
    "api.certificates": "check",
    "api.derivation": "minimize solve_for",
    "api.exporting": "export",
    "api.finding": "find",
    "api.guarantee": "guarantee ErrorGuarantee Witness Dual",
    "api.method": "register",
    "api.problem": "Problem",
    "api.program": "Program certify exact_pepit",
    "api.quantity": "UndecidedError",
    "api.regret": "Regret",
    "api.solution": "Solution",
    "api.statement": "Statement prove",
    "api.verdict": "Verdict",
    "inputs.distribution": "Distribution",
    "inputs.formulas": "parameters formula",
    "kernel": "InputError",
    "papers.claim": "Claim Paper",
    "papers.comparison": "Comparison",
    "papers.figures": "AtomsFigure CurvesFigure GuaranteeFigure",
    "sweeps.sweep": "sweep",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'verifier' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
