"""Addresses, passwords and TLS."""

import socket
import sys

import pytest
from cassandra_server import HOST, make_certificate

ASK = ("query", "cluster", "--format=csv", "--catalog")
LOCAL = {"table": "system.local", "columns": {"cluster_name": {"domain": "cluster"}}}
ANSWER = "cluster\nracklens tests\n"


@pytest.fixture
def deaf_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield held.getsockname()[1]


@pytest.mark.cassandra
def test_the_password_comes_from_the_environment_and_is_never_shown(
    racklens, cassandra, catalog_of
):
    anonymous = catalog_of(server=cassandra.address.replace("ann@", ""), **LOCAL)
    assert racklens.ok(*ASK, anonymous, env={"CASSANDRA_USER": "ann"}) == ANSWER
    assert "$CASSANDRA_PASSWORD" in racklens.refused(*ASK, anonymous)
    catalog = catalog_of(**LOCAL)
    wrong = {"CASSANDRA_PASSWORD": "hunter2", "RACKLENS_MODULE_LOG": "/dev/stderr"}
    error = racklens.refused(*ASK, catalog, env=wrong)
    assert "username ann and/or password are incorrect" in error and "hunter2" not in error
    plan = racklens.ok("explain", "cluster", "--format=json", "--catalog", catalog)
    assert cassandra.address in plan and cassandra.password not in plan


@pytest.mark.cassandra
def test_tls(racklens, cassandra, catalog_of, tmp_path):
    """The server takes its own certificate as a client's."""
    ours, other = cassandra.certificate, make_certificate(tmp_path / "other")
    client = f"sslcert={ours}&sslkey={ours.with_suffix('.key')}"

    def catalog(host, options, keys=LOCAL):
        return catalog_of(server=f"{cassandra.address.replace(HOST, host)}?{options}", **keys)

    clients = {
        "query": "SELECT ssl_enabled FROM system_views.clients",
        "columns": {"ssl_enabled": {"domain": "cluster"}},
    }
    assert "true" in racklens.ok(*ASK, catalog(HOST, f"{client}&sslmode=require", clients)).split()
    trusting = f"{client}&sslrootcert={ours}"
    assert racklens.ok(*ASK, catalog("localhost", trusting)) == ANSWER
    assert racklens.ok(*ASK, catalog(HOST, f"{trusting}&sslmode=verify-ca")) == ANSWER
    for host, options, message in [
        (HOST, trusting, "IP address mismatch"),
        ("localhost", f"{client}&sslrootcert={other}", "certificate verify failed"),
        ("localhost", f"sslrootcert={ours}", "cannot reach Cassandra"),
    ]:
        assert message in racklens.refused(*ASK, catalog(host, options))


@pytest.mark.cassandra
def test_a_host_that_is_down(racklens, cassandra, catalog_of, deaf_port):
    error = racklens.refused(*ASK, catalog_of(server=f"cassandra://{HOST}:{deaf_port}", **LOCAL))
    assert f"cannot reach Cassandra: {HOST}:{deaf_port}: Connection refused" in error
    both = cassandra.address.replace("@", f"@{HOST}:{deaf_port},")
    assert racklens.ok(*ASK, catalog_of(server=both, **LOCAL)) == ANSWER


@pytest.mark.cassandra
def test_a_host_that_never_answers(racklens, catalog_of):
    with socket.create_server((HOST, 0)) as silent:
        server = f"cassandra://{HOST}:{silent.getsockname()[1]}?connect_timeout=1"
        error = racklens.refused(*ASK, catalog_of(server=server, **LOCAL))
    assert "cannot reach Cassandra" in error and "timed out" in error.lower()


@pytest.mark.cassandra
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("x/site", "is written cassandra://USER@HOST:PORT"),
        ("/site?ssl=1", "the options of Cassandra's address are consistency,"),
        ("/site?sslmode=maybe", "'sslmode' is one of disable,"),
        ("/site?consistency=some", "'consistency' is one of"),
        ("/site?connect_timeout=soon", "a whole number of seconds"),
        ("/site?sslrootcert=/absent", "'sslrootcert': No such file"),
        ("/site?sslcert=/absent", "'sslkey': No such file"),
    ],
)
def test_a_faulty_address(racklens, catalog_of, deaf_port, ending, message):
    catalog = catalog_of(server=f"cassandra://{HOST}:{deaf_port}{ending}", **LOCAL)
    assert message in racklens.refused(*ASK, catalog)


# The rest needs no Cassandra.


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"server": "cassandra://ann:hunter2@{place}/site"}, "put it in $CASSANDRA_PASSWORD"),
        ({"server": "cassandra://{place}/site?password=hunter2"}, "must not hold a password"),
        ({"server": "{place}"}, "is written cassandra://"),
        ({"path": "cassandra://ann:hunter2@{place}"}, "and a 'server', but no 'path'"),
        ({}, "has no 'server'"),
        ({"server": "cassandra://{place}", "query": "SELECT 1"}, "either 'table' or 'query'"),
        ({"server": "cassandra://{place}"}, "pip install cassandra-driver"),
    ],
)
def test_a_dataset_is_refused(racklens, write_catalog, deaf_port, keys, message):
    keys = {key: text.format(place=f"{HOST}:{deaf_port}") for key, text in keys.items()}
    catalog = write_catalog({"datasets": {"own": {"format": "cassandra", **LOCAL, **keys}}})
    error = racklens.refused(*ASK, catalog, env={"RACKLENS_PYTHON": sys.executable})
    assert message in error and "hunter2" not in error


def test_a_destination_is_refused(racklens, write_catalog, deaf_port):
    dataset = {"path": "a.csv", "columns": LOCAL["columns"]}
    catalog = write_catalog({"datasets": {"a": dataset}}, {"a.csv": "cluster_name\nc\n"})
    words = (
        "query",
        "cluster",
        "--catalog",
        catalog,
        "-o",
        f"cassandra://a:hunter2@{HOST}:{deaf_port}",
    )
    for more, message in [((), "add --table NAME"), (("--table=t",), "must not hold a password")]:
        error = racklens.refused(*words, *more, status=2)
        assert message in error and "hunter2" not in error
