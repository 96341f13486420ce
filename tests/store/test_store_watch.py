"""A newcomer watches their own machine, and asks about it."""

import csv
import re
import signal
from pathlib import Path

from store_support import PATIENCE_S, Store, running


def test_watch_and_then_ask(racklens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME")
    with running(racklens, "watch", "--interval", "1s") as watch:
        assert any("racklens query memory_used --by time\n" in line for line in watch.stderr)
        text = racklens.ok("query", "memory_used:KiB", "--by", "time", "--format=csv")
        watch.send_signal(signal.SIGINT)
        assert watch.wait(PATIENCE_S) == 0, watch.stderr.read()

    total = int(re.search(r"MemTotal: *(\d+)", Path("/proc/meminfo").read_text())[1])
    _, *rows = csv.reader(text.splitlines())
    assert rows
    assert all(0 < float(used) < total for _, used in rows)
    Store(racklens, tmp_path / ".local/share/racklens/store").assert_tidy()
