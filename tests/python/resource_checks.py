"""Memory, threads and Ctrl-C."""

import ctypes
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

ENDLESS = "SELECT sum(hash(i)) FROM range(1000000000000000) t(i)"
MEGABYTE = 1 << 20


class Mallinfo(ctypes.Structure):
    _fields_ = [(f"field{i}", ctypes.c_size_t) for i in range(10)]


def allocated() -> int:
    process = ctypes.CDLL(None)
    if sanitizer := getattr(process, "__sanitizer_get_current_allocated_bytes", None):
        sanitizer.restype = ctypes.c_size_t
        return sanitizer()
    process.mallinfo2.restype = Mallinfo
    figures = process.mallinfo2()
    return figures.field4 + figures.field7  # mapped, and in use in the heap


def threads() -> set[str]:
    return set(os.listdir("/proc/self/task"))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def half_read(answer):
    reader = pa.RecordBatchReader.from_stream(answer)
    reader.read_next_batch()
    return reader


@pytest.mark.parametrize("take", [lambda answer: answer.__arrow_c_stream__(), half_read, pa.table])
def test_rows_are_freed_with_their_last_holder(centre, take):
    holder = take(centre.query("power", sql="SELECT * FROM range(4000000)"))  # 32 MB
    held = allocated()
    del holder
    assert held - allocated() > 25 * MEGABYTE


def test_a_capsule_may_die_while_an_exception_is_raised(centre):
    answer = centre.query("power")
    with pytest.raises(ZeroDivisionError):
        print(answer.__arrow_c_stream__(), 1 / 0)


def test_a_capsule_is_consumed_once(centre):
    capsule = centre.query("power").__arrow_c_stream__()
    assert pa.RecordBatchReader._import_from_c_capsule(capsule).read_all().num_rows == 1
    with pytest.raises(pa.ArrowInvalid, match="released"):
        pa.RecordBatchReader._import_from_c_capsule(capsule)


@pytest.fixture
def spill(tmp_path, monkeypatch):
    folder = tmp_path / "spill"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_an_answer_keeps_no_thread_and_no_folder(centre, spill):
    before = threads()
    answers = [centre.query("power", by="rack") for _ in range(3)]
    wait_for(lambda: threads() <= before)
    assert not os.listdir(spill)
    assert [pa.table(answer).num_rows for answer in answers] == [2, 2, 2]


def test_threads_share_a_catalog_and_an_answer(centre):
    shared = centre.query("power", by="node")

    def ask(node):
        own = centre.query("power", where=f"node={node}")
        return pa.table(own)["power"][0].as_py(), pa.table(shared).num_rows

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(ask, ["n1", "n2", "n3", "n10"] * 2))
    assert found == [(1000, 4), (3000, 4), (250, 4), (500, 4)] * 2


def test_ctrl_c_stops_a_question(centre, spill):
    """The thread that presses it runs only if the question has let go of the GIL."""

    def press():
        wait_for(lambda: os.listdir(spill))
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    before = threads()
    # A background job starts with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=press).start()
        with pytest.raises(KeyboardInterrupt):
            centre.query("power", sql=ENDLESS)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert not os.listdir(spill)
    wait_for(lambda: threads() <= before)
    assert len(centre.query("power", by="rack")) == 2
