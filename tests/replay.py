"""Asks cvc5 what z3 or a sign certificate settled: python -m tests.replay FOLDER

It takes each saved SMT-LIB formula, and each cell that a saved range certificate shows empty.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import cvc5

from verifier.kernel.arithmetic.signs import Cell
from verifier.kernel.claims.ranges import EmptyCellProof
from verifier.kernel.formats.versions import read_certificate
from verifier.search.cells.smt import evidence

MILLISECONDS = 10_000


def answer(formula):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(MILLISECONDS))
    parser = cvc5.InputParser(solver)
    # Told the expected status, cvc5 would abort on a disagreement.
    question = re.sub(r"\(set-info :status \w+\)|\(check-sat\)", "", formula)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, question, "formula")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    result = solver.checkSat()
    return "sat" if result.isSat() else "unsat" if result.isUnsat() else None


def outcome(formula):
    found, stated = answer(formula), re.search(r":status (\w+)", formula)[1]
    return "time-out" if found is None else "agrees" if found == stated else "DISAGREES"


def empty_cells(certificate):
    if certificate["kind"] != "range":
        return []
    read = read_certificate(certificate)
    leaves = read.argument.cases.leaves(Cell(read.statement.parameters))
    return [evidence(cell, "unsat") for cell, leaf in leaves if isinstance(leaf, EmptyCellProof)]


def replay(folder):
    saved = [f for path in folder.rglob("*.smt2") for f in path.read_text().split("(reset)")]
    cells = {
        f for path in folder.rglob("*.json") for f in empty_cells(json.loads(path.read_text()))
    }
    return Counter(map(outcome, saved)), Counter(map(outcome, cells))


if __name__ == "__main__":
    counts = replay(Path(sys.argv[1]))
    for title, count in zip(("saved formulas", "empty cells"), counts, strict=True):
        print(f"{title}:", *(f"{key} {count[key]}" for key in ("agrees", "DISAGREES", "time-out")))
    sys.exit(any(count["DISAGREES"] for count in counts))
