import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).parents[1] / x) for x in ("store", "server", "databases", "cli")]

from disk import Disk
from store_support import Store


@pytest.fixture
def store(racklens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Store(racklens, tmp_path / "store")


@pytest.fixture
def disk(racklens, tmp_path):
    return Disk(racklens, tmp_path / "disk")
