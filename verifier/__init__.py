"""Certified answers to questions about surrogate losses in linear classification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.derivation import minimize as minimize
    from .api.guarantee import Dual as Dual
    from .api.guarantee import ErrorGuarantee as ErrorGuarantee
    from .api.guarantee import Witness as Witness
    from .api.guarantee import guarantee as guarantee
    from .api.problem import Problem as Problem
    from .api.proving import prove as prove
    from .api.statement import Statement as Statement
    from .api.sweep import sweep as sweep
    from .claims.claim import AtomsFigure as AtomsFigure
    from .claims.claim import Claim as Claim
    from .claims.claim import CurvesFigure as CurvesFigure
    from .claims.claim import GuaranteeFigure as GuaranteeFigure
    from .claims.claim import Paper as Paper
    from .kernel.refusals import InputError as InputError
    from .model.distribution import Distribution as Distribution
    from .model.formulas import formula as formula
    from .model.formulas import parameters as parameters
    from .model.quantity import UndecidedError as UndecidedError

# Each name loads its module on first use, so that `verifier check` loads no solver.
_EXPORTS = {
    "api.derivation": "minimize",
    "api.guarantee": "guarantee ErrorGuarantee Witness Dual",
    "api.problem": "Problem",
    "api.proving": "prove",
    "api.statement": "Statement",
    "api.sweep": "sweep",
    "claims.claim": "Claim Paper AtomsFigure CurvesFigure GuaranteeFigure",
    "kernel.refusals": "InputError",
    "model.distribution": "Distribution",
    "model.formulas": "parameters formula",
    "model.quantity": "UndecidedError",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verifier' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
