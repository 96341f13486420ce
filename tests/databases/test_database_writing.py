"""A table as the place where an answer goes."""

import pytest
from database_support import SAMPLES, lite, lite_rows

CSV = """t,host,w
2024-03-01T00:00:00.5Z,007,0.30000000000000004
2024-03-01T00:01:00Z,"a\tb\\N\nc",2
"""
EVERY_TYPE = ["power", "n=count(power)", "--by", "node,time"]


@pytest.fixture
def query(write_catalog):
    catalog = write_catalog(
        {"datasets": {"d": {"path": "d.csv", "columns": SAMPLES}}}, {"d.csv": CSV}
    )
    return ["query", "--catalog", catalog]


def test_sqlite_gets_typed_columns_beside_its_other_tables(racklens, query, tmp_path):
    file = tmp_path / "out.db"
    lite(file, "CREATE TABLE old (a); INSERT INTO old VALUES (1)")
    assert racklens.ok(*query, *EVERY_TYPE, "-o", file, "--table", 'a "b".c') == ""
    assert lite_rows(file, 'SELECT * FROM "a ""b"".c"') == [
        ("007", "2024-03-01T00:00:00.5Z", 0.30000000000000004, 1),
        ("a\tb\\N\nc", "2024-03-01T00:01:00Z", 2.0, 1),
    ]
    types = lite_rows(file, """SELECT name, type FROM pragma_table_info('a "b".c')""")
    assert types == [("node", "TEXT"), ("time", "TEXT"), ("power", "REAL"), ("n", "INTEGER")]
    assert lite_rows(file, "SELECT * FROM old") == [(1,)]


def test_postgres_gets_typed_columns_from_a_saved_plan(racklens, query, postgres, tmp_path):
    postgres.sql("CREATE SCHEMA other")
    racklens.ok("explain", *query[1:], *EVERY_TYPE, "-o", tmp_path / "plan.json")
    racklens.ok("run", tmp_path / "plan.json", "-o", postgres.uri, "--table", 'other.A "b"')
    assert postgres.sql('SET extra_float_digits = 1; SELECT * FROM other."A ""b"""') == [
        *("007", "2024-03-01 00:00:00.5+00", "0.30000000000000004", "1"),
        *("a\tb\\N\nc", "2024-03-01 00:01:00+00", "2", "1"),
    ]
    described = postgres.sql("""
        SELECT format_type(atttypid, NULL), col_description(attrelid, attnum)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        WHERE relname = 'A "b"' AND attnum > 0 ORDER BY attnum""")
    assert described == [
        *("text", "NULL", "timestamp with time zone", "NULL"),
        *("double precision", "units: W", "bigint", "NULL"),
    ]


def test_many_rows_and_missing_cells(racklens, query, database):
    sql = "SELECT i, CASE WHEN i % 2 = 0 THEN repeat('x', i % 100) END AS s FROM range(30000) t(i)"
    racklens.ok(*query, "power", "--sql", sql, "-o", database.address, "--table", "t")
    totals = database.cells("SELECT sum(i), count(s), sum(length(s)) FROM t")
    assert totals == [str(sum(range(30000))), "15000", str(300 * sum(range(0, 100, 2)))]


def test_a_table_that_exists_changes_only_on_request(racklens, query, database):
    write = [*query, "-o", database.address, "--table", "t"]
    racklens.ok(*write, "n=count(power)", "p=max(power)", "--if-exists", "append")
    assert "already exists" in racklens.refused(*write, "n=count(power)")
    racklens.ok(*write, "p=max(power)", "--if-exists", "append")
    assert database.cells("SELECT n FROM t") == ["2", "NULL"]

    mixed = racklens.refused(*write, "p=max(power):kW", "--if-exists", "append")
    assert "is in W, but the answer is in kW" in mixed
    assert "nope" in racklens.refused(*write, "nope=power", "--if-exists", "append")
    assert database.cells("SELECT count(*) FROM t") == ["2"]

    racklens.ok(*write, "m=count(power)", "--if-exists", "replace")
    assert database.cells("SELECT m FROM t") == ["2"]


def test_a_failure_half_way_leaves_no_rows(racklens, query, database):
    database.execute("CREATE TABLE t (i integer CHECK (i < 20000))")
    write = [*query, "power", "-o", database.address, "--table", "t", "--if-exists", "append"]
    assert "constraint" in racklens.refused(*write, "--sql", "SELECT i FROM range(30000) t(i)")
    assert database.cells("SELECT count(*) FROM t") == ["0"]


def test_a_failed_replacement_keeps_the_old_table(racklens, query, database):
    """Neither database has room for so many columns, which shows only after the old has gone."""
    database.execute("CREATE TABLE t (a integer); INSERT INTO t VALUES (7)")
    sql = "SELECT " + ", ".join(f"1 AS c{i}" for i in range(2001))
    write = [*query, "power", "-o", database.address, "--table", "t", "--if-exists", "replace"]
    assert "columns" in racklens.refused(*write, "--sql", sql)
    assert database.cells("SELECT a FROM t") == ["7"]


def test_a_namesake_further_along_the_search_path_is_left(racklens, query, postgres, monkeypatch):
    postgres.sql("CREATE SCHEMA other; CREATE TABLE public.t AS SELECT 7 AS a")
    monkeypatch.setenv("PGOPTIONS", "-c search_path=other,public")
    write = [*query, "n=count(power)", "-o", postgres.address, "--if-exists", "replace"]
    racklens.ok(*write, "--table", "t")
    assert postgres.sql("SELECT a, n FROM public.t, other.t") == ["7", "2"]
    assert "at most 63 bytes" in racklens.refused(*write, "--table", "t" * 64)


def test_a_failed_question_leaves_no_file(racklens, query, tmp_path):
    racklens.refused(
        *query, "power", "--sql", "SELECT nope", "-o", tmp_path / "a.db", "--table", "t", status=2
    )
    assert {path.name for path in tmp_path.iterdir()} == {"racklens.yaml", "d.csv"}


def test_a_file_is_never_written_over_as_the_other_kind(racklens, query, tmp_path):
    lite(tmp_path / "store", "CREATE TABLE old (a)")
    (tmp_path / "notes").write_text("my notes\n" * 100)
    assert "add --table" in racklens.refused(*query, "power", "-o", tmp_path / "store", status=2)
    wrong = racklens.refused(*query, "power", "-o", tmp_path / "notes", "--table", "t")
    assert "not a database" in wrong
    assert lite_rows(tmp_path / "store", "SELECT * FROM old") == []
    assert (tmp_path / "notes").read_text() == "my notes\n" * 100


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--table", "t"], "needs a database after -o"),
        (["-o", "a.db"], "add --table"),
        (["-o", "postgresql:///postgres"], "add --table"),
        (["-o", "a.db", "--if-exists", "append"], "needs --table"),
        (["-o", "a.db", "--table", "t", "--if-exists", "merge"], "fail, replace or append"),
        (["-o", "a.csv", "--table", "t"], "cannot be csv"),
    ],
)
def test_misuse(racklens, query, tmp_path, words, complaint):
    assert complaint in racklens.refused(*query, "power", *words, status=2, cwd=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
