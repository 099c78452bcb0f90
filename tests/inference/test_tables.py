import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from onomast.errors import InputError
from onomast.files import Source
from onomast_eval.inference.table import read_table

CLEAN = "town,wage,gold value\nKöln,1234.5,1\nUlm,-0.25,\nKöln,3,0\n"


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    table = read_table(Source("t.csv", data), ["town", "wage", "gold_value"], **options)
    codes, levels = table.categories("town")
    return [levels[code] for code in codes], table.numbers("wage").tolist(), str(table.numbers("gold_value").tolist())


def workbook(**sheets):
    book, data = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


ROWS = [["Wages"], [], ["Town", "Wage", "Gold value"], ["Köln", 1234.5, True], ["Ulm", -0.25], ["Köln", 3, False]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-8-sig"),
        "Löhne, 1920;;\n;;\nTOWN ;Wage;Gold value\nKöln;1.234,5;WAHR\nUlm;-0,25;#NV\nKöln;3;FALSCH\n;;\n".encode(
            "cp1252"
        ),
        'sep=,\n"",town,wage,gold_value\n1,Köln,"1,234.5",yes\n\n2, Ulm ,−25%,NA\n3,Ko\u0308ln,3e0,No\n',
        "town|wage|gold value\nKöln|1 234,5|1\nUlm|-,25\nköln|3|0",
        workbook(notes=[["A made-up table"]], data=ROWS),
    ],
    ids=range(8),
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert read(content) == (["Köln", "Ulm", "Köln"], [1234.5, -0.25, 3], "[1.0, nan, 0.0]")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,"))
def test_numbers_survive_either_decimal_mark(numbers, mark):
    text = "x;y\n" + "".join(f"{number!r};0.5\n" for number in numbers)
    table = read_table(Source("t.csv", text.replace(".", mark).encode()), ["x", "y"])
    assert np.array_equal(table.numbers("x"), numbers)


def test_thousands_or_decimals_are_never_guessed():
    doubtful = "town;wage;gold value\nUlm;1.234;{}\n"
    with pytest.raises(InputError, match=r"line 2: '1\.234' .* --decimal"):
        read(doubtful.format(1))
    assert read(doubtful.format(1), decimal=",")[1] == read(doubtful.format("0,5"))[1] == [1234]
    assert read(doubtful.format(1), decimal=".")[1] == read(doubtful.format("0.5"))[1] == [1.234]


def test_one_of_several_sheets_must_be_named():
    both = workbook(old=ROWS[:4], new=ROWS)
    with pytest.raises(InputError, match="sheets new, old"):
        read(both)
    assert read(both, sheet="Old")[0] == ["Köln"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no table"),
        ("town,wage,gold value\n", "no rows"),
        (CLEAN.replace("wage", "pay"), "no column 'wage'"),
        ("town,wage,wage,gold value\nUlm,1,2,3\n", "2 columns called 'wage'"),
        (CLEAN.replace("-0.25", "about 3"), "line 3: 'about 3'"),
        (CLEAN.replace("-0.25", '"0,25"'), "line 3: '0,25'"),
        (CLEAN.replace("-0.25", "1e999"), "line 3: the number .* too large"),
        (CLEAN.replace("-0.25,", "0,25,1"), "line 3: the row has 4 cells"),
        (CLEAN.replace("Ulm", '"Ulm'), "line 3: a quoted cell"),
        (CLEAN + "Total,1237.25,1\n", "line 5: the last row holds totals"),
        (workbook(data=ROWS)[:900], "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted"),
    ],
    ids=range(12),
)
def test_a_bad_table_is_refused_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
