"""The steps of a claim's derivation, checked where they state something in formulas alone."""

import re
from contextlib import suppress
from dataclasses import replace

from verifier.api.statement import Statement, prove
from verifier.api.verdict import Verdict
from verifier.inputs.formulas import Claimed, Value, as_formula_or_proposition
from verifier.inputs.trees import all_of
from verifier.kernel import All, Comparison, Expr, InputError, Ruled, parse

from .claim import Claim

# As in "`a^2`", "`a^2` =" or "Hence `a^2` equals". Other words may say something else of it.
_LEFT_SIDE = re.compile(
    r"(?:(?:hence|so|then|thus|therefore),? )?`([^`<>=]+)`(?: ?==?| equals| is)?:?", re.IGNORECASE
)


def checked_steps(claim: Claim) -> tuple[Verdict | None, ...]:
    return tuple(_checked(claim, *step) for step in claim.derivation)


def _checked(claim: Claim, words: str, formula: Value | Claimed) -> Verdict | None:
    """It counts as proved, or as refuted, only if it is so under each statement's hypotheses."""
    equation = _equation(words, as_formula_or_proposition(formula))
    statements = claim.statements if equation.parts else ()
    verdicts = [_verdict(statement, equation, claim.time_limit) for statement in statements]
    return verdicts[0] if {x.verdict for x in verdicts} in ({"proved"}, {"refuted"}) else None


def _equation(words: str, formula: Expr | All) -> All:
    """Empty for a step that only its words give a meaning."""
    if isinstance(formula, All):
        return formula
    with suppress(InputError):
        if left := _LEFT_SIDE.fullmatch(words.strip()):
            return all_of(Comparison(parse(left[1]), "==", formula))
    return All()


def _verdict(statement: Statement, equation: All, seconds: float) -> Verdict:
    """A name that the statement lacks has only the meaning that the author's words give it."""
    with suppress(InputError):
        formal = statement._goal().statement
        if equation.names() <= {*formal.parameters, *formal.settings, *formal.results}:
            every = statement.every if replace(formal, claim=equation).mentions_phi else None
            step = replace(statement, claim=equation.text, every=every, phi=every and statement.phi)
            return prove(step, time_limit=seconds)
    return Verdict(Ruled.UNDECIDED)
