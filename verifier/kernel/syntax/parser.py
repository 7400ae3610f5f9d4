"""The one parser, for cells, losses, hypotheses and claims. It builds trees and runs nothing."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NoReturn

from flint import fmpq, fmpz

from verifier.kernel.arithmetic.numbers import RELATIONS, ZERO
from verifier.kernel.limits import within
from verifier.kernel.refusals import InputError, excerpt, expect

from .operators import FUNCTIONS
from .trees import All, AnyOf, Comparison, Expr

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
QUALIFIED = re.compile(rf"{NAME.pattern}(?:\.{NAME.pattern})?")  # as in H.optimum
_DECIMAL = r"(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?"
SCORES = ("risk", "error")  # of a given predictor, in a claim
_LISTED = ", ".join(name for name in FUNCTIONS if name != "phi")
_SIGNED_DECIMAL = re.compile(rf"([+-]?){_DECIMAL}")
TOKEN = re.compile(rf"{_DECIMAL}|{QUALIFIED.pattern}|\*\*|[<>=!]=|\S")


def decimal_value(text: str) -> fmpq | None:
    """The exact value of a plain decimal such as -1.5e-9; None for any other text."""
    match = _SIGNED_DECIMAL.fullmatch(text)
    if not match:
        return None
    sign, whole, fraction, exponent = match.groups("")
    within("digits", len(text))
    value = fmpq(fmpz(sign.lstrip("+") + whole + fraction), 10 ** len(fraction))
    if exponent:
        shift = fmpz(exponent.lstrip("+"))
        within("decimal exponent", int(abs(shift)))
        value *= fmpq(10) ** int(shift)
    return value


def plain(text: str) -> fmpq | None:
    """A decimal or a fraction of two, read without building a tree; None for anything else."""
    if "/" not in text:
        return decimal_value(text)
    numerator, denominator = map(decimal_value, text.split("/", 1))
    return numerator / denominator if numerator is not None and denominator else None


def parse_cell(text: str) -> Expr:
    """As `parse`, but a signed decimal or a fraction is one node, since tables hold millions."""
    value = plain(text)
    return parse(text) if value is None else Expr("number", (), text, value)


@lru_cache(maxsize=4096)
def parse(text: str) -> Expr:
    parser = _Parser(text)
    tree = parser.sum()
    parser.need("")
    return replace(tree, text=text.strip())


def parse_proposition(text: str) -> All:
    """Comparisons, joined by "or" and, more loosely, by commas. 0 < x < 1 has one for each link."""
    parser = _Parser(text)
    parts = parser.conjunction() if text.strip() else []
    parser.need("")
    return All(tuple(parts), text)


class _Parser:
    def __init__(self, text: str):
        within("formula length", len(text))
        self.text = text
        self.tokens = list(TOKEN.finditer(text))
        self.position = self.depth = 0

    def peek(self) -> str:
        return self.tokens[self.position][0] if self.position < len(self.tokens) else ""

    def take(self, *wanted: str) -> str:
        token = self.peek()
        self.position += token in wanted
        return token if token in wanted else ""

    def fail(self, wanted: str) -> NoReturn:
        found = excerpt(self.peek()) if self.peek() else "the end"
        raise InputError(f"cannot read {excerpt(self.text)}: expected {wanted}, found {found}")

    def need(self, token: str) -> None:
        if self.peek() != token:
            self.fail(repr(token) if token else "an operator such as *, or the end")
        self.position += 1

    def typed(self, start: int) -> str:
        return self.text[self.tokens[start].start() : self.tokens[self.position - 1].end()]

    def node(self, op: str, args: list[Expr], start: int, value: fmpq = ZERO) -> Expr:
        typed = self.typed(start)
        return Expr(op, tuple(args), typed, value, "" if args else typed)

    def conjunction(self) -> list[Comparison | AnyOf]:
        parts = self.disjunction()
        while self.take(","):
            parts += self.disjunction()
        return parts

    def disjunction(self) -> list[Comparison | AnyOf]:
        start, options = self.position, [self.group()]
        while self.take("or"):
            options.append(self.group())
        return [AnyOf(tuple(options), self.typed(start))] if options[1:] else [*options[0].parts]

    def group(self) -> All:
        start = self.position
        if not self.opens_a_proposition():
            return All(tuple(self.chain()), self.typed(start))
        self.depth += 1
        within("nesting", self.depth)
        self.need("(")
        parts = self.conjunction()
        self.need(")")
        self.depth -= 1
        return All(tuple(parts), self.typed(start))

    def opens_a_proposition(self) -> bool:
        """Whether a bracket opens here, with a comparison before it closes."""
        depth = 0
        for k in range(self.position, len(self.tokens)):
            token = self.tokens[k][0]
            depth += (token == "(") - (token == ")")
            if depth <= 0 or token in RELATIONS or token == "=":
                break
        return depth > 0 and self.tokens[k][0] in (*RELATIONS, "=")

    def chain(self) -> list[Comparison]:
        links, left = [], self.sum()
        while relation := self.take(*RELATIONS, "="):
            links.append(Comparison(left, "==" if relation == "=" else relation, self.sum()))
            left = links[-1].right
        return links or self.fail("a comparison such as <, <= or ==")

    def sum(self) -> Expr:
        start, terms = self.position, [self.product()]
        while sign := self.take("+", "-"):
            at, term = self.position - 1, self.product()
            terms.append(term if sign == "+" else self.node("negative", [term], at))
        return self.node("sum", terms, start) if terms[1:] else terms[0]

    def product(self) -> Expr:
        start, factors = self.position, [self.signed()]
        while operator := self.take("*", "/"):
            at, factor = self.position - 1, self.signed()
            factors.append(factor if operator == "*" else self.node("inverse", [factor], at))
        return self.node("product", factors, start) if factors[1:] else factors[0]

    def signed(self) -> Expr:
        self.depth += 1
        within("nesting", self.depth)
        start, sign = self.position, self.take("+", "-")
        tree = self.signed() if sign else self.power()
        self.depth -= 1
        return self.node("negative", [tree], start) if sign == "-" else tree

    def power(self) -> Expr:
        start, base = self.position, self.atom()
        if not self.take("^", "**"):
            return base
        exponent = self.signed()
        literal = exponent.args[0] if exponent.op == "negative" else exponent
        expect(
            literal.op == "number" and literal.value.q == 1,
            f"the exponent {excerpt(exponent.text)} is not a whole number (write exp(x) for e^x)",
        )
        within("degree", int(literal.value))
        power = self.node("power", [base], start, literal.value)
        if literal is exponent:
            return power
        return self.node("inverse", [replace(power, text=f"({base.text})^{literal.text}")], start)

    def atom(self) -> Expr:
        start, token = self.position, self.peek()
        if self.take("("):
            inner = self.sum()
            self.need(")")
            return inner
        number = decimal_value(token)
        if number is None and not QUALIFIED.fullmatch(token):
            self.fail("a number, a name in ASCII letters, or '('")
        self.position += 1
        if number is not None:
            return self.node("number", [], start, number)
        return self.call(token, start) if self.take("(") else self.node("name", [], start)

    def call(self, function: str, start: int) -> Expr:
        score = function.rpartition(".")[2]
        expect(function in FUNCTIONS or score in SCORES, f"{{}} is not one of {_LISTED}", function)
        args = [self.sum()]
        while self.take(","):
            args.append(self.sum())
        self.need(")")
        if score in SCORES:
            return replace(self.node(score, args, start), token=function)
        arity = FUNCTIONS[function].arity
        expect(arity in (None, len(args)), f"{function} takes {arity} argument(s), not {len(args)}")
        return self.node(function, args, start)
