"""An import that is stopped goes on from where it was."""

import errno
import re
import signal
import time

import pytest
from cli_support import on_terminal
from database_support import SAMPLES
from server_process import wait_for
from store_support import PATIENCE_S, running

# Long notes make few rows fill several writes.
ROWS, NOTE = 6000, "x" * 4000


@pytest.fixture(autouse=True)
def _large_file(write_catalog):
    lines = "".join(f"{1700000000 + i // 10},n{i % 10},{i},{NOTE}\n" for i in range(ROWS))
    dataset = {"path": "bmc.csv", "columns": SAMPLES}
    write_catalog({"datasets": {"bmc": dataset}}, {"bmc.csv": "t,host,w,note\n" + lines})


def assert_resumes(store):
    (count,) = re.findall(r"bmc: (\d+) rows", store.ok("import"))
    assert 0 < int(count) < ROWS
    rows = store.rows("count(power)", "min(power)", "max(power)")
    assert rows == [[str(ROWS), "0", str(ROWS - 1)]]
    assert store.tables()["bmc"]["rows"] == ROWS
    store.assert_tidy()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_after_a_signal_between_rows_and_their_mark(store, disk, stop):
    disk.hold("sync */log/*.log", after=1)
    with running(disk.program, "import", "--store", store.path) as process:
        wait_for(lambda: disk.hits)
        process.send_signal(stop)
        disk.mend()
        assert process.wait(PATIENCE_S) in (128 + stop, -stop)
    assert_resumes(store)


def test_after_a_full_disk(store, disk):
    disk.fail("write */log/*.log", errno.ENOSPC, after=1)
    assert "No space left on device" in disk.program.refused("import", "--store", store.path)
    assert_resumes(store)


def test_progress_shows_on_a_terminal_and_is_wiped(store, disk, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    disk.hold("sync */log/*.log")
    with on_terminal(disk.program, "import", "--store", store.path) as terminal:
        wait_for(lambda: disk.hits)
        time.sleep(1.1)  # a run shows nothing in its first second
        disk.mend()
        text = terminal.read()
        assert terminal.process.wait(PATIENCE_S) == 0
    assert re.search(r"\[[= ]{20}\] +\d+% +\d+ s  importing bmc: [1-9]\d* rows", text)
    assert f"bmc: {ROWS} rows" in text.rpartition("\r\033[K")[2]
