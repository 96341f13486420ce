"""An answer in a terminal and in a notebook."""

from xml.etree import ElementTree


def page(answer):
    root = ElementTree.fromstring(answer._repr_html_())
    table = [[cell.text or "" for cell in row] for row in root.iter("tr")]
    return table, [line.text for line in root.iter("small")]


def test_units_and_notes_are_shown(centre):
    answer = centre.query("power", by="rack")
    notes = [f"note: {note}" for note in answer.notes]
    assert notes
    assert page(answer) == ([["rack", "power (W)"], ["r1", "2000"], ["r2", "500"]], notes)
    table = ["rack  power (W)", "----  ---------", "r1         2000", "r2          500"]
    assert repr(answer).splitlines() == table + notes


def test_only_the_first_rows_are_shown(centre):
    answer = centre.query("power", sql="SELECT * FROM range(5000)")
    table, footer = page(answer)
    assert table[1:] == [[str(i)] for i in range(20)]
    assert footer[0] == repr(answer).splitlines()[22] == "the first 20 of 5,000 rows"


def test_no_rows(centre):
    assert repr(centre.query("power", limit=0)).splitlines()[2] == "no rows"


def test_users_text_is_escaped(centre, catalog_file):
    catalog_file.with_name("layout.csv").write_text("host,rack\n<i>n1,<b>&\n")
    answer = centre.query("rack", sql='SELECT rack AS "<script>" FROM answer')
    assert page(answer)[0] == [["<script>"], ["<b>&"]]
    answer._notes = ("<img src=x>",)
    assert page(answer)[1] == ["note: <img src=x>"]


def test_wide_letters_line_up(centre):
    answer = centre.query("power", sql="SELECT '計算' AS a, 1 AS b")
    assert repr(answer).splitlines()[:3] == ["a     b", "----  -", "計算  1"]


CELLS = {
    "NULL::DOUBLE": "",
    "NULL::VARCHAR": "",
    "''": "",
    "'a' || chr(27) || chr(10)": r"a\x1b\n",
    "repeat('é', 100)": "é" * 59 + "…",
    "true": "True",
    "(-3)::TINYINT": "-3",
    "18446744073709551615::UBIGINT": "18446744073709551615",
    "(-12345678901234567890123)::HUGEINT": "-12345678901234567890123",
    "-1.50": "-1.50",
    "0.5::FLOAT": "0.5",
    "2 / 3": "0.666667",
    "12345678.9::DOUBLE": "12345679",
    "'nan'::DOUBLE": "nan",
    "DATE '1969-12-31'": "1969-12-31",
    "TIMESTAMP '2024-03-01 12:00:00.5'": "2024-03-01 12:00:00.500000",
    "TIMESTAMPTZ '2024-03-01 12:00:00+01'": "2024-03-01 11:00:00Z",
    "'infinity'::TIMESTAMP": "…",
    "[1, 2]": "…",
    "'y'::ENUM('x', 'y')": "…",
}


def test_cells_of_each_type(centre):
    columns = ", ".join(f"{sql} AS c{i}" for i, sql in enumerate(CELLS))
    table, _ = page(centre.query("power", sql=f"SELECT {columns}"))
    assert dict(zip(CELLS, table[1], strict=True)) == CELLS
