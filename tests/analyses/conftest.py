"""The small centre, and its reports."""

import json
import sys
from pathlib import Path

import pytest
from small_centre import write_centre

sys.path.append(str(Path(__file__).parents[1] / "server"))  # for server_process

from server_process import Server


@pytest.fixture(autouse=True)
def _without_the_users_analyses(monkeypatch):
    monkeypatch.delenv("RACKLENS_ANALYSES", raising=False)


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    return write_centre(tmp_path_factory.mktemp("small_centre"))


@pytest.fixture
def report(racklens, catalog):
    """Gives a report's panels by name."""

    def run(*words, catalog=catalog):
        text = racklens.ok("report", *words, "--catalog", catalog, "--format=json")
        return {panel["name"]: panel for panel in json.loads(text)["panels"]}

    return run


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("analyses")


@pytest.fixture(scope="session")
def server(racklens, catalog, folder, tmp_path_factory):
    store = tmp_path_factory.mktemp("served") / "store"
    with Server(racklens.path, store, "--catalog", catalog, "--analyses", folder) as running:
        yield running


@pytest.fixture(scope="session")
def bob(server):
    return server.add_token("bob", "read:user=bob")
