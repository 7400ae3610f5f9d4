"""A reader of exported statements, with Coq's precedences, that shares no code with the exporter.

A `world` gives a value to each bound name, and a meaning to each word that needs one.
"""

import re
from fractions import Fraction

import mpmath
import sympy

TOKEN = re.compile(r"[A-Za-z_][\w']*|\d+|:=|=>|->|/\\|\\/|<=|>=|<>|\S")
# The level of each operator, and the highest level of its right operand.
INFIX = {"->": (99, 200), "\\/": (85, 85), "/\\": (80, 80), "^": (30, 30)}
INFIX |= dict.fromkeys(["<", "<=", "=", "<>", ">=", ">"], (70, 69))
INFIX |= dict.fromkeys("+-", (50, 49)) | dict.fromkeys("*/", (40, 39))
BINDERS = ("forall", "exists", "fun", "let")


def read(text):
    tokens = [*TOKEN.findall(text), ""][::-1]
    tree = _term(tokens, 200)
    assert tokens == [""], tokens[::-1]
    return tree


def _term(tokens, level):
    head = tokens.pop()
    if head == "let":
        name, _ = tokens.pop(), tokens.pop()
        bound = _term(tokens, 200)
        assert tokens.pop() == "in"
        return "let", name, bound, _term(tokens, 200)
    if head in BINDERS:
        words = list(iter(tokens.pop, "=>" if head == "fun" else ","))
        return head, words[: words.index(":")] if ":" in words else words, _term(tokens, 200)
    if head in ("-", "~"):
        left = head, _term(tokens, 35 if head == "-" else 75)
    else:
        left = _atom(head, tokens)
        while re.match(r"[\w(\[]", tokens[-1]) and tokens[-1] != "in":
            left = "apply", left, _atom(tokens.pop(), tokens)
    while tokens[-1] in INFIX and INFIX[tokens[-1]][0] <= level:
        operator = tokens.pop()
        left = "infix", operator, left, _term(tokens, INFIX[operator][1])
    return left


def _atom(head, tokens):
    if head not in "([":
        return ("number", int(head)) if head.isdigit() else ("name", head)
    items = [] if tokens[-1] == "]" else [_term(tokens, 200)]
    while tokens.pop() == ";":
        items.append(_term(tokens, 200))
    return items[0] if head == "(" else ("list", items)


def value(tree, world, names=None):
    names = names or {}

    def of(part, **more):
        return value(part, world, names | more)

    match tree:
        case "number", n:
            return Fraction(n)
        case "name", word:
            return names[word] if word in names else WORDS.get(word, world.word(word))
        case "list", items:
            return list(map(of, items))
        case "let", name, bound, body:
            return value(body, world, names | {name: of(bound)})
        case "fun", [name], body:
            return lambda x: value(body, world, names | {name: x})
        case "forall" | "exists", bound, body:
            return value(body, world, names | {name: world.bound(name) for name in bound})
        case "apply", function, argument:
            return of(function)(of(argument))
        case "-", part:
            return -of(part)
        case "~", part:
            return not of(part)
        case "infix", "->", left, right:
            return not of(left) or of(right)
        case "infix", "/\\", left, right:
            return of(left) and of(right)
        case "infix", "\\/", left, right:
            return of(left) or of(right)
        case "infix", operator, left, right if operator in ARITHMETIC:
            return ARITHMETIC[operator](of(left), of(right))
        case "infix", relation, left, right:
            return world.compare(
                {"=": "==", "<>": "!="}.get(relation, relation), of(left) - of(right)
            )


def curried(count, function, *given):
    return (
        function(*given) if len(given) == count else lambda x: curried(count, function, *given, x)
    )


def _nearly(function):
    def applied(x):
        with mpmath.workdps(60):
            y = function(mpmath.mpf(x.numerator) / x.denominator)
            return Fraction(*mpmath.libmp.to_rational(y._mpf_))

    return applied


def _dot(u, v):
    return sum((a * b for a, b in zip(u, v, strict=False)), Fraction())


def _mean(f, atoms, v):
    return sum(p * f(y * _dot([*x, 1], v)) for x, y, p in atoms)


ARITHMETIC = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "^": lambda a, k: a ** int(k),
}
WORDS = {
    "no_atoms": [],
    "Rmax": curried(2, max),
    "Rmin": curried(2, min),
    "Rabs": abs,
    "exp": _nearly(mpmath.exp),
    "ln": _nearly(mpmath.log),
    "sqrt": _nearly(mpmath.sqrt),
    "huber": curried(2, lambda u, knee: u**2 - max(0, abs(u) - knee) ** 2),
    "Atom": curried(3, lambda *parts: parts),
    "Minimize": curried(3, lambda *parts: parts),
    "objective": lambda program: program[1],
    "unconstrained": lambda v: True,
    "semidefinite": lambda rows: sympy.Matrix(rows).is_positive_semidefinite,
    "dot": curried(2, _dot),
    "entry": curried(2, lambda j, v: v[int(j)]),
    "firstn": curried(2, lambda n, v: v[: int(n)]),
    "risk": curried(3, _mean),
    "error": curried(2, lambda atoms, v: _mean(lambda z: z <= 0, atoms, v)),
    "penalty": curried(3, lambda f, n, v: sum(map(f, v[: int(n)]))),
}
