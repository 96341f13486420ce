"""Progress, and stopping in the middle."""

import signal
import time

import pytest
from cli_support import ENDLESS, MANY_ROWS, PATIENCE_S, on_terminal, started, strays


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_long_query_shows_progress_and_stops_in_order(racklens, site, number, status):
    with on_terminal(racklens, *ENDLESS, "-o", "a.csv", "--no-color", columns=40) as terminal:
        terminal.read(until=b"%")
        terminal.process.send_signal(number)
        *frames, last = terminal.read().split("\r\033[K")
        assert terminal.process.wait(PATIENCE_S) == status
    assert max(map(len, frames)) < 40
    assert last == "error: interrupted\n"
    assert strays(site) == set()


def test_there_is_no_progress_without_a_terminal(racklens):
    """The second process starts later, so its progress shows that the first's was due."""
    with started(racklens, *ENDLESS) as piped, on_terminal(racklens, *ENDLESS) as terminal:
        terminal.read(until=b" 2 s")
        piped.send_signal(signal.SIGINT)
        output, errors = piped.communicate(timeout=PATIENCE_S)
    assert (piped.returncode, output) == (130, b"") and b"%" not in errors


@pytest.mark.parametrize("form", ["table", "csv", "json", "parquet"])
def test_it_stops_while_blocked_on_a_full_pipe(racklens, site, monkeypatch, form):
    monkeypatch.setenv("TMPDIR", str(site))
    with started(racklens, *MANY_ROWS, "--format", form) as process:
        assert process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 130
    assert strays(site) == set()


def test_it_stops_while_writing_a_file_and_keeps_the_old_one(racklens, site):
    (site / "a.csv").write_text("old")
    sql = "SELECT sqrt(i) AS a, ln(i + 1) AS b FROM range(5000000) t(i)"
    with started(racklens, "query", "power", "--sql", sql, "-o", "a.csv") as process:
        while strays(site) == {"a.csv"}:
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 130
    assert (site / "a.csv").read_text() == "old" and strays(site) == {"a.csv"}
