from pathlib import Path

import pytest

from hackles.schemas.errors import HacklesError
from hackles.streams.files.sheets import read_rows

ROWS = [{"id": "a", "note": "one, two;\nthree"}, {"id": "b", "note": ""}]


def rows(data, wanted=()):
    Path("sheet").write_bytes(data.encode() if isinstance(data, str) else data)
    return list(read_rows("sheet", wanted))


@pytest.mark.parametrize("wanted", [(), ("id", "note")])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('id,note\na,"one, two;\nthree"\nb,\n', [2, 4]),
        ('\ufeff ID ;Note\r\n\r\na;"one, two;\nthree"\r\n;\r\nb\r\n\x1a', [3, 6]),
        ('Notes, 2024\n\n\tid\tnote\n0\ta\t"one, two;\nthree"\n1\tb\t\t\t', [4, 6]),
        ('sep=:\rid:note\ra:"one, two;\nthree"\rid:note\rb:', [3, 6]),
        ('id, note\na, "one, two;\nthree"\nb, \n', [2, 4]),
    ],
)
def test_sheets_as_people_save_them(text, lines, wanted):
    assert rows(text, wanted) == list(zip(lines, ROWS, strict=True))


def test_one_column_a_long_cell_and_nothing():
    assert rows("Title\nid\n" + "x" * 500_000, ["id", "note"]) == [(3, {"id": "x" * 500_000})]
    assert rows("") == rows("id,note\n") == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"id,note\na,caf\xe9\n", 'line 2: this is not UTF-8 text. Save it as "CSV UTF-8"'),
        ('id,note\na,b\nc,"d\ne,f\n', "line 3 has a stray or unclosed quote"),
        ("id,note\na,b,c\n", "line 2: over 2 cells"),
        ("id,note,ID\n", "two columns are named `id`"),
        ("city,people\nLyon,1\n", "no header row with any of id, note"),
    ],
)
def test_what_cannot_be_read_names_the_line_and_the_fix(data, message):
    with pytest.raises(HacklesError, match=message):
        rows(data, ["id", "note"])
