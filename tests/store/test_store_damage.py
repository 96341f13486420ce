"""Damage is named, the rest stays readable, and a backup mends it."""

import errno
import itertools
import os
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pyarrow.parquet as pq
import pytest
from server_process import wait_for
from store_support import PATIENCE_S, Store, batch, running, send, serials


@pytest.fixture
def copy(store, tmp_path):
    """Where a backup goes."""
    return Store(store.racklens, tmp_path / "copy")


def flip(file, offset):
    content = bytearray(file.read_bytes())
    content[offset] ^= 1
    file.write_bytes(content)


def flip_in(column):
    def spoil(file):
        parquet = pq.ParquetFile(file)
        chunk = parquet.metadata.row_group(0).column(parquet.schema.names.index(column))
        flip(file, chunk.data_page_offset + 9)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "finding"),
    [
        (flip_in("serial"), "is damaged"),
        (flip_in("node"), "is damaged"),
        (lambda file: os.truncate(file, 10), "is damaged"),
        (lambda file: file.unlink(), "is missing"),
    ],
    ids=["values", "keys", "cut short", "missing"],
)
def test_a_damaged_segment(store, copy, serve, spoil, finding):
    store.load(batch(0) + batch(1))
    store.ok("store", "backup", copy.path)
    _, victim = store.segments
    name = str(victim.relative_to(store.path))
    spoil(victim)

    message = store.refused("store", "verify", "--quiet")
    assert f"{name}, with 4 rows, {finding}" in message
    assert "1 damaged file" in message
    found, notes = store.serials_and_notes()
    assert found == [0, 2, 4, 6]
    assert f"{name} is damaged" in notes
    assert store.rows("count(serial)", "--to", victim.name[:10]) == [["4"]]

    server = serve()
    assert send(server, batch(2)) == 204
    server.stop()
    assert f"{name} is damaged" in store.refused("store", "compact")
    shutil.copy(copy.path / name, victim)
    store.ok("store", "compact")
    store.assert_tidy()
    assert store.serials() == serials(range(3))


def test_damage_to_a_footer_is_found_and_costs_no_rows(store):
    store.load(batch(0))
    flip(store.segments[0], -20)
    assert store.segments[0].name in store.refused("store", "verify")
    assert store.serials() == serials([0])


@pytest.fixture
def log(store, copy, serve):
    """Has batches 1 to 3, and is in the backup. Batch 0 is sealed."""
    store.load(batch(0))
    server = serve()
    assert [send(server, batch(number)) for number in (1, 2, 3)] == [204] * 3
    server.stop()
    store.ok("store", "backup", copy.path)
    (file,) = store.logs
    return file


def spoil_the_middle(file):
    flip(file, file.stat().st_size // 2)


LOG_FAULTS = pytest.mark.parametrize(
    ("spoil", "finding", "left"),
    [(spoil_the_middle, "damaged", [0, 1, 3]), (os.unlink, "missing", [0])],
    ids=["damaged", "missing"],
)


@LOG_FAULTS
def test_a_log_is_mended_from_a_backup(store, copy, serve, log, spoil, finding, left):
    spoil(log)
    assert f"log/{log.name} is {finding}" in store.refused("store", "verify")
    found, notes = store.serials_and_notes()
    assert found == serials(left)
    assert f"log/{log.name} is damaged" in notes

    shutil.copy(copy.logs[0], log)
    store.assert_tidy()
    assert store.serials() == serials(range(4))


@LOG_FAULTS
def test_a_log_is_still_named_after_sealing(store, serve, log, spoil, finding, left):
    spoil(log)
    server = serve("--seal-size", "100B")
    assert send(server, batch(4)) == 204
    wait_for(lambda: log.name in server.log and not store.tables()["probe"]["unsealed"])
    server.stop()
    assert store.serials() == serials([*left, 4])
    message = store.refused("store", "verify")
    assert f"damaged/{log.name}" in message
    assert ("went missing" in message) == (finding == "missing")
    shutil.rmtree(store.path / "damaged")
    store.ok("store", "verify")


def test_a_damaged_manifest_is_never_replaced(store):
    store.load(batch(0))
    segments = store.segments
    (store.path / "manifest.db").write_bytes(b"?" * 4096)
    for words in (["query", "serial"], ["store", "verify"], ["import", "loaded.lp"]):
        assert "restore a backup" in store.refused(*words)
    (store.path / "manifest.db").unlink()
    assert "is not a store, and is not empty" in store.refused("import", "loaded.lp")
    assert store.segments == segments


def test_a_newer_format_is_refused_and_left_alone(store):
    store.load(batch(0))
    with closing(sqlite3.connect(store.path / "manifest.db")) as manifest:
        manifest.execute("PRAGMA user_version = 2")
    before = (store.path / "manifest.db").read_bytes(), store.logs, store.segments
    for words in (["query", "serial"], ["store", "compact"], ["import", "loaded.lp"]):
        assert "has format 2, and this racklens reads format 1" in store.refused(*words)
    assert ((store.path / "manifest.db").read_bytes(), store.logs, store.segments) == before


def test_a_backup_taken_amid_writing_restores_one_moment(store, serve, tmp_path):
    server = serve("--seal-size", "2kB")
    token = server.add_token("agents", "write")
    acknowledged = []
    is_over = threading.Event()

    def write():
        for number in itertools.count():
            while (status := send(server, batch(number))) != 204:
                assert status == 429
            acknowledged.append(number)
            if is_over.wait(0.01):
                return

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            wait_for(lambda: store.segments)
            for attempt in range(3):
                copy = Store(store.racklens, tmp_path / f"copy{attempt}")
                least = len(acknowledged)
                assert "is sound" in store.ok("store", "backup", copy.path)
                most = len(acknowledged) + 1
                found = copy.serials()
                assert found in [serials(range(count)) for count in range(least, most + 1)]
        finally:
            is_over.set()
        writer.result()

    server.stop()
    shutil.rmtree(store.path)
    copy.path.rename(store.path)
    assert serve().write(batch(9000), precision="ns", token=token).status == 204
    store.ok("store", "compact")
    assert store.serials() == found + serials([9000])


def import_into_the_log(store, lines):
    file = store.path.parent / "loaded.lp"
    file.write_text(lines)
    with running(store.racklens, "import", file, "--follow", "--store", store.path) as process:
        assert any("racklens list" in line for line in process.stderr)


def test_a_backup_does_not_mark_as_imported_what_it_lacks(store, copy, disk):
    store.load(batch(0))
    for earlier_openings in itertools.count():
        disk.forget()
        disk.hold("open */store/lock", after=earlier_openings)
        with running(disk.program, "store", "backup", copy.path, "--store", store.path) as backup:
            wait_for(lambda: disk.hits)
            has_read_the_log = any(event.endswith(".log") for event in disk.events)
            if has_read_the_log:
                import_into_the_log(store, batch(1))
            disk.mend()
            assert backup.wait(PATIENCE_S) == 0, backup.stderr.read()
        if has_read_the_log:
            break
        shutil.rmtree(copy.path)
    copy.ok("import", "loaded.lp")
    assert copy.serials() == serials(range(2))


def test_a_backup_appears_whole_or_not_at_all(store, copy, disk, tmp_path):
    store.load(batch(0))
    disk.fail("write */copy*/tables/*", errno.ENOSPC, after=1)
    message = disk.program.refused("store", "backup", copy.path, "--store", store.path)
    assert "No space left on device" in message
    assert not any(tmp_path.glob("copy*"))
    assert "needs a new folder" in store.refused("store", "backup", tmp_path, status=2)


@pytest.mark.parametrize("which", ["store", "copy"])
def test_a_read_only_store_can_be_read(store, copy, log, tmp_path, which):
    folder = tmp_path / which
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    script = tmp_path / "unprivileged"
    prefix = "setpriv --bounding-set -dac_override" if os.geteuid() == 0 else ""
    script.write_text(f"#!/bin/sh\nexec {prefix} '{store.racklens.path}' \"$@\"\n")
    script.chmod(0o755)
    reader = Store(type(store.racklens)(script), folder)

    assert reader.serials() == serials(range(4))
    assert "is sound" in reader.ok("store", "backup", tmp_path / "another")
    assert "Permission denied" in reader.refused("store", "compact")
    assert "Permission denied" in reader.refused("import", "loaded.lp")
