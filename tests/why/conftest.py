"""The worked site, on a server."""

import functools
import sys
from pathlib import Path

import pytest
import worked_site

sys.path.append(str(Path(__file__).parents[1] / "server"))  # for server_process
sys.path.append(str(Path(__file__).parents[2]))  # for bench.why

from server_process import Server


@pytest.fixture(scope="session")
def site_catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worked_site")
    for name, text in worked_site.FILES.items():
        (folder / name).write_text(text)
    return folder / "racklens.yaml"


@pytest.fixture(scope="session")
def site(racklens, site_catalog):
    with Server(racklens.path, site_catalog.parent / "store", "--catalog", site_catalog) as server:
        assert server.write("\n".join(worked_site.lines())).status == 204
        yield server


@pytest.fixture(scope="session")
def why(site):
    @functools.cache
    def diagnose(job, token=None):
        reply = site.get(f"/api/v1/why?job={job}", token=token)
        assert reply.status == 200, reply.text
        return reply.json

    return diagnose
