"""A table that can mean two things is refused, with its column and the flag that settles it."""

from fractions import Fraction

import pytest

from tests.support.certificates import cells_of
from verifier import Distribution, InputError, Problem


@pytest.fixture
def read(tmp_path):
    def read(text, name="data.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return Distribution.from_file(tmp_path / name, **options)

    return read


def table(cells, title="x", separator=","):
    rows = [(title, "dose", "label"), *((x, str(k % 3), str(k % 2)) for k, x in enumerate(cells))]
    return "".join(separator.join(row) + "\n" for row in rows)


def first_column(distribution):
    return [Fraction(row[0]) for row in cells_of(distribution)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table(map(str, range(1, 9))), "counts from 1 to 8"),
        (table(map(str, range(1009, 1000, -1))), "counts from 1009 to 1001"),
        (table(f"{k}.0" for k in range(8)), "counts from 0.0"),
        (table(["7", "12", "31"], "patient_id"), "name the rows"),
        (table(["11/2019", "1/2020"]), "months"),
        (table(["01/19", "11/19"]), "months"),
        (table(["2019/11", "2020/01"]), "months"),
        (table(["11.2019", "12.2019"]), "months"),
        (table(["15/03", "28/11"]), "dates"),
        (table(["800", "1.200"], separator=";"), "thousands"),
        (table(["800", "1.234"], separator="\t"), "thousands"),
        (table(["800", "1.200"]), "thousands"),
        (table(["1.200", "2.500"], separator=";"), "thousands"),
    ],
)
def test_a_doubtful_feature_is_refused_unless_it_is_named(read, text, cause):
    with pytest.raises(InputError, match=rf"column 1 \(.*{cause}.*--features"):
        read(text)
    assert read(text, features=[1, 2]).dimension == 2


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1/2", "3/10", "11/19"], ",", ["1/2", "3/10", "11/19"]),
        (["1", "2", "1.125"], ",", ["1", "2", "9/8"]),
        (["1.200", "0.125", "3"], ";", ["6/5", "1/8", "3"]),
        (["1.200", "2.500"], "\t", ["6/5", "5/2"]),
        (list("1234567"), ",", list("1234567")),
        (['"1,200.5"', "800.5", '"1,000"'], ",", ["1200.5", "800.5", "1000"]),
        (["1.200,5", "800,5", "1.000"], ";", ["1200.5", "800.5", "1000"]),
        (["1 200,5", "-1\N{NARROW NO-BREAK SPACE}000"], ";", ["1200.5", "-1000"]),
        (["1'200.5", "1'000'000"], ";", ["1200.5", "1000000"]),
        (["1.200.300", "1.200"], ";", ["1200300", "1200"]),
        (['"1,200,300"', '"1,200"'], ",", ["1200300", "1200"]),
    ],
)
def test_what_can_mean_only_one_thing_is_read(read, cells, separator, numbers):
    assert first_column(read(table(cells, separator=separator))) == list(map(Fraction, numbers))


def test_a_lone_feature_may_count(read):
    assert len(read("x,label\n" + "".join(f"{k},{k % 2}\n" for k in range(9)))) == 9


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0,1\n1,0\n2,0\n3,1\n", {}, "numbers the columns.*--header"),
        ("400,450,species\n1,2,a\n3,4,b\n5,7,a\n", {"positive": "a"}, "'species'.*--header"),
        ("height,weight,label\n170,60,0\n180,90,1\n", {}, "'weight'.*--features.*--weights"),
        ("label,height,weight\n0,170,60\n1,180,90\n", {}, "'weight'.*--features.*--weights"),
        ("height,weight,label\n170,60,0\n180,90,1\n", {"features": ["height"]}, "--drop"),
        ("x;label;weight\n1;0;800\n2;1;1.200\n", {}, "column 3.*thousands"),
        ("x,label\n1,NA\n2,yes\n", {}, "'NA' may be a class.*--positive"),
        ("x;y;label\n1,5;2.5;1\n2;3;0\n", {}, "decimals or thousands"),
        ("1:1 2:4\n1:2 2:5\n", {}, "row 1 has no label"),
    ],
)
def test_other_ambiguous_tables(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize("last", [3, 3000])
def test_a_libsvm_test_file_may_lack_the_first_and_last_indices(read, last):
    train = read(f"+1 1:1 {last}:1\n+1 1:1 {last}:-1\n-1 0:0 1:-1 2:1\n-1 1:-1 2:-1\n", "train.svm")
    test = read("+1 1:2\n-1 1:-1 2:3\n-1 1:1\n", "test.svm")
    assert Problem(train, "hinge", ridge="1/10", test=test).solve().worst_error == Fraction(1, 3)
    with pytest.raises(InputError, match="the test table has"):
        Problem(test, "hinge", test=train)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patient_id,dose,outcome\n,(mg),\n17,1,ill\n23,3,well\n", "row 1 looks like the header"),
        ("id,dose,outcome\n-,mg,class\n17,1,ill\n23,3,well\n", "row 1 looks like the header"),
        ("a,b,outcome\n,,yes\n17,1,yes\n23,3,no\n", "row 1 looks like the header"),
        ("a,b,outcome\nNA,NA,NA\n17,1,yes\n23,3,no\n", "row 1 looks like the header"),
        ("index,b,label\n1.33,1,0\n1.52,3,1\n", "holds decimals.*--features"),
        (table(["9/19", "12/19", "1/20"]), "months"),
    ],
)
def test_a_header_or_a_title_that_misleads(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_number_that_is_also_a_title(read):
    text = "0,1,2\n" + "".join(f"{k},{k % 3},{k // 4}\n" for k in range(8))
    with pytest.raises(InputError, match="--drop @1"):
        read(text, header=True)
    with pytest.raises(InputError, match="Write @2 or @1"):
        read(text, header=True, drop=[1])
    assert first_column(read(text, header=True, drop=["@1"]))[:4] == [0, 1, 2, 0]


def test_plus_is_the_positive_label(read):
    assert [row[1] for row in cells_of(read("x,label\n1,+\n2,-\n"))] == ["+1", "-1"]


def test_a_test_file_without_a_header_needs_its_label_in_the_same_place(read):
    rows = "0,1,1\n0,2,0\n1,5,0\n1,6,1\n"
    with pytest.raises(InputError, match="not in the same column"):
        Problem(read(f"label,x,smoker\n{rows}"), "hinge", test=read(rows, "test.csv"))
