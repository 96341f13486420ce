"""Passwords, servers that are absent or slow, and Ctrl-C."""

import json
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from database_support import SAMPLES, Database
from postgres_server import PATIENCE_S, PORT, USER, wait_until

ONE_ROW = "SELECT 1709294400 AS t, 'n1' AS host, 5 AS w"


@pytest.fixture
def ask(write_catalog):
    def words(server, query=ONE_ROW):
        dataset = {"format": "postgres", "server": server, "query": query, "columns": SAMPLES}
        return ["query", "--catalog", write_catalog({"datasets": {"d": dataset}}), "power"]

    return words


def test_the_password_comes_from_pgpass(racklens, ask, postgres, monkeypatch, tmp_path):
    monkeypatch.delenv("PGPASSWORD")
    assert "put the password in ~/.pgpass" in racklens.refused(*ask(postgres.address))
    file = tmp_path / "pgpass"
    file.write_text(f"*:{PORT}:postgres:{USER}:{postgres.password}\n")
    file.chmod(0o600)
    racklens.ok(*ask(postgres.address), env={"PGPASSFILE": str(file)})


def test_a_wrong_password_is_not_shown(racklens, ask, postgres):
    errors = racklens.refused(*ask(postgres.address), env={"PGPASSWORD": "hunter2"})
    assert "password authentication failed" in errors and "hunter2" not in errors


@pytest.mark.parametrize(
    "lines",
    [
        "server: dbname=x password=hunter2",
        "server: dbname=x password = 'hunter2 hunter2'",
        "server: dbname=x sslpassword=hunter2",
        "server: >\n      dbname=x\n      password=hunter2",
        "server: postgresql://me:hunter2@127.0.0.1/x",
        "server: postgresql://me:hunter2/hunter2@127.0.0.1/x",
        "server: postgresql:///x?password=hunter2",
        "server: postgresql:///x?p%61ssword=hunter2",
        "server: dbname=x pwd=hunter2",
        "server: dbname=x hunter2",
        'server: "dbname=x password=hunter2" oops',
        "server: dbname=x\n    password: hunter2",
        "path: postgresql://me:hunter2@127.0.0.1/x",
        "server: dbname=x\n    timezone: postgresql://me:hunter2@127.0.0.1/x",
    ],
)
def test_a_password_in_the_catalog_is_refused_unseen(racklens, write_catalog, lines):
    catalog = write_catalog(
        "version: 1\ndatasets:\n  d:\n    format: postgres\n    table: t\n"
        f"    {lines}\n    columns:\n      w: {{value: power}}\n"
    )
    errors = racklens.refused("explain", "--catalog", catalog, "power")
    assert "racklens.yaml:" in errors and "hunter2" not in errors


def test_the_true_password_is_refused_in_a_plan_and_after_o(racklens, ask, postgres, tmp_path):
    words = ask(postgres.address)
    plan = json.loads(racklens.ok("explain", *words[1:], "--format", "json"))
    plan["datasets"]["d"]["settings"]["server"][0] += f" password={postgres.password}"
    (tmp_path / "plan.json").write_text(json.dumps(plan, indent=1))
    uri = postgres.uri.replace("@", f":{postgres.password}@")
    for errors in (
        racklens.refused("run", tmp_path / "plan.json"),
        racklens.refused(*words, "-o", uri, "--table", "t", status=2),
    ):
        assert "must not hold a password" in errors and postgres.password not in errors
    assert postgres.password not in racklens.refused("check", uri, status=2)
    assert postgres.sql("SELECT to_regclass('t')") == ["NULL"]


def test_an_absent_server_is_one_datasets_fault(racklens, ask, tmp_path):
    result = racklens.run("check", *ask(f"host={tmp_path} port={PORT}")[1:3])
    assert result.returncode == 1 and "fault" in result.stdout
    assert "PostgreSQL: connection to server on socket" in result.stderr


def test_a_connection_lost_among_the_rows_is_no_answer(racklens, ask, postgres):
    query = """SELECT i AS t, 'n' AS host, CASE WHEN i < 9000 THEN 1
        ELSE pg_terminate_backend(pg_backend_pid())::int END AS w FROM generate_series(1, 9999) i"""
    assert "PostgreSQL: terminating connection" in racklens.refused(*ask(postgres.address, query))


@pytest.fixture
def silent_server():
    """Takes connections on the loopback interface, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_S)
        yield listener, f"host=127.0.0.1 port={listener.getsockname()[1]}"


def test_connecting_times_out(racklens, ask, silent_server):
    errors = racklens.refused(*ask(f"{silent_server[1]} connect_timeout=1"))
    assert "no answer from 127.0.0.1" in errors


@contextmanager
def interrupted_afterwards(racklens, *words):
    """The message shows that it wound down in order: after most of a second it is ended unheard."""
    with subprocess.Popen([racklens.path, *map(str, words)], stderr=subprocess.PIPE) as process:
        try:
            yield process
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE_S)[1] == b"error: interrupted\n"
            assert process.returncode == 130
        finally:
            process.kill()


def test_ctrl_c_stops_connecting(racklens, ask, silent_server):
    listener, address = silent_server
    with interrupted_afterwards(racklens, *ask(address)):
        connection, _ = listener.accept()
    connection.close()


def waiting(postgres, event):
    return postgres.sql(f"SELECT 1 FROM pg_stat_activity WHERE wait_event = '{event}'")


def test_ctrl_c_stops_a_slow_query_on_the_server_too(racklens, ask, postgres):
    with interrupted_afterwards(racklens, *ask(postgres.address, f"{ONE_ROW} FROM pg_sleep(600)")):
        wait_until(lambda: waiting(postgres, "PgSleep"))
    wait_until(lambda: not waiting(postgres, "PgSleep"))


def test_ctrl_c_undoes_a_slow_write(racklens, ask, postgres):
    postgres.sql("""CREATE TABLE t (power float8, slow text DEFAULT pg_sleep(600)::text)""")
    write = ["-o", postgres.address, "--table", "t", "--if-exists", "append"]
    with interrupted_afterwards(racklens, *ask(postgres.address), *write):
        wait_until(lambda: waiting(postgres, "PgSleep"))
    wait_until(lambda: not waiting(postgres, "PgSleep"))
    assert postgres.sql("SELECT count(*) FROM t") == ["0"]


def has_open(process, file):
    folder = Path(f"/proc/{process.pid}/fd")
    return any(link.resolve() == file.resolve() for link in folder.iterdir())


@pytest.mark.parametrize("is_locked", [False, True])
def test_ctrl_c_stops_sqlite(racklens, write_catalog, postgres, tmp_path, is_locked):
    database = Database("sqlite", postgres, tmp_path / "a.db")
    database.execute("CREATE TABLE one AS SELECT 1 AS i")
    endless = "WITH RECURSIVE c(i) AS (SELECT i FROM one UNION ALL SELECT i FROM c)"
    dataset = database.dataset(query=f"{endless} {ONE_ROW} FROM c WHERE i = 0")
    catalog = write_catalog({"datasets": {"d": dataset}})
    with closing(sqlite3.connect(database.file)) as holder:
        holder.execute("BEGIN EXCLUSIVE" if is_locked else "SELECT 1")
        with interrupted_afterwards(racklens, "query", "--catalog", catalog, "power") as process:
            wait_until(lambda: has_open(process, database.file))
            time.sleep(0.2)
