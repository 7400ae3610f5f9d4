"""How a claim follows in each of its cases, with the arguments that those rest on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from verifier.inputs.trees import joined
from verifier.kernel import All, Comparison, Derived, FormalStatement, plain
from verifier.printing import latex

from .cases import Argued, Case, Derivation, Obligation, obligations_of
from .layout import indented, inline
from .plainer import plainer, plainer_claim, plainer_comparison

_LONG = 40  # characters; a longer comparison gets a symbol, so that the cases need not repeat it
_RATIONAL = ("number", "name", "sum", "product", "negative", "inverse", "power")


@dataclass
class Narrator:
    """Within one proof, it numbers the functions and the differences that get a symbol."""

    functions: list[Derived] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)

    def conclusions(
        self,
        statement: FormalStatement,
        cases: Sequence[Case],
        symbols: Mapping[str, str] | None = None,
        fallback: str = "The kernel checks the claim from this.",
    ) -> str:
        """Each case's conditions, and how the claim follows there.

        `symbols` stand for some of the differences. `fallback` ends a case without a derivation.
        """
        claimed = {x.claimed.text: x.claimed for case in cases for x in case.derivations}
        silent = {k for k, part in claimed.items() if _is_identity(statement, part, cases)}
        named = dict(symbols or {})
        long = [x for k, x in claimed.items() if k not in silent | named.keys() and len(k) > _LONG]
        sentences = []
        for part in long if cases[1:] else ():
            difference = _difference(part)
            if difference not in self.differences:
                self.differences.append(difference)
                sentences.append(rf"Write $\Delta_{{{len(self.differences)}}}$ for ${difference}$.")
            named[part.text] = rf"\Delta_{{{self.differences.index(difference) + 1}}}"
        is_spread = any(case.arguments or case.obligations for case in cases)
        for k, case in enumerate(cases, 1):
            derived = [x for x in case.derivations if x.claimed.text not in silent]
            start = r"\par\noindent" if is_spread else ""
            words = [rf"{start}\textit{{Case {k}.}}"] if len(cases) > 1 else []
            words += self._case(case, [_derived(x, named) for x in derived], bool(words))
            sentences += words if case.derivations or case.obligations else [*words, fallback]
        if silent:
            which = "Each equation" if len(silent) == len(claimed) else "Each further equation"
            sentences.append(f"{which} of the claim is an identity of rational functions.")
        return " ".join(filter(None, sentences))

    def _case(self, case: Case, steps: Sequence[str], is_labelled: bool) -> Iterator[str]:
        if case.conditions.parts:
            yield f"Suppose that {inline(*latex.chains(case.conditions))}."
        yield from map(self._mean_value, case.arguments)
        yield from map(self.obligation, case.obligations)
        has_more = bool(case.conditions.parts or case.arguments)
        if case.signs.parts:
            start = "With the hypotheses, this gives" if has_more else "The hypotheses give"
            yield f"{start} {inline(*latex.chains(case.signs))}."
        if steps:
            is_first = not (is_labelled or has_more or case.signs.parts or case.obligations)
            yield f"{'The certificate gives' if is_first else 'Then'} {inline(*steps)}."

    def obligation(self, obligation: Obligation) -> str:
        """A claim that a rule left to be shown, with its proof."""
        statement, cases = obligation
        where = (
            f"Where {inline(*latex.chains(statement.given))}, we" if statement.given.parts else "We"
        )
        claim = f"{where} show that {inline(*latex.chains(plainer_claim(statement.claim)))}."
        plain_cases = [
            case._replace(
                derivations=[
                    x._replace(claimed=plainer_comparison(x.claimed)) for x in case.derivations
                ]
            )
            for case in cases
        ]
        return indented(f"{claim} {self.conclusions(statement, plain_cases)}")

    def _mean_value(self, argued: Argued) -> str:
        argument = argued.step.argument
        (conclusion,) = latex.chains(plainer_claim(All((argument.conclusion,))))
        for k, step in enumerate(self.functions, 1):
            if step is argued.step:
                return f"The argument on $F_{{{k}}}$ gives ${conclusion}$."
        self.functions.append(argued.step)
        name, (ends, between) = f"F_{{{len(self.functions)}}}", obligations_of(argued)
        x = latex.name(argument.unknown)
        a, b = latex.expression(argument.start), latex.expression(argument.end)
        start, slope = ends.statement.claim.parts[2], between.statement.claim.parts[1]
        way = latex.expression(joined(argument.end, "-", argument.start))
        symbols = {
            start.text: _call(name, a),
            slope.text: rf"\left({b if a == '0' else way}\right){name}'({x})",
        }
        factor = latex.expression(argument.factor)
        steps = [
            f"Let ${name}({x}) = {latex.expression(plainer(argument.function))}$.",
            rf"\textit{{At ${x} = {a}$.}}",
            self.conclusions(ends.statement, only(start.text, ends.cases), symbols),
            rf"\textit{{For ${x}$ between ${a}$ and ${b}$.}}",
            self.conclusions(between.statement, only(slope.text, between.cases), symbols)
            if between.cases
            else "There is no such point.",
        ]
        sign = latex.relation(argument.conclusion.relation)
        link = ", so" if factor == "1" else f". Dividing by ${factor}$, which is positive, gives"
        ending = f"By the mean value theorem ${_call(name, b)} {sign} 0${link} ${conclusion}$."
        return indented(" ".join(steps)) + ending


def _call(name: str, argument: str) -> str:
    return rf"{name}\mathopen{{}}\left({argument}\right)"


def only(text: str, cases: Sequence[Case]) -> list[Case]:
    """The other comparisons of an argument only say that its formulas fit together."""
    return [
        case._replace(derivations=[x for x in case.derivations if x.claimed.text == text])
        for case in cases
    ]


def _is_identity(statement: FormalStatement, part: Comparison, cases: Sequence[Case]) -> bool:
    """Whether it is in the parameters alone, with sides that are the same rational function."""
    is_rational = all(node.op in _RATIONAL for node in part.walk())
    if part.relation != "==" or not is_rational or not part.names().isdisjoint(statement.results):
        return False
    values = (x.value for case in cases for x in case.derivations if x.claimed is part)
    return all(plain(value.text) == 0 for value in values)


def _difference(part: Comparison) -> str:
    is_zero = plain(part.right.text) == 0
    return latex.expression(part.left if is_zero else joined(part.left, "-", part.right))


def _derived(derivation: Derivation, symbols: Mapping[str, str]) -> str:
    part, relation, value, sign = derivation
    if relation == "==" and plain(value.text) == 0 and part.text not in symbols:
        return f"{latex.expression(part.left)} = {latex.expression(part.right)}"
    difference = symbols.get(part.text) or _difference(part)
    steps = [difference, latex.relation(relation), latex.expression(value)]
    if steps[0] == steps[2]:
        del steps[1:]
    if plain(value.text) != 0:
        steps += [latex.relation(sign), "0"]
    return " ".join(steps)
