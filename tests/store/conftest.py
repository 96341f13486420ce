import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from disk import Disk
from store_support import Store

sys.path.append(str(Path(__file__).parents[1] / "server"))  # for server_process

from server_process import Server


@pytest.fixture
def store(racklens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Store(racklens, tmp_path / "store")


@pytest.fixture
def disk(racklens, tmp_path):
    return Disk(racklens, tmp_path / "disk")


@pytest.fixture
def serve(store):
    """Starts a server on the test's store, and stops it afterwards."""
    with ExitStack() as stack:
        yield lambda *flags, program=store.racklens: stack.enter_context(
            Server(program.path, store.path, *flags)
        )
