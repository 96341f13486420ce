"""One PostgreSQL for all these tests, and nothing of the user's own."""

import os

import pytest
from database_support import Database
from postgres_server import running_server


@pytest.fixture(scope="session")
def server():
    with running_server() as running:
        yield running


@pytest.fixture(autouse=True)
def postgres(server, monkeypatch):
    """The server with an empty schema, and the environment pointing at it alone."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    for name, text in server.environment.items():
        monkeypatch.setenv(name, text)
    server.sql("DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public")
    return server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, postgres, tmp_path):
    return Database(request.param, postgres, tmp_path / "site.db")
