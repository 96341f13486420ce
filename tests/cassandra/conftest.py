"""One real Cassandra for the tests that are marked `cassandra`: `./run test --cassandra`."""

import os

import pytest
from cassandra_server import PYTHON, Cassandra


@pytest.fixture(autouse=True)
def _without_the_users_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CASSANDRA_", "RACKLENS_MODULE_", "RACKLENS_PYTHON")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def running_cassandra(tmp_path_factory):
    with Cassandra(tmp_path_factory.mktemp("cassandra")) as running:
        yield running


@pytest.fixture
def cassandra(running_cassandra, monkeypatch):
    """With its password, and a Python that has its driver, in the environment."""
    monkeypatch.setenv("CASSANDRA_PASSWORD", running_cassandra.password)
    monkeypatch.setenv("RACKLENS_PYTHON", str(PYTHON))
    monkeypatch.setenv("RACKLENS_MODULE_TIME", "2m")
    return running_cassandra


@pytest.fixture
def catalog_of(write_catalog, cassandra):
    """Gives a catalog of one dataset in Cassandra."""

    def make(**keys):
        columns = {"t": {"domain": "time"}, "host": {"domain": "node"}, "w": {"value": "power"}}
        dataset = {"format": "cassandra", "server": cassandra.address, "columns": columns, **keys}
        return write_catalog({"datasets": {"own": dataset}})

    return make
