"""One real cluster for all the tests that are marked `spark`. `./run test --spark` runs them."""

import os
import secrets
import sys
from pathlib import Path

import pytest
from spark_answers import assert_alike, read_csv
from spark_cluster import Cluster

sys.path.append(str(Path(__file__).parents[1] / "contract"))  # for its random centres

TOKEN = "SPARK_CONNECT_AUTHENTICATE_TOKEN"


@pytest.fixture(autouse=True)
def _without_the_users_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("RACKLENS_SPARK_", "RACKLENS_WORK_", TOKEN)):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("spark"), token=secrets.token_hex(16)) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster, monkeypatch, tmp_path_factory):
    """Whole, whatever the last test did to it, and with its token in the environment."""
    running_cluster.mend()
    running_cluster.work_folder = tmp_path_factory.mktemp("work")
    monkeypatch.setenv(TOKEN, running_cluster.token)
    yield running_cluster
    running_cluster.thaw()


@pytest.fixture
def watts(write_catalog):
    """Makes a catalog of one dataset of samples, from a file's name and content."""

    def write(name="power.csv", content="time,node,w\n10,n1,100\n20,n1,300\n10,n2,50\n", **entry):
        columns = {"time": {"domain": "time"}, "node": {"domain": "node"}, "w": {"value": "power"}}
        dataset = {"path": name, "interval": "10s", "columns": columns, **entry}
        return write_catalog({"datasets": {"power": dataset}}, {name: content})

    return write


@pytest.fixture
def same(racklens, cluster):
    """Checks that Spark gives DuckDB's rows and notes, and returns the rows without the header."""

    def check(catalog, *words, flags=None):
        words = ["query", "--catalog", catalog, "--format=csv", *words]
        here, there = racklens.run(*words), racklens.run(*words, *(flags or cluster.flags))
        assert (here.returncode, there.returncode) == (0, 0), here.stderr + there.stderr
        rows = read_csv(there.stdout)
        assert_alike(rows, read_csv(here.stdout))
        assert there.stderr == here.stderr
        assert len(rows) > 1, "the answer is empty, so it tests nothing"
        return rows[1:]

    return check
