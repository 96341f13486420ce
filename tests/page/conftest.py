"""One real Chromium, and real servers on loopback for it to look at."""

import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

sys.path += [str(Path(__file__).parents[1] / name) for name in ("server", "analyses")]

from page_visitor import Visitor
from server_process import PATIENCE_S, Server
from small_centre import write_centre

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Not for the session, in which Playwright's event loop would run beneath other tests."""
    expect.set_options(timeout=PATIENCE_S * 1000)
    program = shutil.which("chromium")
    if not program:
        pytest.fail("there is no chromium on the PATH: ./run test installs it", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visitor(browser):
    """Any test fails if the page reaches for another origin, throws, or breaks its policy."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        visitor = Visitor(context)
        yield visitor
        assert visitor.requests
        assert [url for url in visitor.requests if not url.startswith(visitor.base)] == []
        assert visitor.faults == []


@pytest.fixture(scope="session")
def site_analyses(tmp_path_factory):
    return tmp_path_factory.mktemp("site_analyses")


@pytest.fixture(scope="session")
def centre(racklens, site_analyses, tmp_path_factory):
    """See small_centre.py for its answers. Nothing is written to it."""
    folder = tmp_path_factory.mktemp("page_centre")
    flags = ["--catalog", write_centre(folder), "--analyses", site_analyses]
    with Server(racklens.path, folder / "store", *flags) as running:
        yield running


@pytest.fixture(scope="session")
def bob(centre):
    return centre.add_token("bob", "read:user=bob")


@pytest.fixture
def empty(racklens, tmp_path):
    with Server(racklens.path, tmp_path / "store") as running:
        yield running
