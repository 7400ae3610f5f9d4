"""LaTeX from text and from formula trees. Users' text is escaped, and never passed through."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor

from verifier.kernel import FUNCTIONS, All, AnyOf, Expr, Table, expect, parse, parse_proposition

from .numbers import centre_and_radius, decimal, exact, is_short, outwards, pinned_decimal

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi "
    "chi psi omega"
)
_SYMBOLS = {name: rf"\{name} " for name in _GREEK.split()} | {"eps": r"\varepsilon "}
_SPECIAL = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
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
CITATION = re.compile(r"\[@([A-Za-z0-9][A-Za-z0-9:./_-]*)(?:,\s*([^][]+))?\]")
_RESULTS = ("best_error", "worst_error")
_WORD = re.compile(r"\\(mathrm|text)\{[^}]{2,}\}$")
_ABOUT = r"{\approx}\,"
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧ"
_ACCENTS = dict(  # TeX's command for each combining mark
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c\u0323\u0326\u0327",
        [*"`'^~=u.\"vd", "textcommabelow", "c"],
        strict=True,
    )
)
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}


def escaped(text: object) -> str:
    return "".join(map(_escaped_character, unicodedata.normalize("NFC", str(text))))


def prose(text: str) -> str:
    """Plain text in which `formulas and comparisons` between backquotes are typeset."""
    parts = text.split("`")
    expect(len(parts) % 2 == 1, "a backquote is left open in {}", text)
    return "".join(f"${math(part)}$" if k % 2 else cited(part) for k, part in enumerate(parts))


def cited(text: str) -> str:
    """Plain text in which [@key] and [@key, Theorem 2] are citations."""
    first, *rest = CITATION.split(text)
    typeset = escaped(first)
    for key, note, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        where = f"[{{{escaped(note)}}}]" if note else ""
        typeset += rf"{{\protect\cite{where}{{{key}}}}}{escaped(after)}"
    return typeset


def math(text: str) -> str:
    if re.search("[<>=]", text):
        return r",\ ".join(chains(parse_proposition(text)))
    return expression(parse(text))


def chains(proposition: All) -> list[str]:
    """Each chain of comparisons, such as 0 < x < 1."""
    typeset: list[str] = []
    previous = None
    for part in proposition.parts:
        if isinstance(part, AnyOf):
            options = [chains(option) for option in part.parts]
            listed = (x[0] if len(x) == 1 else _in_brackets(r",\ ".join(x)) for x in options)
            either = r"\ \text{ or }\ ".join(listed)
            typeset.append(_in_brackets(either) if proposition.parts[1:] else either)
            previous = None
            continue
        left, operator, right = part
        if left is not previous:
            typeset.append(expression(left))
        typeset[-1] += f" {relation(operator)} {expression(right)}"
        previous = right
    return typeset


def relation(operator: str) -> str:
    return _RELATIONS.get(operator, operator)


def atom_rows(table: Table) -> Iterator[list[str]]:
    for point, label, mass in zip(table.points, table.labels, table.masses, strict=True):
        yield [*map(expression, point), f"{label:+}", expression(mass)]


def enclosure(lower: Fraction, upper: Fraction) -> str:
    """To all the digits that are known."""
    if lower == upper:
        return math(exact(lower)) if is_short(lower) else _ABOUT + scientific(decimal(lower))
    if narrow := centre_and_radius(lower, upper):
        return r" \pm ".join(map(scientific, narrow))
    return rf"\left[{', '.join(map(math, outwards(lower, upper)))}\right]"


def brief(lower: Fraction, upper: Fraction, digits: int = 6, longest: int = 11) -> str:
    """For a table: a short fraction or decimal as it is, and anything else marked as rounded."""
    rounded = pinned_decimal(lower, upper, digits, least=digits - 1)
    if rounded is None:
        low, high = decimal(lower, digits, floor), decimal(upper, digits, ceil)
        return f"[{scientific(low)}, {scientific(high)}]"
    if lower == upper and len(exact(lower)) <= (4 if Fraction(rounded) == lower else longest):
        return exact(lower)
    return ("" if lower == upper == Fraction(rounded) else _ABOUT) + scientific(rounded)


def equation(left: str, right: str) -> str:
    """With the sign that fits what `brief` made of the right side."""
    if right.startswith(_ABOUT):
        return rf"{left} \approx {right.removeprefix(_ABOUT)}"
    return rf"{left} \in {right}" if right.startswith("[") else f"{left} = {right}"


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
    letter = (
        unicodedata.name(character, "")
        .removeprefix("GREEK SMALL LETTER ")
        .lower()
        .replace("lamda", "lambda")
    )
    if letter in _SYMBOLS:
        return rf"\ensuremath{{{_SYMBOLS[letter]}}}"
    # A ligature or a Roman numeral is its letters. A raised or a double-struck letter is not.
    letters = unicodedata.normalize("NFKD", character)
    is_plain = unicodedata.decomposition(character).startswith("<compat>")
    if is_plain and letters.isascii() and letters.isalpha():
        return letters
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def name(text: str) -> str:
    """Different names stay different: x1 has a subscript, and the entry x_1 one in brackets."""
    stem, (problem, dot, result) = text.rstrip("0123456789"), text.partition(".")
    if dot:
        return f"{name(problem)}.{name(result)}"
    if text in _RESULTS:
        return rf"\text{{{text.replace('_', ' ')}}}"
    if entry := re.fullmatch(r"([A-Za-z]+)_(\d+(?:_\d+)*)", text):  # of an array
        return f"{name(entry[1])}_{{[{entry[2].replace('_', ',')}]}}"
    if "_" in stem:
        return rf"\mathrm{{{escaped(text)}}}"
    symbol = _SYMBOLS.get(stem, stem if len(stem) == 1 else rf"\mathrm{{{stem}}}")
    return f"{symbol}_{{{text[len(stem) :]}}}" if stem != text else symbol


def expression(expr: Expr) -> str:
    args = expr.args
    match expr.op:
        case "number":
            tree = parse(expr.text)  # a table keeps -1/2 as one number
            return _literal(tree.token) if tree.op == "number" else expression(tree)
        case "name":
            return name(expr.token)
        case "sum":
            terms = [_bracketed(term, "sum") for term in args]
            return terms[0] + "".join(f" {t}" if t[0] == "-" else f" + {t}" for t in terms[1:])
        case "negative":
            operand = _bracketed(args[0], "sum")
            return "-" + (_in_brackets(operand) if operand[0] == "-" else operand)
        case "inverse":
            return rf"\frac{{1}}{{{expression(args[0])}}}"
        case "product":
            return _quotient(args)
        case "power":
            base = expression(args[0])
            is_simple = args[0].op in ("name", "max", "min", "abs") or base.isdigit()
            is_simple = is_simple or base == r"\mathrm{e}"
            return f"{{{base if is_simple else _in_brackets(base)}}}^{{{expr.value}}}"
        case "exp":  # an upright e, since a parameter may be called e
            exponent = expression(args[0])
            return r"\mathrm{e}" + ("" if exponent == "1" else f"^{{{exponent}}}")
        case "sqrt":
            return rf"\sqrt{{{expression(args[0])}}}"
        case "abs":
            return rf"\left|{expression(args[0])}\right|"
    expect(expr.op in (*FUNCTIONS, "risk", "error"), "{} is no operation", expr.op)
    function = (
        r"\phi" if expr.op == "phi" else rf"\operatorname{{{escaped(expr.token or expr.op)}}}"
    )
    return rf"{function}\mathopen{{}}{_in_brackets(', '.join(map(expression, args)))}"


def _literal(text: str) -> str:
    mantissa, e, exponent = text.lower().partition("e")
    return scientific(
        (f"0{mantissa}" if mantissa.startswith(".") else mantissa).rstrip(".") + e + exponent
    )


def _in_brackets(typeset: str) -> str:
    return rf"\left({typeset}\right)"


def _bracketed(expr: Expr, when: str) -> str:
    return _in_brackets(expression(expr)) if expr.op == when else expression(expr)


def _quotient(factors: Sequence[Expr]) -> str:
    below = [factor.args[0] for factor in factors if factor.op == "inverse"]
    above = [factor for factor in factors if factor.op != "inverse"]
    if not below:
        return _product(above)
    is_negative = bool(above) and above[0].op == "negative"
    above = [above[0].args[0], *above[1:]] if is_negative else above
    return ("-" if is_negative else "") + rf"\frac{{{_product(above)}}}{{{_product(below)}}}"


def _product(factors: Sequence[Expr]) -> str:
    """What a factor's typeset form begins with decides whether it needs brackets or a dot."""
    if len(factors) < 2:
        return expression(factors[0]) if factors else "1"
    text = _bracketed(factors[0], "sum")
    for factor in factors[1:]:
        part = _bracketed(factor, "sum")
        part = _in_brackets(part) if part[0] == "-" else part
        is_numeral = part.lstrip("{")[0].isdigit() or part.startswith(r"\frac")
        # Words would run together, and phi beside a bracket would read as the loss.
        touches_word = _WORD.search(text) or _WORD.match(part.lstrip("{").partition("}")[0] + "}")
        is_call = text.rstrip().endswith(r"\phi") and part.startswith(r"\left(")
        text += (r" \cdot " if is_numeral or touches_word or is_call else " ") + part
    return text
