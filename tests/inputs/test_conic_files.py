"""SDPA and CBF files."""

from fractions import Fraction

import pytest

from verifier import InputError, certify, check

# The least x + y with [[x, 2], [2, 4 y]] semidefinite, and x >= 2.
SDPA = """"A title
2 = mDIM
2 = nBLOCK
{2, -1}
1.0, 1
1 1 1 1 1
2 1 2 2 4
0 1 1 2 -2
1 2 1 1 1
0 2 1 1 2.0
"""


def cbf(*sections, sense="MIN"):
    text = "\n\n".join(["VER;3", f"OBJSENSE;{sense}", *sections])
    return "# A comment\n" + text.replace(";", "\n") + "\n"


def last_of(cone, first, second, *more, sense="MIN", free=2):
    """The best value of one entry of a cone of three, where the other two are given."""
    others = [j for j in range(3) if j != free]
    rows = f"CON;2 1;L= 2;;ACOORD;2;0 {others[0]} 1;1 {others[1]} 1"
    constants = f"BCOORD;2;0 {-first};1 {-second}"
    return cbf(*more, f"VAR;3 1;{cone} 3", rows, constants, f"OBJACOORD;1;{free} 1", sense=sense)


def optimum_of(tmp_path, name, text, **options):
    (path := tmp_path / name).write_text(text)
    solution = certify(path, **options)
    assert check(solution.certificate)
    return solution.optimum


@pytest.mark.parametrize(
    "text",
    [SDPA, SDPA.replace("\n", "\r\n\r\n"), SDPA.replace("0 1 1 2", "0\t1\t2\t1"), "\ufeff" + SDPA],
)
def test_sdpa(tmp_path, text):
    assert optimum_of(tmp_path, "a.DAT-S", text) == Fraction(5, 2)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (last_of("Q", 3, 4, free=0), 5),
        (last_of("QR", 2, 4, sense="MAX"), 4),
        (last_of("EXP", 2, 2, free=0), 2 * 2.718281828459045),
        (last_of("EXP*", 1, -1, free=0), 2.718281828459045**-2),
        (last_of("@0:POW", 16, 1, "POWCONES;1 2;2;1;3", sense="MAX"), 2),
        (last_of("@0:POW*", 4, 0.75, "POW*CONES;1 2;2;1;3", sense="MAX"), 2),
        (
            cbf(
                "PSDVAR;1;2;;CON;1 1;L= 1;;OBJFCOORD;1;0 1 0 1;;OBJBCOORD;7",
                "FCOORD;2;0 0 0 0 1;0 0 1 1 1;;BCOORD;1;0 -1",
            ),
            6,
        ),
        (
            cbf(
                "VAR;1 1;F 1;;PSDCON;1;2;;OBJACOORD;1;0 1",
                "HCOORD;2;0 0 0 0 1;0 0 1 1 1;;DCOORD;1;0 1 0 3",
            ),
            3,
        ),
    ],
)
def test_cbf(tmp_path, text, value):
    assert float(optimum_of(tmp_path, "a.cbf", text)) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dat-s", SDPA + "0 1 2 1 -2\n", "line 11.*listed twice"),
        ("a.dat-s", SDPA + "3 1 1 1 1\n", "line 11"),
        ("a.dat-s", SDPA[:-5], "line 10"),
        ("a.dat-s", SDPA[:30], "cut off"),
        ("a.dat-s", SDPA.replace("{2,", "{5000,"), "order of a matrix"),
        ("a.cbf", last_of("Q", 3, 4)[:-5], "cut off"),
        ("a.cbf", last_of("SVECPSD", 3, 4), "not covered"),
        ("a.cbf", last_of("Q", 3, 4) + "INT\n1\n0\n", "relax"),
        ("a.cbf", last_of("Q", 3, 4) + "CHANGE\n", "no section"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        optimum_of(tmp_path, name, text)
