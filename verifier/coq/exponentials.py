"""A cell's exponentials and logarithms, as further values with facts that relate them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce

from flint import fmpq, fmpz

from verifier.kernel import (
    ANY_SIGN,
    RELATIONS,
    Cell,
    Expr,
    InputError,
    LogSum,
    NoClosedForm,
    Number,
    RationalFunction,
    Rejected,
    TooLarge,
    Values,
    as_constant,
    constant_bounds,
    ends,
    evaluate,
    exponential,
    exponential_powers,
    logarithm,
    on_the_cell,
    parse,
    rational,
    signs_of,
)

from .script import SETTLED, Script
from .terms import RELATIONS_IN_COQ, NotCovered, name, number, with_logarithms

_BITS = 200  # more than the kernel has for a constant
_AS_IN_COQ = {"<": "Below", "<=": "AtMost", "==": "Equal", ">=": "AtLeast", ">": "Above"}


@dataclass
class Exponentials:
    """What the script has at one place in a tree. A subgoal gets a copy.

    `exponents` has each variable's hypothesis, and `related` that of each further exp or log.
    `logs` has each logarithm's name and hypothesis.
    """

    script: Script
    exponents: dict[str, str] = field(default_factory=dict)
    logs: dict[str, tuple[str, str]] = field(default_factory=dict)
    related: dict[str, str] = field(default_factory=dict)
    signs: dict[str, LogSum] = field(default_factory=dict)  # by the hypothesis that has each

    @staticmethod
    def begun(script: Script) -> "Exponentials":
        script.libraries.add("Exponentials")
        script.have("Exp", "exp_of_nothing")
        return Exponentials(script)

    def within(self, script: Script) -> "Exponentials":
        known = dict(self.exponents), dict(self.logs), dict(self.related), dict(self.signs)
        return Exponentials(script, *known)

    def adjoin(self, cell: Cell) -> None:
        """The cell's newest exponential."""
        place, script = cell.next_place - 1, self.script
        exponent, token = RationalFunction(*cell.exponents[place], cell), cell.names[place]
        meaning, facts = script.fresh("Exp"), script.fresh("Tangents")
        self.exponents[token], u = meaning, name(token)
        script.add(f"destruct (exponential {number(exponent)}) as ({u} & {meaning} & {facts})")
        script.add(f"also_over {u}", f"learn {facts}")
        if isinstance(constant := as_constant(exponent), fmpq):
            script.add(f"learn {self._enclosed(u, constant_bounds(constant), f'<- {meaning}')}")

    def term(self, x: Number) -> str:
        if not isinstance(x, LogSum):
            return number(x)
        terms = (f"{number(c)} * {self._log(key, f)[0]}" for key, (f, c) in x.terms.items())
        return f"({' + '.join([number(x.rest), *terms])})"

    def relate(self, formulas: Iterable[Expr], values: Values) -> None:
        """Proves what each exp and log in them is, wherever the cell gives it a value."""
        for node in (node for x in formulas for node in with_logarithms(x).walk()):
            if node.op in ("sqrt", "norm2", "logsumexp"):
                raise NotCovered(f"it needs exact arithmetic on {node.op}")
            if node.op in ("exp", "log"):
                with suppress(Rejected, InputError):
                    inner = on_the_cell(evaluate(node.args[0], values), values)
                    if node.op == "exp":
                        self.relation(inner, exponential(inner))
                    else:
                        self.relation(logarithm(inner), inner)

    def show_sign(self, x: Number) -> None:
        """Of a sum of logarithms, as `LogSum.algebraic` shows it."""
        if not isinstance(x, LogSum):
            return
        try:
            x.without_logarithms()
        except (NoClosedForm, TooLarge):
            return self._sign_by_bounds(x)
        (_, unit), *_ = x.terms.values()
        scale = reduce(fmpz.lcm, (rational(as_constant(c / unit)).q for _, c in x.terms.values()))
        whole = x * (fmpq(scale) / unit)
        if (signs := signs_of(exponential(whole) - 1)) != ANY_SIGN:
            relation = next(k for k, own in RELATIONS.items() if own == signs)
            how = "false Equal" if relation == "!=" else f"true {_AS_IN_COQ[relation]}"
            known = self.relation(whole, exponential(whole))
            self.signs[self.script.have("Sign", "sign_of_exponent", known, how, SETTLED)] = x

    def learning(self) -> list[str]:
        """Tactics that tell the cell the signs of the sums, and first those of the denominators."""
        splits = {
            f"split_on ({number(part.cell.number(factor))} > 0)"
            for x in self.signs.values()
            for part in (x.rest, *(c for _, c in x.terms.values()))
            if isinstance(part, RationalFunction)
            for factor, _ in part.denominator.factor()[1]
            if len(part.cell.known(factor)) > 1
        }
        return [*sorted(splits), *(f"learn {sign}" for sign in self.signs)]

    def algebraic(self, formula: Expr, values: Values) -> Expr:
        """With the cell's own variables in place of each exp."""
        if formula.op != "exp":
            return replace(formula, args=tuple(self.algebraic(x, values) for x in formula.args))
        value = on_the_cell(evaluate(formula, values), values)
        if not isinstance(value, RationalFunction):
            raise NotCovered("one of its cells has an inexact exponential")
        return parse(f"({value.numerator})/({value.denominator})")

    def _sign_by_bounds(self, x: LogSum) -> None:
        if (signs := signs_of(x.algebraic())) == ANY_SIGN:
            return
        relation = next(k for k, own in RELATIONS.items() if own == signs)
        total, steps = self.term(x), []
        for key, (f, _) in x.terms.items():
            token, meaning = self._log(key, f)
            bounds = f"(logarithm_between {meaning})"
            if isinstance(constant := as_constant(f), fmpq):
                meaning = f"<- (ln_as {meaning} _ eq_refl)"
                bounds = self._enclosed(token, logarithm(constant), meaning)
            steps.append(f"enclose {bounds}")
        statement = f"{total} {RELATIONS_IN_COQ.get(relation, relation)} 0"
        self.signs[
            self.script.show("Sign", statement, "; ".join([*steps, "settle_with_logarithms"]))
        ] = x

    def _enclosed(self, token: str, value: Number, rewriting: str) -> str:
        self.script.libraries.add("Numerics")
        low, high = map(rational, ends(value))
        bits = _BITS + max(low.height_bits(), high.height_bits())
        statement = f"{number(low)} <= {token} <= {number(high)}"
        tactic = f"rewrite {rewriting}; by_intervals {bits}%positive"
        return self.script.show("Ends", statement, tactic)

    def _log(self, key: str, f: RationalFunction) -> tuple[str, str]:
        if key not in self.logs:
            token, meaning = self.logs[key] = self.script.fresh("log"), self.script.fresh("Exp")
            self.script.add(f"destruct (logarithm {number(f)} {SETTLED}) as [{token} {meaning}]")
            self.script.add(f"also_over {token}")
        return self.logs[key]

    def relation(self, exponent: Number, power: Number) -> str:
        """A proof that the second is the exponential of the first."""
        proof = "exp_of_nothing"
        for count, meaning in self._multiples(exponent):
            if not isinstance(count, fmpq) or count.q != 1:
                raise NotCovered("it needs exact arithmetic on roots")
            proof = f"(exp_of_more ({count})%Z {meaning} {proof})"
        pair = f"{self.term(exponent)} {number(power)}"
        if pair not in self.related:
            self.related[pair] = self.script.have("Exp", "exp_in_other_terms", proof, pair, SETTLED)
        return self.related[pair]

    def _multiples(self, x: Number) -> Sequence[tuple[Number, str]]:
        """It is a sum of multiples of logarithms and of exponents, whose hypotheses these are."""
        terms, rest = (x.terms, x.rest) if isinstance(x, LogSum) else ({}, x)
        logs = [(as_constant(c), self._log(key, f)[1]) for key, (f, c) in terms.items()]
        powers = exponential_powers(rest) if isinstance(rest, RationalFunction) else ()
        return [*logs, *((n, self.exponents[str(u.numerator)]) for u, n in powers)]
