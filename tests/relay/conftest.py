import pytest
from adios_site import Site, namespaces


@pytest.fixture
def enter():
    with namespaces() as words:
        yield words


@pytest.fixture
def site(tmp_path, racklens, build, enter):
    if not (build / "racklens-adios2").exists():
        pytest.fail("this build has no ADIOS2: try ./run test --adios2", pytrace=False)
    site = Site(tmp_path, racklens.path, build, enter)
    yield site
    site.close()
