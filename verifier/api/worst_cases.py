"""The proof of a worst case from PEPit, as a paper would print it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from verifier.inputs.models.shapes import Arrays
from verifier.kernel import (
    CONSTANT,
    EQUAL_TO_ZERO,
    Model,
    order_of,
    rational,
    squares_of,
    total,
    triangle,
)
from verifier.printing import latex
from verifier.printing.numbers import as_fraction, decimal

from .multipliers import Multipliers

_EXACT_BITS = 64  # past which a number is shown rounded

# A sum of terms. Each is a constant (), a function's value (f,) or an inner product (p, q).
Terms = Mapping[tuple[str, ...], Fraction]


class Weighted(NamedTuple):
    """A constraint that says that its terms sum to at least 0, or to 0."""

    name: str
    weight: Fraction
    terms: Terms
    is_equation: bool


class Square(NamedTuple):
    """The weight times the squared norm of a combination of the points."""

    weight: Fraction
    points: Mapping[str, Fraction]


@dataclass(frozen=True)
class WorstCaseProof:
    """bound - tau = the weighted constraints + the squares, where tau is the performance metric.

    A semidefinite constraint of the problem's own appears among the others, with the weight 1,
    as its inner product with its multiplier.
    """

    bound: Fraction
    constraints: Sequence[Weighted]
    squares: Sequence[Square]

    def __str__(self) -> str:
        bound = _number(self.bound, False)
        lines = [f"The worst case is at most {bound}. Add these, with their weights:"]
        for name, weight, terms, is_equation in self.constraints:
            claim = f"{_sum(terms, False)} {'==' if is_equation else '>='} 0"
            lines.append(f"  {_number(weight, False)} * [{claim}]   {name}")
        lines.append(f"The sum is {bound} - tau, less these squares:")
        lines += (f"  {_number(c, False)} * |{_combination(x, False)}|^2" for c, x in self.squares)
        return "\n".join([*lines, *self._caveat()])

    def latex(self) -> str:
        """It needs amsmath."""
        terms = [
            rf"{_number(weight, True)} \bigl({_sum(x, True)}\bigr)"
            for _, weight, x, _ in self.constraints
        ]
        terms += (
            rf"{_number(c, True)} \bigl\lVert {_combination(x, True)} \bigr\rVert^2"
            for c, x in self.squares
        )
        body = " \\\\\n  &+ ".join(terms).replace("&+ -", "&- ")
        bound = _number(self.bound, True)
        return "\n".join(
            [
                r"The performance metric $\tau$ meets the identity",
                r"\begin{align*}",
                rf"  {bound} - \tau ={{}}& {body}.",
                r"\end{align*}",
                "Each bracket is at least $0$ by a constraint, and is $0$ if its weight is "
                rf"negative. So $\tau \le {bound}$.",
                *self._caveat(),
            ]
        )

    def _caveat(self) -> Iterator[str]:
        numbers = [self.bound, *(x.weight for x in self.constraints)]
        numbers += (x.weight for x in self.squares)
        numbers += (x for square in self.squares for x in square.points.values())
        numbers += (x for constraint in self.constraints for x in constraint.terms.values())
        if not all(map(_is_short, numbers)):
            yield "Decimals are rounded. The identity holds for the certificate's exact numbers."


def worst_case_proof(model: Model, arrays: Arrays, duals: Multipliers) -> WorstCaseProof:
    """The variables are the values and then the Gram matrix, whose constraint comes last."""
    rows = [(part, i) for part in model.matrices for i in range(part.rows.height)]
    keys = {j: _key(name, arrays) for j, name in enumerate(model.variables)} | {CONSTANT: ()}

    def terms_of(weights: Mapping[int, fmpq]) -> Terms:
        sums = dict[tuple[str, ...], Fraction]()
        for k, weight in weights.items():
            part, i = rows[k]
            for j, x in {**part.rows.entries(i), CONSTANT: -part.bounds[i]}.items():
                sums[keys[j]] = sums.get(keys[j], Fraction(0)) + as_fraction(weight * x)
        return {key: x for key, x in sums.items() if x}

    *listed, gram = (
        [k for k in dict.fromkeys(x.rows) if k is not None] for x in arrays.constraints
    )
    posed, constraints = list(map(rational, duals.posed)), list[Weighted]()
    for constraint, own in zip(arrays.constraints, listed, strict=False):
        if any(posed[k] for k in own):
            weight = posed[own[0]] if len(own) == 1 else fmpq(1)
            terms = terms_of({k: posed[k] / weight for k in own})
            is_equation = rows[own[0]][0].cone == EQUAL_TO_ZERO
            constraints.append(
                Weighted(str(constraint.subject), as_fraction(weight), terms, is_equation)
            )
    matrix: list[dict[int, fmpq]] = [{} for _ in range(order_of(len(gram)))]
    for k, (i, j) in zip(sorted(gram), triangle(len(matrix)), strict=True):
        matrix[i][j] = matrix[j][i] = posed[k] / (1 + (i != j))
    squares = [
        Square(as_fraction(c), {arrays.points[j]: as_fraction(x) for j, x in sorted(form.items())})
        for c, form in squares_of(matrix)
    ]
    bound = -total(y * part.bounds[i] for y, (part, i) in zip(posed, rows, strict=True))
    return WorstCaseProof(as_fraction(bound), constraints, squares)


def _key(variable: str, arrays: Arrays) -> tuple[str, ...]:
    kind, *places = variable.split("_")
    return tuple((arrays.points if kind == "G" else arrays.values)[int(k)] for k in places)


def _is_short(x: Fraction) -> bool:
    return max(abs(x.numerator), x.denominator).bit_length() <= _EXACT_BITS


def _number(x: Fraction, in_latex: bool) -> str:
    text = str(x) if _is_short(x) else decimal(x, 12)
    if not in_latex:
        return text
    return latex.math(text) if _is_short(x) else latex.scientific(text)


def _symbol(name: str) -> str:
    stem, _, index = name.rpartition("_")
    if not stem or not (index.isdigit() or index == "star"):
        return latex.name(name)
    return "{" + latex.name(stem) + "}_{" + index.replace("star", r"\star") + "}"


def _combination(points: Mapping[str, Fraction], in_latex: bool) -> str:
    return _sum({(name,): x for name, x in points.items()}, in_latex)


def _sum(terms: Terms, in_latex: bool) -> str:
    text = ""
    for key, x in sorted(terms.items(), key=lambda term: len(term[0])):
        names = list(map(_symbol, key)) if in_latex else list(key)
        if len(key) == 2 and key[0] == key[1]:
            names = [rf"\lVert {names[0]} \rVert^2" if in_latex else f"|{names[0]}|^2"]
        elif len(key) == 2:
            names = [(r"\langle {}, {} \rangle" if in_latex else "<{}, {}>").format(*names)]
        factors = names if abs(x) == 1 and names else [_number(abs(x), in_latex), *names]
        text += (" + " if x > 0 else " - ") + " ".join(factors)
    return "-" + text[3:] if text.startswith(" - ") else text[3:] or "0"
