"""`import --follow` on the files of an LDMS store."""

import signal
from contextlib import contextmanager

import pytest
from server_process import wait_for
from store_support import running

HEADER = "#Time,Time_usec,ProducerName,component_id,job_id,app_id,MemTotal,MemAvailable\n"
REORDERED = "#Time,ProducerName,MemAvailable,MemTotal\n"
START = 1709251200


def lines(*minutes: int) -> str:
    """Each has as many KiB in total as its minute's number."""
    return "".join(f"{START + 60 * m}.001,1000,n1,1,7,0,{m},0\n" for m in minutes)


def append(file, text: str) -> None:
    with file.open("a") as stream:
        stream.write(text)


@pytest.fixture
def follow(store, write_catalog):
    """Gives a function that waits until the store has just the rows of those minutes."""
    write_catalog({"datasets": {"mem": {"path": "meminfo.1*", "format": "ldms"}}})

    @contextmanager
    def start():
        words = ["import", "--follow", "--every", "100ms", "--store", store.path]
        with running(store.racklens, *words) as process:

            def has_row_of(minute):
                assert process.poll() is None, process.stderr.read()
                result = store.run("query", "max(memory_total):KiB", "--format=csv")
                return result.stdout.split()[1:] == [str(minute)]

            def expect(*minutes):
                wait_for(lambda: has_row_of(minutes[-1]))
                rows = store.rows("memory_total:KiB", "count(memory_total)", "--by", "time")
                assert [row[1:] for row in rows] == [[str(minute), "1"] for minute in minutes]

            assert any("racklens list" in line for line in process.stderr)
            yield expect

    return start


def test_a_file_that_grows_and_rolls_over(store, follow, tmp_path):
    first, second = tmp_path / "meminfo.1", tmp_path / "meminfo.10"
    (tmp_path / "meminfo.HEADER").write_text(HEADER)
    first.write_text(lines(1, 2))
    with follow() as expect:
        expect(1, 2)
        append(first, lines(3) + lines(40)[:-4])
        expect(1, 2, 3)
        append(first, lines(40)[-4:])
        second.write_text(lines(41))
        wait_for(lambda: store.tables()["mem"]["rows"] == 5)
        expect(1, 2, 3, 40, 41)
    append(second, lines(42))
    with follow() as expect:
        expect(1, 2, 3, 40, 41, 42)
    assert store.tables()["mem"]["rows"] <= 7  # one may have lacked its mark at the kill


def test_following_ends_at_ctrl_c_without_an_error(store, tmp_path):
    (tmp_path / "meminfo.1").write_text(HEADER + lines(1))
    words = ["import", tmp_path / "meminfo.1", "--follow", "--every", "30d", "--store", store.path]
    with running(store.racklens, *words) as process:
        assert any("shows what can be asked" in line for line in iter(process.stderr.readline, ""))
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_daemon_that_restarts_with_other_columns(follow, tmp_path):
    file = tmp_path / "meminfo.1"
    file.write_text(HEADER + lines(1))
    with follow() as expect:
        append(file, REORDERED + f"{START + 120},n1,0,2\n")
        expect(1, 2)
        append(file, f"{START + 180},n1,0,3\n")
        expect(1, 2, 3)


def test_a_file_that_is_started_afresh(follow, tmp_path):
    file, draft = tmp_path / "meminfo.1", tmp_path / "draft"
    file.write_text(HEADER + lines(1, 2))
    with follow() as expect:
        file.write_text(HEADER + lines(3))
        expect(1, 2, 3)
        draft.write_text(HEADER + lines(4, 5, 6))
        draft.replace(file)
        expect(1, 2, 3, 4, 5, 6)
