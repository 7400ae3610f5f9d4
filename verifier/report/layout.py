"""Numbered tables and figures, each of which a document holds only once."""

from collections.abc import Hashable, Iterable, Sequence

from verifier.kernel import All, Table
from verifier.printing import latex
from verifier.printing.sentences import Fragment, Sentence
from verifier.printing.statements import atoms_text, digest
from verifier.printing.text import in_prose


class Document:
    """`name` keeps its labels apart from those of other fragments in the same LaTeX file."""

    def __init__(self, name: str = ""):
        self.name = name
        self.labels: dict[Hashable, str] = {}
        self.pending: list[str] = []

    def has(self, key: Hashable) -> bool:
        return key in self.labels

    def table(self, caption: str, body: str, *keys: Hashable) -> str:
        """A reference to it. Unless it was shown before, it waits for the next `flush`."""
        if body not in self.labels:
            label = f"table:{self.name}{len(self.labels)}"
            self.labels |= dict.fromkeys([body, *keys], label)
            self.pending.append(_numbered("table", label, caption, body))
        return self.reference(body)

    def reference(self, key: Hashable) -> str:
        return rf"Table~\ref{{{self.labels[key]}}}"

    def figure(self, caption: str, file: str, width: float = 0.7) -> str:
        body = rf"\includegraphics[width={width}\linewidth]{{{file}}}"
        self.pending.append(_numbered("figure", f"figure:{self.name}{file}", caption, body))
        return rf"Figure~\ref{{figure:{self.name}{file}}}"

    def flush(self) -> str:
        waiting, self.pending = self.pending, []
        return "\n".join(waiting)


def tabular(header: Sequence[str], rows: Iterable[Sequence[str]], columns: str = "") -> str:
    """Cells are LaTeX. A table that is too wide shrinks to the line."""
    lines = [" & ".join(row) + r" \\" for row in (header, *rows)]
    table = [
        rf"\begin{{tabular}}{{{columns or 'c' * len(header)}}}",
        r"\toprule",
        lines[0],
        r"\midrule",
        *lines[1:],
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return fitted("\n".join(table))


def fitted(content: str) -> str:
    return rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{content}}}"


def indented(text: str) -> str:
    """A paragraph within a proof. Unlike LaTeX's lists, these nest to any depth."""
    return rf"\par{{\advance\leftskip by 1.2em\noindent {text}\par}}\noindent "


def inline(*formulas: str) -> str:
    """Formulas in LaTeX as a list in running text, which may break between them."""
    return in_prose([f"${formula}$" for formula in formulas])


def typeset(sentence: Sentence, document: Document) -> str:
    def fragment(part: Fragment) -> str:
        if isinstance(part, Table):
            return atoms_in_words(part, document)
        if isinstance(part, All):
            return ", ".join(f"${chain}$" for chain in latex.chains(part))
        return latex.escaped(part) if isinstance(part, str) else f"${latex.expression(part)}$"

    return "".join(map(fragment, sentence))


def fits_a_page(table: Table) -> bool:
    return table.size <= 20 and table.dimension <= 6


def atoms_header(table: Table) -> list[str]:
    features = (
        ["$x$"] if table.dimension == 1 else [f"$x_{{{j + 1}}}$" for j in range(table.dimension)]
    )
    return ["Atom", *features, "Label", "Mass"]


def atoms_in_words(table: Table, document: Document) -> str:
    if not fits_a_page(table):
        return latex.escaped(atoms_text(table))
    if not document.has(digest(table)):
        rows = ([str(i), *map(inline, row)] for i, row in enumerate(latex.atom_rows(table), 1))
        document.table("A distribution.", tabular(atoms_header(table), rows), digest(table))
    return f"the atoms of {document.reference(digest(table))}"


def _numbered(kind: str, label: str, caption: str, body: str) -> str:
    """Not a float, so that it stays beside its text and needs no further package."""
    title = (
        rf"\refstepcounter{{{kind}}}\label{{{label}}}\textbf{{{kind.title()}~\the{kind}.}} "
        rf"{caption}\par"
    )
    parts = [title, r"\smallskip", body] if kind == "table" else [body, r"\par", title]
    return "\n".join(
        [
            r"\par\smallskip\noindent\begin{minipage}{\linewidth}\centering\small",
            *parts,
            r"\end{minipage}\par\smallskip",
        ]
    )
