"""MPS and QPS files mean what they say, however they are saved, and damage is refused."""

import bz2
import gzip
import lzma
import random
import re
from fractions import Fraction

import highspy
import numpy as np
import pytest
from scipy import sparse

from tests.support.problem_files import BLEND, BOWL, checked, written
from verifier import InputError, Program, certify, check
from verifier.kernel import LIMITS

FREE = "\n".join(" " * x.startswith(" ") + " ".join(x.split()) for x in BLEND.splitlines())
MARKED = BLEND.replace("    Y         COST", "    M         'MARKER'                 'INTORG'\n    Y         COST").replace("RHS\n", "    M         'MARKER'                 'INTEND'\nRHS\n", 1)  # fmt: skip  # noqa: E501
SAVED = {
    "fixed.mps": BLEND,
    "free.mps": FREE,
    "flush.mps": re.sub(r"(?m)^ +", "", FREE),
    "WINDOWS.MPS": "\ufeff" + BLEND.replace("\n", "\r\n\r\n"),
    "old-mac.mps": BLEND.replace("\n", "\r"),
    "tabs.mps": FREE.replace(" ", "\t"),
    "lower.mps": BLEND.lower(),
    "spaces.mps": BLEND.replace("DEMAND", "DEM ND").replace("    X    ", "    X 1  "),
    "unnamed-sets.mps": re.sub("(RHS|RNG|BND)    ", " " * 7, BLEND),
    "no-name.mps": BLEND.replace("NAME          BLEND\n", ""),
    "fortran.mps": FREE.replace("0.1", "1.0D-01"),
    "latin.mps": BLEND.replace("A comment", "\xe9").encode("latin-1"),
    "infinite.mps": FREE.replace("ENDATA", " UP BND X 1e30\nENDATA"),
    "free-row.mps": FREE.replace(" G DEMAND", " N MORE\n G DEMAND").replace(
        "X MIX 1.", "X MIX 1. MORE 9"
    ),
    "second-set.mps": FREE.replace("RANGES", " OTHER DEMAND 2\nRANGES"),
    "odd-names.mps": FREE.replace(" X ", " x[1,2] ").replace(" Y ", " optimum "),
    "a.mps.gz": gzip.compress(BLEND.encode()),
    "a.mps.BZ2": bz2.compress(BLEND.encode()),
    "a.mps.xz": lzma.compress(BLEND.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_as_other_programs_save_it(tmp_path, name):
    solution = checked(written(tmp_path, SAVED[name], name))
    assert solution.optimum == Fraction(143, 20)
    assert [solution.value(x) for x in solution.features] == [Fraction(3, 4), Fraction(1, 4)]


@pytest.mark.parametrize("sense", ["OBJSENSE\n    MAX\n", "OBJSENSE MAXIMIZE\n", "objsense\nmax\n"])
def test_a_maximum(tmp_path, sense):
    solution = checked(written(tmp_path, BLEND.replace("ROWS", f"{sense}ROWS")))
    assert (solution.optimum, solution.multiplier("MIX")) == (Fraction(173, 20), Fraction(1, 10))
    assert solution.multiplier("upper bound of Y") == Fraction(2, 5)


@pytest.mark.parametrize(
    "form",
    [
        "QUADOBJ\n x x 2\n x y 1\n y y 3\n",
        "QUADOBJ\n x x 2\n y x 1\n y y 3\n",
        "QSECTION f\n x x 2 y 1\n y y 3\n",
        "QMATRIX\n x x 2\n x y 1\n y x 1\n y y 3\n",
    ],
)
def test_each_form_of_the_quadratic_part(tmp_path, form):
    assert checked(written(tmp_path, BOWL.format(form), "bowl.qps")).optimum == Fraction(5, 6)


def test_pulp_s_comment_gives_the_sense(tmp_path):
    assert checked(written(tmp_path, "*SENSE:Maximize\n" + BLEND)).optimum == Fraction(173, 20)
    assert checked(written(tmp_path, "*SENSE:Minimize\n" + BLEND)).optimum == Fraction(143, 20)


def test_what_is_ignored_is_noted(tmp_path):
    for name, word in ("second-set.mps", "OTHER"), ("free-row.mps", "MORE"):
        (note,) = certify(written(tmp_path, SAVED[name])).notes
        assert word in note


def test_integers_are_refused_unless_they_are_relaxed(tmp_path):
    with pytest.raises(InputError, match=r"'Y' is integer.*--relax"):
        certify(written(tmp_path, MARKED))
    assert checked(written(tmp_path, MARKED), relax=True).optimum == Fraction(143, 20)
    unbounded = MARKED.replace(" UP BND       Y                   4.\n", "")
    most = written(tmp_path, unbounded.replace("ROWS", "OBJSENSE MAX\nROWS"))
    assert checked(most, relax=True).value("Y") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "without ENDATA"),
        (BLEND[: BLEND.index("RANGES")], "line 15: .*cut off"),
        (BLEND[: BLEND.index("DEMAND  ")], "line 8: .*cut off"),
        (BLEND.replace("Y         MIX", "Y         MAX"), "line 11: the row 'MAX' is not declared"),
        (BLEND.replace("0.3   ", "0,3   "), "line 10: '0,3' is not a number"),
        (BLEND.replace("X         MIX", "X         COST"), "line 9: .*'COST' twice"),
        (BLEND.replace(" L  MIX", " L  DEMAND"), "line 6: .*declared twice"),
        (BLEND.replace(" L  MIX", " Q  MIX"), "line 6"),
        (BLEND.replace("BND       Y", "BND       Z"), "line 18: the column 'Z'"),
        (BLEND.replace(" UP ", " SC "), "semicontinuous"),
        (BLEND.replace(" UP ", " XX "), "no kind of bound"),
        (BLEND.replace("  4.", " -4."), "negative upper bound"),
        (FREE.replace("ENDATA", " UP BND Y 5\nENDATA"), "two different bounds"),
        (FREE.replace("ENDATA", " LO BND Y inf\nENDATA"), "no point can meet"),
        (FREE.replace("ENDATA", " UP OTHER X 5\nENDATA"), "the sets 'BND' and 'OTHER'"),
        (FREE.replace("ENDATA", " LO OTHER Y 1\nENDATA"), "the sets 'BND' and 'OTHER'"),
        (FREE.replace(" X MIX", "#X MIX"), "'#X' is no comment"),
        (FREE.replace("BND Y 4.", "BND Y"), "lacks its number"),
        (FREE.replace("RNG MIX", "RNG COST"), "N row 'COST' has a range"),
        (FREE.replace("RANGES", " RHS MIX 1\nRANGES"), "in RHS twice"),
        (BLEND.replace("RANGES", "RANGSE"), "line 15"),
        (BLEND.replace("ROWS", "OBJSENSE BEST\nROWS"), "not MIN or MAX"),
        (BLEND + BLEND, "ENDATA is followed by"),
        ("x,y,label\n1,2,1\n", "line 1: .*no section"),
        (BOWL.format("QCMATRIX one\n x x 1\n"), "quadratic constraints"),
        (BOWL.format("SOS\n S1 SOS s 1\n"), "special ordered sets"),
        (BOWL.format("QUADOBJ\n x y 1\n y x 1\n"), "in QUADOBJ twice"),
        (BOWL.format("QMATRIX\n x x 2\n x y 1\n"), "not symmetric"),
        (BOWL.format("QUADOBJ\n x x 1\n x y 1.0000000000000001\n y y 1\n"), "indefinite"),
        (BOWL.format("QUADOBJ\n x x -1\n"), "not shown convex"),
    ],
    ids=lambda x: x if len(x) < 50 else "",
)
def test_damage_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        certify(written(tmp_path, text))


@pytest.mark.parametrize("name", ["a.mps.gz", "a.mps.BZ2", "a.mps.xz"])
def test_a_damaged_archive_is_refused(tmp_path, name):
    for content in SAVED[name][:-30], BLEND.encode():
        with pytest.raises(InputError, match="cannot be unpacked"):
            certify(written(tmp_path, content, name))


def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "problem file size", 100)
    with pytest.raises(InputError, match="limit on problem file size"):
        certify(written(tmp_path, gzip.compress(BLEND.encode()), "a.mps.gz"))


def test_check_tells_whose_certificate_it_is(tmp_path):
    path, other = written(tmp_path, BLEND), written(tmp_path, BLEND.replace(" 4.", " 5."), "b.mps")
    certificate = certify(path).certificate
    assert check(certificate, program=path)
    assert check(certificate, program=Program.from_file(written(tmp_path, FREE, "free.mps")))
    assert check(certificate, program=other).reason == "it is about another program"


def random_file(seed):
    """With every kind of row, range and bound."""
    pick, names = random.Random(seed), [f"c{j}" for j in range(6)]
    kinds = {f"r{i}": pick.choice("ELG") for i in range(5)}

    def number():
        return pick.choice([-1, 1]) * pick.randint(1, 40) / 4

    lines = ["NAME T", "OBJSENSE", pick.choice([" MAX", " MIN"]), "ROWS", " N f"]
    lines += [*(f" {kind} {row}" for row, kind in kinds.items()), "COLUMNS"]
    lines += [f" {x} {row} {number()}" for x in names for row in pick.sample(["f", *kinds], 4)]
    lines += ["RHS", *(f" b {row} {number()}" for row in pick.sample(["f", *kinds], 4))]
    lines += ["RANGES", *(f" r {row} {number()}" for row in pick.sample(list(kinds), 3)), "BOUNDS"]
    for x in names:
        low = number()
        values = {"LO": low, "FX": low, "UP": abs(low) + 1}
        for kind in pick.choice(["", "LO", "UP", "FX", "FR", "MI", "PL", "LO UP", "MI UP"]).split():
            lines.append(f" {kind} b {x} {values.get(kind, '')}")
    return "\n".join([*lines, "ENDATA\n"])


@pytest.mark.parametrize("seed", range(40))
def test_highs_reads_the_same_program(tmp_path, seed):
    path, highs = written(tmp_path, random_file(seed)), highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.readModel(str(path))
    lp, program = highs.getLp(), Program.from_file(path)
    entries = lp.a_matrix_.value_, lp.a_matrix_.index_, lp.a_matrix_.start_
    levels = np.vstack([sparse.csc_array(entries, (5, 6)).toarray(), np.eye(6)])
    ends = zip([*lp.row_lower_, *lp.col_lower_], [*lp.row_upper_, *lp.col_upper_], strict=True)
    theirs, ours = set(), set()
    for row, (lower, upper) in zip(levels, ends, strict=True):
        theirs |= {
            (*(side * row), side * end)
            for side, end in [(1, lower), (-1, upper)]
            if np.isfinite(end)
        }
    for part in program._model.matrices:
        for i, bound in enumerate(part.bounds):
            row = np.array([float(x) for x in (*part.rows.row(i), bound)])
            ours |= {tuple(row), tuple(-row)} if part.cone.name == "zero" else {tuple(row)}
    assert ours == theirs
    lowered = program._model.lowered({})
    costs = [float(x) * (-1 if lowered.is_negated else 1) for x in lowered.rows.row(0)]
    assert costs == [*lp.col_cost_, lp.offset_]
    assert lowered.is_negated == (lp.sense_.name == "kMaximize")
