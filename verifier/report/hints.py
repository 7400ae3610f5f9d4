"""The witnesses and duals that a proof used, tidied for the page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from verifier.claims.claim import Claim
from verifier.kernel.fields import Json
from verifier.kernel.formula import parse
from verifier.kernel.refusals import InputError
from verifier.model.formulas import as_text
from verifier.symbolic.algebra import tidy, to_sympy, to_text

_DUAL = ("a", "kappa", "t", "mu")
_WORTH_A_NAME = 14  # characters


class Hint(NamedTuple):
    """A witness's atoms and reference, or no atoms and a dual."""

    when: str
    atoms: list[list[str]]
    numbers: list[str]
    definitions: list[str]


def hints_used(claim: Claim, leaves: Sequence[Json]) -> list[Hint]:
    proofs = [p for leaf in leaves for p in leaf.get("proof", {}).get("guarantees", {}).values()]
    samples = [proof["witness"]["atoms"] for proof in proofs if "witness" in proof]
    duals = [[proof["dual"][key] for key in _DUAL] for proof in proofs if "dual" in proof]
    hints = []
    for subject in (s for statement in claim.statements for s in statement.guarantees.values()):
        for witness in subject.witnesses:
            if witness.sample._cells in samples:
                reference = list(map(as_text, witness.reference))
                hints.append(Hint(witness.when, witness.sample._cells, reference, []))
        for dual in subject.duals:
            if (numbers := [as_text(getattr(dual, key)) for key in _DUAL]) in duals:
                hints.append(Hint(dual.when, [], numbers, []))
    return [_tidied(hint) for k, hint in enumerate(hints) if hint not in hints[:k]]


def _tidied(hint: Hint) -> Hint:
    texts = [*hint.numbers, *(cell for atom in hint.atoms for cell in (*atom[:-2], atom[-1]))]
    try:
        forms = {text: to_sympy(parse(text)) for text in texts}
    except InputError:
        return hint
    taken = set().union(*(form.free_symbols for form in forms.values()))
    names = sympy.numbered_symbols("q", start=1, exclude=taken, real=True)
    definitions = []
    while (part := _long_extremum(list(forms.values()))) is not None:
        name = next(names)
        definitions.append(f"{name} == {to_text(part)}")
        forms = {text: form.xreplace({part: name}) for text, form in forms.items()}
    short = {text: min(text, to_text(tidy(form)), key=len) for text, form in forms.items()}
    atoms = [[*(short[x] for x in atom[:-2]), atom[-2], short[atom[-1]]] for atom in hint.atoms]
    return Hint(hint.when, atoms, [short[x] for x in hint.numbers], definitions)


def _long_extremum(forms: list[Any]) -> Any:
    """The shortest long min or max, so that inner ones are named first."""
    parts = {to_text(x): x for form in forms for x in form.atoms(sympy.Min, sympy.Max)}
    long = sorted((len(text), text) for text in parts if len(text) >= _WORTH_A_NAME)
    return parts[long[0][1]] if long else None
