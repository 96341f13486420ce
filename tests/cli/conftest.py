import pytest
from cli_support import CATALOG, FILES


@pytest.fixture(autouse=True)
def site(write_catalog, monkeypatch):
    """The folder, which is also the working one, that holds the catalog and its files."""
    folder = write_catalog(CATALOG, FILES).parent
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("RACKLENS_CATALOG", "NO_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    return folder
