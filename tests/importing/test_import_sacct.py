"""`import --sacct`, with a script in place of Slurm's."""

import os
import re
import signal
from datetime import UTC, datetime, timedelta

import pytest
from server_process import wait_for
from store_support import running

HEADER = "JobID|User|State|Submit|Start|End|NodeList|AllocCPUS|JobName\n"
SUBMIT = "2024-03-01T23:00:00"
PENDING = f"7|ann|PENDING|{SUBMIT}|Unknown|Unknown|None assigned|0|sweep\n"
RUNNING = f"7|ann|RUNNING|{SUBMIT}|2024-03-02T01:00:00|Unknown|n[1-2]|8|sweep\n"
FINISHED = f"7|ann|COMPLETED|{SUBMIT}|2024-03-02T01:00:00|2024-03-02T04:00:00|n[1-2]|8|sweep\n"


class Sacct:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        (folder / "sacct").write_text(
            f'#!/bin/sh\ncd "{folder}"\necho "TZ=$TZ $*" >>calls\ncat answer\n'
        )
        (folder / "sacct").chmod(0o755)

    def answer(self, *records: str) -> None:
        (self.folder / "draft").write_text(HEADER + "".join(records))
        (self.folder / "draft").replace(self.folder / "answer")

    @property
    def periods(self) -> list[list[datetime]]:
        calls = (self.folder / "calls").read_text().splitlines()
        assert all(call.startswith("TZ=UTC0 --allusers --duplicates") for call in calls)
        return [
            [datetime.fromisoformat(f"{time}Z") for time in re.findall(r"time=(\S+)", call)]
            for call in calls
        ]


@pytest.fixture
def sacct(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("TZ", "America/Chicago")
    return Sacct(tmp_path / "bin")


def states(store) -> list[list[str]]:
    return store.rows("job_state", "--by", "job")


def test_a_job_goes_from_pending_to_finished_and_never_back(store, sacct):
    for record, state in [
        (PENDING, "PENDING"),
        (RUNNING, "RUNNING"),
        (PENDING, "RUNNING"),
        (FINISHED, "COMPLETED"),
        (RUNNING, "COMPLETED"),
    ]:
        sacct.answer(record)
        store.ok("import", "--sacct", "--since", "1d")
        assert states(store) == [["7", state]]
    assert store.rows("elapsed:h", "core_time:h", "--by", "job") == [["7", "3", "24"]]
    assert store.tables()["jobs"]["rows"] == 1


def test_waiting_tasks_of_an_array_leave_nothing_behind(store, sacct):
    sacct.answer(PENDING.replace("7|", "7_[1-3]|"), PENDING.replace("7|", "8|"))
    store.ok("import", "--sacct", "--since", "1d")
    cancelled = f"7_[2-3]|ann|CANCELLED by 0|{SUBMIT}|None|{SUBMIT}|None assigned|0|sweep\n"
    sacct.answer(RUNNING.replace("7|", "7_1|"), cancelled)
    store.ok("import", "--sacct", "--since", "1d")
    assert dict(states(store)) == {"7_1": "RUNNING", "7_[2-3]": "CANCELLED", "8": "PENDING"}


def test_a_table_keeps_to_one_kind_of_id(store, sacct):
    sacct.answer(FINISHED)
    store.ok("import", "--sacct", "--since", "1d")
    assert "was begun without --raw-ids" in store.refused("import", "--sacct", "--raw-ids")
    assert "needs --sacct" in store.refused("import", "--raw-ids", status=2)
    store.ok("store", "drop", "jobs")
    store.ok("import", "--sacct", "--since", "1d", "--raw-ids")
    store.ok("import", "--sacct")
    calls = (sacct.folder / "calls").read_text()
    assert re.findall(r"--format=(\w+)", calls) == ["JobID", "JobIDRaw", "JobIDRaw"]


def test_an_old_export_is_replayed(store, sacct, tmp_path, write_catalog):
    sacct.answer(FINISHED)
    store.ok("import", "--sacct", "--since", "1d")
    export = HEADER + PENDING + RUNNING + FINISHED.replace("7|", "6|")
    write_catalog({"datasets": {"jobs": {"path": "old", "format": "sacct"}}}, {"old": export})
    store.ok("import")
    assert states(store) == [["6", "COMPLETED"], ["7", "COMPLETED"]]
    assert store.rows("core_time:h") == [["48"]]


def test_polls_leave_no_gap_even_after_a_failure(store, sacct):
    before = datetime.now(UTC)
    sacct.answer()
    store.ok("import", "--sacct")
    starts, ends = zip(*sacct.periods, strict=True)
    assert starts[1:] == ends[:-1]
    assert ends[-1] - starts[0] == timedelta(days=30)
    assert before.replace(microsecond=0) <= ends[-1] <= datetime.now(UTC)

    (sacct.folder / "answer").unlink()
    assert "sacct exited with status 1" in store.refused("import", "--sacct")
    sacct.answer(RUNNING)
    store.ok("import", "--sacct")
    assert sacct.periods[-1][0] == ends[-1] - timedelta(minutes=15)


def test_a_failure_is_seen_though_the_parent_ignored_sigchld(store, sacct):
    words = ["import", "--sacct", "--since", "1d", "--store", store.path]
    deaf = {"preexec_fn": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)}
    with running(store.racklens, *words, **deaf) as process:
        assert "sacct exited with status 1" in process.stderr.read()
        assert process.wait() == 1


def test_following_ends_without_an_error_while_sacct_is_at_work(store, sacct):
    sacct.answer(RUNNING)
    words = ["import", "--sacct", "--since", "1d", "--follow", "--every", "100ms"]
    with running(store.racklens, *words, "--store", store.path) as process:
        assert any("shows what can be asked" in line for line in iter(process.stderr.readline, ""))
        os.mkfifo(sacct.folder / "pipe")
        (sacct.folder / "pipe").replace(sacct.folder / "answer")
        with open(sacct.folder / "answer", "w"):  # once sacct reads it
            process.terminate()
            status = process.wait()
        assert (status, process.stderr.read()) == (0, "")


def test_following_outlasts_a_failure(store, sacct):
    words = ["import", "--sacct", "--since", "1d", "--follow", "--every", "100ms"]
    with running(store.racklens, *words, "--store", store.path) as process:
        assert any("sacct exited" in line for line in process.stderr)
        for record, state in [(RUNNING, "RUNNING"), (FINISHED, "COMPLETED")]:
            sacct.answer(record)
            wait_for(
                lambda state=state: state in store.run("query", "job_state", "--by=job").stdout
            )
        assert states(store) == [["7", "COMPLETED"]]
