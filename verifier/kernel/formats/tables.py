"""A table as rows of text: the features, the label and the mass."""

from functools import cache, partial
from itertools import chain

from verifier.kernel.classification.table import Table
from verifier.kernel.limits import timed, within
from verifier.kernel.refusals import expect
from verifier.kernel.syntax.parser import parse_cell

from ..classification.table import WIDE, SparseTable
from ..syntax.trees import Expr
from .strict import Json, keyed, listed, pairs_of, read_formula, sparse, texts_of, typed

_LABELS = {"+1": 1, "-1": -1}


def read_atoms(atoms: object) -> Table:
    if isinstance(atoms, dict):
        return _read_sparse(atoms) if "features" in atoms else _read_packed(atoms)
    rows = listed(atoms, partial(typed, kind=list))
    expect(set(map(type, chain(*rows))) <= {str}, "a cell is not a JSON string")
    expect(all(len(row) > 2 for row in rows), "atoms differ in their features")
    cell = {text: parse_cell(text) for text in timed(dict.fromkeys(chain(*rows)))}
    points = [list(map(cell.__getitem__, row[:-2])) for row in timed(rows)]
    return Table(points, [_LABELS.get(row[-2], 0) for row in rows], [cell[row[-1]] for row in rows])


def _read_sparse(value: object) -> Table:
    table, cell = keyed(value, "dimension features labels masses"), cache(parse_cell)

    def read(text: object) -> Expr:
        return cell(typed(text, str))

    features, masses = (
        listed(table["features"], partial(sparse, read=read)),
        listed(table["masses"], read),
    )
    labels = [_LABELS.get(label, 0) for label in listed(table["labels"], partial(typed, kind=str))]
    expect(len(features) == len(labels) == len(masses), "each atom needs a label and a mass")
    return SparseTable(features, typed(table["dimension"], int), labels, masses)


def _read_packed(value: Json) -> Table:
    from .. import arrays  # numpy is slow to load

    keys = "floats typed dimension counts columns" if "columns" in value else "floats typed"
    table = keyed(value, "labels masses " + ("decimals" if "decimals" in value else keys))
    signs = arrays.signs_from(typed(table["labels"], str))
    within("rows", len(signs))
    masses = listed(table["masses"], read_formula)
    masses *= len(signs) if len(masses) == 1 else 1
    if "columns" in table:
        columns, counts = (
            arrays.decoded_indices(typed(table[x], str)) for x in ("columns", "counts")
        )
        floats = arrays.decoded_floats(typed(table["floats"], str))
        nonzeros = arrays.Nonzeros(floats, columns, counts, typed(table["dimension"], int))
        return arrays.SparseFloatTable(nonzeros, signs, masses, typed(table["typed"], bool))
    if "decimals" in table:
        packed: Table = arrays.DecimalTable.from_text(typed(table["decimals"], str), signs, masses)
    else:
        floats = arrays.decoded_floats(typed(table["floats"], str), len(signs))
        packed = arrays.FloatTable(floats, signs, masses, typed(table["typed"], bool))
    expect(packed.dimension <= WIDE, f"a packed table has at most {WIDE:,} features")
    return packed


def write_table(table: Table) -> Json | list[list[str]]:
    if packed := table.packed():
        return dict(packed)
    if table.dimension <= WIDE:
        return write_atoms(table)
    return {
        "dimension": table.dimension,
        "features": list(map(pairs_of, table.nonzeros())),
        "labels": [f"{label:+}" for label in table.labels],
        "masses": texts_of(table.masses),
    }


def write_atoms(table: Table) -> list[list[str]]:
    atoms = zip(table.points, table.labels, table.masses, strict=True)
    return [[*(x.text for x in point), f"{label:+}", mass.text] for point, label, mass in atoms]
