"""Questions, plans and the catalog, over HTTP and by --server."""

import json
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import pytest


@pytest.fixture
def both(racklens, centre, centre_catalog):
    """Runs a command on the centre's files, and then through its server."""

    def run(*words, token=centre.token):
        here = racklens.run(*words, "--catalog", centre_catalog, "--store", centre.store)
        there = racklens.run(*words, "--server", centre.url, env={"RACKLENS_TOKEN": token})
        return [(result.returncode, result.stdout, result.stderr) for result in (here, there)]

    return run


def test_named_parameters_are_the_same_words(centre):
    named = [("value", "power"), ("value", "max(power):kW"), ("by", "node"), ("sort", "-power")]
    named += [("where", "node=n[1-3]"), ("where", "power>1W"), ("unmatched", "false")]
    reply = centre.get(f"/api/v1/query?{urlencode(named)}")
    assert reply.json["rows"] == [["n3", 300, 0.3], ["n1", 100.5, 0.1005]]
    assert reply.headers["Content-Type"] == "application/json"
    reply = centre.get("/api/v1/query?value=power&by=node&limit=1&format=csv")
    assert reply.text == "node,power\nbobs_node,7777\n"
    assert reply.headers["Content-Type"] == "text/csv; charset=utf-8"


def test_the_catalog_follows_the_store(server):
    def names():
        return {value["name"] for value in server.get("/api/v1/catalog").json["values"]}

    assert "memory_free" not in names()
    assert server.write("mem,host=n1 free=1i 1").status == 204
    assert "memory_free" in names()
    assert server.write("mem,host=n1 total=2i 2").status == 204
    assert server.rows("memory_total") == [[2]]


def test_a_change_to_the_catalog_or_its_aliases_counts_at_once(serve, write_catalog):
    def write(units):
        columns = {"host": {"domain": "node"}, "p": {"value": "power", "units": units}}
        bmc = {"path": "bmc.csv", "columns": columns, "node_names": {"aliases": "names.txt"}}
        return write_catalog({"datasets": {"bmc": bmc}})

    catalog = write("W")
    catalog.with_name("bmc.csv").write_text("host,p\nbmc1,2\n")
    catalog.with_name("names.txt").write_text("bmc1 n1\n")
    server = serve("--catalog", catalog)
    assert server.rows("power", "--by", "node") == [["n1", 2]]
    catalog.with_name("names.txt").write_text("bmc1 n22\n")
    assert server.rows("power", "--by", "node") == [["n22", 2]]
    write("kW")
    assert server.rows("power", "--by", "node") == [["n22", 2000]]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("query energy count(job) last(user) --by application", 0),
        ("query power memory_free --by node --format json", 0),
        ("query power --by application,time --format csv", 0),
        ("query power --by node,time --timezone Asia/Tokyo --quiet", 0),
        ("query power last(user) --by node,time --plot", 0),
        ("query power --where node=none --by node", 0),
        ("query powr", 2),
        ("query humidity --by user --format json", 1),
        ("explain energy --by user", 0),
        ("explain energy --by user --format dot", 0),
        ("list", 0),
        ("list pow* --format csv", 0),
    ],
)
def test_a_command_gives_the_same_through_a_server(both, command, status):
    here, there = both(*command.split())
    assert here == there
    assert here[0] == status


def test_a_remote_answer_can_go_into_a_table(racklens, centre, tmp_path):
    (tmp_path / "token").write_text(f"{centre.token}\n")
    remote = ["--server", f"{centre.url}/", "--token-file", tmp_path / "token"]
    racklens.ok("query", "max(power)", *remote, "-o", tmp_path / "a.db", "--table", "peak")
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        assert database.execute("SELECT * FROM peak").fetchall() == [(7777,)]


@pytest.mark.parametrize(
    ("flags", "token", "status", "cause"),
    [
        ("", "", 2, "needs a token"),
        ("", "wrong", 1, "the token is unknown"),
        ("--sql SELECT", None, 2, "cannot have --sql"),
        ("--threads 2", None, 2, "--server does not go with --threads"),
        ("--format parquet", None, 2, "--server does not go with Parquet"),
        ("--server 127.0.0.1", None, 2, "not the URL of an HTTP server"),
    ],
)
def test_a_remote_command_says_what_is_wrong(racklens, centre, flags, token, status, cause):
    env = {"RACKLENS_TOKEN": centre.token if token is None else token}
    words = ["query", "power", "--server", centre.url, *flags.split()]
    assert cause in racklens.refused(*words, env=env, status=status)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--sql", "SELECT 1"], "cannot have --sql"),
        (["--sql=SELECT 1"], "cannot have --sql"),
        (["--unmatched", "--sql", "SELECT 1"], "cannot have --sql"),
        (["--catalog", "racklens.yaml"], "cannot have --catalog"),
        (["-o", "answer.csv"], "unknown option '-o'"),
        (["--using", "./jobs.csv"], "./jobs.csv"),
        (["--timezone", "../zoneinfo/UTC"], "unknown time zone"),
        (["--timezone", "/usr/share/zoneinfo/UTC"], "unknown time zone"),
        (["max(power):W') FROM x --"], "W') FROM x"),
        (["--where", "node=n[1-999999]"], "too many members"),
        (["--where=node==n[1-999999]"], "too many members"),
        (["--where", "node=n[1-50000]"] * 5, "too many members"),
        (["power"] * 300, "at most 256 words"),
    ],
)
@pytest.mark.parametrize("route", ["/api/v1/query", "/api/v1/plan"])
def test_a_question_cannot_carry_sql_or_a_file(centre, route, words, cause):
    reply = centre.ask("power", *words, route=route)
    assert (reply.status, reply.json["status"]) == (400, "usage")
    assert cause in reply.json["message"]


def test_a_tests_text_stays_text(centre):
    assert centre.rows("power", "--by", "node", "--where", "node=n1' OR '1'='1") == []


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("value=power&sql=SELECT+1", None, "cannot have --sql"),
        ("value=power&value=--sql%3DSELECT+1", None, "cannot have --sql"),
        ("value=power%00x", None, "NUL"),
        ("value=%ff", None, "not UTF-8"),
        ("value=power&%ff%0d%0a=1", None, "cannot have --"),
        ("value=power&format=parquet", None, "the format is json, csv or records"),
        ("value=power&unmatched=1", None, "true or false"),
        ("", None, "names no value"),
        ("", '{"words": ["power"], "steps": []}', "but not 'steps'"),
        ("", '{"words": ["power", 1]}', "list of strings"),
        ("", '{"words": ["power\\u0000"]}', "not a JSON object"),
        ("", '["power"]', "not a JSON object"),
        ("", "[" * 100_000, "not a JSON object"),
    ],
    ids=lambda text: text and text[:30],
)
def test_a_malformed_request(centre, query, body, cause):
    reply = centre.request("POST" if body else "GET", f"/api/v1/query?{query}", body)
    assert reply.status == 400
    assert cause in reply.json["message"]


@pytest.mark.parametrize("form", ["json", "words", "dot", "sql"])
def test_only_an_administrator_sees_files_in_a_plan(centre, tokens, form):
    words = ["memory_free", "gpu_power", "--by", "job"]
    route = f"/api/v1/plan?format={form}"
    shown = centre.ask(*words, route=route).text
    assert "/rule/path" in shown
    assert form == "dot" or str(centre.store.parent) in shown
    hidden = centre.ask(*words, route=route, token=tokens["read"])
    assert hidden.status == (403 if form == "sql" else 200)
    assert "/" not in hidden.text
    if form == "json":
        assert len(hidden.json["steps"]) == len(json.loads(shown)["steps"])


def test_only_an_administrator_is_told_of_a_fault_in_the_data(centre, tokens):
    told, spared = centre.ask("voltage"), centre.ask("voltage", token=tokens["read:user=ann"])
    assert told.status == spared.status == 500
    assert "broken.csv:2" in told.text and "bobs_cell" in told.text
    assert spared.json["message"] == "a question failed"
    assert "bobs_cell" in centre.log
