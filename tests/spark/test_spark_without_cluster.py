"""Addresses, options, scripts, and servers that are not Spark. None of this needs Java."""

import contextlib
import http.server
import signal
import socket
import subprocess
import threading

import pytest
from spark_cluster import HOST
from spark_relay import Relay, certificate

TOKEN = "SPARK_CONNECT_AUTHENTICATE_TOKEN"


@pytest.fixture
def port():
    """One that is ours, and refuses every connection."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield held.getsockname()[1]


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def question(watts, work, monkeypatch):
    monkeypatch.setenv("RACKLENS_WORK_FOLDER", str(work))
    return ["--catalog", watts(), "power", "--by=node"]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("flink", "no such engine"),
        ("spark", "names no server"),
        ("spark://PLACE", "does not start with sc://"),
        ("sc://", "no valid host"),
        ("sc://ann@PLACE", "no valid host"),
        ("sc://[::1", "no valid host"),
        (f"sc://{HOST}:", "no valid port"),
        (f"sc://{HOST}:0", "no valid port"),
        (f"sc://{HOST}:65536", "no valid port"),
        ("sc://PLACEx", "no valid port"),
        ("sc://PLACE/;use_ssl=yes", "true or false"),
        ("sc://PLACE/;colour=red", "takes only use_ssl and user_id"),
        ("sc://PLACE/;token=open-sesame", "must not hold a token"),
    ],
)
def test_a_bad_address(racklens, question, port, address, cause):
    address = address.replace("PLACE", f"{HOST}:{port}")
    message = racklens.refused("query", *question, "--engine", address, status=2)
    assert cause in message
    assert "open-sesame" not in message


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--cache"], 2, "does not use the cache"),
        (["--leave-in=kept", "--format=csv"], 2, "leaves no answer here"),
        (["--leave-in=work"], 1, "exists already"),
        (["--leave-in=absent/kept"], 1, "No such file"),
        (["--work-folder=absent"], 1, "No such file"),
        (["--work-folder=a,b"], 1, "misreads a path"),
    ],
)
def test_bad_options(racklens, question, port, tmp_path, words, status, cause):
    (tmp_path / "a,b").mkdir()
    words = ["query", *question, f"--engine=sc://{HOST}:{port}", *words]
    assert cause in racklens.refused(*words, status=status, cwd=tmp_path)


def test_sparks_options_need_spark(racklens, question):
    assert "are for Spark" in racklens.refused("query", *question, "--leave-in=kept", status=2)


@pytest.mark.parametrize(
    ("name", "value", "status", "cause"),
    [
        (TOKEN, "open-sesame\r\nx: y", 1, "must be one line"),
        ("RACKLENS_SPARK_TOKEN_FILE", "open-sesame", 1, "cannot read the file"),
        ("RACKLENS_SPARK_TIMEOUT", "soon", 2, "must be a duration"),
    ],
)
def test_a_bad_variable(racklens, question, port, name, value, status, cause):
    words = ["query", *question, f"--engine=sc://{HOST}:{port}"]
    message = racklens.refused(*words, status=status, env={name: value})
    assert cause in message
    assert "open-sesame" not in message


def test_no_server(racklens, question, port, work):
    message = racklens.refused("query", *question, f"--engine=sc://{HOST}:{port}")
    assert f"cannot connect to the Spark server at {HOST}:{port}" in message
    assert not list(work.iterdir())


def test_a_silent_server(racklens, question):
    with socket.create_server((HOST, 0)) as server:
        words = ["query", *question, f"--engine=sc://{HOST}:{server.getsockname()[1]}"]
        assert "no answer in 1 s" in racklens.refused(*words, env={"RACKLENS_SPARK_TIMEOUT": "1s"})


def test_ctrl_c_while_connecting(racklens, question, work):
    with socket.create_server((HOST, 0)) as server:
        server.settimeout(120)
        words = ["query", *question, f"--engine=sc://{HOST}:{server.getsockname()[1]}"]
        with subprocess.Popen([racklens.path, *words]) as process, server.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait(120) in (130, -signal.SIGINT)
    assert not list(work.iterdir())


def test_a_web_server(racklens, question):
    """As when the port is that of Spark's pages."""
    with http.server.HTTPServer((HOST, 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with contextlib.ExitStack() as stack:
            stack.callback(server.shutdown)
            message = racklens.refused(
                "query", *question, f"--engine=sc://{HOST}:{server.server_port}"
            )
    assert "check that Spark Connect listens there" in message


@pytest.mark.parametrize(("subject", "is_trusted"), [(f"IP:{HOST}", False), ("DNS:a.test", True)])
def test_a_bad_certificate_gets_no_request(racklens, question, tmp_path, subject, is_trusted):
    authority, context = certificate(tmp_path, subject)
    env = {TOKEN: "open-sesame", "RACKLENS_SPARK_CA_FILE": str(authority) if is_trusted else ""}
    with (
        socket.create_server((HOST, 0)) as server,
        Relay(server.getsockname()[1], context) as relay,
    ):
        words = ["query", *question, f"--engine={relay.address}/;use_ssl=true"]
        message = racklens.refused(*words, env=env)
    assert "certificate" in message
    assert "RACKLENS_SPARK_CA_FILE" in message
    assert not any(relay.requests)


SCRIPT = ["explain", "--format=sql", "--engine=spark"]


def test_a_script_sets_the_dialect_and_escapes_text(racklens, question, work):
    script = racklens.ok(*SCRIPT, *question, "--where=node=a';${b}\\é")
    assert script.index("SET `spark.sql.variable.substitute`=false;") < script.index("CREATE")
    assert "SET `spark.sql.session.timeZone`=UTC;" in script
    assert r"'a\u0027\u003B\u0024{b}\\\u00E9'" in script
    assert not list(work.iterdir())


def test_a_script_finds_converted_files_in_the_work_folder(racklens, watts, work):
    catalog = watts("a.jsonl", '{"time": 10, "node": "n1", "w": 5}\n')
    script = racklens.ok(*SCRIPT, "--catalog", catalog, "power", "--work-folder", work)
    (copy,) = work.glob("*/*/*.parquet")
    assert f"'file:{copy.parent}'" in script
    assert "a.jsonl" not in script


def test_a_script_cannot_hold_duckdbs_sql(racklens, question, work):
    message = racklens.refused(*SCRIPT, *question, "--sql=SELECT * FROM answer")
    assert "--sql is DuckDB's SQL" in message
    assert not list(work.iterdir())
