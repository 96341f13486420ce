"""Tables and queries as datasets."""

import json

import pytest
from database_support import SAMPLES, Database, lite, lite_rows

BMC = """CREATE TABLE bmc (t text, host text, w double precision, secret text);
INSERT INTO bmc VALUES ('2024-03-01T00:00:00Z', '007', 100, 'a'),
  ('2024-03-01T00:01:00Z', '007', 300, 'b'),
  ('2024-03-01T00:00:00Z', 'né', 0.30000000000000004, 'c'),
  ('2024-03-01T00:01:00Z', 'né', NULL, 'd')"""


def test_a_table_is_queried_checked_and_planned(racklens, write_catalog, database, tmp_path):
    database.execute(BMC)
    catalog = write_catalog({"datasets": {"bmc": database.dataset(table="bmc")}})
    expected = [["007", "200"], ["né", "0.30000000000000004"]]
    assert racklens.query(catalog, "power", "--by", "node") == expected

    report = racklens.ok("check", "--catalog", catalog, "--format", "csv").splitlines()[1]
    files = int(database.kind == "sqlite")
    assert report == f"bmc,ok,{files},4,2024-03-01T00:00:00Z,2024-03-01T00:01:00Z,1m"

    plan = tmp_path / "plan.json"
    racklens.ok("explain", "--catalog", catalog, "max(power)", "-o", plan)
    assert database.server.password not in plan.read_text()
    assert json.loads(racklens.ok("run", plan, "--format", "json"))["rows"] == [[300]]


@pytest.mark.parametrize("ending", [";\n", " -- doubled"])
def test_a_query_is_a_dataset(racklens, write_catalog, database, ending):
    database.execute(BMC)
    query = "SELECT t, host, 2 * w AS w FROM bmc WHERE secret < 'c'" + ending
    catalog = write_catalog({"datasets": {"bmc": database.dataset(query=query)}})
    assert racklens.query(catalog, "power", "--from", "2024-03-01T00:00:30Z") == [["600"]]


def test_names_stay_names(racklens, write_catalog, database):
    database.execute("""CREATE TABLE "a ""b""; --" ("select" text, "W ""x"" %s" integer);
        INSERT INTO "a ""b""; --" VALUES ('n1', 5)""")
    columns = {"select": {"domain": "node"}, 'W "x" %s': {"value": "power"}}
    dataset = database.dataset(table='a "b"; --', columns=columns)
    catalog = write_catalog({"datasets": {"d": dataset}})
    assert racklens.query(catalog, "power", "--by", "node") == [["n1", "5"]]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"table": "nope"}, "nope"),
        ({"query": "SELEC 1"}, "syntax error"),
        ({"query": "SELECT t, host AS hosts, w FROM bmc"}, "did you mean 'hosts'?"),
        ({"query": "SELECT t, host, secret AS w FROM bmc"}, "'a' in column 'w' is not a number"),
        ({"query": "DELETE FROM bmc"}, "syntax error"),
        ({"query": "SELECT * FROM bmc) x; DELETE FROM bmc; SELECT * FROM (SELECT 1"}, "error"),
    ],
)
def test_faults_are_named_and_change_nothing(racklens, write_catalog, database, keys, complaint):
    database.execute(BMC)
    catalog = write_catalog({"datasets": {"bmc": database.dataset(**keys)}})
    assert complaint in racklens.refused("query", "--catalog", catalog, "power")
    assert database.cells("SELECT count(*) FROM bmc") == ["4"]


def test_bad_rows_can_be_skipped(racklens, write_catalog, database):
    database.execute(BMC + "; UPDATE bmc SET t = 'soon' WHERE w = 300")
    catalog = write_catalog({"datasets": {"bmc": database.dataset(table="bmc", on_error="skip")}})
    result = racklens.run("query", "--catalog", catalog, "max(power)", "--format", "csv")
    assert result.stdout.split() == ["max(power)", "100"]
    assert "1 bad row skipped" in result.stderr and "'soon'" in result.stderr


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"format": "postgres", "table": "t"}, "has no 'server'"),
        ({"format": "postgres", "server": "dbname=x"}, "either 'table' or 'query'"),
        ({"format": "sqlite", "path": "a", "table": "t", "query": "q"}, "either 'table' or"),
        ({"format": "sqlite", "table": "t"}, "has no 'path'"),
        ({"format": "postgres", "server": "dbname=x", "path": "a", "table": "t"}, "no 'path'"),
        ({"format": "postgres", "server": "hots=x", "table": "t"}, "not one that PostgreSQL reads"),
        ({"format": "sqlite", "path": "a", "table": "t", "delimiter": ";"}, "does not apply"),
        ({"path": "a.csv", "query": "SELECT 1"}, "'query' needs 'format: sqlite', 'postgres'"),
    ],
)
def test_the_catalog_refuses(racklens, write_catalog, keys, complaint):
    catalog = write_catalog({"datasets": {"d": {**keys, "columns": SAMPLES}}})
    assert complaint in racklens.refused("list", "--catalog", catalog)


def test_sqlite_files_are_read_together_and_left_alone(racklens, write_catalog, tmp_path):
    rows = {"a": "(0, 1, 18014398509481985)", "b": "(10, 1.0, '18014398509481988')"}
    for name, row in rows.items():
        lite(tmp_path / f"{name}.db", f"CREATE TABLE e (t, host, j); INSERT INTO e VALUES {row}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    columns = {**SAMPLES, "j": {"value": "energy", "as": "counter"}}
    del columns["w"]
    dataset = {"format": "sqlite", "path": "*.db", "table": "e", "columns": columns}
    catalog = write_catalog({"datasets": {"e": dataset}})
    assert racklens.query(catalog, "energy", "--by", "node") == [["1", "3"]]
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path != catalog} == before


@pytest.mark.parametrize(
    ("name", "complaint"), [("none.db", "none.db"), ("text.db", "file is not a database")]
)
def test_what_is_no_sqlite_file_is_refused(racklens, write_catalog, tmp_path, name, complaint):
    dataset = {"format": "sqlite", "path": name, "table": "t", "columns": SAMPLES}
    catalog = write_catalog({"datasets": {"d": dataset}}, {"text.db": "t,host,w\n" * 100})
    assert complaint in racklens.refused("query", "--catalog", catalog, "power")
    assert not (tmp_path / "none.db").exists()


def test_an_infinite_real_is_refused(racklens, write_catalog, postgres, tmp_path):
    database = Database("sqlite", postgres, tmp_path / "a.db")
    database.execute("CREATE TABLE b (t, host, w); INSERT INTO b VALUES (1, 'n', 9e999)")
    assert lite_rows(database.file, "SELECT w FROM b") == [(float("inf"),)]
    catalog = write_catalog({"datasets": {"b": database.dataset(table="b")}})
    assert "'inf' in column 'w'" in racklens.refused("query", "--catalog", catalog, "power")


def test_postgres_types_and_schemas(racklens, write_catalog, postgres):
    postgres.sql("""CREATE SCHEMA other; CREATE TYPE state AS ENUM ('done', 'running');
        CREATE TABLE other.jobs (id bigint, nodes text[], b timestamptz, e timestamptz, s state,
                                 big boolean);
        INSERT INTO other.jobs VALUES
          (1, '{n1,"n 2"}', '2024-03-01 00:00Z', '2024-03-01 01:00Z', 'done', true),
          (2, '{n1}', '2024-03-01 02:00Z', 'infinity', 'running', false)""")
    columns = {
        "id": {"domain": "job"},
        "nodes": {"domain": "node", "as": "list"},
        "b": {"domain": "time", "as": "start"},
        "e": {"domain": "time", "as": "end"},
        "s": {"value": "user"},
        "big": {"value": "cores"},
    }
    jobs = {"format": "postgres", "server": postgres.uri, "table": "other.jobs", "columns": columns}
    catalog = write_catalog({"datasets": {"jobs": jobs}})
    day = ["--from", "2024-03-01", "--to", "2024-03-02"]
    rows = racklens.query(catalog, "node_time:h", "--by", "node,user", *day)
    # The open job's part is taken of its time until now, so its last digit varies.
    assert [(node, user, float(hours)) for node, user, hours in rows] == [
        ("n 2", "done", 1),
        ("n1", "done", 1),
        ("n1", "running", pytest.approx(22, rel=1e-12)),
    ]
    assert racklens.query(catalog, "cores", "--by", "job") == [["1", "1"], ["2", "0"]]


def test_only_wanted_columns_are_asked_for(racklens, write_catalog, postgres, monkeypatch):
    postgres.sql(f"""{BMC}; DROP ROLE IF EXISTS reader; CREATE ROLE reader LOGIN PASSWORD 'r';
        GRANT USAGE ON SCHEMA public TO reader; GRANT SELECT (t, host, w) ON bmc TO reader""")
    monkeypatch.setenv("PGPASSWORD", "r")
    columns = {**SAMPLES, "secret": {"value": "user"}}
    dataset = {"format": "postgres", "server": f"{postgres.address} user=reader", "table": "bmc"}
    catalog = write_catalog({"datasets": {"bmc": {**dataset, "columns": columns}}})
    assert racklens.query(catalog, "max(power)") == [["300"]]
    denied = racklens.refused("query", "--catalog", catalog, "power", "--by", "user")
    assert "permission denied" in denied


def test_the_transaction_is_read_only_and_notices_stay_unprinted(racklens, write_catalog, postgres):
    postgres.sql(f"""{BMC};
        CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM bmc; SELECT 1' LANGUAGE sql;
        CREATE FUNCTION chat() RETURNS int AS 'BEGIN RAISE NOTICE ''hi''; RETURN 1; END'
          LANGUAGE plpgsql""")

    def ask(function):
        dataset = {"format": "postgres", "server": postgres.address, "columns": SAMPLES}
        dataset["query"] = f"SELECT t, host, {function}() AS w FROM bmc"
        catalog = write_catalog({"datasets": {"bmc": dataset}})
        return racklens.run("query", "--catalog", catalog, "power", "-q", "--format", "csv")

    assert "read-only transaction" in ask("wipe").stderr
    chatted = ask("chat")
    assert (chatted.stdout, chatted.stderr) == ("power\n1\n", "")
