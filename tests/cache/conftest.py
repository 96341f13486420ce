import pytest
from cache_support import FILES, JOBS, LAYOUT, SAMPLES, Site, samples


@pytest.fixture(autouse=True)
def private_default_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    monkeypatch.delenv("RACKLENS_CATALOG", raising=False)


@pytest.fixture
def make_site(racklens, write_catalog):
    """`files` add to the usual ones, `bmc` to that dataset's keys, `keys` to the catalog's."""

    def make(files=None, bmc=None, **keys) -> Site:
        dataset = {"path": "bmc/*", "columns": SAMPLES, **(bmc or {})}
        catalog = {"datasets": {"bmc": dataset, "layout": LAYOUT, "jobs": JOBS}, **keys}
        files = {**FILES, **(files or {"bmc/a.csv": samples()})}
        return Site(racklens, write_catalog(catalog, files))

    return make


@pytest.fixture
def site(make_site) -> Site:
    return make_site()
