"""LaTeX from text and from formula trees. Users' text is escaped, and never passed through."""

import re
import unicodedata
from fractions import Fraction

from verifier.kernel.formula import Expr, parse, parse_comparisons

from .display import decimal, exact, is_short

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi "
    "chi psi omega"
)
_SYMBOLS = {name: rf"\{name} " for name in _GREEK.split()} | {"eps": r"\varepsilon "}
_SPECIAL = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "[": "{[}",
    "]": "{]}",
    "≤": r"\ensuremath{\le}",
    "‖": r"\ensuremath{\|}",
    "∞": r"\ensuremath{\infty}",
    "→": r"\ensuremath{\to}",
    "≠": r"\ensuremath{\ne}",
    "≈": r"\ensuremath{\approx}",
    "∈": r"\ensuremath{\in}",
    "≥": r"\ensuremath{\ge}",
    "−": r"\ensuremath{-}",  # noqa: RUF001
    "–": "--",  # noqa: RUF001
    "—": "---",
    "’": "'",  # noqa: RUF001
    "“": "``",
    "”": "''",
    "\n": "\n",
}
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧ"
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}


def escaped(text: object) -> str:
    return "".join(map(_escaped_character, str(text)))


def prose(text: str) -> str:
    """Plain text in which `formulas and comparisons` between backquotes are typeset."""
    parts = text.split("`")
    return "".join(f"${math(part)}$" if k % 2 else escaped(part) for k, part in enumerate(parts))


def math(text: str) -> str:
    return r",\ ".join(chains(text)) if re.search("[<>=]", text) else _tree(parse(text))


def chains(text: str) -> list[str]:
    """Each chain of comparisons, such as 0 < x < 1."""
    typeset: list[str] = []
    previous = None
    for left, operator, right in parse_comparisons(text):
        if left is not previous:
            typeset.append(_tree(left))
        typeset[-1] += f" {relation(operator)} {_tree(right)}"
        previous = right
    return typeset


def relation(operator: str) -> str:
    return _RELATIONS.get(operator, operator)


def number(value: Fraction) -> str:
    return math(exact(value)) if is_short(value) else r"{\approx}\," + scientific(decimal(value))


def scientific(text: str) -> str:
    mantissa, _, exponent = text.lower().partition("e")
    if not exponent:
        return text
    return (rf"{mantissa} \cdot " if mantissa != "1" else "") + f"10^{{{int(exponent)}}}"


def _escaped_character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if " " <= character <= "~" or ("\xa0" <= character <= "\u017e" and character not in _NOT_IN_T1):
        return character
    name = unicodedata.name(character, "")
    letter = name.removeprefix("GREEK SMALL LETTER ").lower().replace("lamda", "lambda")
    if letter in _SYMBOLS:
        return rf"\ensuremath{{{_SYMBOLS[letter]}}}"
    base = unicodedata.normalize("NFKD", character)[0]
    return base if base.isascii() and base.isalpha() else f"{{[}}U+{ord(character):04X}{{]}}"


def _name(name: str) -> str:
    stem, digits = re.fullmatch(r"(.*?)_?(\d*)", name).groups()  # type: ignore[union-attr]
    words = stem.replace("_", r"\ ")
    symbol = _SYMBOLS.get(stem, stem if len(stem) == 1 else rf"\mathrm{{{words}}}")
    return f"{symbol}_{{{digits}}}" if digits else symbol


def _bracketed(expr: Expr, *when: str) -> str:
    return rf"\left({_tree(expr)}\right)" if expr.op in when else _tree(expr)


def _factors(factors: list[Expr]) -> str:
    if len(factors) == 1:
        return _tree(factors[0])
    text = ""
    for factor in factors:
        part = _bracketed(factor, "sum", *["negative"] * bool(text))
        text += (
            r" \cdot " if text and (part[0].isdigit() or part.startswith(r"\frac")) else " "
        ) + part
    return text.strip() or "1"


def _tree(expr: Expr) -> str:
    args = list(expr.args)
    match expr.op:
        case "number":
            return scientific(expr.text)
        case "name":
            return _name(expr.value)
        case "sum":
            terms = [_bracketed(term, "sum") for term in args]
            return terms[0] + "".join(f" {t}" if t[0] == "-" else f" + {t}" for t in terms[1:])
        case "negative":
            return "-" + _bracketed(args[0], "sum", "negative")
        case "inverse":
            return rf"\frac{{1}}{{{_tree(args[0])}}}"
        case "product":
            below = [factor.args[0] for factor in args if factor.op == "inverse"]
            above = [factor for factor in args if factor.op != "inverse"]
            if below and above and above[0].op == "negative":
                rest = expr._replace(
                    args=(above[0].args[0], *(f for f in args if f is not above[0]))
                )
                return "-" + _tree(rest)
            return rf"\frac{{{_factors(above)}}}{{{_factors(below)}}}" if below else _factors(above)
        case "power":
            simple = args[0].op == "name" or args[0].text.isdigit() or args[0].op in ("max", "min")
            base = _tree(args[0]) if simple else _bracketed(args[0], args[0].op)
            return f"{{{base}}}^{{{expr.value}}}"
        case "exp":
            return f"e^{{{_tree(args[0])}}}"
        case "abs":
            return rf"\left|{_tree(args[0])}\right|"
    function = r"\phi" if expr.op == "phi" else rf"\operatorname{{{expr.op}}}"
    return rf"{function}\mathopen{{}}\left({', '.join(map(_tree, args))}\right)"
