"""The small centre, and a folder of analyses that starts each test empty."""

import json
import os
import shutil
import sys

import pytest
from module_support import ModuleServer, write_centre


@pytest.fixture(autouse=True)
def _without_the_users_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("RACKLENS_MODULE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RACKLENS_PYTHON", sys.executable)


@pytest.fixture(scope="session")
def centre(tmp_path_factory):
    return write_centre(tmp_path_factory.mktemp("centre"))


@pytest.fixture(scope="session")
def lasting_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("modules")


@pytest.fixture(autouse=True)
def folder(lasting_folder, monkeypatch):
    shutil.rmtree(lasting_folder)
    lasting_folder.mkdir()
    monkeypatch.setenv("RACKLENS_ANALYSES", str(lasting_folder))
    return lasting_folder


@pytest.fixture
def report(racklens, centre):
    """Gives a report's panels by name."""

    def run(*words, catalog=centre, **options):
        text = racklens.ok("report", *words, "--catalog", catalog, "--format=json", **options)
        return {panel["name"]: panel for panel in json.loads(text)["panels"]}

    return run


@pytest.fixture
def failure(racklens, centre):
    """Gives the error of a report, as JSON."""

    def run(*words, status=1, **options):
        words = ("report", *words, "--catalog", centre, "--format=json")
        return json.loads(racklens.refused(*words, status=status, **options))

    return run


@pytest.fixture(scope="session")
def server(racklens, centre, lasting_folder, tmp_path_factory):
    store = tmp_path_factory.mktemp("served") / "store"
    flags = ("--catalog", centre, "--analyses", lasting_folder)
    with ModuleServer(racklens.path, store, *flags) as running:
        yield running


@pytest.fixture(scope="session")
def bob(server):
    return server.add_token("bob", "read:user=bob")
