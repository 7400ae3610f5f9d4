"""Formulas and numbers in Coq's syntax. Users' names are marked, and get identifiers last."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce

from flint import fmpq

from verifier.kernel import (
    All,
    AnyOf,
    Comparison,
    Expr,
    Number,
    Polynomial,
    RationalFunction,
    excerpt,
    expect,
    parse,
    softplus_argument,
)

MARGIN = Expr("name", (), "z", token="(z)")  # a loss's own variable, which no parameter can capture
_SUM, _PRODUCT, _PREFIX, _POWER, _CALL, _ATOM = range(6)
_FUNCTIONS = {"abs": "Rabs", "exp": "exp", "log": "ln", "sqrt": "sqrt"}
_FUNCTIONS |= {"huber": "huber", "phi": "phi"}
_ENTROPIES = {"entr": parse("-(x*log(x))"), "rel_entr": parse("x*log(x/y)")}
RELATIONS_IN_COQ = {"==": "=", "!=": "<>"}
_MARKED = re.compile("«(.*?)»")
_TOKEN = re.compile(r"[A-Za-z][A-Za-z0-9_]*(\.[A-Za-z0-9_]+)*")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_']*")
_KEYWORDS = """Axiom CoFixpoint Definition Fixpoint Hypothesis IF Parameter Prop SProp Set Theorem
    Type Variable as at by cofix else end exists exists2 fix for forall fun if in is let match mod o
    of return then using where with""".split()  # noqa: SIM905


class NotCovered(Exception):
    """The certificate needs a step that has no translation. The message says which."""


def name(token: str) -> str:
    return f"«{_validated(token)}»"


def _validated(token: str) -> str:
    """Every name passes here on its way into a Coq file, so no other text of a certificate can."""
    expect(bool(_TOKEN.fullmatch(token)), "{} is not a name in ASCII letters", token)
    return token


def symbol(token: str) -> Expr:
    """With a dot and a digit in it, the token is no name of a user's."""
    return Expr("name", (), token, token=token)


def with_identifiers(*texts: str) -> list[str]:
    """A name gets primes until it differs from Coq's keywords, and from all else in the texts."""
    text = "\n".join(texts)
    taken = {*_KEYWORDS, *_IDENTIFIER.findall(_MARKED.sub(" ", text))}
    chosen = {}
    for token in sorted(set(_MARKED.findall(text)), key=lambda token: ("." in token, token)):
        identifier = token.replace(".", "_")
        while identifier in taken:
            identifier += "'"
        taken.add(identifier)
        chosen[token] = identifier
    return [_MARKED.sub(lambda match: chosen[match[1]], part) for part in texts]


def comment(text: str) -> str:
    """Any text, on one line, without what would end a comment or begin a string inside it."""
    plain = text.encode("unicode_escape").decode().replace('"', "'")
    return f"(* {plain.replace('(*', '( *').replace('*)', '* )')} *)"


def listed(items: Iterable[str], scope: str = "") -> str:
    return f"[{'; '.join(items)}]" + (f"%{scope}" if scope else "")


def number(x: Number) -> str:
    """In brackets, unless it is a whole number that is not negative."""
    if isinstance(x, fmpq):
        return str(x) if x.q == 1 and x >= 0 else f"({x})"
    if not isinstance(x, RationalFunction) or x.cell.roots:
        raise NotCovered("it needs exact arithmetic on roots or logarithms")
    top = _polynomial(x.numerator, x.cell.names)
    return top if x.denominator == 1 else f"({top} / {_polynomial(x.denominator, x.cell.names)})"


def optional(x: Number | None) -> str:
    return "None" if x is None else f"(Some {number(x)})"


def vector(entries: Iterable[Number]) -> str:
    return reals(map(number, entries))


def reals(terms: Iterable[str]) -> str:
    """A list that has a type even if it is empty."""
    return text if (text := listed(terms)) != "[]" else "(@nil R)"


def sides(part: All | AnyOf | Comparison) -> list[Expr]:
    if isinstance(part, Comparison):
        return [part.left, part.right]
    return [side for inner in part.parts for side in sides(inner)]


def _polynomial(polynomial: Polynomial, names: Iterable[str]) -> str:
    terms = []
    for powers, c in polynomial.terms():
        factors = [
            name(x) + (f" ^ {k}" if k > 1 else "") for x, k in zip(names, powers, strict=True) if k
        ]
        terms.append(" * ".join(([number(c)] if c != 1 or not factors else []) + factors))
    text = " + ".join(terms) or "0"
    return f"({text})" if " " in text else text


def formula(expr: Expr) -> str:
    return _printed(expr, _SUM)


def argument(expr: Expr) -> str:
    return _printed(expr, _ATOM)


def function(loss: Expr) -> str:
    """Of a formula in MARGIN."""
    is_any = loss.op == "phi" and loss.args[0] is MARGIN
    return "phi" if is_any else f"(fun z => {formula(loss)})"


def proposition(part: All | AnyOf | Comparison, is_inner: bool = False) -> str:
    if isinstance(part, Comparison):
        relation = RELATIONS_IN_COQ.get(part.relation, part.relation)
        return f"{formula(part.left)} {relation} {formula(part.right)}"
    if len(part.parts) == 1:
        return proposition(part.parts[0], is_inner)
    joint, empty = (" /\\ ", "True") if isinstance(part, All) else (" \\/ ", "False")
    text = joint.join(proposition(inner, True) for inner in part.parts)
    return f"({text})" if text and is_inner else text or empty


def substituted(expr: Expr, formulas: Mapping[str, Expr], phi: Expr | None = None) -> Expr:
    """With formulas for some names and, if one is given, the loss `phi` in z written out."""
    if expr.op == "name":
        return formulas.get(expr.token, expr)
    args = tuple(substituted(arg, formulas, phi) for arg in expr.args)
    return (
        substituted(phi, {"z": args[0]}) if phi and expr.op == "phi" else replace(expr, args=args)
    )


def with_logarithms(expr: Expr) -> Expr:
    """With each entropy written out. Coq's ln 0 is 0, so its value at 0 stays right."""
    args = tuple(map(with_logarithms, expr.args))
    if expr.op not in _ENTROPIES:
        return replace(expr, args=args)
    return substituted(_ENTROPIES[expr.op], dict(zip("xy", args, strict=False)))


def _printed(expr: Expr, least: int) -> str:
    text, level = _bare(expr)
    return text if level >= least else f"({text})"


def _bare(expr: Expr) -> tuple[str, int]:
    first, *rest = expr.args or [expr]
    match expr.op:
        case "number":
            level = _PRODUCT if expr.value.q != 1 else _PREFIX if expr.value < 0 else _ATOM
            return str(expr.value), level
        case "name":
            return "z" if expr.token == MARGIN.token else name(expr.token), _ATOM
        case "sum":
            terms = (_joined(term, "negative", " - ", " + ", _PRODUCT) for term in rest)
            return _printed(first, _SUM) + "".join(terms), _SUM
        case "product":
            factors = (_joined(factor, "inverse", " / ", " * ", _POWER) for factor in rest)
            return _printed(first, _PRODUCT) + "".join(factors), _PRODUCT
        case "negative":
            return f"- {_printed(first, _CALL)}", _PREFIX
        case "inverse":
            return f"1 / {_printed(first, _POWER)}", _PRODUCT
        case "power":
            return f"{_printed(first, _CALL)} ^ {expr.value}", _POWER
        case "max" | "min":
            folded = reduce(lambda a, b: f"(R{expr.op} {a} {b})", map(argument, expr.args))
            return (folded[1:-1], _CALL) if rest else _bare(first)
        case "log" if inner := softplus_argument(expr):
            return f"ln (1 + exp {argument(inner)})", _CALL
        case "entr" | "rel_entr":
            return _bare(with_logarithms(expr))
        case "norm2":
            return f"sqrt ({' + '.join(f'{_printed(x, _CALL)} ^ 2' for x in expr.args)})", _CALL
        case "risk" | "error":
            prefix, point = expr.token.removesuffix(expr.op), listed(map(formula, expr.args))
            if expr.op == "risk":
                return f"objective {own('problem', prefix)} {point}", _CALL
            return f"error {own('sample', prefix)} {point}", _CALL
        case op if op in _FUNCTIONS:
            return " ".join([_FUNCTIONS[op], *map(argument, expr.args)]), _CALL
    raise NotCovered(f"the function {excerpt(expr.op)} has no Coq definition")


def _joined(part: Expr, op: str, undoing: str, doing: str, level: int) -> str:
    return (
        undoing + _printed(part.args[0], level) if part.op == op else doing + _printed(part, level)
    )


def own(noun: str, prefix: str) -> str:
    """The identifier of something that belongs to the problem with this prefix, such as "H."."""
    return f"{_validated(prefix[:-1])}'s_{noun}" if prefix else noun
