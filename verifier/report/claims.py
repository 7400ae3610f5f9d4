"""One claim as LaTeX: its words, its derivation, its proof and its formal statements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from verifier.inputs.formulas import Formula, as_formula_or_proposition
from verifier.kernel import All, RegretProof, Ruled, Samples
from verifier.papers.sampling import Controls
from verifier.papers.summary import Entry
from verifier.printing import latex
from verifier.printing.classes import excess_risks_in_words
from verifier.printing.sentences import Sentence
from verifier.printing.statements import as_text, statement_in_words
from verifier.printing.text import counted

from .figures import Drawn
from .layout import Document, fitted, typeset
from .proofs import is_one_predictor, proofs_in_words
from .refutations import refutation_in_words


@dataclass
class Writer:
    """Writes claims into one document. `figures` has the files of each claim's figures.

    A long document `defers` some proofs, and the formal statements, to its appendix.
    """

    document: Document
    figures: Mapping[str, Sequence[Drawn]]
    defers: bool = False
    has_colours: bool = False

    def verdict(self, entry: Entry) -> str:
        verdict = entry.outcome.verdict
        details = [entry.weight or entry.claim.fault * entry.is_refuted, verdict.evidence]
        if entry.is_in_coq:
            details.append("Coq")
        remark = "; ".join(latex.escaped(text) for text in details if text)
        words = rf"\textbf{{{verdict.verdict.title()}}}" + (f" ({remark})." if remark else ".")
        return rf"\textcolor{{{verdict.verdict}}}{{{words}}}" if self.has_colours else words

    def in_place(self, entry: Entry) -> list[str]:
        """The formal statements that stand within its theorem environment."""
        if entry.claim.argument and not entry.is_refuted:
            return []  # they are steps of the argument
        defines_regrets = any(statement.regret for statement in entry.claim.statements)
        if self.defers and entry.claim.says and not defines_regrets:
            return []
        return self.formal(entry)

    def corollaries(self, entry: Entry) -> list[str]:
        return [typeset(sentence, self.document) for sentence in _for_excess_risks(entry)]

    def tombstone(self, entry: Entry) -> str:
        is_proved = entry.outcome.verdict.verdict == Ruled.PROVED
        return r"\unskip\nobreak\hfill\hbox{\quad\rule{1ex}{1ex}}" if is_proved else ""

    def warnings(self, entry: Entry) -> str:
        outcome = entry.outcome
        is_other = outcome.verdict.verdict != entry.claim.expected
        surprises = (
            [f"Its author expected {entry.claim.expected}."] if is_other else []
        ) + outcome.mismatches
        bold = [rf"\textbf{{{latex.escaped(text)}}}" for text in surprises]
        # A counterexample is written out below, so its notes would only repeat it.
        notes = () if entry.is_refuted and outcome.verdict._theorem else outcome.verdict.notes
        shown = set(map(as_text, _for_excess_risks(entry)))
        return " ".join([*bold, *(latex.escaped(note) for note in notes if note not in shown)])

    def derivation(self, entry: Entry) -> list[tuple[str, str, str]]:
        """Each step's words, whether it was checked, and its formula. A false one is left out."""
        steps = []
        for (words, x), step in zip_longest(entry.claim.derivation, entry.outcome.steps):
            mark = "not checked" if step is None else "checked"
            if isinstance(x, Formula) and x._is_derived:
                mark = f"sympy, {mark}"
            if step is None or step.verdict == Ruled.PROVED:
                steps.append((words, mark, x))
        steps += ((words, "as printed", x) for words, x in entry.claim.printed)
        return [(latex.prose(words), mark, _typeset(x)) for words, mark, x in steps]

    def proof(self, entry: Entry) -> list[str]:
        claim, outcome = entry
        theorem = outcome.verdict._theorem
        if entry.is_refuted and theorem:
            words = refutation_in_words(theorem, latex.prose(claim.name), self.document)
            return [words + self.document.flush()]
        if theorem and isinstance(theorem.proof, Samples):
            return [_samples(len(theorem.proof.points), outcome.controls)]
        if outcome.verdict.verdict != Ruled.PROVED:
            return []
        theorems = [(k, part._theorem) for k, part in enumerate(outcome.parts) if part._theorem]
        return proofs_in_words(claim, theorems, self.document)

    def is_deferred(self, entry: Entry) -> bool:
        """Whether a further claim's certificate is written out in the appendix."""
        claim, verdict = entry.claim, entry.outcome.verdict.verdict
        is_shown = claim.id == claim.head or claim.derivation or claim.figures or claim.comparisons
        problems = [problem._formal() for s in claim.statements for problem in s._posed]
        has_proof = any(s.guarantees for s in claim.statements) or not all(
            map(is_one_predictor, problems)
        )
        return self.defers and verdict == Ruled.PROVED and has_proof and not is_shown

    def formal(self, entry: Entry) -> list[str]:
        """The kernel's own statement wherever there is a theorem."""
        if entry.outcome.failure:
            return []
        checked = [part._theorem for part in entry.outcome.parts]
        statements = [
            theorem.statement if theorem else statement._goal().statement
            for statement, theorem in zip_longest(entry.claim.statements, checked)
        ]
        sentences = (statement_in_words(statement) for statement in statements)
        return [
            " ".join(typeset(s, self.document) for s in words) + "." + self.document.flush()
            for words in sentences
        ]

    def pictures(self, key: str) -> str:
        faults = []
        for caption, file, table, fault in self.figures.get(key, ()):
            if fault:
                faults.append(rf"\textbf{{{latex.escaped(fault)}}}")
                continue
            figure = self.document.figure(latex.prose(caption), file)
            if table:
                self.document.table(f"The certified values in {figure}.", fitted(table))
        return " ".join([*faults, self.document.flush()]).strip()


def _for_excess_risks(entry: Entry) -> Iterator[Sentence]:
    for theorem in (part._theorem for part in entry.outcome.parts):
        if theorem and isinstance(theorem.proof, RegretProof) and theorem.proof.convexity:
            yield excess_risks_in_words(theorem.statement)


def _typeset(value: object) -> str:
    parsed = as_formula_or_proposition(value)
    return (
        r",\ ".join(latex.chains(parsed)) if isinstance(parsed, All) else latex.expression(parsed)
    )


def _samples(count: int, controls: Controls | None) -> str:
    words = (
        f"The statement held exactly at all {counted(count, 'point')} tried within its hypotheses."
    )
    if controls and controls.tried:
        words += (
            f" Of {counted(controls.tried, 'control')} outside them, "
            f"{controls.failed} passed, which means "
            "that the statement fails there, as it may."
        )
    return words
