from fractions import Fraction

import pytest
from flint import fmpq

from tests.support.certificates import cells_of
from verifier import Distribution, InputError, Problem
from verifier.kernel.limits import LIMITS

CLEAN = [("1/2", "2", "-1"), ("-5/4", "0", "+1"), ("3", "1/1000", "+1")]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Distribution.from_file(path, **{"parameters": ()} | options)

    return read


def atoms(distribution):
    return [(*map(str, map(Fraction, x)), y) for *x, y, _ in cells_of(distribution)]


def masses(distribution):
    return [str(Fraction(row[-1])) for row in cells_of(distribution)]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,label\n0.5,2,-1\n-1.25,0,1\n3,1e-3,+1\n",
        "a;b;label\n0.5;2;-1\n-1.25;0;1\n3;1e-3;1",
        "a;b;label\n0,5;2;-1\n-1,25;0;1\n3;1E-3;1",
        "a\tb\tlabel\n0.5\t2\t-1\n-1.25\t0\t1\n3\t0.001\t1\n",
        "\ufeffa,b,LABEL\r\n0.5,2,-1\r\n-1.25,0,1\r\n3,0.001,1\r\n",
        "a,b,label\r0.5,2,-1\r-1.25,0,1\r3,0.001,1\r",
        '"a, in cm","b","Label"\n"0.5","2","-1"\n"-1.25", "0" ,"1"\n3,0.001,1\n',
        "\n\na,b,label\n\n0.5,2,-1\n,,\n-1.25,0,1\n3,0.001,1\n\n \n",
        "My data, second try\n\na,b,y\n0.5,2,0\n-1.25,0,1\n3,0.001,1\n",
        "Results 2024,,\na,b,y\n0.5,2,1\n-1.25,0,2\n3,0.001,2\n",
        "0.5,2,M\n-1.25,0,R\n3,0.001,r\n",
        "label,a,b\nno,1/2,2\nYES,\u22121.25,0\nyes,3,1/1000\n",
        "a,b,y\n0.5,2,bon\n-1.25,0,r\u00e9ussi\n3,0.001,re\u0301ussi\n",
        "a,b,label,\n0.5,2,-1.0,\n-1.25,0,1.0,\n3,0.001,1,\n",
        "-1 1:0.5 2:2\n+1 1:-1.25 # no second feature\n\n+1 1:3 2:1e-3\n",
    ],
)
def test_files_as_people_save_them(read, text):
    distribution = read(text)
    assert atoms(distribution) == CLEAN
    assert masses(distribution) == ["1/3"] * 3


def test_options_choose_the_columns(read):
    text = "id,Kind,a,b\nk1,sick,0.5,2\nk2,fine,-1.25,0\nk3,fine,3,0.001\n"
    distribution = read(text, label="kind", positive="fine", drop=["ID"])
    assert atoms(distribution) == CLEAN
    assert "label in column 2 ('Kind'), positive: 'fine'" in distribution.description
    assert (
        atoms(read("0,7,0.5,2\n1,7,-1.25,0\n1,7,3,0.001", label=1, positive=1, drop=[2])) == CLEAN
    )


def test_masses_and_weights(read):
    assert masses(read("x,label,Mass\n0,1,0.25\n1,-1,3/4")) == ["1/4", "3/4"]
    assert masses(read("x,y,weight\n0,1,3e10\n1,-1,1e10\n2,1,0")) == ["3/4", "1/4", "0"]


def test_cells_may_be_formulas_in_named_parameters(read):
    distribution = read("x,label,weight\n-M,1,p\nM/2,-1,1", parameters=["M", "p"])
    assert distribution.parameters == {"M", "p"}
    assert list(map(str, distribution._table.rows(True, {"M": fmpq(1), "p": fmpq(3)})[1])) == [
        "3/4",
        "1/4",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,label\n-1,-1\nNA,+1\n", r"data.csv: row 3, column 1 \('x'\), 'NA'"),
        ("x,label\n\n-1,-1\n,+1\n", "row 4, .*empty"),
        ("x,label\n-1,-1\n1,\n", "row 3, .*label is missing"),
        ("x,label\n-1,-1\n1e999999999,+1\n", "exponent"),
        ("x,label\n1,-1\n2024-01-02,+1\n", "date"),
        ("x,label\n1,-1\n__import__('os'),+1\n", "cannot read"),
        ("x,label\n1,-1\n(1.5),+1\n", "minus sign"),
        ("x,class,remark\n1,ill,ok\n2,well,ok\n", "'class'.*'remark'.*--label"),
        ("x,label\n1,-1\n1/0,+1\n", "row 3.*zero"),
        ("x;label\n1,234;-1\n5,678;+1\n", "decimals or thousands"),
        ("x,y,label\n1,2,1\n1,-1\n", "row 3 has 2 cells"),
        ("x,label\n1,a\n2,a\n", "only label"),
        ("x,label,mass\n-1,-1,0.5\n1,+1,0.49\n", "sum to '99/100'.*weight"),
        ("x,label,weight\n-1,-1,-1\n1,+1,2\n", "row 2.*negative"),
        ("x,label,weight\n-1,-1,0\n", "every weight is 0"),
        ("x,label,mass,weight\n1,1,1,1\n", "'mass'.*'weight'.*--weights"),
        ("x,label,Label\n1,1,1\n", "2 columns are titled"),
        ("x,,label\n0,5,1\n1,7,-1\n", "--drop 2"),
        ("x,label\n", "no rows"),
        ("", "empty"),
        ("1|2|1\n3|4|-1\n", "no comma, semicolon, tab or space"),
        ("1 1:2 1:3\n", "repeats an index"),
        ("1 1:2\n-1 2\n", "row 2: '2' is not index:value"),
        ("1 999999999:2\n", "limit on columns"),
        ("x,label\n1,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_or_ambiguous_files_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_lone_label_of_either_sign(read):
    assert [atoms(read(f"x,label\n1,{y}\n"))[0][-1] for y in ("1", "-1")] == ["+1", "-1"]


ROWS = ["0.5,2,-1", "-1.25,0,1", "3,0.001,1"]


def numbered(header, first=0):
    return "\n".join([header, *(f"{k},{row}" for k, row in enumerate(ROWS, first))])


@pytest.mark.parametrize("title", ["Unnamed: 0", "index", "rownames", "row.names", "ID", ""])
def test_row_numbers_are_left_out(read, title):
    distribution = read(numbered(f"{title},a,b,label"))
    assert (atoms(distribution), "left out" in distribution.description) == (CLEAN, True)


@pytest.mark.parametrize(
    "text",
    [
        numbered('"a","b","label"', 1),
        numbered('"a","b","label"', 1).replace(",", " "),
        "# a b y\n0.5  2 -1\n-1.25 0 1\n  3 0.001 1\n",
        "a,b,y\n0.5,2,FALSE\n-1.25,FALSE,TRUE\n3,0.001,true\n",
        "-1 qid:1 1:0.5 2:2\n+1 qid:1 1:-1.25\n+1 qid:2 1:3 2:1e-3\n",
        "Saved 2024-03-01 12:30\na,b,y\n" + "\n".join(ROWS),
    ],
)
def test_files_from_r_numpy_and_rankers(read, text):
    assert atoms(read(text)) == CLEAN


@pytest.mark.parametrize("title", ["sample_weight", "weights", "Sample weight"])
def test_weights_under_their_usual_titles(read, title):
    assert masses(read(f"x,label,{title}\n0,1,1\n1,-1,3")) == ["1/4", "3/4"]


def test_flags_settle_a_measured_weight(read):
    text = "height,weight,{}\n170,60,0\n180,90,1\n"
    chosen = read(text.format("ill"), features=["weight", "height"])
    assert (atoms(chosen)[0], masses(chosen)) == (("60", "170", "-1"), ["1/2"] * 2)
    assert masses(read(text.format("ill"), weights="height")) == ["17/35", "18/35"]


def test_a_header_of_numbers(read):
    text = "0,1,2\n" + "\n".join(ROWS).replace("-1\n", "2\n")
    with pytest.raises(InputError, match="--header"):
        read(text)
    assert [len(read(text, header=header)) for header in (True, False)] == [3, 4]


def test_one_class_against_the_rest(read):
    assert [y for _, y in atoms(read("x,y\n1,a\n2,b\n3,c", positive="b"))] == ["-1", "+1", "-1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,x,label\na,1,1\n"b,2,-1\nc,3,1\n', "row 3: a quote"),
        ('id\tx\tlabel\na\t1\t1\n"b\t2\t-1\nc"\t3\t1\n', "row 3: a quote"),
        ("id,x,label\na,1,1\nb,2,0\nTotal,3,1\n", "row 4 has 'Total'"),
        ("age,label\n30-39,1\n40-49,0\n50,1\n", "range"),
        ("month,label\n2021-03,1\n2021-04,0\n", "month"),
        ("y,x,smoker\n0,1.5,1\n1,2.5,0\n", "'y'.*'smoker'.*--label"),
        *((f"x,label\n1,1\n{x},0\n", "row 3, column 1.*missing value") for x in ("NA", "NaN", "?")),
    ],
)
def test_what_would_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_too_many_rows_are_refused_before_they_are_cut_into_cells(read, monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 100)
    monkeypatch.setattr("verifier.inputs.tables.reading.find_header", None)
    with pytest.raises(InputError, match="limit on rows"):
        read("x,label\n" + "1,1\n" * 101)


def test_three_labels_need_a_loss_for_several_classes(read):
    with pytest.raises(InputError, match="3 different labels"):
        Problem(read("x,label\n1,a\n2,b\n3,c\n"), "hinge")
