"""What a certificate says, as a Coq proposition. Coq cannot check this step, so it is trusted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from textwrap import indent
from typing import NamedTuple, TypeAlias, assert_never

from verifier.kernel import (
    EVERY,
    ONE,
    ZERO,
    All,
    AnyOf,
    Comparison,
    Expr,
    FormalProblem,
    FormalStatement,
    GuaranteeCertificate,
    Model,
    Number,
    Piece,
    Posed,
    Premise,
    Question,
    SolutionCertificate,
    ends,
    holds,
    own_names,
    parse,
    rational,
    satisfies,
    scores_in,
)

from .posing import definitions, in_the_margin
from .terms import (
    NotCovered,
    argument,
    function,
    listed,
    name,
    number,
    own,
    proposition,
    substituted,
)

# For each state of a problem, the library's words that hold in it, and those that do not.
STATES: dict[str, Mapping[str, bool]] = {
    "attained": {"has_minimizer": True},
    "not-attained": {"has_optimum": True, "has_minimizer": False},
    "finite": {"has_optimum": True},
    "unattained": {"has_minimizer": False},
    "unbounded": {"unbounded": True},
    "infeasible": {"infeasible": True},
}
_TRUE_OF = {
    "attained": {"has_minimizer", "has_optimum"},
    "not-attained": {"has_optimum"},
    "unbounded": {"unbounded"},
    "infeasible": {"infeasible"},
}
_RESULTS = {"best_error": "is_best_error", "worst_error": "is_worst_error"}


class State(NamedTuple):
    prefix: str
    state: str


class Unique(NamedTuple):
    prefix: str
    is_unique: bool


class Masses(NamedTuple):
    """A problem's sample is a distribution."""

    prefix: str
    dimension: int


class Conjunction(NamedTuple):
    parts: Sequence["Claim"]


class Alternatives(NamedTuple):
    """The problem is in one of these states, and then that state's claim holds."""

    parts: Sequence[tuple[State, "Claim"]]


class Provided(NamedTuple):
    condition: All
    then: "Claim"


@dataclass(frozen=True)
class Result:
    """Of the optimum, or of the best or the worst error."""

    prefix: str
    noun: str
    then: "Claim"
    is_negated: bool = False


@dataclass(frozen=True)
class Minimizers:
    """Of every minimizer, or of some one."""

    prefix: str
    coordinates: Sequence[str]
    then: "Claim"
    of_every: bool = True


@dataclass(frozen=True)
class Guarantee:
    label: str
    question: Question
    then: "Claim"


Claim: TypeAlias = (
    All
    | State
    | Unique
    | Masses
    | Conjunction
    | Alternatives
    | Provided
    | Result
    | Minimizers
    | Guarantee
)
FALSE = All((AnyOf((), ""),))


class Translated(NamedTuple):
    """For all values and losses that `statement` admits, the claim holds."""

    statement: FormalStatement
    claim: Claim
    is_refuted: bool = False

    @property
    def masses(self) -> list[Masses]:
        tables = ((k, p) for k, p in self.statement.posed.items() if isinstance(p, FormalProblem))
        return [Masses(prefix, problem.table.dimension) for prefix, problem in tables]

    @property
    def definitions(self) -> dict[str, str]:
        posed = self.statement.posed.items()
        return {k: x for prefix, problem in posed for k, x in definitions(problem, prefix).items()}

    def text(self) -> str:
        """That the masses are a distribution is proved with a claim, and granted to a false one."""
        statement, lines = self.statement, list[str]()
        if statement.parameters:
            lines.append(f"forall {' '.join(map(name, statement.parameters))} : R,")
        lines += (f"let {name(k)} := {number(x)} in" for k, x in statement.settings.items())
        if statement.every:
            kinds = " -> ".join(f"{word} phi" for word in properties(statement))
            lines.append(f"forall phi : R -> R, {kinds} ->")
        lines += (f"({premise_text(premise, statement)}) ->" for premise in statement.conditions)
        if statement.range.parts:
            lines.append(f"{proposition(statement.range)} ->")
        lines += (
            f"let {key} :=\n{indent(term, '  ')} in" for key, term in self.definitions.items()
        )
        if not self.is_refuted:
            return "\n".join([*lines, text(Conjunction([*self.masses, self.claim]))])
        lines += (f"{text(masses)} ->" for masses in self.masses)
        return "~ " + indent("\n".join([*lines, text(self.claim)]), "  ").lstrip().join("()")


def example_text(statement: FormalStatement) -> str:
    """That some point, with some loss, meets the hypotheses. It is empty if there are none."""
    if not statement.conditions and not statement.range.parts:
        return ""
    names = " ".join(map(name, statement.parameters))
    lines = [f"exists {names} : R,"] if names else []
    lines += (f"let {name(k)} := {number(x)} in" for k, x in statement.settings.items())
    facts = [f"({premise_text(premise, statement)})" for premise in statement.conditions]
    if statement.every and statement.conditions:
        lines.append("exists phi : R -> R,")
        facts = [*(f"{word} phi" for word in properties(statement)), *facts]
    if statement.range.parts:
        facts.append(proposition(statement.range, is_inner=bool(facts)))
    return "\n".join([*lines, " /\\\n".join(facts)])


def properties(statement: FormalStatement) -> list[str]:
    kind = EVERY[statement.every or ""]
    return [
        "convex",
        *(["bounded_below"] if kind.is_bounded_below else []),
        *(["calibrated"] if kind.is_calibrated else []),
    ]


def premise_text(premise: Premise, statement: FormalStatement) -> str:
    names = " ".join(map(name, own_names(premise, statement)))
    given = f"{proposition(premise.given)} -> " if premise.given.parts else ""
    return (f"forall {names} : R, " if names else "") + given + proposition(premise.claim)


def of_claim(statement: FormalStatement, is_refuted: bool = False) -> Translated:
    if statement.regret:
        raise NotCovered("it is a regret bound")
    for call in scores_in(statement.claim):
        problem = statement.posed.get(call.token.removesuffix(call.op))
        if not isinstance(problem, FormalProblem) or len(call.args) != len(problem.coordinates):
            raise NotCovered(f"the arguments of {call.op} are no predictor for a table")
    parts = [_by_states(statement, statement.claim, list(statement.posed), {}, is_refuted)]
    if statement.regions:
        somewhere = All((AnyOf(tuple(region.where for region in statement.regions), ""),))
        described = [Provided(r.where, _of_region(statement, r)) for r in statement.regions]
        parts = [*parts * bool(statement.claim.parts), somewhere, *described]
    claim = Conjunction(parts) if parts[1:] else parts[0]
    for label, question in reversed(dict(statement.guarantees).items()):
        claim = Guarantee(label, question, claim)
    return Translated(statement, claim, is_refuted)


def of_guarantee(certificate: GuaranteeCertificate) -> Translated:
    claim = All(tuple(_within("EG", certificate.stated)))
    return of_claim(FormalStatement(All(), claim, guarantees={"EG": certificate.question}))


def of_solution(certificate: SolutionCertificate) -> Translated:
    """The gap is left out, since it is about the proof's own point."""
    problem, stated = certificate.problem, certificate.stated
    further = (getattr(stated, noun) for noun in _RESULTS if noun not in problem.results)
    if stated.status not in (*_TRUE_OF, "finite") or any(x is not None for x in further):
        raise NotCovered("it states a status or a result that its problem cannot have")
    parts: list[Claim] = [State("", stated.status)]
    for noun in problem.results:
        bounds = _within(noun, getattr(stated, noun))
        if noun == "optimum" and str(certificate.dual) != str(stated.optimum):
            bounds += _within(noun, certificate.dual)
        if bounds:
            parts.append(Result("", noun, All(tuple(bounds)), _maximizes(problem)))
    if stated.minimizer is not None:
        box = map(_within, problem.coordinates, stated.minimizer)
        parts.append(Minimizers("", problem.coordinates, All(tuple(chain(*box))), of_every=False))
    if isinstance(stated.unique, bool):
        parts.append(Unique("", stated.unique is True))
    about = All((Comparison(parse("0"), "==", parse("0")),))
    return Translated(FormalStatement(All(), about, problem), Conjunction(parts))


def _of_region(statement: FormalStatement, region: Piece) -> Claim:
    assert statement.problem is not None
    coordinates, states = statement.problem.coordinates, {"": region.status}
    parts: list[Claim] = [State("", region.status)]
    if region.claim.parts:
        inner = _by_states(statement, region.claim, [k for k in statement.posed if k], states)
        parts.append(_with_results(statement, "", region.status, region.claim, inner))
    if region.minimizer:
        pairs = zip(coordinates, region.minimizer, strict=True)
        box = All(tuple(Comparison(parse(token), "==", x) for token, x in pairs))
        parts.append(Minimizers("", coordinates, box, of_every=False))
    return Conjunction(
        parts + ([Unique("", bool(region.unique))] if region.unique is not None else [])
    )


def _within(token: str, x: Number | None) -> list[Comparison]:
    if x is None:
        return []
    low, high = (Expr("number", (), str(end), rational(end)) for end in ends(x))
    if low.value == high.value:
        return [Comparison(parse(token), "==", low)]
    return [Comparison(low, "<=", parse(token)), Comparison(parse(token), "<=", high)]


def _maximizes(problem: Posed) -> bool:
    return isinstance(problem, Model) and problem.maximizes


def _by_states(
    statement: FormalStatement,
    claim: All,
    prefixes: list[str],
    states: Mapping[str, str],
    is_refuted: bool = False,
) -> Claim:
    """One alternative for each state of a problem in which the claim can hold."""
    if not prefixes:
        return in_states(statement, claim, states, is_refuted)
    prefix, rest = prefixes[0], prefixes[1:]
    used = claim.names() & statement.results_of(prefix)
    if not used:
        return _by_states(statement, claim, rest, states, is_refuted)
    endless = ["unbounded", *(["infeasible"] if statement.posed[prefix].may_be_infeasible else [])]
    if f"{prefix}optimum" not in used:
        possible = ["attained", "unattained"]
    else:
        possible = ["attained", "not-attained", *endless] if len(used) > 1 else ["finite", *endless]
    inner = {
        s: _by_states(statement, claim, rest, {**states, prefix: s}, is_refuted) for s in possible
    }
    kept = [
        (State(prefix, state), _with_results(statement, prefix, state, claim, then))
        for state, then in inner.items()
        if then is not FALSE
    ]
    return Alternatives(kept) if kept else FALSE


def _with_results(
    statement: FormalStatement, prefix: str, state: str, claim: All, then: Claim
) -> Claim:
    problem, used = statement.posed[prefix], claim.names()
    if state == "attained" and not used.isdisjoint(prefix + x for x in problem.coordinates):
        then = Minimizers(prefix, problem.coordinates, then)
    defined = {"attained": problem.results, "not-attained": ["optimum"], "finite": ["optimum"]}
    for noun in reversed(defined.get(state, ())):
        if prefix + noun in used:
            then = Result(prefix, noun, then, _maximizes(problem))
    return then


def in_states(
    statement: FormalStatement, claim: All, states: Mapping[str, str], is_refuted: bool = False
) -> All:
    """The claim, without the comparisons that these states decide.

    One that has no value counts against the verdict: as false in a proof, true in a refutation.
    """
    absent, infinite, attained = set[str](), dict[str, Number](), dict[str, Expr]()
    for prefix, state in states.items():
        problem = statement.posed[prefix]
        if state != "attained":
            absent.update(prefix + x for x in (*problem.results[1:], *problem.coordinates))
        if state in ("unbounded", "infeasible"):
            is_up = (state == "unbounded") == _maximizes(problem)
            infinite[f"{prefix}optimum"] = ONE if is_up else -ONE
        is_own = f"{prefix}attained" in statement.results_of(prefix)
        if is_own and "attained" not in problem.coordinates:
            attained[f"{prefix}attained"] = parse("1" if state == "attained" else "0")

    def left_of(part: Comparison) -> Comparison | bool:
        names, sides = part.names(), (part.left, part.right)
        if not names.isdisjoint(absent):
            return False
        if not names.isdisjoint(infinite):
            has_value = all(x.op == "name" or x.names().isdisjoint(infinite) for x in sides)
            left, right = (infinite.get(x.token, ZERO) if x.op == "name" else ZERO for x in sides)
            return satisfies(left - right, part.relation) if has_value else is_refuted
        filled = Comparison(
            substituted(part.left, attained), part.relation, substituted(part.right, attained)
        )
        is_plain = all(x.op in ("number", "name") for x in part.walk())
        return holds(All((filled,)), {}) if names and is_plain and not filled.names() else filled

    def conjunction(part: All) -> All | bool:
        parts = [left_of(x) if isinstance(x, Comparison) else disjunction(x) for x in part.parts]
        open_parts = tuple(x for x in parts if not isinstance(x, bool))
        return not any(x is False for x in parts) and (All(open_parts) if open_parts else True)

    def disjunction(part: AnyOf) -> AnyOf | bool:
        parts = list(map(conjunction, part.parts))
        open_parts = tuple(x for x in parts if not isinstance(x, bool))
        return any(x is True for x in parts) or (AnyOf(open_parts, "") if open_parts else False)

    left = conjunction(claim)
    return left if isinstance(left, All) else All() if left else FALSE


def guarantee_of(question: Question) -> str:
    bias = "with_bias" if question.bias else "without_bias"
    loss = function(in_the_margin(question.loss))
    return f"{bias} {loss} {argument(question.nu)} {argument(question.B)}"


def text(claim: Claim) -> str:
    match claim:
        case All():
            return proposition(claim)
        case State(prefix, state):
            words = STATES[state].items()
            return " /\\ ".join(
                ("~ " if not does else "") + f"{x} {own('problem', prefix)}" for x, does in words
            )
        case Unique(prefix, is_unique):
            return (
                "~ " if not is_unique else ""
            ) + f"at_most_one_minimizer {own('problem', prefix)}"
        case Masses(prefix, dimension):
            return f"distribution {dimension} {own('sample', prefix)}"
        case Conjunction(parts):
            return " /\\\n".join(_conjuncts(parts))
        case Alternatives(parts):
            return "\n\\/ ".join(_bracketed(text(both(*part)), len(parts) > 1) for part in parts)
        case Provided(condition, then):
            return f"{proposition(condition)} ->\n{text(then)}"
        case Result(prefix, noun, then, is_negated):
            x, problem = name(prefix + noun), own("problem", prefix)
            meaning = f"is_optimum {problem} {f'(- {x})' if is_negated else x}"
            if noun in _RESULTS:
                meaning = f"{_RESULTS[noun]} {problem} {own('sample', prefix)} {x}"
            return f"forall {x}, {meaning} ->\n{text(then)}"
        case Minimizers(prefix, coordinates, then, of_every):
            names = [name(prefix + x) for x in coordinates]
            start, joint = ("forall", "->") if of_every else ("exists", "/\\")
            meaning = f"minimizer {own('problem', prefix)} {listed(names)}"
            return f"{start} {' '.join(names)}, {meaning} {joint}\n{text(then)}"
        case Guarantee(label, question, then):
            meaning = f"is_guarantee {guarantee_of(question)} {name(label)}"
            return f"forall {name(label)}, {meaning} ->\n{text(then)}"
    assert_never(claim)


def is_in(state: State, status: str) -> bool:
    return all((word in _TRUE_OF[status]) == does for word, does in STATES[state.state].items())


def both(state: State, then: Claim) -> Conjunction:
    return Conjunction([state] if isinstance(then, All) and not then.parts else [state, then])


def _conjuncts(parts: Sequence[Claim]) -> Iterator[str]:
    for k, part in enumerate(parts, 1):
        is_single = isinstance(part, Unique | Masses) or (
            isinstance(part, State) and len(STATES[part.state]) == 1
        )
        is_either = (isinstance(part, Alternatives) and len(part.parts) > 1) or (
            isinstance(part, All) and len(part.parts) == 1 and isinstance(part.parts[0], AnyOf)
        )
        is_last = k == len(parts) and not isinstance(part, Provided)
        yield _bracketed(text(part), len(parts) > 1 and (is_either or not (is_single or is_last)))


def _bracketed(words: str, is_needed: bool) -> str:
    return f"({indent(words, ' ').lstrip()})" if is_needed else words
